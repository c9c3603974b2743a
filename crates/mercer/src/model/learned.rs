//! What a learner that validates itself has found.

use crate::sorting::Sort;

/// How well an [`AutoClassifier`](crate::AutoClassifier) or an
/// [`AutoRegressor`](crate::AutoRegressor) did on held-out rows, and which columns it uses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Learned {
    /// The name of the [`Metric`](crate::Metric) of the two scores.
    pub metric: String,
    /// The score on rows that took no part in learning the kernel or in the fit.
    pub score: f64,
    /// The score on the same rows of predicting the commonest class, or the mean.
    pub baseline_score: f64,
    /// How many rows were scored.
    pub validation_rows: usize,
    /// Whether the predictions for those rows follow their targets more than chance would explain.
    pub beats_chance: bool,
    /// The columns that move the predictions, the most important first. Each has its position among
    /// the user's columns, from 0, and a share. The shares add up to 1. A model that does not beat
    /// chance lists none.
    pub importances: Vec<(usize, f64)>,
}

impl Learned {
    /// Takes the shares from how far each column moves the predictions.
    pub(crate) fn set_importances(&mut self, mut changes: Vec<(usize, f64)>) {
        changes.retain(|change| change.1 > 0.0);
        let total: f64 = changes.iter().map(|change| change.1).sum();
        changes.iter_mut().for_each(|change| change.1 /= total);
        changes.sort_falling(|change| change.1);
        self.importances = changes;
    }
}
