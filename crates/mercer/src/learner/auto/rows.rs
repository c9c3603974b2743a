//! The order in which the rows are used, and which of them are held out.

use std::cmp::Ordering;

use crate::evaluation::Splitting;
use crate::learner::Training;
use crate::random::{Random, mix};
use crate::sorting::Sort;
use crate::{Error, Folds, Matrix, Result, Split, Target};

/// From this many rows on, one held-out share judges well enough, and costs far less than folds.
const FEWEST_TO_HOLD_OUT: usize = 1500;
/// The kernel is learned without the held-out rows, so they are few. The final fit has them too.
const HELD_OUT_SHARE: f64 = 0.15;
const MOST_HELD_OUT: usize = 3000;
const FOLDS: usize = 5;
/// A share of fewer groups would be a handful, which says little about the others.
const FEWEST_GROUPS_TO_HOLD_OUT: usize = 50;

pub(super) struct Rows {
    /// Those with a weight above 0, in random order.
    pub(super) order: Vec<u32>,
    /// For every training row. Those of `order` have a mean of 1.
    pub(super) weights: Vec<f64>,
    /// Both sides of each are in random order.
    pub(super) splits: Vec<Split>,
    /// Where the splits come from, unless they are random ones.
    pub(super) folds: Option<Folds>,
}

impl Rows {
    pub(super) fn new(data: &Training, seed: u64) -> Result<Self> {
        let (mut order, mut weights) = (data.weighted_rows(), data.weights.clone());
        let folds = match &data.settings.folds {
            Some(folds) => Some(folds.clone()),
            None => grouped_or_ordered_folds(data, seed)?,
        };
        let given = folds.as_ref();
        if let Some(folds) = given.filter(|folds| folds.rows() != weights.len()) {
            let expected = format!("of the {} rows", weights.len());
            return Err(Error::parameter("folds", &expected, format!("of {}", folds.rows())));
        }
        merge_copies(data, given, &mut order, &mut weights);
        Random::new(seed).shuffle(&mut order);
        let largest = order.iter().map(|&row| weights[row as usize]).fold(0.0, f64::max);
        let mean = order.iter().map(|&row| weights[row as usize] / largest).sum::<f64>()
            / order.len() as f64;
        weights.iter_mut().for_each(|weight| *weight = (*weight / largest / mean).max(1e-12));
        let among = |rows: &[u32]| {
            let mut is_there = vec![false; weights.len()];
            rows.iter().for_each(|&row| is_there[row as usize] = true);
            order.iter().copied().filter(|&row| is_there[row as usize]).collect()
        };
        let mut splits: Vec<Split> = match given {
            Some(folds) => folds
                .splits()
                .iter()
                .map(|s| Split { train: among(&s.train), test: among(&s.test) })
                .collect(),
            None => default_splits(data.target, &order),
        };
        splits.retain(|split| !split.train.is_empty() && !split.test.is_empty());
        Ok(Self { order, weights, splits, folds })
    }

    /// Whether the held-out rows all come after their training rows.
    pub(super) fn are_ordered(&self) -> bool {
        self.folds.as_ref().is_some_and(|folds| matches!(folds.splitting(), Splitting::Ordered(_)))
    }
}

/// Makes one row of each set of copies, with their weights added up. A copy would otherwise give
/// the original's target away. Copies that the caller's own folds separate stay apart.
///
/// The rows end in an order that depends on their contents alone.
fn merge_copies(data: &Training, folds: Option<&Folds>, order: &mut Vec<u32>, weights: &mut [f64]) {
    let mut sides = vec![0; weights.len()];
    let splits = folds.into_iter().flat_map(Folds::splits);
    for (side, rows) in (1..).zip(splits.flat_map(|split| [&split.train, &split.test])) {
        rows.iter().for_each(|&row| sides[row as usize] = mix(sides[row as usize], side));
    }
    let target = |row: usize| match data.target {
        Target::Classes(labels) => f64::from(labels.indices()[row]),
        Target::Values(values) => values.row(row).get(0),
        Target::None => 0.0,
    };
    let samples = &data.samples;
    let rest = |row| (samples.blocks().iter().fold(0, |h, b| b.hash_row(row, h)), sides[row]);
    order.sort_by(|&a, &b| {
        let (a, b) = (a as usize, b as usize);
        let by_numbers = compare(samples.numbers(), a, b);
        by_numbers.then_with(|| target(a).total_cmp(&target(b))).then_with(|| rest(a).cmp(&rest(b)))
    });
    order.dedup_by(|&mut copy, &mut first| {
        let (copy, first) = (copy as usize, first as usize);
        let is_copy = (target(copy), sides[copy]) == (target(first), sides[first])
            && samples.rows_are_equal(copy, first);
        weights[first] += if is_copy { weights[copy] } else { 0.0 };
        is_copy
    });
}

/// An order of rows that scaling their columns does not change.
fn compare(x: &Matrix, a: usize, b: usize) -> Ordering {
    let ordering = match x.sparse_parts() {
        Some((offsets, columns, values)) => {
            let entries =
                |row: usize| (offsets[row]..offsets[row + 1]).map(|at| (columns[at], values[at]));
            entries(a).partial_cmp(entries(b))
        }
        None => {
            let values = |row: usize| (0..x.columns()).map(move |column| x.row(row).get(column));
            values(a).partial_cmp(values(b))
        }
    };
    ordering.unwrap_or(Ordering::Equal)
}

/// As [`default_splits`], for rows that come in groups or in order.
fn grouped_or_ordered_folds(data: &Training, seed: u64) -> Result<Option<Folds>> {
    let (splitting, rows) = (&data.settings.splitting, data.samples.rows());
    let Some(distinct) = splitting.distinct() else { return Ok(None) };
    let has_many =
        distinct >= FEWEST_GROUPS_TO_HOLD_OUT || matches!(splitting, Splitting::Ordered(_));
    if rows >= FEWEST_TO_HOLD_OUT && has_many {
        let share = HELD_OUT_SHARE.min(MOST_HELD_OUT as f64 / rows as f64);
        let split = splitting.hold_out(data.target, rows, share, seed)?;
        if !split.test.is_empty() {
            return Ok(Some(Folds::made_by(splitting.clone(), rows, vec![split])));
        }
    }
    splitting.folds(data.target, rows, splitting.usual_folds(rows), seed).map(Some)
}

/// One held-out share of many rows, or folds of few. Each class is spread evenly.
fn default_splits(target: &Target, order: &[u32]) -> Vec<Split> {
    let rows = order.len();
    let mut turns: Vec<usize> = (0..rows).collect();
    if let Target::Classes(labels) = target {
        turns.sort_rising(|&at| labels.indices()[order[at] as usize]);
    }
    let split = |is_held_out: &dyn Fn(usize) -> bool| {
        let mut held_out = vec![false; rows];
        turns.iter().enumerate().for_each(|(turn, &at)| held_out[at] = is_held_out(turn));
        let side = |held: bool| {
            order.iter().zip(&held_out).filter(|row| *row.1 == held).map(|row| *row.0).collect()
        };
        Split { train: side(false), test: side(true) }
    };
    if rows < FEWEST_TO_HOLD_OUT {
        return (0..FOLDS).map(|fold| split(&|turn| turn % FOLDS == fold)).collect();
    }
    let held = MOST_HELD_OUT.min((HELD_OUT_SHARE * rows as f64) as usize);
    vec![split(&|turn| (turn + 1) * held / rows > turn * held / rows)]
}
