//! One candidate's score on each fold.

use crate::Status;
use crate::evaluation::mean_of_known;

/// How one candidate did on each fold.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    folds: Vec<f64>,
    status: Status,
}

impl Scores {
    /// From each fold's score, and how its fit ended.
    pub(super) fn new(folds: impl IntoIterator<Item = (f64, Status)>) -> Self {
        let (folds, statuses): (Vec<f64>, Vec<Status>) = folds.into_iter().unzip();
        Self { folds, status: statuses.into_iter().max().unwrap_or_default() }
    }

    /// The score of each fold. It is NaN where the metric has no meaning, as with the AUC of rows
    /// that are all of one class.
    pub fn folds(&self) -> &[f64] {
        &self.folds
    }

    /// The mean over the folds that have a score.
    pub fn mean(&self) -> f64 {
        mean_of_known(self.folds.iter().copied())
    }

    /// Their standard deviation.
    pub fn deviation(&self) -> f64 {
        let mean = self.mean();
        mean_of_known(self.folds.iter().map(|score| (score - mean).powi(2))).sqrt()
    }

    /// How the worst of the fits ended.
    pub fn status(&self) -> Status {
        self.status
    }
}
