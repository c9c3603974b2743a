//! A quick look at the data, which decides how to compute with it. Only speed depends on it.

use std::borrow::Cow;

use mercer_simd::{Bounds, Isa, Measure, Real, count_non_zeros};

use super::Formula;
use super::origin::Origin;
use super::sides::{MOST_SEPARATORS, Separator};
use super::slots::Slots;
use crate::Matrix;

const SAMPLED_ROWS: usize = 1024;
/// Below this share of entries, a sparse row's dot products are quicker than a dense one's.
const SPARSE_DENSITY: f64 = 0.25;
/// An indicator that is set takes this share of the time of another entry.
const COST_OF_INDICATOR: f64 = 0.3;
/// Rows with no more columns are always dense.
const FEW_COLUMNS: usize = 32;
/// The usual value of up to this many columns is looked for, in this many rows.
const MOST_COLUMNS_TO_SHIFT: usize = 4096;
const ROWS_FOR_ORIGIN: usize = 64;
/// A dense copy of this many values takes too little memory to matter.
const FEW_DENSE_VALUES: usize = 1 << 22;
/// With fewer rows, or more columns, sorting the rows does not pay.
pub(super) const FEWEST_ROWS_TO_SORT: usize = 1000;
pub(super) const MOST_COLUMNS_TO_SORT: usize = 1024;
/// A column separates rows when a change of its value shrinks the kernel by e to this power.
const SEPARATING_EXPONENT: f64 = 12.0;
/// Columns that set fewer rows than this apart, all told, save next to nothing.
const ROWS_PER_ROW_SET_APART: usize = 4;
const ROWS_FOR_CENTRE: usize = 128;
/// Wider rows, all centred at once, would take too much memory.
const MOST_COLUMNS_TO_CENTRE: usize = 4096;
/// Rounding errors under RBF grow with γ times the mean squared distance from the centre. Up to
/// this, a nearer centre would gain little.
const LARGEST_SPREAD: f64 = 2.0;

pub(super) struct Survey {
    pub(super) slots: Slots,
    /// The share of the sampled rows that is not 0 in each slot.
    pub(super) frequency: Vec<f64>,
    sample: Vec<usize>,
    rows: usize,
}

impl Survey {
    pub(super) fn new(isa: Isa, x: &Matrix) -> Self {
        let slots = Slots::of(x);
        let sample: Vec<_> =
            (0..x.rows()).step_by(x.rows().div_ceil(SAMPLED_ROWS).max(1)).collect();
        let mut counts = vec![0u32; slots.len()];
        for row in sample.iter().map(|&row| x.row(row)) {
            if x.is_sparse() {
                row.for_each(|column, value| {
                    if let Some(slot) = slots.get(column) {
                        counts[slot] += u32::from(value != 0.0);
                    }
                });
            } else {
                count_non_zeros(isa, &slots.spread(row, Measure::Dot).0, &mut counts);
            }
        }
        let rows = sample.len().max(1) as f64;
        Self {
            slots,
            frequency: counts.iter().map(|&count| f64::from(count) / rows).collect(),
            sample,
            rows: x.rows(),
        }
    }

    pub(super) fn entries_per_row(&self) -> f64 {
        self.frequency.iter().sum()
    }

    pub(super) fn is_sparse(&self) -> bool {
        self.is_sparse_with(self.entries_per_row())
    }

    fn is_sparse_with(&self, entries: f64) -> bool {
        self.slots.len() > FEW_COLUMNS && entries < SPARSE_DENSITY * self.slots.len() as f64
    }

    /// An origin about which the rows are sparse, if the kernel is one of dot products about it.
    pub(super) fn sparse_origin(&self, formula: Formula, x: &Matrix) -> Option<Origin> {
        let may_shift = formula.rbf_gamma().is_some();
        if !may_shift && formula.measure != Measure::Dot {
            return None;
        }
        if !(FEW_COLUMNS..=MOST_COLUMNS_TO_SHIFT).contains(&self.slots.len()) {
            return self.is_sparse().then(Origin::default);
        }
        let rows = self.some_rows(x, ROWS_FOR_ORIGIN);
        let (mut origin, mut entries) = (Origin::default(), 0.0);
        for (slot, column) in self.slots.columns().into_iter().enumerate() {
            let values = rows.iter().map(|row| row[slot]);
            let usual = majority(values.clone()).filter(|_| may_shift).unwrap_or(0.0);
            origin.0.extend((usual != 0.0).then_some((column, usual)));
            let others = values.filter(|&value| value != usual);
            let is_indicator = others.clone().all(|value| (value - usual).abs() == 1.0);
            entries += others.count() as f64 * if is_indicator { COST_OF_INDICATOR } else { 1.0 };
        }
        self.is_sparse_with(entries / rows.len() as f64).then_some(origin)
    }

