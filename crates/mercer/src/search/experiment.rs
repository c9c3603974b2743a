//! The rows that a search's fits are trained and scored on.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::data::{all_rows, pick};
use crate::evaluation::Splitting;
use crate::gram::SharedGrams;
use crate::{Error, Folds, Result, Samples, Split, Target};

/// One set of samples, and the splits that are tried on it. They share their kernel values.
pub struct Experiment {
    pub(super) samples: Samples,
    pub(super) target: Target,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) splits: Vec<Split>,
    /// The rows to score, if they are not among the samples.
    pub(super) test_samples: Option<Samples>,
    /// The training rows as they are scored, where a transformer gives them other values then.
    pub(super) train_samples: Option<Samples>,
    /// The groups or times of the samples, which a fit's own inner folds have to respect.
    pub(super) splitting: Splitting,
    /// Kept from one round of a search to the next.
    shared: Mutex<SharedGrams>,
}

impl Experiment {
    /// These rows, with no split yet.
    pub fn new(samples: Samples, target: Target, weights: Option<Vec<f64>>) -> Self {
        Self {
            samples,
            target,
            weights,
            splits: Vec::new(),
            test_samples: None,
            train_samples: None,
            splitting: Splitting::Shuffled,
            shared: Mutex::default(),
        }
    }

    pub(super) fn respecting(self, splitting: Splitting) -> Self {
        Self { splitting, ..self }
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

    /// Trains on all these rows, and scores on `test`. The training score is on `train`, if given.
    pub fn judged_on(self, test: Samples, train: Option<Samples>) -> Self {
        let split = Split { train: all_rows(self.samples.rows()), test: Vec::new() };
        Self { splits: vec![split], test_samples: Some(test), train_samples: train, ..self }
    }

    pub(super) fn shared(&self) -> MutexGuard<'_, SharedGrams> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The weight of every row in a fit on `split`: 0 for a row that is left out.
    pub(super) fn weights_in(&self, split: &Split) -> Option<Vec<f64>> {
        if self.test_samples.is_some() {
            return self.weights.clone();
        }
        let mut weights = vec![0.0; self.samples.rows()];
        for row in split.train.iter().map(|&row| row as usize) {
            weights[row] += self.weights.as_ref().map_or(1.0, |given| given[row]);
        }
        Some(weights)
    }

    /// A copy of the training rows of `split`, for a learner to which a row of weight 0 still counts.
    pub(super) fn copy_of(&self, split: &Split) -> (Samples, Target, Option<Vec<f64>>) {
        if self.test_samples.is_some() {
            return (self.samples.clone(), self.target.clone(), self.weights.clone());
        }
        let rows = &split.train;
        let weights = self.weights.as_ref().map(|all| pick(all, rows));
        (self.samples.select(rows), self.target.select(rows), weights)
    }
}
