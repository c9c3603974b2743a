//! Sparse buckets, for dot products and RBF. Frequent columns are packed dense, in floats or, for
//! indicators, in bytes, and a query reads one line for each of its entries. Rare columns go in an
//! inverted index.

mod layout;

use std::sync::Arc;

use mercer_simd::{Indicators, Measure, Panels, Real, SparseRows};

use super::lists::Lists;
use super::origin::Origin;
use super::outliers::Outliers;
use super::packed::{Buckets, Packed, Scratch, cut};
use super::strip::Strip;
use super::survey::Survey;
use super::{Formula, row_of};
use crate::Matrix;
use crate::data::all_rows;
use crate::gram::{Columns, Precision, Rows};
use crate::parallel::*;
use layout::{Layout, SplitRows};

const BUCKET_ROWS: usize = 1024;
/// Small buckets let all threads share in packing a few rows, and only an index needs large ones.
const BUCKET_ROWS_WITHOUT_INDEX: usize = 256;
const STRIP_QUERIES: usize = 16;

pub(super) struct SparsePlan {
    formula: Formula,
    x: Matrix,
    origin: Origin,
    layout: Layout,
    /// The rows of `x`, less the origin.
    own: SplitRows<f64>,
    single_is_safe: bool,
    bucket_rows: usize,
}

impl SparsePlan {
    /// The plan, if the kernel can be computed accurately from dot products about `origin`.
    pub(super) fn new(
        formula: Formula,
        x: &Matrix,
        origin: Origin,
        survey: &Survey,
    ) -> Option<Self> {
        let is_dot = formula.measure == Measure::Dot;
        let differences = origin.differences(x);
        let (offsets, _, values) = differences.sparse_parts()?;
        let length2 = |span: &[usize]| values[span[0]..span[1]].iter().map(|v| v * v).sum::<f64>();
        let lengths2: Vec<f64> = offsets.windows(2).map(length2).collect();
        let radius2 = |precision| match is_dot {
            true => Some(lengths2.iter().copied().fold(0.0, f64::max)),
            false => Outliers::inner_radius2(&lengths2, formula.expansion_radius2(precision)),
        };
        let single_is_safe =
            radius2(Precision::Single).is_some_and(|radius2| formula.single_is_safe(radius2, 1));
        // Dense buckets, being centred, may yet manage in single precision.
        if radius2(Precision::Double).is_none()
            || (!single_is_safe && !is_dot && survey.fits_dense())
        {
            return None;
        }
        let layout = Layout::of(&differences);
        let bucket_rows = match layout.rare() {
            0 => BUCKET_ROWS_WITHOUT_INDEX,
            rare => BUCKET_ROWS.max(survey.rows_per_index(rare)),
        };
        Some(Self {
            formula,
            x: x.clone(),
            origin,
            own: layout.split((&differences, &all_rows(x.rows())), &Origin::default(), 1.0),
            layout,
            single_is_safe,
            bucket_rows,
        })
    }

    pub(super) fn cost(&self) -> f64 {
        self.layout.cost
    }

    pub(super) fn pack(
        self: &Arc<Self>,
        columns: &[u32],
        precision: Precision,
    ) -> Box<dyn Columns> {
        if precision == Precision::Single && self.single_is_safe {
            self.pack_as::<f32>(columns, precision)
        } else {
            self.pack_as::<f64>(columns, Precision::Double)
        }
    }

    fn pack_as<T: Real>(
        self: &Arc<Self>,
        columns: &[u32],
        precision: Precision,
    ) -> Box<dyn Columns> {
        let spans = cut(&[columns.len()], self.bucket_rows);
        let buckets: Vec<Bucket<T>> =
            spans.par_iter().map(|span| self.bucket(&columns[span.clone()], precision)).collect();
        let buckets = SparseBuckets { plan: Arc::clone(self), buckets };
        Box::new(Packed::new(self.formula, buckets, spans, None))
    }

