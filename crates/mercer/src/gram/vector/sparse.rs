//! Sparse leaves, for dot products and RBF. Frequent columns are packed dense, and a visitor reads
//! one line for each of its entries. Rare columns go in an inverted index.

use std::sync::Arc;

use mercer_simd::{Measure, Panels, Real, SparseRows};
use rayon::prelude::*;

use super::packed::{Leaves, Packed, Scratch, Strip, cut};
use super::slots::Slots;
use super::survey::Survey;
use super::{Formula, matrix_of};
use crate::gram::{Columns, Precision, Rows};
use crate::{Matrix, Row};

const LEAF_ROWS: usize = 1024;
const STRIP_VISITORS: usize = 16;
/// In this share of the rows, a column is as quick in a vector line as in the index.
const FREQUENT: f64 = 1.0 / 24.0;
/// With this few columns, all count as frequent and no index is needed.
const FEW_COLUMNS: usize = 384;

pub(super) struct SparsePlan {
    formula: Formula,
    x: Matrix,
    /// The frequent columns have the first slots.
    slots: Slots,
    frequent: usize,
    single_is_safe: bool,
    leaf_rows: usize,
    cost: f64,
}

impl SparsePlan {
    /// The plan, if the kernel can be computed accurately from dot products without centring.
    pub(super) fn new(formula: Formula, x: &Matrix, survey: &Survey) -> Option<Self> {
        let is_dot = formula.measure == Measure::Dot;
        if !is_dot && formula.rbf_gamma().is_none() {
            return None;
        }
        let rows = || (0..x.rows()).map(|row| x.row(row));
        let x = if x.is_sparse() {
            x.clone()
        } else {
            Matrix::from_entries(x.columns(), rows().map(Row::non_zeros))
        };
        let (offsets, _, values) = x.sparse_parts()?;
        let norm = |span: &[usize]| values[span[0]..span[1]].iter().map(|v| v * v).sum::<f64>();
        let radius2 = offsets.windows(2).map(norm).fold(0.0, f64::max);
        let accurate = |precision| is_dot || formula.expands_safely(radius2, precision);
        let single_is_safe = accurate(Precision::Single) && formula.single_is_safe(radius2, 1);
        // Dense leaves, being centred, may yet manage in single precision.
        if !accurate(Precision::Double) || (!single_is_safe && !is_dot && survey.fits_dense()) {
            return None;
        }

        let few = survey.slots.len() <= FEW_COLUMNS;
        let columns = survey.slots.columns().into_iter().zip(survey.frequency.iter().copied());
        let (frequent, rare): (Vec<_>, Vec<_>) =
            columns.partition(|&(_, share)| few || share >= FREQUENT);
        let cost = 0.5
            + frequent.iter().map(|(_, share)| share / 20.0).sum::<f64>()
            + rare
                .iter()
                .map(|(_, share)| share * (2.0 * share + 20.0 / LEAF_ROWS as f64))
                .sum::<f64>();
        let slots =
            Slots::listing(&frequent.iter().chain(&rare).map(|entry| entry.0).collect::<Vec<_>>());
        // A leaf's index has a place for every rare column, which its entries should outweigh.
        let leaf_rows =
            LEAF_ROWS.max((rare.len() as f64 / (1.0 + 4.0 * survey.entries_per_row())) as usize);
        Some(Self { formula, x, slots, frequent: frequent.len(), single_is_safe, leaf_rows, cost })
    }

    pub(super) fn cost(&self) -> f64 {
        self.cost
    }

    pub(super) fn pack(
        self: &Arc<Self>,
        columns: &[u32],
        precision: Precision,
    ) -> Box<dyn Columns> {
        if precision == Precision::Single && self.single_is_safe {
            self.pack_as::<f32>(columns)
        } else {
            self.pack_as::<f64>(columns)
        }
    }

    fn pack_as<T: Real>(self: &Arc<Self>, columns: &[u32]) -> Box<dyn Columns> {
        let spans = cut(&[columns.len()], self.leaf_rows);
        let leaves: Vec<Leaf<T>> =
            spans.par_iter().map(|span| self.leaf(&columns[span.clone()])).collect();
        let leaves = SparseLeaves { plan: Arc::clone(self), leaves };
        Box::new(Packed::new(self.formula, leaves, spans, None))
    }

    fn leaf<T: Real>(&self, rows: &[u32]) -> Leaf<T> {
        let factor = if self.formula.measure == Measure::Dot { 1.0 } else { -2.0 };
        let Coded { frequent, rare, offsets } = self.code::<T>(&self.x, rows, factor);
        let mut panels = Panels::for_sparse(self.formula.isa, rows.len(), self.frequent);
        for (row, &offset) in offsets.iter().enumerate() {
            panels.set(
                row,
                offset,
                frequent.row(row).iter().map(|&(slot, value)| (slot as usize, value)),
            );
        }
        Leaf { panels, index: rare.transposed(self.slots.len() - self.frequent) }
    }

