//! Kernel least squares: minimises Σ wᵢ (yᵢ − f(xᵢ))² + α‖f‖², with an intercept that is free.
//!
//! With S the diagonal of the √wᵢ, the coefficients are S u, where A u = S (y − b) and
//! A = S K S + αI. They sum to 0 if there is an intercept, and that fixes b.

mod iterate;
mod nystrom;
mod singular;
mod spectrum;
mod system;

use mercer_linalg::{Cholesky, CholeskyF32};
pub(crate) use spectrum::Spectrum;
pub(crate) use system::System;

use super::vectors::{add_scaled, dot};
use super::watch::Limits;
use super::{Report, Status};
use crate::{Error, Result, memory};

/// Up to this many rows are factorised whatever the budget, as the matrix is under a megabyte.
const ALWAYS_FACTORISED: usize = 256;
/// Up to this many rows, a factorisation is too quick for anything else to be worth trying.
const QUICKLY_FACTORISED: usize = 2000;

pub(crate) struct Solution {
    /// One for each row, target after target.
    pub(crate) coefficients: Vec<f64>,
    pub(crate) intercepts: Vec<f64>,
    pub(crate) report: Report,
    pub(crate) notice: Option<String>,
}

/// The right-hand sides: S (y − mean) for each target, then S 1 if there is an intercept.
struct Sides {
    vectors: Vec<f64>,
    /// The weighted mean of each target; 0 without an intercept.
    means: Vec<f64>,
    intercept: bool,
}

/// `targets` has a value for each row of the system, target after target.
pub(crate) fn solve(
    system: &mut System,
    targets: &[f64],
    intercept: bool,
    limits: Limits,
) -> Result<Solution> {
    let sides = Sides::new(system, targets, intercept);
    let n = system.size();
    let fits = |bytes_each: usize| bytes_each.saturating_mul(n * n) <= system.context.memory;
    let (fits_single, fits_double) = (fits(4), fits(8));
    let decomposes = n <= ALWAYS_FACTORISED || (n <= 2 * QUICKLY_FACTORISED && fits(48));
    let is_small = n <= ALWAYS_FACTORISED || (n <= QUICKLY_FACTORISED && fits_double);

    let mut notice = None;
    if !decomposes && system.alpha < system.least_alpha() {
        system.alpha = system.least_alpha();
        notice = Some(format!(
            "alpha was raised to {:.1e}, the least at which this many rows can be solved for in \
             double precision; set alpha to that or more",
            system.alpha
        ));
    }
    let system = &*system;
    let iterated = |precondition: &dyn Fn(&mut [f64])| {
        let (solved, report) = iterate::solve(system, &sides.vectors, precondition, limits)?;
        Ok(sides.solution(system, solved, report, notice.clone()))
    };
    let rank = nystrom::rank(n, system.context.memory);
    if is_small || fits_single {
        if !is_small
            && let Some(sketch) = nystrom::Sketch::new(system, rank)?
            && sketch.beats_factorising(sides.vectors.len() / n, limits.tol)
        {
            let preconditioner = sketch.into_preconditioner()?;
            return iterated(&|vectors| preconditioner.apply(vectors));
        }
        if !is_small && let Some(factor) = system.factorise_roughly()? {
            let solution = iterated(&|vectors| solve_roughly(&factor, vectors, n))?;
            if solution.report.status != Status::Stalled || !fits_double {
                return Ok(solution);
            }
        }
        if (is_small || fits_double)
            && let Some(factor) = system.factorise(true)?
        {
            let mut solved = sides.vectors.clone();
            factor.solve(&mut solved);
            return Ok(sides.solution(system, solved, Report::default(), notice));
        }
        if decomposes && (is_small || !system.context.out_of_time()) {
            return singular::solve(system, &sides);
        }
    }
    match nystrom::Sketch::new(system, rank)? {
        Some(sketch) => {
            let preconditioner = sketch.into_preconditioner()?;
            iterated(&|vectors| preconditioner.apply(vectors))
        }
        None => iterated(&|_| {}),
    }
}