    fn bucket<T: Real>(&self, rows: &[u32], precision: Precision) -> Bucket<T> {
        let (layout, split) = (&self.layout, self.split::<T>(Rows::Own(rows), 1.0));
        let whole = if layout.indicators() > 0 { Indicators::WIDTH } else { 1 };
        let mut panels = Panels::for_sparse(
            self.formula.isa,
            rows.len().next_multiple_of(whole),
            layout.frequent,
        );
        let mut indicators = Indicators::new(rows.len(), layout.indicators());
        for (row, offset) in self.offsets(&split).enumerate() {
            let entries = split.frequent.row(row).iter();
            panels.set(row, offset, entries.map(|&(slot, value)| (slot as usize, value)));
            split.set_in(row).for_each(|column| indicators.set(row, column as usize));
        }
        let lengths2 = rows.iter().copied().zip(split.lengths2.iter().copied());
        Bucket {
            panels,
            indicators: (layout.indicators() > 0).then_some(indicators),
            index: split.rare.transposed(layout.rare()),
            outliers: Outliers::new(
                self.formula,
                lengths2,
                self.formula.expansion_radius2(precision),
            ),
        }
    }

    fn split<T: Real>(&self, rows: Rows, factor: f64) -> SplitRows<T> {
        match rows {
            Rows::Own(own) => self.own.select(own, factor),
            Rows::New(x, new) => self.layout.split((x.numbers(), new), &self.origin, factor),
        }
    }

    /// What each row adds to the measure on its own.
    fn offsets<T: Real>(&self, rows: &SplitRows<T>) -> impl Iterator<Item = T> {
        let is_dot = self.formula.measure == Measure::Dot;
        rows.lengths2.iter().map(move |&length2| T::of(if is_dot { 0.0 } else { length2 }))
    }
}

struct Bucket<T> {
    panels: Panels<T>,
    indicators: Option<Indicators>,
    /// For each rare column, the rows that have it.
    index: Lists<T>,
    outliers: Outliers,
}

struct SparseBuckets<T> {
    plan: Arc<SparsePlan>,
    buckets: Vec<Bucket<T>>,
}

struct Queries<'a, T> {
    rows: Rows<'a>,
    split: SplitRows<T>,
    offsets: Vec<T>,
}

impl<T: Real> Buckets<T> for SparseBuckets<T> {
    type Queries<'a> = Queries<'a, T>;

    fn queries<'a>(&'a self, rows: Rows<'a>) -> Queries<'a, T> {
        let factor = if self.plan.formula.measure == Measure::Dot { 1.0 } else { -2.0 };
        let split = self.plan.split(rows, factor);
        Queries { rows, offsets: self.plan.offsets(&split).collect(), split }
    }

    fn padded_rows(&self, bucket: usize) -> usize {
        self.buckets[bucket].panels.padded_rows()
    }

    fn run(
        &self,
        bucket: usize,
        Queries { rows, split, offsets }: &Queries<T>,
        Scratch { strip, near, .. }: &mut Scratch<T>,
        sink: &mut dyn FnMut(Strip<T>),
    ) {
        let Bucket { panels, indicators, index, outliers } = &self.buckets[bucket];
        let SparsePlan { formula, x, .. } = &*self.plan;
        let width = match indicators {
            // The index reaches all over the bucket, so with one a strip has to span it.
            _ if !index.entries.is_empty() => panels.padded_rows(),
            Some(_) => Indicators::WIDTH,
            None => panels.step(),
        };
        near.clear();
        near.extend(0..offsets.len() as u32);
        // Queries are small, so all of them pass one panel while its lines are in cache.
        for span in (0..panels.padded_rows()).step_by(width).map(|first| first..first + width) {
            for batch in near.chunks(STRIP_QUERIES) {
                let (start, end) = (batch[0] as usize, batch[0] as usize + batch.len());
                let Lists { bounds, entries } = &split.frequent;
                let frequent = SparseRows {
                    entries,
                    bounds: &bounds[start..=end],
                    offsets: &offsets[start..end],
                };
                let values = strip.scratch(batch.len() * width);
                T::sparse_strip(panels, span.start, frequent, values);
                if let Some(packed) = indicators {
                    let set = split.indicators(start, end);
                    T::add_indicators(formula.isa, packed, span.start, set, values);
                }
                if !index.entries.is_empty() {
                    let each = (start..end).zip(values.chunks_mut(width));
                    each.for_each(|(query, sums)| add_rare(index, split.rare.row(query), sums));
                }
                let mut strip = Strip { queries: batch, span: span.clone(), values };
                let length2 = |place: usize| split.lengths2[start + place];
                outliers.mend(x, &mut strip, length2, |query| row_of(*rows, query, x));
                sink(strip);
            }
        }
    }
}

fn add_rare<T: Real>(index: &Lists<T>, entries: &[(u32, T)], sums: &mut [T]) {
    for &(column, x) in entries {
        index.row(column as usize).iter().for_each(|&(row, z)| sums[row as usize] += x * z);
    }
}
