//! The rows that a search's fits are trained and judged on.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::data::all_rows;
use crate::gram::SharedGrams;
use crate::{Error, Folds, Result, Samples, Split, Target};

/// One set of samples, and the splits that are tried on it. They share their kernel values.
pub struct Experiment {
    pub(super) samples: Samples,
    pub(super) target: Target,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) splits: Vec<Split>,
    /// The rows to judge by, if they are not among the samples.
    pub(super) unseen: Option<Samples>,
    /// What stands for the training rows when they are scored, if not they themselves.
    pub(super) seen: Option<Samples>,
    /// Kept from one round of a search to the next.
    shared: Mutex<SharedGrams>,
}

impl Experiment {
    /// These rows, with no split yet.
    pub fn new(samples: Samples, target: Target, weights: Option<Vec<f64>>) -> Self {
        let (splits, shared) = (Vec::new(), Mutex::default());
        Self { samples, target, weights, splits, unseen: None, seen: None, shared }
    }

    /// Tries each of `folds` on these rows.
    pub fn split_by(self, folds: Folds) -> Result<Self> {
        let rows = self.samples.rows();
        let targets = self.target.rows().unwrap_or(rows);
        let weights = self.weights.as_ref().map_or(rows, Vec::len);
        for (what, count) in
            [("targets", targets), ("weights", weights), ("rows in the folds", folds.rows())]
        {
            if count != rows {
                return Err(Error::Data(format!(
                    "there are {count} {what} for {rows} rows; give one for each row"
                )));
            }
        }
        Ok(Self { splits: folds.splits().to_vec(), ..self })
    }

    /// Trains on all these rows, and judges by `unseen`. The training score is on `seen`, if given.
    pub fn judged_on(self, unseen: Samples, seen: Option<Samples>) -> Self {
        let split = Split { train: all_rows(self.samples.rows()), test: Vec::new() };
        Self { splits: vec![split], unseen: Some(unseen), seen, ..self }
    }

    pub(super) fn shared(&self) -> MutexGuard<'_, SharedGrams> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The weight of every row in a fit on `split`: 0 for a row that is left out.
    pub(super) fn weights_in(&self, split: &Split) -> Option<Vec<f64>> {
        if self.unseen.is_some() {
            return self.weights.clone();
        }
        let mut weights = vec![0.0; self.samples.rows()];
        for row in split.train.iter().map(|&row| row as usize) {
            weights[row] += self.weights.as_ref().map_or(1.0, |given| given[row]);
        }
        Some(weights)
    }

    /// A copy of the training rows of `split`, for a learner that minds their order or number.
    pub(super) fn copy_of(&self, split: &Split) -> (Samples, Target, Option<Vec<f64>>) {
        if self.unseen.is_some() {
            return (self.samples.clone(), self.target.clone(), self.weights.clone());
        }
        let rows = &split.train;
        let weights =
            self.weights.as_ref().map(|all| rows.iter().map(|&row| all[row as usize]).collect());
        (self.samples.select(rows), self.target.select(rows), weights)
    }
}
