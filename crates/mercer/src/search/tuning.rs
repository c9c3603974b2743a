//! What a search found.

use std::sync::Arc;

use super::scores::Scores;
use crate::sorting::Sort;
use crate::{Error, Learner, Metric, Result};

/// The settings that a [`Tuner`](crate::Tuner) tried, and the best of them.
#[derive(Debug)]
pub struct Tuning {
    pub(super) learner: Learner,
    pub(super) metric: Metric,
    pub(super) candidates: Vec<Candidate>,
    /// A position in `candidates`.
    pub(super) best: usize,
    pub(super) is_complete: bool,
    pub(super) seconds: f64,
}

/// One setting of the parameters that were searched, and how it did.
#[derive(Debug)]
pub struct Candidate {
    pub(super) names: Arc<[String]>,
    pub(super) values: Vec<f64>,
    pub(super) scores: Result<Scores>,
}

impl Tuning {
    /// The tuner's learner with the best setting, for [`Dataset::fit`](crate::Dataset::fit).
    pub fn learner(&self) -> Learner {
        self.learner.clone()
    }

    /// The best setting. As the best of many, its score is a little too good, so judge the final
    /// model on held-out rows.
    pub fn best(&self) -> &Candidate {
        &self.candidates[self.best]
    }

    /// Every setting, in the order in which they were tried.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// The settings that have a score, from the best to the worst. Equal ones stay in their order.
    pub fn ranked(&self) -> Vec<&Candidate> {
        ranking(&self.candidates, self.metric).into_iter().map(|at| &self.candidates[at]).collect()
    }

    /// The names of the parameters that were searched.
    pub fn parameters(&self) -> &[String] {
        &self.best().names
    }

    /// What the settings were scored by.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// False if the time limit ended the search early.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// How long the search took.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }
}

impl Candidate {
    /// The value of one of [`Tuning::parameters`].
    pub fn value(&self, parameter: &str) -> Option<f64> {
        self.names.iter().position(|name| name == parameter).map(|at| self.values[at])
    }

    /// Its score on each fold, or why it could not be trained.
    pub fn scores(&self) -> Result<&Scores, &Error> {
        self.scores.as_ref()
    }

    /// Its mean score, or NaN if it has none.
    pub fn mean(&self) -> f64 {
        self.scores.as_ref().map_or(f64::NAN, Scores::mean)
    }

    pub(super) fn merit(&self, metric: Metric) -> Option<Merit> {
        let scores = self.scores.as_ref().ok().filter(|scores| !scores.mean().is_nan())?;
        let mean = if metric.higher_is_better() { scores.mean() } else { -scores.mean() };
        let error = scores.deviation() / (scores.folds().len() as f64).sqrt();
        // Rounding to f32 makes a tie of means that differ only by the order of a sum.
        Some(Merit { mean: f64::from(mean as f32), error })
    }
}

/// A cross-validated score, in the form that a search compares.
#[derive(Clone, Copy)]
pub(super) struct Merit {
    /// The mean over the folds, negated if need be so that higher is better.
    pub(super) mean: f64,
    /// The standard error of that mean.
    pub(super) error: f64,
}

/// The positions of the candidates that have a score, the best first.
pub(super) fn ranking(candidates: &[Candidate], metric: Metric) -> Vec<usize> {
    let merits = candidates.iter().map(|candidate| candidate.merit(metric));
    let mut scored: Vec<_> = merits.zip(0..).filter_map(|(m, at)| Some((m?.mean, at))).collect();
    scored.sort_falling(|&(merit, _)| merit);
    scored.into_iter().map(|(_, at)| at).collect()
}