    /// Whether dense rows would be short, or at least not vastly longer than the sparse ones. The
    /// more memory they take, the less longer they may be.
    pub(super) fn fits_dense(&self) -> bool {
        let is_small = self.rows.saturating_mul(self.slots.len()) <= FEW_DENSE_VALUES;
        let most_per_entry = if is_small { 32.0 } else { 8.0 };
        self.slots.len() as f64 <= 512.0 + most_per_entry * self.entries_per_row()
    }

    /// The fewest rows for an inverted index of so many columns. It has a place for every column,
    /// which the entries should outweigh.
    pub(super) fn rows_per_index(&self, columns: usize) -> usize {
        (columns as f64 / (1.0 + 4.0 * self.entries_per_row())) as usize
    }

    /// One centre that serves all dense buckets about as well as their own would, if there is one.
    pub(super) fn common_centre(&self, formula: Formula, x: &Matrix) -> Option<Vec<f64>> {
        let depth = self.slots.len();
        if !(1..=MOST_COLUMNS_TO_CENTRE).contains(&depth) {
            return None;
        }
        if formula.measure == Measure::Dot {
            return Some(vec![0.0; depth]);
        }
        let (gamma, rows) = (formula.rbf_gamma()?, self.some_rows(x, ROWS_FOR_CENTRE));
        let bounds = Bounds::of(formula.isa, depth, rows.iter());
        let (centre, mut gaps) = (bounds.mean(), vec![0.0; depth]);
        let radii = rows.iter().map(|row| f64::centre(formula.isa, row, &centre, 1.0, &mut gaps));
        let is_wide = gamma * radii.sum::<f64>() <= LARGEST_SPREAD * rows.len() as f64;
        (is_wide && 4 * bounds.varying().count() > 3 * depth).then_some(centre)
    }

    /// Up to `count` of the sampled rows, by slot.
    fn some_rows<'a>(&self, x: &'a Matrix, count: usize) -> Vec<Cow<'a, [f64]>> {
        let sample = self.sample.iter().step_by(self.sample.len().div_ceil(count).max(1));
        sample.map(|&row| self.slots.spread(x.row(row), Measure::Dot).0).collect()
    }

    /// The columns that separate rows, those that split them most evenly first.
    pub(super) fn separators(&self, formula: Formula, x: &Matrix) -> Vec<Separator> {
        let worthwhile =
            x.rows() >= FEWEST_ROWS_TO_SORT && self.slots.len() <= MOST_COLUMNS_TO_SORT;
        let Some(gamma) = formula.rbf_gamma().filter(|_| worthwhile) else {
            return Vec::new();
        };
        let rows = self.some_rows(x, SAMPLED_ROWS);
        let bounds = Bounds::of(formula.isa, self.slots.len(), rows.iter());
        let mut found = Vec::new();
        for slot in 0..self.slots.len() {
            let (low, high) = (bounds.low[slot], bounds.high[slot]);
            if gamma * (high - low).powi(2) >= SEPARATING_EXPONENT
                && rows.iter().all(|row| row[slot] == low || row[slot] == high)
            {
                let at_high = rows.iter().filter(|row| row[slot] == high).count();
                found.push((at_high.abs_diff(rows.len() / 2), Separator { slot, low, high }));
            }
        }
        let set_apart = found.iter().map(|(imbalance, _)| rows.len().div_ceil(2) - imbalance);
        if set_apart.sum::<usize>() * ROWS_PER_ROW_SET_APART < rows.len() {
            return Vec::new();
        }
        found.sort_by_key(|&(imbalance, _)| imbalance);
        found.into_iter().map(|(_, separator)| separator).take(MOST_SEPARATORS).collect()
    }
}

/// The value that more than half of `values` have, by the vote of Boyer and Moore (1991).
fn majority(values: impl ExactSizeIterator<Item = f64> + Clone) -> Option<f64> {
    let (leader, _) = values.clone().fold((0.0, 0), |(leader, lead), value| match lead {
        0 => (value, 1),
        _ => (leader, if value == leader { lead + 1 } else { lead - 1 }),
    });
    (2 * values.clone().filter(|&value| value == leader).count() > values.len()).then_some(leader)
}
