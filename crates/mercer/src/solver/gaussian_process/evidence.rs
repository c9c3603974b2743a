//! The marginal likelihood of some rows as a function of θ, and the search for its maximum.

use super::leaves::BoundLeaf;
use super::not_positive_definite;
use super::{Conditioned, Covariance, Likelihood, PriorMatrix, Process, Workspace};
use crate::context::Context;
use crate::memory::{self, size_in_words};
use crate::parallel::*;
use crate::solver::quasi_newton::{Minimum, Rules, minimise};
use crate::{Error, Report, Result, Samples, Status};

/// On so few rows one evaluation hardly uses a second thread, so restarts run side by side.
const FEW_ROWS: usize = 256;
/// Progress is shown as if a search were half done after this many evaluations.
const TYPICAL_EVALUATIONS: f64 = 20.0;

pub(crate) struct Evidence<'a> {
    covariance: &'a Covariance,
    likelihood: &'a dyn Likelihood,
    leaves: Vec<BoundLeaf<'a>>,
    /// Among the training rows.
    rows: &'a [u32],
}

/// How to look for the best θ.
pub(crate) struct Search<'a> {
    pub(crate) starts: &'a [Vec<f64>],
    pub(crate) rules: Rules,
    /// The shares of the whole fit, and of its time, at which this search begins and ends.
    pub(crate) share: [f64; 2],
}

impl<'a> Evidence<'a> {
    pub(crate) fn new(
        covariance: &'a Covariance,
        likelihood: &'a dyn Likelihood,
        (samples, rows): (&Samples, &'a [u32]),
        context: &Context,
    ) -> Result<Self> {
        let (n, columns) = (rows.len() as f64, samples.numbers().columns());
        let matrices = likelihood.matrices() + covariance.signal.matrices(columns);
        let (bytes, what) =
            (8.0 * n * n * matrices as f64, format!("a Gaussian process on {n} rows"));
        let remedy = "set `landmarks`, such as 1000, for an approximate fit";
        memory::reserve(
            bytes + 16.0 * n * columns.min(covariance.values.len()) as f64,
            &what,
            remedy,
        )?;
        if bytes > context.memory as f64 {
            let (needed, budget) = (size_in_words(bytes), size_in_words(context.memory as f64));
            return Err(Error::TooLarge(format!(
                "{what} needs {needed}, and the memory budget is {budget}; raise that, or {remedy}"
            )));
        }
        let mut leaves = Vec::new();
        covariance.signal.bind(&samples.select(rows), &mut leaves, context)?;
        Ok(Self { covariance, likelihood, leaves, rows })
    }

    /// log p(y | θ), which is −∞ where the matrix is not positive definite, and its gradient if that
    /// is wanted.
    pub(crate) fn at(
        &self,
        theta: &[f64],
        with_gradient: bool,
        context: &Context,
    ) -> Result<(f64, Vec<f64>)> {
        self.evaluate(theta, with_gradient, &mut Workspace::default(), context)
    }

    /// The best θ that any start leads to, and how its search ended.
    pub(crate) fn maximise(
        &self,
        search: &Search,
        context: &Context,
    ) -> Result<(Vec<f64>, Report)> {
        let (starts, climb) = (0..search.starts.len(), |start| self.climb(search, start, context));
        let found: Vec<Minimum> =
            match self.rows.len() <= FEW_ROWS && self.covariance.foreign().is_none() {
                true => starts.into_par_iter().with_max_len(1).map(climb).collect::<Result<_>>()?,
                false => starts.map(climb).collect::<Result<_>>()?,
            };
        let iterations = Some(found.iter().map(|each| each.iterations).sum());
        let is_cut_short = found.iter().any(|each| each.status == Status::TimeLimit);
        let best = found.into_iter().min_by(|a, b| a.value.total_cmp(&b.value));
        let best = best.expect("a search has a start");
        let status = if is_cut_short { Status::TimeLimit } else { best.status };
        Ok((best.x, Report { iterations, ..Report::of(status) }))
    }

    /// The posterior at θ, and the coefficients of its mean for one function after another.
    pub(crate) fn posterior(
        &self,
        theta: &[f64],
        context: &Context,
    ) -> Result<(Process, Vec<f64>)> {
        let prior = self.prior(theta, false, context)?;
        let found = self.likelihood.condition(&prior, &mut Workspace::default(), context)?;
        let Conditioned { mut row_noise, coefficients, log_likelihood, .. } =
            found.ok_or_else(not_positive_definite)?;
        let mut noise = prior.noise();
        if let Some(kernel) = self.covariance.foreign() {
            let own = kernel.noise(theta, self.rows)?;
            row_noise.iter_mut().zip(&own).for_each(|(sum, own)| *sum += own);
            noise = own.iter().sum::<f64>() / own.len() as f64;
        }
        Ok((Process::new(row_noise, noise, log_likelihood), coefficients))
    }

    fn climb(&self, search: &Search, start: usize, context: &Context) -> Result<Minimum> {
        let [from, to] = search.share;
        let deadline = context.time_limit().map_or(f64::INFINITY, |limit| to * limit.as_secs_f64());
        let (mut work, mut evaluations, mut duration) = (Workspace::default(), 0.0, 0.0);
        let mut objective = |theta: &[f64]| {
            // The posterior has still to be computed afterwards, which takes less than this does.
            let began = context.seconds();
            if began + 2.0 * duration >= deadline {
                return Ok(None);
            }
            let (value, gradient) = match self.evaluate(theta, true, &mut work, context) {
                // The kernel overflows here, or its parameters do not go together.
                Err(Error::Data(_) | Error::Parameter { .. }) => {
                    (f64::NEG_INFINITY, vec![0.0; theta.len()])
                }
                outcome => outcome?,
            };
            (evaluations, duration) = (evaluations + 1.0, context.seconds() - began);
            let done = start as f64 + evaluations / (evaluations + TYPICAL_EVALUATIONS);
            context.progress(
                "training",
                from + (to - from) * done / search.starts.len() as f64,
                None,
            );
            Ok(Some((-value, gradient.iter().map(|slope| -slope).collect())))
        };
        minimise(&mut objective, &search.starts[start], &self.covariance.bounds, search.rules)
    }

    fn evaluate(
        &self,
        theta: &[f64],
        with_gradient: bool,
        work: &mut Workspace,
        context: &Context,
    ) -> Result<(f64, Vec<f64>)> {
        let prior = self.prior(theta, with_gradient, context)?;
        let found = self.likelihood.condition(&prior, work, context)?;
        let Some(found) = found.filter(|found| found.log_likelihood.is_finite()) else {
            return Ok((f64::NEG_INFINITY, vec![0.0; theta.len()]));
        };
        let gradient = match with_gradient {
            true => self.likelihood.gradient(&prior, &found, context)?,
            false => Vec::new(),
        };
        work.factor = found.factor.into_values();
        Ok((found.log_likelihood, gradient))
    }

    fn prior(
        &self,
        theta: &[f64],
        with_slopes: bool,
        context: &Context,
    ) -> Result<PriorMatrix<'_>> {
        let covariance = self.covariance;
        let leaves = self
            .leaves
            .iter()
            .map(|leaf| leaf.at((covariance, theta), self.rows, with_slopes, context));
        let (leaves, values) = (leaves.collect::<Result<_>>()?, covariance.values_at(theta));
        Ok(PriorMatrix { covariance, values, leaves, n: self.rows.len() })
    }
}
