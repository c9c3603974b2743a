//! A quick look at the data, which decides how to compute with it. Only speed depends on it.

use mercer_simd::{Bounds, Isa, Measure, count_non_zeros};

use super::Formula;
use super::sides::{MOST_SEPARATORS, Separator};
use super::slots::Slots;
use crate::Matrix;

const SAMPLED_ROWS: usize = 1024;
/// Below this share of entries, a sparse row's dot products are quicker than a dense one's.
const SPARSE_DENSITY: f64 = 0.25;
/// A dense copy of this many values takes too little memory to matter.
const FEW_DENSE_VALUES: usize = 1 << 22;
/// With fewer rows, or more columns, sorting the rows does not pay.
pub(super) const FEWEST_ROWS_TO_SORT: usize = 1000;
pub(super) const MOST_COLUMNS_TO_SORT: usize = 1024;
/// A column separates rows when a change of its value shrinks the kernel by e to this power.
const SEPARATING_EXPONENT: f64 = 12.0;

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
        self.slots.len() > 32 && self.entries_per_row() < SPARSE_DENSITY * self.slots.len() as f64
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

    /// The columns that separate rows, those that split them most evenly first.
    pub(super) fn separators(&self, formula: Formula, x: &Matrix) -> Vec<Separator> {
        let worthwhile =
            x.rows() >= FEWEST_ROWS_TO_SORT && self.slots.len() <= MOST_COLUMNS_TO_SORT;
        let Some(gamma) = formula.rbf_gamma().filter(|_| worthwhile) else {
            return Vec::new();
        };
        let spread = |&row: &usize| self.slots.spread(x.row(row), formula.measure).0;
        let rows: Vec<_> = self.sample.iter().map(spread).collect();
        let mut bounds = Bounds::new(self.slots.len());
        rows.iter().for_each(|row| bounds.include(formula.isa, row));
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
        found.sort_by_key(|&(imbalance, _)| imbalance);
        found.into_iter().map(|(_, separator)| separator).take(MOST_SEPARATORS).collect()
    }
}
