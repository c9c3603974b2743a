//! Which rows are trained on, and which are held out to judge the result.

use std::sync::Arc;

use super::Splitting;
use crate::data::all_rows;
use crate::random::Random;
use crate::sorting::Sort;
use crate::{Error, Labels, Result, Target, memory};

/// The splits of a cross-validation. One seed gives the same folds in every release.
#[derive(Clone, Debug, Eq)]
pub struct Folds {
    rows: usize,
    splits: Vec<Split>,
    /// What the splits respect. What is calibrated on them has to respect it too.
    splitting: Splitting,
}

impl PartialEq for Folds {
    fn eq(&self, other: &Self) -> bool {
        (self.rows, &self.splits) == (other.rows, &other.splits)
    }
}

/// One division of the rows, which are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// The rows to train on. One that is listed twice counts twice.
    pub train: Vec<u32>,
    /// The rows to judge by.
    pub test: Vec<u32>,
}

impl Folds {
    /// Splits `rows` rows at random into `count` folds, whose sizes differ by at most one.
    pub fn shuffled(rows: usize, count: usize, seed: u64) -> Result<Self> {
        Self::in_turn(&shuffled_rows(rows, seed), count)
    }

    /// As [`Folds::shuffled`], with each class spread as evenly as it can be.
    pub fn stratified(labels: &Labels, count: usize, seed: u64) -> Result<Self> {
        let mut order = shuffled_rows(labels.indices().len(), seed);
        order.sort_rising(|&row| labels.indices()[row as usize]);
        Self::in_turn(&order, count)
    }

    /// Folds of about equal size that keep all the rows of a group, such as a patient's, on one side.
    /// `groups` has the group of each row.
    pub fn grouped(groups: &Labels, count: usize, seed: u64) -> Result<Self> {
        Self::grouped_for(&Target::None, groups, count, seed)
    }

    /// As [`Folds::grouped`], with the classes of `target` spread as evenly as the groups allow.
    #[doc(hidden)]
    pub fn grouped_for(target: &Target, groups: &Labels, count: usize, seed: u64) -> Result<Self> {
        let rows = target.rows().unwrap_or(groups.indices().len());
        Splitting::grouped(groups).folds(target, rows, count, seed)
    }

    /// Folds that are each tested on one span of time, and trained on all the rows before it. `times`
    /// has the time of each row, and rows of one time stay together.
    pub fn ordered(times: &[f64], count: usize) -> Result<Self> {
        if times.iter().any(|time| time.is_nan()) {
            return Err(Error::parameter("times", "numbers", "NaN"));
        }
        Splitting::ordered(times).folds(&Target::None, times.len(), count, 0)
    }

    /// Stratified folds for classes, and shuffled ones for any other target.
    #[doc(hidden)]
    pub fn for_target(target: &Target, rows: usize, count: usize, seed: u64) -> Result<Self> {
        match target {
            Target::Classes(labels) => Self::stratified(labels, count, seed),
            _ => Self::shuffled(rows, count, seed),
        }
    }

    /// The caller's own splits of `rows` rows, each as (rows to train on, rows to judge by).
    pub fn from_splits(
        rows: usize,
        splits: impl IntoIterator<Item = (Vec<u32>, Vec<u32>)>,
    ) -> Result<Self> {
        let splits: Vec<_> =
            splits.into_iter().map(|(train, test)| Split { train, test }).collect();
        if splits.is_empty() {
            return Err(Error::parameter("folds", "one or more splits", "none"));
        }
        let mut named = splits.iter().flat_map(|split| split.train.iter().chain(&split.test));
        match named.find(|&&row| row as usize >= rows) {
            None => Ok(Self { splitting: apparent_splitting(rows, &splits), rows, splits }),
            Some(row) => Err(Error::Data(format!(
                "a split names row {row} (counting from 0), and there are only {rows} rows"
            ))),
        }
    }

