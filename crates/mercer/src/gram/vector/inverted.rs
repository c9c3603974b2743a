//! Sparse rows under any measure, through an inverted index, in f64 and in memory that follows
//! their entries.
//!
//! A measure is the sum of what each row has against zeros, and a correction for each column that
//! both rows have:
//!
//! ```text
//! m(x, z) = m(x, 0) + m(0, z) + Σ [term(xᵢ, zᵢ) − term(xᵢ, 0) − term(0, zᵢ)]
//! ```
//!
//! That cancels for rows that are nearly equal, whose entries are merged one by one instead.

use std::sync::Arc;

use mercer_simd::{Measure, PADDING};

use super::lists::Lists;
use super::origin::Origin;
use super::packed::{Buckets, Packed, Scratch, cut};
use super::pairwise::merged;
use super::slots::Slots;
use super::strip::Strip;
use super::survey::Survey;
use super::{Formula, matrix_of};
use crate::Matrix;
use crate::gram::{Columns, Rows};
use crate::parallel::*;

const BUCKET_ROWS: usize = 1024;
const STRIP_QUERIES: usize = 4;
/// A measure under this share of what its rows have against zeros has lost three digits.
const CANCELLED: f64 = 1e-3;
/// The cycles for each value, and for each column that its two rows share.
const COST_PER_VALUE: f64 = 3.0;
const COST_PER_SHARED_COLUMN: f64 = 3.0;

pub(super) struct InvertedPlan {
    formula: Formula,
    x: Matrix,
    slots: Slots,
    bucket_rows: usize,
    cost: f64,
}

impl InvertedPlan {
    pub(super) fn new(formula: Formula, x: &Matrix, survey: Survey) -> Self {
        let (cost, bucket_rows) =
            (Self::expected_cost(&survey), survey.rows_per_index(survey.slots.len()));
        Self {
            formula,
            x: Origin::default().differences(x),
            slots: survey.slots,
            bucket_rows: bucket_rows.max(BUCKET_ROWS),
            cost,
        }
    }

    pub(super) fn expected_cost(survey: &Survey) -> f64 {
        let shared_columns: f64 = survey.frequency.iter().map(|share| share * share).sum();
        let look_ups = survey.entries_per_row() * 20.0 / BUCKET_ROWS as f64;
        COST_PER_VALUE + COST_PER_SHARED_COLUMN * shared_columns + look_ups
    }

    pub(super) fn cost(&self) -> f64 {
        self.cost
    }

    pub(super) fn pack(self: &Arc<Self>, columns: &[u32]) -> Box<dyn Columns> {
        let spans = cut(&[columns.len()], self.bucket_rows);
        let bucket = |rows: &[u32]| {
            let (entries, alone) = self.code(&self.x, rows);
            Bucket { rows: rows.to_vec(), index: entries.transposed(self.slots.len()), alone }
        };
        let buckets = spans.par_iter().map(|span| bucket(&columns[span.clone()])).collect();
        let buckets = InvertedBuckets { plan: Arc::clone(self), buckets };
        Box::new(Packed::new(self.formula, buckets, spans, None))
    }

    /// The rows' entries by slot, and each row's measure against zeros.
    fn code(&self, x: &Matrix, rows: &[u32]) -> (Lists<f64>, Vec<f64>) {
        let (mut lists, mut alone) = (Lists::new(), vec![0.0; rows.len()]);
        for (&row, alone) in rows.iter().zip(&mut alone) {
            x.row(row as usize).for_each(|column, value| {
                if value != 0.0 {
                    *alone += self.formula.measure.term(value, 0.0);
                    lists.entries.extend(self.slots.get(column).map(|slot| (slot as u32, value)));
                }
            });
            lists.close_row();
        }
        (lists, alone)
    }
}

struct Bucket {
    rows: Vec<u32>,
    /// For each slot, the rows that have it.
    index: Lists<f64>,
    /// Each row's measure against zeros.
    alone: Vec<f64>,
}

impl Bucket {
    /// Adds the correction for each column that a row shares with `entries`.
    #[inline(always)]
    fn correct(&self, measure: Measure, entries: &[(u32, f64)], sums: &mut [f64]) {
        for &(slot, x) in entries {
            let x_alone = measure.term(x, 0.0);
            for &(row, z) in self.index.row(slot as usize) {
                sums[row as usize] += measure.term(x, z) - x_alone - measure.term(0.0, z);
            }
        }
    }
}

struct InvertedBuckets {
    plan: Arc<InvertedPlan>,
    buckets: Vec<Bucket>,
}

struct Queries<'a> {
    rows: Rows<'a>,
    entries: Lists<f64>,
    alone: Vec<f64>,
}

impl InvertedBuckets {
    /// Writes the measure between one query row and each row of `bucket`.
    fn measure(&self, bucket: &Bucket, queries: &Queries, query: usize, sums: &mut [f64]) {
        let InvertedPlan { formula: Formula { measure, .. }, x: own, .. } = &*self.plan;
        let (entries, alone) = (queries.entries.row(query), queries.alone[query]);
        sums.fill(0.0);
        bucket.correct(*measure, entries, sums);
        let mut row = None;
        for ((sum, other), &sample) in sums.iter_mut().zip(&bucket.alone).zip(&bucket.rows) {
            *sum += alone + other;
            // NaN comes of a term that overflows.
            if sum.is_nan() || sum.abs() < CANCELLED * (alone + other) {
                let index = queries.rows.indices()[query] as usize;
                let x =
                    row.get_or_insert_with(|| matrix_of(queries.rows, own).row(index).non_zeros());
                *sum = merged(*measure, x, own.row(sample as usize));
            }
        }
    }
}

impl Buckets<f64> for InvertedBuckets {
    type Queries<'a> = Queries<'a>;

    fn queries<'a>(&'a self, rows: Rows<'a>) -> Queries<'a> {
        let (entries, alone) = self.plan.code(matrix_of(rows, &self.plan.x), rows.indices());
        Queries { rows, entries, alone }
    }

    fn padded_rows(&self, bucket: usize) -> usize {
        self.buckets[bucket].rows.len().next_multiple_of(PADDING)
    }

    fn run(
        &self,
        bucket: usize,
        queries: &Queries,
        scratch: &mut Scratch<f64>,
        sink: &mut dyn FnMut(Strip<f64>),
    ) {
        let (width, Scratch { strip, near, .. }) = (self.padded_rows(bucket), scratch);
        near.clear();
        near.extend(0..queries.alone.len() as u32);
        for batch in near.chunks(STRIP_QUERIES) {
            let values = strip.scratch(batch.len() * width);
            for (&query, sums) in batch.iter().zip(values.chunks_mut(width)) {
                self.measure(&self.buckets[bucket], queries, query as usize, sums);
            }
            sink(Strip { queries: batch, span: 0..width, values });
        }
    }
}
