//! Folds that depend on what the rows hold, not on their order or how often they are repeated.
//!
//! Equal rows share a fold. So no row is judged by a function that saw a copy of it, and a weight
//! of 3 calibrates exactly as three copies do. Rows that come in groups or in order are instead
//! divided into whole groups, or into spans of time.

use crate::evaluation::Splitting;
use crate::learner::Training;
use crate::parallel::*;

pub(crate) const FOLDS: usize = 4;

/// The fold of each row.
pub(crate) struct CalibrationFolds {
    fold_of: Vec<u8>,
    is_first: Vec<bool>,
    /// How many different rows each class has.
    distinct: Vec<usize>,
}

impl CalibrationFolds {
    /// Shares out the rows whose weight is above 0, one class after another.
    pub(in crate::learner) fn new(data: &Training, seed: u64) -> Self {
        let Training { samples, target: y, weights, .. } = data;
        let labels = y.labels().ok();
        let classes = labels.map_or(1, |labels| labels.classes().len());
        let class_of = |row: usize| labels.map_or(0, |labels| labels.indices()[row]);
        let rows = (0..samples.rows()).into_par_iter().with_min_len(1024);
        let mut keyed: Vec<(u64, u32, usize)> = rows
            .filter(|&row| weights[row] > 0.0)
            .map(|row| (samples.hash_row(row, seed), class_of(row), row))
            .collect();
        keyed.sort_unstable();
        let (mut distinct, mut is_first) = (vec![0; classes], vec![false; samples.rows()]);
        keyed.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).for_each(|same| {
            distinct[same[0].1 as usize] += 1;
            is_first[same[0].2] = true;
        });
        let splitting = &data.settings.splitting;
        let mut fold_of = vec![0; samples.rows()];
        let keys = splitting
            .keys()
            .filter(|keys| keys.len() == samples.rows() && splitting.distinct() > Some(1));
        if let Some(keys) = keys {
            keyed.iter_mut().for_each(|key| key.0 = keys[key.2].into());
            keyed.sort_unstable();
        }
        let mut together: Vec<_> = keyed.chunk_by(|a, b| a.0 == b.0).collect();
        let (count, is_ordered) =
            (together.len(), keys.is_some() && matches!(splitting, Splitting::Ordered(_)));
        if !is_ordered {
            // Rows of several classes go with the rarest, which can least afford an uneven share.
            together
                .sort_by_key(|same| same.iter().map(|key| (distinct[key.1 as usize], key.1)).min());
        }
        for (turn, same) in together.into_iter().enumerate() {
            let fold = if is_ordered { turn * FOLDS / count } else { turn % FOLDS };
            same.iter().for_each(|key| fold_of[key.2] = fold as u8);
        }
        Self { fold_of, is_first, distinct }
    }

    /// Whether no earlier row has the same contents and class.
    pub(crate) fn is_first(&self, row: u32) -> bool {
        self.is_first[row as usize]
    }

    /// How many votes the pairs of classes cast on the different training rows: each row meets
    /// every class but its own.
    pub(crate) fn votes(&self) -> f64 {
        self.distinct.iter().sum::<usize>() as f64 * (self.distinct.len() - 1) as f64
    }

    pub(crate) fn of(&self, row: u32) -> u8 {
        self.fold_of[row as usize]
    }
}
