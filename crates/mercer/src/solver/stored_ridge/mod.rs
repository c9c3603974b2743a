//! Ridge with a noise variance for each row, solved to the modest accuracy that noisy targets need:
//!
//! (K + diag(noise)) β + b = y, with Σ βᵢ = 0.
//!
//! One triangle of K is stored in single precision, and preconditioned conjugate gradients solve the
//! equations in some tens of products with it. Rows are taken in as they come, and the equations of
//! any number of leading rows can be solved, so a validation fit and the final one share all else.

mod triangle;
mod vecchia;

use triangle::{STRIP, Triangle};
use vecchia::Vecchia;

use super::vectors::{add_scaled, dot};
use super::{Report, Status};
use crate::context::Context;
use crate::gram::Gram;
use crate::{Error, Result};

/// The residual at which to stop, as a share of the target's length. Both are in units of the noise.
const TOL: f64 = 1e-3;
/// The noise has to stay above this share of the kernel's size, which single precision can resolve.
pub(super) const LEAST_NOISE: f64 = 2e-5;
const MOST_ITERATIONS: u64 = 200;
/// From this many rows on, eliminating a second strip exactly costs less than the products it saves.
const ROWS_FOR_TWO_STRIPS: usize = 10_000;

/// The most rows that can be solved for so many `targets` in `bytes`, if the `Gram` itself
/// holds `bytes_of_a_row` for each.
pub(crate) fn most_rows(bytes: f64, bytes_of_a_row: f64, targets: usize) -> usize {
    // Each row takes 2 bytes for every other, and its own in the preconditioner and in the vectors.
    let own = bytes_of_a_row + 6000.0 + 250.0 * (targets + 1) as f64;
    ((((own * own + 8.0 * bytes).sqrt() - own) / 4.0) as usize).max(2 * STRIP)
}

/// How many of `size` rows the preconditioner eliminates exactly.
fn exact_rows(size: usize) -> usize {
    size.min(if size < ROWS_FOR_TWO_STRIPS { STRIP } else { 2 * STRIP })
}

/// The error for equations that rounding has left indefinite.
pub(super) fn too_little_noise() -> Error {
    let problem = "the rows' weights differ too much for single precision; narrow their range";
    Error::Data(problem.into())
}

pub(crate) struct StoredRidge<'a> {
    gram: &'a dyn Gram,
    /// In random order.
    rows: &'a [u32],
    /// One for each of `rows`.
    noise: &'a [f64],
    triangle: Triangle,
    preconditioner: Option<Vecchia>,
    tol: f64,
}

pub(crate) struct Solution {
    /// One for each row, target after target.
    pub(crate) coefficients: Vec<f64>,
    pub(crate) intercepts: Vec<f64>,
    pub(crate) report: Report,
}

impl<'a> StoredRidge<'a> {
    pub(crate) fn new(gram: &'a dyn Gram, rows: &'a [u32], noise: &'a [f64]) -> Self {
        Self { gram, rows, noise, triangle: Triangle::default(), preconditioner: None, tol: TOL }
    }

    /// Stops at this residual instead.
    pub(super) fn tol(self, tol: f64) -> Self {
        Self { tol, ..self }
    }

    /// Computes the matrix of the first `size` rows, or of fewer once `is_late`. Returns how many.
    pub(crate) fn take_in(
        &mut self,
        size: usize,
        is_late: &dyn Fn() -> bool,
        context: &Context,
    ) -> Result<usize> {
        let rank = exact_rows(size);
        while self.triangle.size() < size && (self.triangle.size() < rank || !is_late()) {
            context.check()?;
            self.triangle.grow(self.gram, self.rows)?;
            context.progress(
                "computing the kernel",
                (self.triangle.size() as f64 / size as f64).powi(2),
                None,
            );
        }
        Ok(self.triangle.size().min(size))
    }

    /// Solves the equations of the first `size` rows, for each of `targets`.
    pub(crate) fn solve(
        &mut self,
        size: usize,
        targets: &[Vec<f64>],
        context: &Context,
    ) -> Result<Solution> {
        self.precondition(size, context)?;
        let precisions: Vec<f64> = self.noise[..size].iter().map(|noise| noise.recip()).collect();
        let total: f64 = precisions.iter().sum();
        let mut intercepts: Vec<f64> =
            targets.iter().map(|y| dot(&y[..size], &precisions) / total).collect();
        let centred = targets
            .iter()
            .zip(&intercepts)
            .flat_map(|(y, mean)| y[..size].iter().map(move |y| y - mean));
        let sides = centred.chain(vec![1.0; size]).collect();
        let (mut coefficients, report) = self.iterate(sides, &precisions, context)?;
        let unit = coefficients.split_off(targets.len() * size);
        let unit_sum: f64 = unit.iter().sum();
        for (beta, intercept) in coefficients.chunks_mut(size).zip(&mut intercepts) {
            let shift = beta.iter().sum::<f64>() / unit_sum;
            add_scaled(beta, -shift, &unit);
            *intercept += shift;
        }
        Ok(Solution { coefficients, intercepts, report })
    }

    /// (K + diag(noise)) β + b, target after target.
    pub(super) fn left_sides(&self, solution: &Solution) -> Vec<f64> {
        let Solution { coefficients, intercepts, .. } = solution;
        let size = coefficients.len() / intercepts.len();
        let mut sides = self.triangle.times(self.gram.hints().isa, size, coefficients);
        for (at, (side, beta)) in sides.iter_mut().zip(coefficients).enumerate() {
            *side += self.noise[at % size] * beta + intercepts[at / size];
        }
        sides
    }

