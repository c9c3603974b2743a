//! Buckets of dense rows rounded to 16 bits. Their values are off by about 1e-5, which is enough to
//! tell the class of all rows but those near a boundary.

use std::ops::Range;

use mercer_simd::{Bounds, Measure, Packing, Panels, Rounded, RoundedRows};

use super::outliers::Outliers;
use super::packed::{Buckets, Packed, Scratch, cut};
use super::slots::Slots;
use super::strip::Strip;
use super::sums::{MOST_QUERIES, Sums};
use super::{Formula, matrix_of, row_of};
use crate::Matrix;
use crate::gram::{Columns, Rows};
use crate::parallel::*;

/// With fewer columns, most of a value's time goes on the kernel's function.
const FEWEST_COLUMNS: usize = 16;
const BUCKET_ROWS: usize = 1024;
const STRIP_QUERIES: usize = 24;
/// From this many words on, reading a bucket costs more than a strip's trip to the second-level cache.
const WIDE: usize = 128;
const STRIP_WIDTH: usize = 256;
/// Up to this many words, sums of RBF values are quicker without strips.
const DEEPEST_WITHOUT_STRIPS: usize = 64;
/// The steps of much shorter rows, multiplied together, would underflow in f32.
const SMALLEST_RADIUS2: f64 = 1e-15;
const ROWS_FOR_CENTRE: usize = 256;
/// Rounding errors grow with a row's distance from the centre. Under RBF, a row is an outlier if γ
/// times the square of that is more than this.
const LARGEST_EXPONENT: f64 = 16.0;

/// The packed `columns` of `x`, if rounding them pays and leaves values of any use.
pub(super) fn pack(
    formula: Formula,
    x: &Matrix,
    slots: &Slots,
    columns: &[u32],
) -> Option<Box<dyn Columns>> {
    let suits = (formula.measure == Measure::Dot || formula.rbf_gamma().is_some())
        && (FEWEST_COLUMNS..=Rounded::MOST_COLUMNS).contains(&slots.len())
        && Packing::Halves.cost(formula.isa).is_some();
    if !suits || columns.is_empty() {
        return None;
    }
    let mut centre = vec![0.0; slots.len()];
    if formula.rbf_gamma().is_some() {
        let sample = columns.iter().step_by(columns.len().div_ceil(ROWS_FOR_CENTRE));
        let rows = sample.map(|&row| slots.spread(x.row(row as usize), formula.measure).0);
        centre = Bounds::of(formula.isa, slots.len(), rows).mean();
    }
    let coder = Coder { formula, x: x.clone(), slots: slots.clone(), centre };
    let spans = cut(&[columns.len()], BUCKET_ROWS);
    let buckets = spans.par_iter().map(|span| coder.bucket(&columns[span.clone()]));
    let buckets = buckets.collect::<Option<_>>()?;
    Some(Box::new(Packed::new(formula, RoundedBuckets { coder, buckets }, spans, None)))
}

struct Coder {
    formula: Formula,
    x: Matrix,
    slots: Slots,
    centre: Vec<f64>,
}

impl Coder {
    fn depth(&self) -> usize {
        Packing::Halves.words(self.slots.len())
    }

    /// The words of `rows`, and what they stand for. Each offset is the row's squared length.
    fn round(&self, rows: Rows) -> (Vec<u32>, Vec<Rounded>) {
        let (x, Formula { measure, isa, .. }) = (matrix_of(rows, &self.x), self.formula);
        let (mut words, mut scratch) = (vec![0; rows.len() * self.depth()], Vec::new());
        let round = |(&row, words): (&u32, &mut [u32])| {
            let (values, outside) = self.slots.spread(x.row(row as usize), measure);
            let rounded = Rounded::new(isa, (&values, &self.centre), &mut scratch, words);
            Rounded { offset: rounded.offset + outside as f32, ..rounded }
        };
        let rounded =
            rows.indices().iter().zip(words.chunks_mut(self.depth())).map(round).collect();
        (words, rounded)
    }

