//! Sorts the columns of sparse rows by how they are best packed, and splits rows to match.

use std::collections::HashMap;

use mercer_simd::{IndicatorRows, Indicators, Real, Run};

use super::BUCKET_ROWS;
use crate::Matrix;
use crate::gram::vector::lists::Lists;
use crate::gram::vector::origin::Origin;
use crate::gram::vector::slots::Slots;

/// In this share of the rows, a column is as quick in a line of floats as in the index.
const FREQUENT: f64 = 1.0 / 24.0;
/// With this few columns, all count as frequent and no index is needed.
const FEW_COLUMNS: usize = 384;
/// A line of bytes is this many times shorter, so it pays for rarer columns and for more of them.
const BYTES_IN_A_FLOAT: usize = 4;
/// Fewer indicators than this in a row do not repay turning their counts into floats.
const FEWEST_INDICATORS_SET: f64 = 4.0;

/// The slots hold the frequent columns, then the indicators, then the rare columns.
pub(super) struct Layout {
    slots: Slots,
    pub(super) frequent: usize,
    /// The one value that each indicator has where it is not 0. They differ only in sign.
    steps: Vec<f64>,
    /// The cycles for each kernel value.
    pub(super) cost: f64,
}

/// What the entries of a column have in common.
#[derive(Clone, Copy)]
struct Column {
    index: u32,
    /// The share of the rows that have an entry.
    share: f64,
    /// Their value, or NaN if they differ.
    value: f64,
}

impl Layout {
    pub(super) fn of(x: &Matrix) -> Self {
        let columns = columns_of(x);
        let step = commonest_step(&columns);
        let (stepped, others): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|column| Some(column.value.abs()) == step);
        let (indicators, mut rare) = split_frequent(stepped, BYTES_IN_A_FLOAT);
        let (frequent, more) = split_frequent(others, 1);
        rare.extend(more);
        let entries = |columns: &[Column]| columns.iter().map(|column| column.share).sum::<f64>();
        let in_index =
            |column: &Column| column.share * (2.0 * column.share + 20.0 / BUCKET_ROWS as f64);
        let cost = 0.5
            + entries(&frequent) / 20.0
            + entries(&indicators) / 48.0
            + rare.iter().map(in_index).sum::<f64>();
        let all = frequent.iter().chain(&indicators).chain(&rare).map(|column| column.index);
        Self {
            slots: Slots::listing(&all.collect::<Vec<_>>()),
            frequent: frequent.len(),
            steps: indicators.iter().map(|column| column.value).collect(),
            cost,
        }
    }

    pub(super) fn indicators(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn rare(&self) -> usize {
        self.slots.len() - self.frequent - self.steps.len()
    }

    /// The differences of `rows` from `origin`, by slot and times `factor`.
    pub(super) fn split<T: Real>(
        &self,
        (x, rows): (&Matrix, &[u32]),
        origin: &Origin,
        factor: f64,
    ) -> SplitRows<T> {
        let mut split = SplitRows::new();
        let (first_rare, mut odd) = (self.frequent + self.steps.len(), Vec::new());
        for &row in rows {
            let (mut length2, first_set) = (0.0, split.set.len());
            origin.for_each_difference(
                x.row(row as usize),
                #[inline(always)]
                |column, value| {
                    length2 += value * value;
                    let Some(slot) = self.slots.get(column) else { return };
                    if slot < self.frequent {
                        split.frequent.entries.push((slot as u32, T::of(factor * value)));
                    } else if slot >= first_rare {
                        split
                            .rare
                            .entries
                            .push(((slot - first_rare) as u32, T::of(factor * value)));
                    } else if value == self.steps[slot - self.frequent] {
                        split.set.push((slot - self.frequent) as u32);
                    } else {
                        odd.push((slot - self.frequent, value));
                    }
                },
            );
            for start in (first_set..split.set.len()).step_by(Indicators::LONGEST_RUN) {
                let span = start..split.set.len().min(start + Indicators::LONGEST_RUN);
                split.runs.push(Run { span, weight: T::of(factor * self.steps[0].powi(2)) });
            }
            // A new row may have any value in a column that held only two.
            for (indicator, value) in odd.drain(..) {
                let span = split.set.len()..split.set.len() + 1;
                split
                    .runs
                    .push(Run { span, weight: T::of(factor * value * self.steps[indicator]) });
                split.set.push(indicator as u32);
            }
            split.close_row(length2);
        }
        split
    }
}

