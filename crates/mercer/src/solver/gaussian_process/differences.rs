//! The derivatives of a kernel that has no formula for them, such as one on strings, from central
//! differences. Each matrix is added up under the weights at once, so only one is held at a time.

use std::sync::OnceLock;

use super::Covariance;
use super::covariance::pick;
use crate::context::Context;
use crate::solver::vectors::dot;
use crate::{Kernel, Result, Samples};

/// The step in a logarithm. It balances rounding against curvature.
const STEP: f64 = 1e-5;

/// A kernel on some rows, whose continuous values are the hyperparameters `own`.
pub(super) struct Varying<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) own: &'a [usize],
    pub(super) samples: Samples,
}

impl Varying<'_> {
    /// Its matrix, given the value of every hyperparameter.
    pub(super) fn matrix(&self, values: &[f64], context: &Context) -> Result<Vec<f64>> {
        self.kernel.with_continuous_values(&pick(values, self.own))?.matrix(&self.samples, context)
    }

    /// Adds Σᵢⱼ `weights[i][j - i]` ∂Kᵢⱼ/∂θ to the gradient. At a bound the difference is one-sided.
    pub(super) fn add_slopes(
        &self,
        (covariance, values): (&Covariance, &[f64]),
        weights: &[OnceLock<Vec<f64>>],
        gradient: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        let entries = covariance.free.iter().zip(&covariance.bounds).zip(gradient);
        for ((&at, &[low, high]), slope) in entries.filter(|entry| self.own.contains(entry.0.0)) {
            let sum_after = |step: f64| -> Result<f64> {
                let mut moved = values.to_vec();
                moved[at] *= step.exp();
                let matrix = self.matrix(&moved, context)?;
                let rows = matrix.chunks(weights.len()).zip(weights).enumerate();
                Ok(rows.filter_map(|(i, (row, kept))| Some(dot(kept.get()?, &row[i..]))).sum())
            };
            let step = |room: f64| if room > 2.0 * STEP { STEP } else { 0.0 };
            let (down, up) = (step(values[at].ln() - low), step(high - values[at].ln()));
            *slope += (sum_after(up)? - sum_after(-down)?) / (up + down).max(STEP);
        }
        Ok(())
    }
}