    fn bucket(&self, rows: &[u32]) -> Option<(Panels<u32>, Outliers)> {
        let ((words, rounded), gamma) = (self.round(Rows::Own(rows)), self.formula.rbf_gamma());
        let lengths2: Vec<f64> = rounded.iter().map(|row| row.offset.into()).collect();
        let bar = gamma.map(|gamma| LARGEST_EXPONENT / gamma);
        let radius2 = match gamma {
            Some(_) => Outliers::inner_radius2(&lengths2, bar)?,
            None => lengths2.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()))?,
        };
        if !self.formula.single_is_safe(radius2, 1) || radius2 < SMALLEST_RADIUS2 {
            return None;
        }
        let mut panels = Rounded::panels(self.formula.isa, rows.len(), self.depth());
        for (index, (&row, words)) in rounded.iter().zip(words.chunks(self.depth())).enumerate() {
            let packed = match gamma {
                Some(_) => Rounded { scale: -2.0 * row.scale, ..row },
                None => Rounded { offset: 0.0, ..row },
            };
            packed.pack(words, &mut panels, index);
        }
        Some((panels, Outliers::new(self.formula, rows.iter().copied().zip(lengths2), bar)))
    }
}

struct RoundedBuckets {
    coder: Coder,
    buckets: Vec<(Panels<u32>, Outliers)>,
}

type Queries<'a> = (Rows<'a>, Vec<u32>, Vec<Rounded>);

impl RoundedBuckets {
    /// As [`Buckets::run`], for the queries at some `places`.
    fn strips(
        &self,
        (bucket, places): (usize, Range<usize>),
        (source, words, rows): &Queries,
        Scratch { strip, near, .. }: &mut Scratch<f32>,
        sink: &mut dyn FnMut(Strip<f32>),
    ) {
        let ((panels, outliers), depth) = (&self.buckets[bucket], self.coder.depth());
        let batch = if depth >= WIDE { MOST_QUERIES } else { STRIP_QUERIES };
        let (words, rows) =
            (&words[places.start * depth..places.end * depth], &rows[places.clone()]);
        near.clear();
        near.extend(places.start as u32..places.end as u32);
        for first in (0..panels.padded_rows()).step_by(STRIP_WIDTH) {
            let span = first..panels.padded_rows().min(first + STRIP_WIDTH);
            let batches = words.chunks(batch * depth).zip(rows.chunks(batch));
            for (queries, (words, rows)) in near.chunks(batch).zip(batches) {
                let values = strip.scratch(queries.len() * span.len());
                RoundedRows { words, rows }.strip(panels, first, values);
                let mut strip = Strip { queries, span: span.clone(), values };
                let row = |query: usize| row_of(*source, query, &self.coder.x);
                outliers.mend(&self.coder.x, &mut strip, |place| rows[place].offset.into(), row);
                sink(strip);
            }
        }
    }
}

impl Buckets<f32> for RoundedBuckets {
    type Queries<'a> = Queries<'a>;

    fn queries<'a>(&'a self, rows: Rows<'a>) -> Self::Queries<'a> {
        let (words, mut rounded) = self.coder.round(rows);
        if self.coder.formula.measure == Measure::Dot {
            rounded.iter_mut().for_each(|row| row.offset = 0.0);
        }
        (rows, words, rounded)
    }

    fn padded_rows(&self, bucket: usize) -> usize {
        self.buckets[bucket].0.padded_rows()
    }

    fn run(
        &self,
        bucket: usize,
        queries: &Queries,
        scratch: &mut Scratch<f32>,
        sink: &mut dyn FnMut(Strip<f32>),
    ) {
        self.strips((bucket, 0..queries.2.len()), queries, scratch, sink);
    }

    fn sum(
        &self,
        (bucket, formula): (usize, Formula),
        queries: &Queries,
        scratch: &mut Scratch<f32>,
        sums: &mut Sums<f32>,
    ) {
        let (_, words, rows) = queries;
        let gamma = formula.rbf_gamma().filter(|_| self.coder.depth() <= DEEPEST_WITHOUT_STRIPS);
        let (Some(gamma), Sums::ByQuery { coefficients, totals }) = (gamma, &mut *sums) else {
            return self.run(bucket, queries, scratch, &mut |strip| sums.add_strip(formula, strip));
        };
        let (mut found, mut outliers) = (vec![0.0; rows.len()], Vec::new());
        RoundedRows { words, rows }.add_rbf_sums(
            &self.buckets[bucket].0,
            gamma,
            coefficients,
            &mut found,
        );
        for (at, (row, sum)) in rows.iter().zip(found).enumerate() {
            match gamma * f64::from(row.offset) <= LARGEST_EXPONENT {
                true => totals[at] += sum,
                false => outliers.push(at),
            }
        }
        for at in outliers {
            self.strips((bucket, at..at + 1), queries, scratch, &mut |strip| {
                sums.add_strip(formula, strip)
            });
        }
    }
}