/// The columns of a sparse matrix that have an entry other than 0.
fn columns_of(x: &Matrix) -> Vec<Column> {
    let slots = Slots::of(x);
    let empty = |index| Column { index, share: 0.0, value: 0.0 };
    let mut columns: Vec<_> = slots.columns().into_iter().map(empty).collect();
    let (_, indices, values) = x.sparse_parts().unwrap_or_default();
    for (&index, &value) in indices.iter().zip(values).filter(|entry| *entry.1 != 0.0) {
        let Some(slot) = slots.get(index as usize) else { continue };
        let column = &mut columns[slot];
        column.value = if column.share == 0.0 || column.value == value { value } else { f64::NAN };
        column.share += 1.0 / x.rows() as f64;
    }
    columns.retain(|column| column.share > 0.0);
    columns
}

/// The size of step that most entries of columns with two values have, if enough do.
fn commonest_step(columns: &[Column]) -> Option<f64> {
    let mut entries = HashMap::<u64, f64>::new();
    let counts = |column: &&Column| {
        !column.value.is_nan() && column.share * BYTES_IN_A_FLOAT as f64 >= FREQUENT
    };
    for column in columns.iter().filter(counts) {
        *entries.entry(column.value.abs().to_bits()).or_default() += column.share;
    }
    let (step, most) =
        entries.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))?;
    (most >= FEWEST_INDICATORS_SET).then_some(f64::from_bits(step))
}

/// The columns that get a line that is so many times `shorter` than one of floats, and the rest.
fn split_frequent(columns: Vec<Column>, shorter: usize) -> (Vec<Column>, Vec<Column>) {
    let are_few = columns.len() <= FEW_COLUMNS * shorter;
    columns.into_iter().partition(|column| are_few || column.share * shorter as f64 >= FREQUENT)
}

/// Some rows, with their entries of each kind apart.
pub(super) struct SplitRows<T> {
    pub(super) frequent: Lists<T>,
    pub(super) rare: Lists<T>,
    /// The indicators that the rows have set, in `runs`.
    set: Vec<u32>,
    runs: Vec<Run<T>>,
    run_bounds: Vec<usize>,
    /// The squared length of each row.
    pub(super) lengths2: Vec<f64>,
}

impl SplitRows<f64> {
    /// Some of the rows, times `factor`. This is far quicker than splitting them again.
    pub(super) fn select<T: Real>(&self, rows: &[u32], factor: f64) -> SplitRows<T> {
        let (mut chosen, rows) = (SplitRows::new(), rows.iter().map(|&row| row as usize));
        let scaled = |&(slot, value): &(u32, f64)| (slot, T::of(factor * value));
        for (from, to) in [(&self.frequent, &mut chosen.frequent), (&self.rare, &mut chosen.rare)] {
            to.entries.reserve_exact(rows.clone().map(|row| from.row(row).len()).sum());
        }
        let runs = rows.clone().flat_map(|row| self.runs_of(row));
        chosen.set.reserve_exact(runs.map(|run| run.span.len()).sum());
        for row in rows {
            chosen.frequent.entries.extend(self.frequent.row(row).iter().map(scaled));
            chosen.rare.entries.extend(self.rare.row(row).iter().map(scaled));
            for Run { span, weight } in self.runs_of(row) {
                let start = chosen.set.len();
                chosen.set.extend_from_slice(&self.set[span.clone()]);
                chosen
                    .runs
                    .push(Run { span: start..chosen.set.len(), weight: T::of(factor * weight) });
            }
            chosen.close_row(self.lengths2[row]);
        }
        chosen
    }
}

impl<T: Real> SplitRows<T> {
    fn new() -> Self {
        Self {
            frequent: Lists::new(),
            rare: Lists::new(),
            set: Vec::new(),
            runs: Vec::new(),
            run_bounds: vec![0],
            lengths2: Vec::new(),
        }
    }

    fn close_row(&mut self, length2: f64) {
        self.frequent.close_row();
        self.rare.close_row();
        self.run_bounds.push(self.runs.len());
        self.lengths2.push(length2);
    }

    /// The indicators of rows `start` up to `end`.
    pub(super) fn indicators(&self, start: usize, end: usize) -> IndicatorRows<'_, T> {
        IndicatorRows {
            columns: &self.set,
            runs: &self.runs,
            bounds: &self.run_bounds[start..=end],
        }
    }

    /// The indicators that a row has set.
    pub(super) fn set_in(&self, row: usize) -> impl Iterator<Item = u32> {
        self.runs_of(row).iter().flat_map(|run| self.set[run.span.clone()].iter().copied())
    }

    fn runs_of(&self, row: usize) -> &[Run<T>] {
        &self.runs[self.run_bounds[row]..self.run_bounds[row + 1]]
    }
}