/// For each row and target, y less what a fit without that row predicts for it.
///
/// Also returns the fit on all rows, which comes from the same factorisation.
pub(crate) fn leave_one_out(
    system: &System,
    targets: &[f64],
    intercept: bool,
) -> Result<(Vec<f64>, Solution)> {
    let n = system.size();
    if intercept && n < 2 {
        return Err(Error::Data("leaving one row out needs two or more rows".into()));
    }
    memory::reserve(8.0 * (n as f64).powi(2), "leaving one row out", "cross-validate instead")?;
    let factor: Cholesky = system.factorise(false)?.ok_or_else(|| {
        let expected =
            "large enough to make the kernel matrix positive definite, to leave a row out";
        Error::parameter("alpha", expected, system.alpha)
    })?;
    let sides = Sides::new(system, targets, intercept);
    let mut solved = sides.vectors.clone();
    factor.solve(&mut solved);
    let stop = &mut || system.context.check().is_err();
    let mut diagonal = factor.inverse_diagonal(stop).ok_or(Error::Cancelled)?;
    if intercept {
        let unit = &solved[solved.len() - n..];
        let total = dot(unit, &system.roots);
        diagonal.iter_mut().zip(unit).for_each(|(entry, v)| *entry -= v * v / total);
    }
    let solution = sides.solution(system, solved, Report::default(), None);
    let scales = diagonal.iter().zip(&system.roots).map(|(entry, root)| entry * root * root);
    let residuals = solution.coefficients.iter().zip(scales.cycle()).map(|(beta, s)| beta / s);
    Ok((residuals.collect(), solution))
}

fn solve_roughly(factor: &CholeskyF32, vectors: &mut [f64], n: usize) {
    let largest = |vector: &[f64]| vector.iter().fold(f64::MIN_POSITIVE, |top, v| top.max(v.abs()));
    let scales: Vec<f64> = vectors.chunks(n).map(largest).collect();
    let mut narrow: Vec<f32> =
        (0..vectors.len()).map(|i| (vectors[i] / scales[i / n]) as f32).collect();
    factor.solve(&mut narrow);
    (0..vectors.len()).for_each(|i| vectors[i] = f64::from(narrow[i]) * scales[i / n]);
}

impl Sides {
    fn new(system: &System, targets: &[f64], intercept: bool) -> Self {
        let roots = &system.roots;
        let (mut vectors, mut means) = (Vec::new(), Vec::new());
        for y in targets.chunks(roots.len()) {
            // Measured from the first, so that a constant target is its own mean exactly.
            let excess: f64 = y.iter().zip(roots).map(|(v, root)| (v - y[0]) * root * root).sum();
            let mean = if intercept { y[0] + excess / dot(roots, roots) } else { 0.0 };
            vectors.extend(y.iter().zip(roots).map(|(value, root)| (value - mean) * root));
            means.push(mean);
        }
        if intercept {
            vectors.extend(roots);
        }
        Self { vectors, means, intercept }
    }

    /// Makes the solution from A⁻¹ of each side.
    fn solution(
        &self,
        system: &System,
        mut solved: Vec<f64>,
        report: Report,
        notice: Option<String>,
    ) -> Solution {
        let roots = &system.roots;
        let unit = solved.split_off(self.means.len() * roots.len());
        let (mut intercepts, total) = (self.means.clone(), dot(roots, &unit));
        for (u, intercept) in solved.chunks_mut(roots.len()).zip(&mut intercepts) {
            if total != 0.0 {
                let shift = dot(roots, u) / total;
                add_scaled(u, -shift, &unit);
                *intercept += shift;
            }
            u.iter_mut().zip(roots).for_each(|(value, root)| *value *= root);
        }
        let report = Report { kernel_evaluations: Some(system.evaluations()), ..report };
        Solution { coefficients: solved, intercepts, report, notice }
    }
}
