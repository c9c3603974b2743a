//! Gaussian processes. The function f has the prior covariance K(θ) among the rows, and the targets
//! are f with Gaussian noise, or classes drawn with the probability σ(f). The kernel is learned by
//!
//! ```text
//! maximise log p(y | θ) = log ∫ p(y | f) N(f | 0, K(θ)) df   subject to   l ≤ θ ≤ u
//! ```
//!
//! where θ holds the logarithms of its hyperparameters. For both kinds of target the gradient is
//! ½ Σᵢⱼ Wᵢⱼ ∂Kᵢⱼ/∂θ for one symmetric W (Rasmussen and Williams, 2006, chapter 5). W is made a few
//! rows at a time and sent backwards through the kernel's tree, so no ∂K/∂θ is ever stored,
//! unless the kernel is another library's.

mod covariance;
mod differences;
mod evidence;
mod landmarks;
mod laplace;
mod learnable;
mod leaves;
mod logistic;
mod matrix;
mod process;
mod regression;
#[cfg(test)]
mod tests;

use mercer_linalg::{Cholesky, CholeskyError};

pub use covariance::{Covariance, ForeignKernel, Profile, Term};
pub(crate) use evidence::{Evidence, Search};
pub(crate) use landmarks::on_landmarks;
use landmarks::{Landmarks, Weights};
pub(crate) use laplace::Classes;
pub(crate) use learnable::Start;
pub(crate) use logistic::averaged_log_odds;
use matrix::PriorMatrix;
pub(crate) use process::Features;
pub use process::Process;
pub(crate) use regression::Values;

use crate::context::Context;
use crate::error::Fault;
use crate::{Error, Result};

/// What has been observed of f on some rows.
pub(crate) trait Likelihood: Sync {
    /// The matrices over the rows that a fit holds at once.
    fn matrices(&self) -> usize;

    /// The posterior, unless the matrix is not positive definite.
    fn condition(
        &self,
        prior: &PriorMatrix,
        work: &mut Workspace,
        context: &Context,
    ) -> Result<Option<Conditioned>>;

    /// The gradient of the log marginal likelihood.
    fn gradient(
        &self,
        prior: &PriorMatrix,
        found: &Conditioned,
        context: &Context,
    ) -> Result<Vec<f64>>;

    /// The posterior among the functions that the landmarks span, given the kernel's noise.
    fn on_landmarks(&self, landmarks: &Landmarks, noise: f64) -> Result<Weights>;
}

/// The posterior on some rows, as that of regression with a noise for each row.
pub(crate) struct Conditioned {
    /// Of K + diag(`row_noise`).
    factor: Cholesky,
    row_noise: Vec<f64>,
    /// The coefficient of each row in the mean, for one function after another.
    coefficients: Vec<f64>,
    /// f at its mode, for classes.
    mode: Vec<f64>,
    log_likelihood: f64,
}

/// What one evaluation of the likelihood leaves to the next.
#[derive(Default)]
pub(crate) struct Workspace {
    /// Memory for the factor and for K, which is slow to get afresh from the system.
    factor: Vec<f64>,
    kernel: Vec<f64>,
    /// The last mode, which is near the next.
    mode: Vec<f64>,
}

/// `None` unless the matrix, of which the upper triangle is read, is positive definite.
fn factorise(upper: Vec<f64>, n: usize, context: &Context) -> Result<Option<Cholesky>> {
    match Cholesky::new(upper, n, &mut |_| context.check().is_err()) {
        Ok(factor) => Ok(Some(factor).filter(|factor| factor.diagonal().all(f64::is_finite))),
        Err(CholeskyError::NotPositiveDefinite) => Ok(None),
        Err(CholeskyError::Stopped) => Err(Error::Cancelled),
    }
}

fn add_to_diagonal(matrix: &mut [f64], values: &[f64]) {
    matrix
        .iter_mut()
        .step_by(values.len() + 1)
        .zip(values)
        .for_each(|(entry, value)| *entry += value);
}

fn not_positive_definite() -> Error {
    Error::Kernel(format!(
        "the kernel's matrix {}; raise alpha, or use a valid kernel such as rbf()",
        Fault::NotPositiveDefinite.words()
    ))
}