    /// The rows' entries by slot, times `factor`, and for RBF their squared norms.
    fn code<T: Real>(&self, x: &Matrix, rows: &[u32], factor: f64) -> Coded<T> {
        let (mut frequent, mut rare, mut offsets) = (Lists::new(), Lists::new(), Vec::new());
        for &row in rows {
            let mut norm = 0.0;
            x.row(row as usize).for_each(|column, value| {
                if value != 0.0 {
                    norm += value * value;
                    match (self.slots.get(column), T::of(factor * value)) {
                        (Some(slot), value) if slot < self.frequent => {
                            frequent.entries.push((slot as u32, value))
                        }
                        (Some(slot), value) => {
                            rare.entries.push(((slot - self.frequent) as u32, value))
                        }
                        (None, _) => {}
                    }
                }
            });
            frequent.bounds.push(frequent.entries.len());
            rare.bounds.push(rare.entries.len());
            offsets.push(T::of(if self.formula.measure == Measure::Dot { 0.0 } else { norm }));
        }
        Coded { frequent, rare, offsets }
    }
}

/// List `i` is `entries[bounds[i]..bounds[i + 1]]`.
struct Lists<T> {
    bounds: Vec<usize>,
    entries: Vec<(u32, T)>,
}

impl<T: Real> Lists<T> {
    fn new() -> Self {
        Self { bounds: vec![0], entries: Vec::new() }
    }

    #[inline]
    fn row(&self, index: usize) -> &[(u32, T)] {
        &self.entries[self.bounds[index]..self.bounds[index + 1]]
    }

    fn transposed(&self, columns: usize) -> Self {
        // Counts go two places on, so that filling the lists leaves their bounds behind.
        let mut bounds = vec![0; columns + 2];
        self.entries.iter().for_each(|&(column, _)| bounds[column as usize + 2] += 1);
        (2..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
        let mut entries = vec![(0, T::of(0.0)); self.entries.len()];
        for row in 0..self.bounds.len() - 1 {
            for &(column, value) in self.row(row) {
                let next = &mut bounds[column as usize + 1];
                entries[*next] = (row as u32, value);
                *next += 1;
            }
        }
        bounds.pop();
        Self { bounds, entries }
    }
}

pub(super) struct Coded<T> {
    frequent: Lists<T>,
    rare: Lists<T>,
    offsets: Vec<T>,
}

struct Leaf<T> {
    panels: Panels<T>,
    /// For each rare column, the rows that have it.
    index: Lists<T>,
}

struct SparseLeaves<T> {
    plan: Arc<SparsePlan>,
    leaves: Vec<Leaf<T>>,
}

impl<T: Real> Leaves<T> for SparseLeaves<T> {
    type Visitors<'a> = Coded<T>;

    fn visitors(&self, rows: Rows) -> Coded<T> {
        self.plan.code(matrix_of(rows, &self.plan.x), rows.indices(), 1.0)
    }

    fn padded_rows(&self, leaf: usize) -> usize {
        self.leaves[leaf].panels.padded_rows()
    }

    fn run(
        &self,
        leaf: usize,
        visitors: &Coded<T>,
        scratch: &mut Scratch<T>,
        sink: &mut dyn FnMut(Strip<T>),
    ) {
        let (Leaf { panels, index }, Scratch { strip, near, .. }) = (&self.leaves[leaf], scratch);
        // The index reaches all over the leaf, so with one a strip has to span it.
        let strip_width =
            if index.entries.is_empty() { panels.step() } else { panels.padded_rows() };
        near.clear();
        near.extend(0..visitors.offsets.len() as u32);
        // Visitors are small, so all of them pass one panel while its lines are in cache.
        for first in (0..panels.padded_rows()).step_by(strip_width) {
            for batch in near.chunks(STRIP_VISITORS) {
                let (start, end) = (batch[0] as usize, batch[0] as usize + batch.len());
                let Lists { bounds, entries } = &visitors.frequent;
                let rows = SparseRows {
                    entries,
                    bounds: &bounds[start..=end],
                    offsets: &visitors.offsets[start..end],
                };
                let values = strip.scratch(batch.len() * strip_width);
                T::sparse_strip(panels, first, rows, values);
                let sums = values.chunks_mut(strip_width).take_while(|_| !index.entries.is_empty());
                for (visitor, sums) in (start..end).zip(sums) {
                    for &(column, x) in visitors.rare.row(visitor) {
                        index
                            .row(column as usize)
                            .iter()
                            .for_each(|&(row, z)| sums[row as usize] += x * z);
                    }
                }
                sink(Strip { visitors: batch, span: first..first + strip_width, values });
            }
        }
    }
}
