//! Runs queries past packed buckets, and stores or sums each strip of values while it is in cache.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use mercer_simd::{Aligned, Real, apply_into};

use super::Formula;
use super::strip::Strip;
use super::sums::Sums;
use crate::gram::{Columns, Rows};
use crate::parallel::*;
use crate::{Result, cancel};

/// Queries that one thread takes through all the buckets at a time.
const QUERIES_PER_TASK: usize = 192;
/// Queries that all threads take through their buckets at a time.
const QUERIES_PER_PASS: usize = 1536;
/// Where buckets are few, a pass is cut into about this many tasks, whatever the number of threads.
const TASKS_PER_PASS: usize = 64;
const FEWEST_QUERIES_PER_TASK: usize = 96;
/// Less work than this many values is not worth waking another thread for.
const FEWEST_VALUES_PER_TASK: usize = 32_768;

/// Buckets of one layout.
pub(super) trait Buckets<T: Real>: Send + Sync {
    /// Rows made ready to meet any bucket.
    type Queries<'a>: Sync;

    fn queries<'a>(&'a self, rows: Rows<'a>) -> Self::Queries<'a>;

    /// The rows of a bucket, with its padding.
    fn padded_rows(&self, bucket: usize) -> usize;

    /// Whether [`Buckets::run`] may leave queries out.
    fn skips(&self) -> bool {
        false
    }

    /// Hands `sink` the measures between a bucket and the queries, but for those too far to matter.
    fn run(
        &self,
        bucket: usize,
        queries: &Self::Queries<'_>,
        scratch: &mut Scratch<T>,
        sink: &mut dyn FnMut(Strip<T>),
    );

    /// Adds the kernel values of those measures to `sums`.
    fn sum(
        &self,
        (bucket, formula): (usize, Formula),
        queries: &Self::Queries<'_>,
        scratch: &mut Scratch<T>,
        sums: &mut Sums<T>,
    ) {
        self.run(bucket, queries, scratch, &mut |strip| sums.add_strip(formula, strip));
    }
}

#[derive(Default)]
pub(super) struct Scratch<T> {
    pub(super) strip: Aligned<T>,
    pub(super) rows: Aligned<T>,
    pub(super) whole_row: Aligned<T>,
    pub(super) offsets: Vec<T>,
    pub(super) near: Vec<u32>,
}

/// Which columns of the Gram matrix a bucket holds, in packed order, and its length with padding.
struct Extent {
    columns: Range<usize>,
    padded: usize,
}

pub(super) struct Packed<L, T> {
    formula: Formula,
    buckets: L,
    extents: Vec<Extent>,
    /// The caller's position of each packed column, where packing has changed their order.
    order: Option<Vec<u32>>,
    float: PhantomData<T>,
}

/// Cuts runs of columns into buckets of at most `longest`, as equal as whole panels allow.
pub(super) fn cut(runs: &[usize], longest: usize) -> Vec<Range<usize>> {
    let (mut buckets, mut start) = (Vec::new(), 0);
    for &run in runs.iter().filter(|&&run| run > 0) {
        let (end, length) =
            (start + run, run.div_ceil(run.div_ceil(longest)).next_multiple_of(128));
        buckets.extend((start..end).step_by(length).map(|first| first..end.min(first + length)));
        start = end;
    }
    buckets
}

impl<L: Buckets<T>, T: Real> Packed<L, T> {
    /// `spans` has the packed columns of each bucket.
    pub(super) fn new(
        formula: Formula,
        buckets: L,
        spans: Vec<Range<usize>>,
        order: Option<Vec<u32>>,
    ) -> Self {
        let extent = |(bucket, columns)| Extent { columns, padded: buckets.padded_rows(bucket) };
        let extents = spans.into_iter().enumerate().map(extent).collect();
        Self { formula, buckets, extents, order, float: PhantomData }
    }

    pub(super) fn buckets(&self) -> &L {
        &self.buckets
    }

