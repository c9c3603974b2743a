//! How sure a Gaussian process is of its functions.

use std::f64::consts::FRAC_1_SQRT_2;

use mercer_linalg::{View, product, symmetric_eigen};

use super::{Head, Model};
use crate::data::all_rows;
use crate::parallel::*;
use crate::random::Random;
use crate::solver::gaussian_process::{Features, averaged_log_odds};
use crate::threads::in_pool;
use crate::{Error, Kernel, Matrix, Result, Samples, memory};

/// The distribution of a Gaussian process's functions, given its training rows.
///
/// A regressor has a function for each target, in the target's own units. Those of a classifier are
/// log-odds, in the order of [`Model::decision_values`]. None of them includes the
/// [noise](Posterior::noise_variances).
#[derive(Clone, Copy, Debug)]
pub struct Posterior<'a>(&'a Model);

impl Model {
    /// The posterior, if this model is a Gaussian process.
    pub fn posterior(&self) -> Result<Posterior<'_>> {
        if self.parts.processes.is_empty() {
            let advice = "this model has no variances; those come from a Gaussian process that has \
                          had the time to finish its fit";
            return Err(Error::Unsupported(advice.into()));
        }
        Ok(Posterior(self))
    }

    /// The model whose decision values are this one's expansion and nothing more. They differ only
    /// for a Gaussian process classifier, whose probabilities are then lost.
    #[doc(hidden)]
    pub fn without_posterior(&self) -> Self {
        if !self.averages_log_odds() {
            return self.clone();
        }
        self.with_parts(|parts| {
            parts.processes.clear();
            if let Head::Vote(vote) = &mut parts.head {
                (vote.sigmoids, vote.threshold) = (None, None);
            }
        })
    }

    /// A quicker model that predicts the same classes, if the sign of the mean settles them.
    pub(super) fn deciding_by_mean(&self) -> Option<Self> {
        let settles =
            self.averages_log_odds() && self.classes().len() == 2 && self.threshold().is_none();
        settles.then(|| self.mean())
    }

    /// Turns the means of a Gaussian process classifier on prepared rows into the log-odds of its
    /// probabilities, which lie nearer to 0 the less sure it is.
    pub(super) fn average_log_odds(
        &self,
        x: &Samples,
        rows: &[u32],
        means: &mut [f64],
    ) -> Result<()> {
        if !self.averages_log_odds() {
            return Ok(());
        }
        in_pool(|| {
            let variances = Posterior(self).variances_of(x, rows, None)?;
            let pairs = means.par_iter_mut().zip(variances).with_min_len(256);
            pairs.for_each(|(mean, variance)| *mean = averaged_log_odds(*mean, variance));
            Ok(())
        })
    }

    fn averages_log_odds(&self) -> bool {
        !self.parts.processes.is_empty() && self.head().as_vote().is_some()
    }

    fn mean(&self) -> Self {
        self.with_parts(|parts| parts.processes.clear())
    }
}

impl<'a> Posterior<'a> {
    /// The mean of each function (the columns) on each row of `x`.
    pub fn means(&self, x: impl Into<Samples>) -> Result<Matrix> {
        self.0.mean().decision_values(x)
    }

    /// The variance of each function (the columns) on each row of `x`.
    pub fn variances(&self, x: impl Into<Samples>) -> Result<Matrix> {
        self.variances_given(x, None)
    }

    /// The covariance of one function's values, for each pair of rows of `x`.
    pub fn covariance(&self, x: impl Into<Samples>, function: usize) -> Result<Matrix> {
        self.covariance_of(&x.into(), function)
    }

    fn covariance_of(&self, x: &Samples, function: usize) -> Result<Matrix> {
        let (x, functions) = (self.checked(x)?, self.0.intercepts().len());
        let Some((process, scale)) = self.functions().nth(function) else {
            return Err(Error::parameter("function", &format!("under {functions}"), function));
        };
        let mut values = in_pool(|| self.features(process)?.covariance(&x))?;
        values.iter_mut().for_each(|value| *value *= scale * scale);
        Matrix::dense(x.rows(), x.rows(), values)
    }

    /// `count` random draws of one function on the rows of `x`, a column for each draw.
    pub fn draw(
        &self,
        x: impl Into<Samples>,
        function: usize,
        count: usize,
        seed: u64,
    ) -> Result<Matrix> {
        self.draws_on(&x.into(), function, count, seed)
    }

    fn draws_on(&self, x: &Samples, function: usize, count: usize, seed: u64) -> Result<Matrix> {
        let (n, mut random) = (x.rows(), Random::new(seed));
        memory::reserve(
            8.0 * n as f64 * (6.0 * n as f64 + 2.0 * count as f64),
            "the draws",
            "pass fewer rows",
        )?;
        let (covariance, means) = (self.covariance_of(x, function)?, self.means(x)?);
        // Near rows make the covariance singular, which a Cholesky factor would not survive.
        let eigen = symmetric_eigen(&covariance.to_vec(), n);
        let eigen =
            eigen.ok_or_else(|| Error::Data("the covariance overflows; scale the rows".into()))?;
        let deviations = eigen.values.iter().flat_map(|value| vec![value.max(0.0).sqrt(); count]);
        let weights = Vec::from_iter(deviations.map(|deviation| deviation * random.normal()));
        let (vectors, weights) = (View::new(&eigen.vectors, n, n), View::new(&weights, n, count));
        let mut draws = in_pool(|| product(vectors.transposed(), weights));
        draws
            .iter_mut()
            .enumerate()
            .for_each(|(at, draw)| *draw += means.row(at / count).get(function));
        Matrix::dense(n, count, draws)
    }