    /// The number of rows that are split.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The splits, one for each fold.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    pub(crate) fn made_by(splitting: Splitting, rows: usize, splits: Vec<Split>) -> Self {
        Self { rows, splits, splitting }
    }

    pub(crate) fn splitting(&self) -> &Splitting {
        &self.splitting
    }

    /// The group or the time of each row, unless the rows are shuffled.
    pub(crate) fn keys(&self) -> Option<&Arc<[u32]>> {
        self.splitting.keys()
    }

    /// Gives the rows in `order` to one fold after another.
    fn in_turn(order: &[u32], count: usize) -> Result<Self> {
        let rows = order.len();
        if count < 2 || count > rows {
            let expected = format!("at least 2 and at most the number of rows, {rows}");
            return Err(Error::parameter("folds", &expected, count));
        }
        reserve_lists(rows, count)?;
        let mut fold_of = vec![0; rows];
        order.iter().enumerate().for_each(|(turn, &row)| fold_of[row as usize] = turn % count);
        let split = |fold| {
            let (test, train) = (0..rows as u32).partition(|&row| fold_of[row as usize] == fold);
            Split { train, test }
        };
        Ok(Self::made_by(Splitting::Shuffled, rows, (0..count).map(split).collect()))
    }
}

impl Split {
    /// Holds out `share` of the rows at random, and about that share of each class. Every class
    /// keeps a row to train on.
    pub(crate) fn hold_out(target: &Target, rows: usize, share: f64, seed: u64) -> Self {
        let class = |row: u32| match target {
            Target::Classes(labels) => labels.indices()[row as usize],
            Target::Values(_) | Target::None => 0,
        };
        let mut order = shuffled_rows(rows, seed);
        order.sort_rising(|&row| class(row));
        let (mut train, mut test) = (Vec::new(), Vec::new());
        for rows in order.chunk_by(|&a, &b| class(a) == class(b)) {
            // Rounding the running total keeps the classes' own roundings from adding up.
            let due = (share * (train.len() + test.len() + rows.len()) as f64).round() as usize;
            let (held, kept) = rows.split_at(due.saturating_sub(test.len()).min(rows.len() - 1));
            test.extend(held);
            train.extend(kept);
        }
        train.sort_unstable();
        test.sort_unstable();
        Self { train, test }
    }
}

pub(super) fn reserve_lists(rows: usize, count: usize) -> Result<()> {
    let what = format!("a list of the rows for each of {count} folds");
    memory::reserve(4.0 * rows as f64 * count as f64, &what, "use fewer folds")
}

/// The caller's own splits may follow time, or keep groups whole that are not known here. Then the
/// rows that are tested together stand for a group.
fn apparent_splitting(rows: usize, splits: &[Split]) -> Splitting {
    if splits.iter().all(|split| split.train.iter().max() < split.test.iter().min()) {
        return Splitting::Ordered(all_rows(rows).into());
    }
    let mut groups = if splits.len() == 1 { shuffled_rows(rows, 0) } else { vec![0; rows] };
    for (fold, split) in (0..).zip(splits).filter(|_| splits.len() > 1) {
        split.test.iter().for_each(|&row| groups[row as usize] = fold);
    }
    Splitting::Grouped(groups.into())
}

fn shuffled_rows(rows: usize, seed: u64) -> Vec<u32> {
    let mut order = all_rows(rows);
    Random::new(seed).shuffle(&mut order);
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_held_out_once_and_classes_are_spread_evenly() {
        let labels = Labels::new((0..103).map(|row| row % 10 / 4));
        let folds = Folds::stratified(&labels, 5, 7).unwrap();
        let mut held: Vec<_> = folds.splits().iter().flat_map(|s| s.test.clone()).collect();
        held.sort_unstable();
        assert_eq!(held, all_rows(103));
        for split in folds.splits() {
            assert_eq!(split.train.len() + split.test.len(), 103);
            assert!(split.train.iter().all(|row| !split.test.contains(row)));
            let of_last = split.test.iter().filter(|&&row| labels.indices()[row as usize] == 2);
            assert_eq!(of_last.count(), 4);
        }
        assert_ne!(folds, Folds::stratified(&labels, 5, 8).unwrap());
    }

    #[test]
    fn impossible_folds_are_refused() {
        assert!(Folds::shuffled(3, 4, 0).unwrap_err().to_string().contains("number of rows, 3"));
        assert!(Folds::shuffled(3, 1, 0).is_err());
        assert!(matches!(Folds::shuffled(1 << 21, 1 << 21, 0), Err(Error::TooLarge(_))));
        assert!(Folds::from_splits(3, [(vec![0], vec![3])]).is_err());
    }
}