    fn position(&self, packed: usize) -> usize {
        self.order.as_ref().map_or(packed, |order| order[packed] as usize)
    }

    /// As [`Buckets::sum`], unless the job is cancelled.
    fn sum(
        &self,
        bucket: usize,
        queries: &L::Queries<'_>,
        scratch: &mut Scratch<T>,
        mut sums: Sums<T>,
    ) {
        if !cancel::requested() {
            self.buckets.sum((bucket, self.formula), queries, scratch, &mut sums);
        }
    }

    /// Shares the queries among the threads. Each has `per_row` places in `out`.
    fn for_each_task<O: Send>(
        &self,
        rows: Rows,
        (out, per_row): (&mut [O], usize),
        task: impl Fn(&L::Queries<'_>, &mut Scratch<T>, &mut [O]) + Sync,
    ) {
        let tasks = rows.len().div_ceil(QUERIES_PER_TASK).max(1);
        let share = rows.len().div_ceil(tasks.next_multiple_of(rayon::current_num_threads()));
        let least = FEWEST_VALUES_PER_TASK / self.width();
        let size = share.max(least).clamp(1, QUERIES_PER_TASK).next_multiple_of(6);
        let tasks = out[..rows.len() * per_row].par_chunks_mut(size * per_row).enumerate();
        tasks.with_min_len(least / size).for_each_init(
            Scratch::default,
            |scratch, (index, out)| {
                if cancel::requested() {
                    return;
                }
                let rows = rows.slice(index * size..index * size + out.len() / per_row);
                task(&self.buckets.queries(rows), scratch, out);
            },
        );
    }

    /// Adds weighted rows, in parts of `size`, to the `totals` that each bucket has for each part.
    fn add_pass(&self, rows: Rows, (weights, size): (&[f64], usize), totals: &mut [Vec<f64>]) {
        let parts = totals.len() / self.extents.len();
        let prepare = |(start, weights)| {
            (weights, self.buckets.queries(rows.slice(start..start + <[f64]>::len(weights))))
        };
        let queries: Vec<_> = (0..).step_by(size).zip(weights.chunks(size)).map(prepare).collect();
        let workers = (rows.len() * self.width() / FEWEST_VALUES_PER_TASK)
            .clamp(1, rayon::current_num_threads());
        // Buckets differ widely in their work, so each thread takes one task at a time.
        let queue = Mutex::new(totals.iter_mut().enumerate());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        (0..workers).into_par_iter().with_max_len(1).for_each(|_| {
            let mut scratch = Scratch::default();
            while let Some((task, totals)) = next() {
                let (bucket, part) = (task / parts, task % parts);
                if let Some((weights, queries)) = queries.get(part) {
                    let sums = Sums::ByRow { weights, rows: self.extents[bucket].padded, totals };
                    self.sum(bucket, queries, &mut scratch, sums);
                }
            }
        });
    }

    /// Adds some sums for each bucket, which may be missing or run into its padding, to its columns.
    fn add_totals(&self, totals: &[Vec<f64>], mut out: &mut [f64]) {
        let spans = self.extents.iter().map(|extent| extent.columns.clone());
        let parts = totals.len() / self.extents.len();
        if let Some(order) = &self.order {
            for (span, totals) in spans.zip(totals.chunks(parts)) {
                for sums in totals {
                    let places = order[span.clone()].iter();
                    places.zip(sums).for_each(|(&at, sum)| out[at as usize] += sum);
                }
            }
            return;
        }
        let least = 2 * FEWEST_VALUES_PER_TASK * self.extents.len() / self.width();
        let outs: Vec<_> = spans.filter_map(|span| out.split_off_mut(..span.len())).collect();
        let tasks = outs.into_par_iter().zip(totals.par_chunks(parts)).with_min_len(least);
        tasks.for_each(|(out, totals)| {
            for sums in totals {
                out.iter_mut().zip(sums).for_each(|(slot, sum)| *slot += sum);
            }
        });
    }

    /// Fills a block, but for what a cancelled job skips. So a [`cancel::check`] has to follow.
    fn store<O: Real>(&self, rows: Rows, out: &mut [O]) {
        let width = self.width();
        if width == 0 {
            return;
        }
        self.for_each_task(rows, (out, width), |queries, scratch, out| {
            if self.buckets.skips() {
                out.fill(O::of(0.0));
            }
            for (bucket, Extent { columns, .. }) in self.extents.iter().enumerate() {
                if !cancel::requested() {
                    let mut sink = |strip: Strip<T>| self.store_strip(strip, columns, out);
                    self.buckets.run(bucket, queries, scratch, &mut sink);
                }
            }
        });
    }

    /// Puts the kernel values of a strip of measures against some packed `columns` in their places.
    fn store_strip<O: Real>(
        &self,
        Strip { queries, span, values }: Strip<T>,
        columns: &Range<usize>,
        out: &mut [O],
    ) {
        let (Formula { isa, function, .. }, width) = (self.formula, self.width());
        let end = columns.end.min(columns.start + span.end);
        let packed = end.min(columns.start + span.start)..end;
        if self.order.is_none()
            && let (Some(measures), Some(out)) = (T::as_singles(values), O::as_singles(out))
        {
            for (&query, measures) in queries.iter().zip(measures.chunks_mut(span.len())) {
                let row = &mut out[query as usize * width..][packed.clone()];
                apply_into(isa, function, measures, row);
            }
            return;
        }
        T::apply(isa, function, values);
        for (&query, values) in queries.iter().zip(values.chunks(span.len())) {
            let row = &mut out[query as usize * width..][..width];
            let values = values.iter().map(|&value| O::of(value.into()));
            match &self.order {
                None => row[packed.clone()].iter_mut().zip(values).for_each(|(slot, v)| *slot = v),
                Some(order) => {
                    let places = order[packed.clone()].iter();
                    places.zip(values).for_each(|(&at, value)| row[at as usize] = value);
                }
            }
        }
    }
}

impl<L: Buckets<T>, T: Real> Columns for Packed<L, T> {
    fn width(&self) -> usize {
        self.extents.last().map_or(0, |extent| extent.columns.end)
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.store(rows, out);
        cancel::check()
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        self.store(rows, out);
        cancel::check()
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        out.fill(0.0);
        if self.width() == 0 {
            return Ok(());
        }
        let by_bucket = |extent: &Extent| {
            let mut padded = Aligned::zeros(extent.padded);
            for (slot, packed) in padded.iter_mut().zip(extent.columns.clone()) {
                *slot = T::of(coefficients[self.position(packed)]);
            }
            padded
        };
        let coefficients: Vec<_> = self.extents.iter().map(by_bucket).collect();
        self.for_each_task(rows, (out, 1), |queries, scratch, totals| {
            for (bucket, coefficients) in coefficients.iter().enumerate() {
                self.sum(bucket, queries, scratch, Sums::ByQuery { coefficients, totals });
            }
        });
        cancel::check()
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        let buckets = self.extents.len();
        if buckets == 0 || rows.len() == 0 {
            return Ok(());
        }
        // A bucket that turns most queries away needs many, to keep all threads busy.
        let pass = if self.buckets.skips() { 8 * QUERIES_PER_PASS } else { QUERIES_PER_PASS };
        let pass = rows.len().div_ceil(rows.len().div_ceil(pass));
        let parts = (TASKS_PER_PASS / buckets).min(pass / FEWEST_QUERIES_PER_TASK).max(1);
        let size = pass.div_ceil(parts).next_multiple_of(6);
        let mut totals = vec![Vec::new(); buckets * parts];
        let passes = weights[..rows.len()].chunks(parts * size);
        for (first, weights) in (0..).step_by(parts * size).zip(passes) {
            self.add_pass(rows.slice(first..first + weights.len()), (weights, size), &mut totals);
            cancel::check()?;
        }
        self.add_totals(&totals, out);
        Ok(())
    }
}
