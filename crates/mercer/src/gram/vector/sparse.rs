//! Sparse buckets, for dot products and RBF. Frequent columns are packed dense, and a query reads
//! one line for each of its entries. Rare columns go in an inverted index.

use std::sync::Arc;

use mercer_simd::{Measure, Panels, Real, SparseRows};
use rayon::prelude::*;

use super::lists::Lists;
use super::packed::{Buckets, Packed, Scratch, Strip, cut};
use super::slots::Slots;
use super::survey::Survey;
use super::{Formula, as_sparse, matrix_of};
use crate::Matrix;
use crate::gram::{Columns, Precision, Rows};

const BUCKET_ROWS: usize = 1024;
const STRIP_QUERIES: usize = 16;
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
    bucket_rows: usize,
    cost: f64,
}

impl SparsePlan {
    /// The plan, if the kernel can be computed accurately from dot products without centring.
    pub(super) fn new(formula: Formula, x: &Matrix, survey: &Survey) -> Option<Self> {
        let is_dot = formula.measure == Measure::Dot;
        if !is_dot && formula.rbf_gamma().is_none() {
            return None;
        }
        let x = as_sparse(x);
        let (offsets, _, values) = x.sparse_parts()?;
        let norm = |span: &[usize]| values[span[0]..span[1]].iter().map(|v| v * v).sum::<f64>();
        let radius2 = offsets.windows(2).map(norm).fold(0.0, f64::max);
        let accurate = |precision| is_dot || formula.expands_safely(radius2, precision);
        let single_is_safe = accurate(Precision::Single) && formula.single_is_safe(radius2, 1);
        // Dense buckets, being centred, may yet manage in single precision.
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
                .map(|(_, share)| share * (2.0 * share + 20.0 / BUCKET_ROWS as f64))
                .sum::<f64>();
        let slots =
            Slots::listing(&frequent.iter().chain(&rare).map(|entry| entry.0).collect::<Vec<_>>());
        let bucket_rows = BUCKET_ROWS.max(survey.rows_per_index(rare.len()));
        Some(Self {
            formula,
            x,
            slots,
            frequent: frequent.len(),
            single_is_safe,
            bucket_rows,
            cost,
        })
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
        let spans = cut(&[columns.len()], self.bucket_rows);
        let buckets: Vec<Bucket<T>> =
            spans.par_iter().map(|span| self.bucket(&columns[span.clone()])).collect();
        let buckets = SparseBuckets { plan: Arc::clone(self), buckets };
        Box::new(Packed::new(self.formula, buckets, spans, None))
    }

    fn bucket<T: Real>(&self, rows: &[u32]) -> Bucket<T> {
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
        Bucket { panels, index: rare.transposed(self.slots.len() - self.frequent) }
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
            frequent.close_row();
            rare.close_row();
            offsets.push(T::of(if self.formula.measure == Measure::Dot { 0.0 } else { norm }));
        }
        Coded { frequent, rare, offsets }
    }
}

pub(super) struct Coded<T> {
    frequent: Lists<T>,
    rare: Lists<T>,
    offsets: Vec<T>,
}

struct Bucket<T> {
    panels: Panels<T>,
    /// For each rare column, the rows that have it.
    index: Lists<T>,
}

struct SparseBuckets<T> {
    plan: Arc<SparsePlan>,
    buckets: Vec<Bucket<T>>,
}

impl<T: Real> Buckets<T> for SparseBuckets<T> {
    type Queries<'a> = Coded<T>;

    fn queries(&self, rows: Rows) -> Coded<T> {
        self.plan.code(matrix_of(rows, &self.plan.x), rows.indices(), 1.0)
    }

    fn padded_rows(&self, bucket: usize) -> usize {
        self.buckets[bucket].panels.padded_rows()
    }

    fn run(
        &self,
        bucket: usize,
        queries: &Coded<T>,
        scratch: &mut Scratch<T>,
        sink: &mut dyn FnMut(Strip<T>),
    ) {
        let (Bucket { panels, index }, Scratch { strip, near, .. }) =
            (&self.buckets[bucket], scratch);
        // The index reaches all over the bucket, so with one a strip has to span it.
        let strip_width =
            if index.entries.is_empty() { panels.step() } else { panels.padded_rows() };
        near.clear();
        near.extend(0..queries.offsets.len() as u32);
        // Queries are small, so all of them pass one panel while its lines are in cache.
        for first in (0..panels.padded_rows()).step_by(strip_width) {
            for batch in near.chunks(STRIP_QUERIES) {
                let (start, end) = (batch[0] as usize, batch[0] as usize + batch.len());
                let Lists { bounds, entries } = &queries.frequent;
                let rows = SparseRows {
                    entries,
                    bounds: &bounds[start..=end],
                    offsets: &queries.offsets[start..end],
                };
                let values = strip.scratch(batch.len() * strip_width);
                T::sparse_strip(panels, first, rows, values);
                let sums = values.chunks_mut(strip_width).take_while(|_| !index.entries.is_empty());
                for (query, sums) in (start..end).zip(sums) {
                    for &(column, x) in queries.rare.row(query) {
                        index
                            .row(column as usize)
                            .iter()
                            .for_each(|&(row, z)| sums[row as usize] += x * z);
                    }
                }
                sink(Strip { queries: batch, span: first..first + strip_width, values });
            }
        }
    }
}
