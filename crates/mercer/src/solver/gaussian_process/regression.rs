//! Targets that are the function plus Gaussian noise. With A = K + the noise, and α = A⁻¹y,
//!
//! ```text
//! log p(y | θ) = −½ yᵀα − ½ log |A| − ½ n log 2π,   W = ααᵀ − A⁻¹
//! ```
//!
//! Several targets share A, and their likelihoods add up.

use std::f64::consts::TAU;
use std::ops::Range;

use super::{Conditioned, Landmarks, Likelihood, PriorMatrix, Weights, Workspace};
use super::{add_to_diagonal, factorise};
use crate::context::Context;
use crate::solver::vectors::{add_scaled, dot};
use crate::{Error, Result};

/// The numbers that were observed on some rows.
pub(crate) struct Values {
    /// One target after another.
    pub(crate) targets: Vec<f64>,
    /// The known variance of each row's noise, to which the kernel's is added.
    pub(crate) alpha: Vec<f64>,
    /// What multiplies that sum: the reciprocal of the row's weight.
    pub(crate) noise_shares: Vec<f64>,
}

impl Values {
    fn row_noise(&self, noise: f64) -> Vec<f64> {
        self.alpha
            .iter()
            .zip(&self.noise_shares)
            .map(|(alpha, share)| (noise + alpha) * share)
            .collect()
    }

    fn count(&self) -> usize {
        self.targets.len() / self.alpha.len()
    }
}

impl Likelihood for Values {
    fn matrices(&self) -> usize {
        1
    }

    fn condition(
        &self,
        prior: &PriorMatrix,
        work: &mut Workspace,
        context: &Context,
    ) -> Result<Option<Conditioned>> {
        let (mut matrix, row_noise) =
            (std::mem::take(&mut work.factor), self.row_noise(prior.noise()));
        prior.fill(&mut matrix, context)?;
        add_to_diagonal(&mut matrix, &row_noise);
        let Some(factor) = factorise(matrix, prior.n, context)? else { return Ok(None) };
        let mut coefficients = self.targets.clone();
        factor.solve_lower(&mut coefficients);
        let misfit = dot(&coefficients, &coefficients);
        factor.solve_upper(&mut coefficients);
        let complexity =
            factor.diagonal().map(f64::ln).sum::<f64>() + 0.5 * prior.n as f64 * TAU.ln();
        let log_likelihood = -0.5 * misfit - self.count() as f64 * complexity;
        Ok(Some(Conditioned { factor, row_noise, coefficients, mode: Vec::new(), log_likelihood }))
    }

    fn gradient(
        &self,
        prior: &PriorMatrix,
        found: &Conditioned,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let (n, count) = (prior.n, self.count() as f64);
        let weights_of = |rows: Range<usize>| {
            let strip = found.factor.inverse_rows(rows.clone(), &mut |_| context.check().is_err());
            let (mut strip, start) = (strip.ok_or(Error::Cancelled)?, rows.start);
            for (row, weights) in rows.zip(strip.chunks_mut(n - start)) {
                weights.iter_mut().for_each(|weight| *weight *= -count);
                found.coefficients.chunks(n).for_each(|a| add_scaled(weights, a[row], &a[start..]));
            }
            Ok(strip)
        };
        prior.gradient(weights_of, &self.noise_shares, context)
    }

    /// What the landmarks cannot express of the function counts as more noise, the same on every row.
    fn on_landmarks(&self, landmarks: &Landmarks, noise: f64) -> Result<Weights> {
        let (residual, m) = (landmarks.residual_variance()?, landmarks.count());
        let (row_noise, mut means) = (self.row_noise(noise), vec![0.0; self.count() * m]);
        let precision = landmarks.precision(|row, features| {
            let curvature = (row_noise[row] + residual).recip();
            for (sums, y) in means.chunks_mut(m).zip(self.targets.chunks(row_noise.len())) {
                add_scaled(sums, curvature * y[row], features);
            }
            curvature
        })?;
        landmarks.factorise(&precision)?.solve(&mut means);
        Ok(Weights { means, precision })
    }
}