    /// For each function, the variance of the noise on a new observation: what was learned plus
    /// `alpha`, in the target's own units.
    pub fn noise_variances(&self) -> Vec<f64> {
        let processes = &self.0.parts.processes;
        let noise =
            |(at, scale): (usize, f64)| (processes[at].noise + processes[at].alpha) * scale * scale;
        self.functions().map(noise).collect()
    }

    /// log p(y) under the kernel, for the normalised targets, summed over the functions. With
    /// landmarks, it is that of the rows on which the kernel was learned.
    pub fn log_marginal_likelihood(&self) -> f64 {
        self.0.parts.processes.iter().map(|process| process.log_likelihood).sum()
    }

    /// As [`Posterior::variances`], for a caller that may know each row's k(x, x) better.
    #[doc(hidden)]
    pub fn variances_given(&self, x: impl Into<Samples>, prior: Option<&[f64]>) -> Result<Matrix> {
        self.checked_variances(&x.into(), prior)
    }

    fn checked_variances(&self, x: &Samples, prior: Option<&[f64]>) -> Result<Matrix> {
        let (x, functions) = (self.checked(x)?, self.0.intercepts().len());
        if let Some(prior) = prior.filter(|prior| prior.len() != x.rows()) {
            let expected = format!("one value for each of the {} rows", x.rows());
            return Err(Error::parameter("the kernel's diagonal", &expected, prior.len()));
        }
        memory::reserve(
            8.0 * x.rows() as f64 * functions as f64,
            "the variances",
            "pass fewer rows",
        )?;
        Matrix::dense(
            x.rows(),
            functions,
            in_pool(|| self.variances_of(&x, &all_rows(x.rows()), prior))?,
        )
    }

    /// The kernel and the rows of one process.
    #[doc(hidden)]
    pub fn source(&self, process: usize) -> (Kernel, Samples) {
        let expansion = &self.0.parts.expansion;
        let Some(&count) = expansion.summand_rows.get(process) else {
            return (expansion.kernel.clone(), expansion.basis.clone());
        };
        let first: usize = expansion.summand_rows[..process].iter().sum();
        let rows = Vec::from_iter(first as u32..(first + count) as u32);
        (expansion.kernel.terms()[process].clone(), expansion.basis.select(&rows))
    }

    /// The lower Cholesky factor of the kernel's matrix plus the noise, among the rows of one process.
    #[doc(hidden)]
    pub fn factor(&self, process: usize) -> Result<Vec<f64>> {
        in_pool(|| Ok(self.features(process)?.factor.to_lower()))
    }

    /// For exporters: the square matrices A and, on landmarks, B of one process. With k the row of
    /// kernel values against its rows, the variance is k(x, x) − ‖kA‖² + ‖kB‖².
    #[doc(hidden)]
    pub fn variance_terms(&self, process: usize) -> Result<Vec<Vec<f64>>> {
        in_pool(|| Ok(self.features(process)?.of_unit_vectors()))
    }

    /// How many standard deviations on either side of its mean hold this share of a Gaussian.
    #[doc(hidden)]
    pub fn deviations_holding(coverage: f64) -> f64 {
        // Bisection, on the share outside, which keeps its digits near a coverage of 1.
        let halved = |[low, high]: [f64; 2], _| match 0.5 * (low + high) {
            middle if libm::erfc(FRAC_1_SQRT_2 * middle) > 1.0 - coverage => [middle, high],
            middle => [low, middle],
        };
        (0..64).fold([0.0, 10.0], halved)[1]
    }

    /// Half the width of an interval for a new observation of each function, on one prepared row
    /// after another.
    pub(super) fn half_widths(&self, x: &Samples, coverage: f64) -> Result<Vec<f64>> {
        self.0.check_columns(x)?;
        let (reach, noise) = (Self::deviations_holding(coverage), self.noise_variances());
        let variances = in_pool(|| self.variances_of(x, &all_rows(x.rows()), None))?;
        let pairs = variances.iter().zip(noise.iter().cycle());
        Ok(pairs.map(|(variance, noise)| reach * (variance + noise).sqrt()).collect())
    }

    /// The process and the scale of each function.
    fn functions(&self) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let processes = self.0.parts.processes.iter().enumerate();
        processes.flat_map(|(at, process)| process.scales.iter().map(move |&scale| (at, scale)))
    }

    fn features(&self, process: usize) -> Result<Features<'a>> {
        self.0.parts.processes[process].features(|| self.source(process))
    }

    fn checked(&self, x: &Samples) -> Result<Samples> {
        let x = self.0.prepared(x)?;
        self.0.check_columns(&x).map(|()| x)
    }

    /// Every function's, for one prepared row after another. Rounding cannot make one negative.
    fn variances_of(&self, x: &Samples, rows: &[u32], prior: Option<&[f64]>) -> Result<Vec<f64>> {
        let of_process = |process: usize| {
            let features = self.features(process)?;
            let mut variances = prior
                .map_or_else(|| features.prior_variances(x, rows), |given| Ok(given.into()))?;
            let explained = features.explained_variances(x, rows)?;
            variances
                .iter_mut()
                .zip(explained)
                .for_each(|(all, part)| *all = (*all - part).max(0.0));
            Ok(variances)
        };
        let each: &Vec<Vec<f64>> =
            &(0..self.0.parts.processes.len()).map(of_process).collect::<Result<_>>()?;
        let of_row = |row| self.functions().map(move |(at, scale)| each[at][row] * scale * scale);
        Ok((0..rows.len()).flat_map(of_row).collect())
    }
}
