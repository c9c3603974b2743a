//! The sparse approximation: f(x) = φ(x)ᵀw, with the features φ of m landmarks and w standard normal.
//!
//! This is the projected process of Rasmussen and Williams (2006, section 8.3.4). The rows pass in
//! blocks, so it takes n m² operations and memory for a few m × m matrices.

use mercer_linalg::{BLOCK, Cholesky, View, add_upper_product};

use super::process::Features;
use super::{Likelihood, Process, add_to_diagonal, factorise, not_positive_definite};
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{self, Rows};
use crate::{Kernel, Result, Samples, memory};

/// The share of the mean k(x, x) that keeps the matrix of near landmarks positive definite.
const JITTER: f64 = 1e-10;
const ROWS_AT_A_TIME: usize = 16 * BLOCK;
/// The rows from which the mean variance that the landmarks miss is estimated.
const ROWS_SAMPLED: usize = 1024;

/// The training rows, as the landmarks see them.
pub(crate) struct Landmarks<'a> {
    features: Features<'a>,
    samples: &'a Samples,
    rows: &'a [u32],
    jitter: f64,
    context: &'a Context,
}

/// The posterior of w.
pub(crate) struct Weights {
    /// For one function after another.
    pub(super) means: Vec<f64>,
    pub(super) precision: Vec<f64>,
}

/// The posterior given all of `rows`, and the coefficient of each landmark in its mean. `learned` is
/// the exact process on the rows that the kernel was learned on.
pub(crate) fn on_landmarks(
    (kernel, basis): (&Kernel, &Samples),
    likelihood: &dyn Likelihood,
    (samples, rows): (&Samples, &[u32]),
    learned: &Process,
    context: &Context,
) -> Result<(Process, Vec<f64>)> {
    let m = basis.rows();
    let bytes = 8.0 * m as f64 * (5 * m + ROWS_AT_A_TIME) as f64;
    memory::reserve(bytes, &format!("a fit on {m} landmarks"), "use fewer landmarks")?;
    let diagonal = gram::build(kernel, basis)?.diagonal(Rows::Own(&all_rows(m)))?;
    let jitter = (JITTER * diagonal.iter().sum::<f64>() / m as f64).max(1e-100);
    let process = Process::new(vec![jitter; m], learned.noise, learned.log_likelihood);
    let features = process.features(|| (kernel.clone(), basis.clone()))?;
    let landmarks = Landmarks { features, samples, rows, jitter, context };
    let Weights { mut means, precision } = likelihood.on_landmarks(&landmarks, learned.noise)?;
    landmarks.features.factor.solve_upper(&mut means);
    Ok((process.with_precision(precision), means))
}

impl Landmarks<'_> {
    pub(super) fn count(&self) -> usize {
        self.features.factor.size()
    }

    /// The mean prior variance of what the landmarks cannot express, which is above 0.
    pub(super) fn residual_variance(&self) -> Result<f64> {
        let some = self.rows.iter().copied().step_by(self.rows.len().div_ceil(ROWS_SAMPLED));
        let some = Vec::from_iter(some);
        let prior: f64 = self.features.prior_variances(self.samples, &some)?.iter().sum();
        let explained: f64 = self.features.explained_variances(self.samples, &some)?.iter().sum();
        Ok(((prior - explained) / some.len() as f64).max(self.jitter))
    }

    /// The upper triangle of I + Σ cᵢ φᵢφᵢᵀ, where `curvature` is shown each row's position and φ, and
    /// gives its c.
    pub(super) fn precision(
        &self,
        mut curvature: impl FnMut(usize, &[f64]) -> f64,
    ) -> Result<Vec<f64>> {
        let m = self.count();
        let mut precision = vec![0.0; m * m];
        add_to_diagonal(&mut precision, &vec![1.0; m]);
        for (first, rows) in (0..).step_by(ROWS_AT_A_TIME).zip(self.rows.chunks(ROWS_AT_A_TIME)) {
            self.context.check()?;
            let mut features = self.features.of(self.samples, rows)?;
            for (row, features) in (first..).zip(features.chunks_mut(m)) {
                let root = curvature(row, features).sqrt();
                features.iter_mut().for_each(|feature| *feature *= root);
            }
            let features = View::new(&features, rows.len(), m);
            add_upper_product(&mut precision, 1.0, features.transposed(), features);
        }
        Ok(precision)
    }

    pub(super) fn factorise(&self, precision: &[f64]) -> Result<Cholesky> {
        factorise(precision.to_vec(), self.count(), self.context)?.ok_or_else(not_positive_definite)
    }
}