    fn precondition(&mut self, size: usize, context: &Context) -> Result<()> {
        let rank = exact_rows(size);
        // A rank that ends inside a strip cannot grow, and is quickly made again.
        if self.triangle.size() <= 2 * STRIP || self.preconditioner.is_none() {
            self.preconditioner = Vecchia::new(&self.triangle, self.noise, rank);
        }
        let preconditioner = self.preconditioner.as_mut().ok_or_else(too_little_noise)?;
        if size > rank { preconditioner.grow(&self.triangle, self.noise, context) } else { Ok(()) }
    }

    /// Conjugate gradients on every side at once, so that they share each pass over the matrix.
    fn iterate(
        &self,
        mut residuals: Vec<f64>,
        precisions: &[f64],
        context: &Context,
    ) -> Result<(Vec<f64>, Report)> {
        let size = precisions.len();
        let preconditioner = self.preconditioner.as_ref().expect("it was made first");
        let length = |vector: &[f64]| {
            vector.iter().zip(precisions).map(|(v, p)| v * v * p).sum::<f64>().sqrt()
        };
        let lengths: Vec<f64> =
            residuals.chunks(size).map(|side| length(side).max(f64::MIN_POSITIVE)).collect();
        let (mut solved, mut directions) = (vec![0.0; residuals.len()], vec![0.0; residuals.len()]);
        let (mut alignments, mut iterations) = (vec![f64::INFINITY; lengths.len()], 0);
        loop {
            let preconditioned = preconditioner.apply(size, &residuals);
            for (side, direction) in directions.chunks_mut(size).enumerate() {
                let span = side * size..(side + 1) * size;
                let alignment = dot(&residuals[span.clone()], &preconditioned[span.clone()]);
                let kept = if alignments[side] > 0.0 { alignment / alignments[side] } else { 0.0 };
                direction
                    .iter_mut()
                    .zip(&preconditioned[span])
                    .for_each(|(p, z)| *p = z + kept * *p);
                alignments[side] = alignment;
            }
            let mut images = self.triangle.times(context.isa, size, &directions);
            let mut worst = 0.0f64;
            for (side, (direction, image)) in
                directions.chunks(size).zip(images.chunks_mut(size)).enumerate()
            {
                image
                    .iter_mut()
                    .zip(direction)
                    .zip(self.noise)
                    .for_each(|((sum, p), noise)| *sum += noise * p);
                let (span, curvature) = (side * size..(side + 1) * size, dot(direction, image));
                let step = if curvature > 0.0 { alignments[side] / curvature } else { 0.0 };
                add_scaled(&mut solved[span.clone()], step, direction);
                add_scaled(&mut residuals[span.clone()], -step, image);
                worst = worst.max(length(&residuals[span]) / lengths[side]);
            }
            iterations += 1;
            context.check()?;
            context.progress("solving", worst.ln() / self.tol.ln(), Some(worst));
            let status = match worst {
                _ if worst <= self.tol => Status::Converged,
                _ if context.out_of_time() => Status::TimeLimit,
                _ if iterations >= MOST_ITERATIONS => Status::IterationLimit,
                _ => continue,
            };
            let kernel_evaluations = Some((size * (size + 1) / 2) as u64);
            let (violation, iterations) = (Some(worst), Some(iterations));
            return Ok((
                solved,
                Report { status, violation, iterations, kernel_evaluations, ..Report::default() },
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::{Kernel, Matrix, Options, Ridge, data, gram, threads};

    #[test]
    fn leading_rows_and_then_all_get_the_exact_solution() {
        let (mut random, kernel) = (Random::new(0), Kernel::matern(0.5, 2.0));
        for (first, all) in [(3, 5), (200, 300), (530, 800)] {
            let x = Matrix::dense(all, 2, (0..2 * all).map(|_| random.normal()).collect()).unwrap();
            let y: Vec<f64> =
                (0..all).map(|row| x.row(row).get(0).sin() + 0.1 * random.normal()).collect();
            let noise: Vec<f64> = (0..all).map(|_| 0.01 + 0.05 * random.uniform()).collect();
            let (rows, context) = (data::all_rows(all), Context::start(&Options::new()));
            let gram = gram::build(&kernel, &(&x).into()).unwrap();
            let mut ridge = StoredRidge::new(gram.as_ref(), &rows, &noise);
            for size in [first, all] {
                let found = threads::in_pool(|| {
                    ridge.take_in(size, &|| false, &context)?;
                    ridge.solve(size, std::slice::from_ref(&y), &context)
                });
                let (found, some) = (found.unwrap(), x.select(&rows[..size]));
                assert!(
                    found.report.status == Status::Converged && found.report.iterations < Some(12)
                );
                let weights: Vec<f64> = noise[..size].iter().map(|noise| noise.recip()).collect();
                let exact = Ridge::new(kernel.clone()).fit_intercept(true).fit_weighted(
                    &some,
                    &y[..size],
                    &weights,
                );
                for (row, exact) in
                    exact.unwrap().predict_values(&some).unwrap().into_iter().enumerate()
                {
                    let fitted = y[row] - noise[row] * found.coefficients[row];
                    assert!((fitted - exact).abs() < 5e-3, "{size}: {fitted} {exact}");
                }
            }
        }
    }
}
