//! The kernel matrix of the landmarks, which measures ‖f‖².

use mercer_linalg::Cholesky;

use crate::Result;
use crate::context::Context;
use crate::solver::scale::{feature_variance, typical};
use crate::solver::vectors::dot;
use crate::solver::watch::overflow;

/// A matrix that needs more than this share of its diagonal added is not just rounded.
const MOST_ROUNDING: f64 = 1e-5;
/// A landmark is long if its k(z, z) is this many times the typical one.
const LONG: f64 = 100.0;
/// Stands in for the size of a kernel whose values are all 0.
const SMALLEST_SIZE: f64 = 1e-100;

/// The matrix, with enough on its diagonal to be positive definite.
pub(crate) struct Penalty {
    pub(super) matrix: Vec<f64>,
    pub(super) size: usize,
    /// About the processor cycles that one kernel value takes.
    pub(super) cost: f64,
    /// The typical k(z, z).
    pub(super) typical: f64,
    /// The landmarks' [`feature_variance`].
    pub(super) variance: f64,
    /// Whether it took more than rounding would explain.
    pub(crate) was_indefinite: bool,
}

impl Penalty {
    pub(crate) fn new(
        mut matrix: Vec<f64>,
        size: usize,
        cost: f64,
        context: &Context,
    ) -> Result<Self> {
        let diagonal: Vec<f64> = matrix.iter().step_by(size + 1).copied().collect();
        let variance = feature_variance(&matrix, size);
        let usual = typical(diagonal.iter().copied()).max(SMALLEST_SIZE);
        // An invalid kernel's diagonal need not bound the other values, and may even be 0.
        let usual_value =
            typical(matrix.chunks(size).map(|row| typical(row.iter().copied()))).max(SMALLEST_SIZE);
        let mut share = 1e-14 * size as f64;
        loop {
            // In proportion to each landmark's own size. A share of the longest one's would outweigh
            // all the others, and leave them no coefficients.
            let was_indefinite = share > MOST_ROUNDING;
            for (entry, &own) in matrix.iter_mut().step_by(size + 1).zip(&diagonal) {
                let unit = match own {
                    _ if was_indefinite => own.abs().max(usual_value),
                    SMALLEST_SIZE.. => own,
                    _ => usual,
                };
                *entry = own + share * unit;
            }
            if !matrix.iter().all(|value| value.is_finite()) {
                return Err(overflow());
            }
            if Cholesky::new(matrix.clone(), size, &mut |_| context.check().is_err()).is_ok() {
                return Ok(Self { matrix, size, cost, typical: usual, variance, was_indefinite });
            }
            context.check()?;
            share *= 30.0;
        }
    }

    /// The values on the landmarks of the function with these coefficients.
    pub(crate) fn times(&self, coefficients: &[f64]) -> Vec<f64> {
        self.matrix.chunks(self.size).map(|row| dot(row, coefficients)).collect()
    }

    /// k(z, z) for each landmark.
    pub(super) fn diagonal(&self) -> impl Iterator<Item = f64> + '_ {
        self.matrix.iter().step_by(self.size + 1).copied()
    }

    /// The landmarks that are not long, and so can stand for the rows.
    pub(super) fn ordinary(&self) -> Vec<usize> {
        let least = self.diagonal().fold(f64::INFINITY, f64::min);
        let limit = LONG * self.typical.max(least);
        self.diagonal().enumerate().filter(|entry| entry.1 <= limit).map(|entry| entry.0).collect()
    }
}
