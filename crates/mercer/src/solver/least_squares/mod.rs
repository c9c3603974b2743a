//! Kernel least squares: minimises Σ wᵢ (yᵢ − f(xᵢ))² + α‖f‖², with an intercept that is free.
//!
//! With S the diagonal of the √wᵢ, the coefficients are S u, where A u = S (y − b) and
//! A = S K S + αI. They sum to 0 if there is an intercept, and that fixes b.
//!
//! A valid kernel makes A symmetric and positive definite, which the quickest methods need. Any
//! other is tried with them too, and goes on to general methods if their answer does not hold.

mod conjugate_gradients;
mod definite;
mod general;
mod gmres;
mod nystrom;
mod rounded_factor;
mod singular;
mod spectrum;
mod system;

use mercer_linalg::Cholesky;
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
/// By what share of its largest entry the triangles of A may differ, for an eigendecomposition of
/// one of them to solve the equations.
const ASYMMETRY_TO_DECOMPOSE: f64 = 1e-10;
/// The same for leaving a row out, which has to accept a matrix computed in single precision.
const ASYMMETRY_TO_LEAVE_OUT: f64 = 1e-6;

const NOT_DEFINITE: &str = "the kernel matrix is not positive definite, or not symmetric, so the \
    model solves the ridge equations but minimises nothing; use a valid kernel or raise alpha";

pub(crate) struct Solution {
    /// One for each row, target after target.
    pub(crate) coefficients: Vec<f64>,
    pub(crate) intercepts: Vec<f64>,
    pub(crate) report: Report,
    pub(crate) notice: Option<String>,
}

/// A⁻¹ of each side, one after another.
struct Solved {
    vectors: Vec<f64>,
    report: Report,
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
    let mut notice = None;
    if !system.can_decompose() && system.alpha < system.least_alpha() {
        system.alpha = system.least_alpha();
        notice = Some(format!(
            "alpha was raised to {:.1e}, the least at which this many rows can be solved for in \
             double precision; set alpha to that or more",
            system.alpha
        ));
    }
    let system = &*system;
    let finish =
        |solved: Solved, notice| sides.solution(system, solved.vectors, solved.report, notice);

    let attempt = match definite::solve(system, &sides.vectors, limits)? {
        Some(solved) if system.is_valid || solved.report.status != Status::Stalled => {
            return Ok(finish(solved, notice));
        }
        failed => failed,
    };
    let is_definite = attempt.is_some();
    let mut solved = None;
    if !system.is_valid {
        solved = general::by_factorising(system, &sides.vectors, limits)?;
    }
    let solved = match solved {
        Some(solved) => solved,
        None if system.can_decompose()
            && !(system.is_timed() && system.context.out_of_time())
            && general::is_symmetric(system, ASYMMETRY_TO_DECOMPOSE)? =>
        {
            return singular::solve(system, &sides);
        }
        None => {
            let start = attempt.map_or_else(|| vec![0.0; sides.vectors.len()], |s| s.vectors);
            gmres::solve(system, &sides.vectors, start, &|_| {}, limits)?
        }
    };
    let explains = !is_definite && solved.report.status == Status::Converged;
    Ok(finish(solved, notice.or_else(|| explains.then(|| NOT_DEFINITE.into()))))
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
    if !general::is_symmetric(system, ASYMMETRY_TO_LEAVE_OUT)? {
        return Err(Error::Kernel(
            "leaving a row out needs a symmetric kernel matrix; use a valid kernel, or \
             cross-validate instead"
                .into(),
        ));
    }
    let factor: Cholesky = system.factorise(false)?.ok_or_else(|| {
        let expected =
            "large enough to make the kernel matrix positive definite, to leave a row out";
        Error::parameter("alpha", expected, system.alpha)
    })?;
    let sides = Sides::new(system, targets, intercept);
    let mut solved = sides.vectors.clone();
    factor.solve(&mut solved);
    let stop = &mut |_| system.context.check().is_err();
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
