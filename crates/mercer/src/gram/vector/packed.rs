//! Runs visitors past packed leaves, and stores or sums each strip of values while it is in cache.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use mercer_simd::{Aligned, Real};
use rayon::prelude::*;

use super::Formula;
use crate::gram::{Columns, Rows};
use crate::{Result, cancel};

/// Visitors that one thread takes through all the leaves at a time.
const VISITORS_PER_TASK: usize = 192;
/// Visitors that all threads take through their leaves at a time.
const VISITORS_PER_PASS: usize = 1536;
/// Less work than this many values is not worth waking another thread for.
const FEWEST_VALUES_PER_TASK: usize = 32_768;

/// Leaves of one layout.
pub(super) trait Leaves<T>: Send + Sync {
    /// Rows made ready to meet any leaf.
    type Visitors<'a>: Sync;

    fn visitors<'a>(&'a self, rows: Rows<'a>) -> Self::Visitors<'a>;

    /// The rows of a leaf, with its padding.
    fn padded_rows(&self, leaf: usize) -> usize;

    /// Whether [`Leaves::run`] may leave visitors out.
    fn skips(&self) -> bool {
        false
    }

    /// Hands `sink` the measures between a leaf and the visitors, but for those too far to matter.
    fn run(
        &self,
        leaf: usize,
        visitors: &Self::Visitors<'_>,
        scratch: &mut Scratch<T>,
        sink: &mut dyn FnMut(Strip<T>),
    );
}

/// The values of some visitors against some of a leaf's rows.
pub(super) struct Strip<'a, T> {
    pub(super) visitors: &'a [u32],
    /// The leaf's rows, which may run into its padding.
    pub(super) span: Range<usize>,
    pub(super) values: &'a mut [T],
}

#[derive(Default)]
pub(super) struct Scratch<T> {
    pub(super) strip: Aligned<T>,
    pub(super) rows: Aligned<T>,
    pub(super) whole_row: Aligned<T>,
    pub(super) offsets: Vec<T>,
    pub(super) near: Vec<u32>,
}

/// Which columns of the Gram matrix a leaf holds, in packed order, and its length with padding.
struct Extent {
    columns: Range<usize>,
    padded: usize,
}

pub(super) struct Packed<L, T> {
    formula: Formula,
    leaves: L,
    extents: Vec<Extent>,
    /// The caller's position of each packed column, where packing has changed their order.
    order: Option<Vec<u32>>,
    float: PhantomData<T>,
}

/// Cuts runs of columns into leaves of at most `longest`, as equal as whole panels allow.
pub(super) fn cut(runs: &[usize], longest: usize) -> Vec<Range<usize>> {
    let (mut leaves, mut start) = (Vec::new(), 0);
    for &run in runs.iter().filter(|&&run| run > 0) {
        let (end, length) =
            (start + run, run.div_ceil(run.div_ceil(longest)).next_multiple_of(128));
        leaves.extend((start..end).step_by(length).map(|first| first..end.min(first + length)));
        start = end;
    }
    leaves
}

impl<L: Leaves<T>, T: Real> Packed<L, T> {
    /// `spans` has the packed columns of each leaf.
    pub(super) fn new(
        formula: Formula,
        leaves: L,
        spans: Vec<Range<usize>>,
        order: Option<Vec<u32>>,
    ) -> Self {
        let extent = |(leaf, columns)| Extent { columns, padded: leaves.padded_rows(leaf) };
        let extents = spans.into_iter().enumerate().map(extent).collect();
        Self { formula, leaves, extents, order, float: PhantomData }
    }

    pub(super) fn leaves(&self) -> &L {
        &self.leaves
    }

    fn position(&self, packed: usize) -> usize {
        self.order.as_ref().map_or(packed, |order| order[packed] as usize)
    }

    /// As [`Leaves::run`], with the measures turned into kernel values. It does nothing once the
    /// job is cancelled, so each use ends in a check.
    fn run(
        &self,
        leaf: usize,
        visitors: &L::Visitors<'_>,
        scratch: &mut Scratch<T>,
        mut sink: impl FnMut(Strip<T>),
    ) {
        if cancel::requested() {
            return;
        }
        self.leaves.run(leaf, visitors, scratch, &mut |strip| {
            T::apply(self.formula.isa, self.formula.function, strip.values);
            sink(strip);
        });
    }

    /// Shares the visitors among the threads. Each has `per_row` places in `out`.
    fn for_each_task<O: Send>(
        &self,
        rows: Rows,
        (out, per_row): (&mut [O], usize),
        task: impl Fn(&L::Visitors<'_>, &mut Scratch<T>, &mut [O]) + Sync,
    ) {
        let share = rows.len().div_ceil(rayon::current_num_threads());
        let least = FEWEST_VALUES_PER_TASK / self.width();
        let size = share.max(least).clamp(1, VISITORS_PER_TASK).next_multiple_of(6);
        let tasks = out[..rows.len() * per_row].par_chunks_mut(size * per_row).enumerate();
        tasks.with_min_len(least / size).for_each_init(
            Scratch::default,
            |scratch, (index, out)| {
                if cancel::requested() {
                    return;
                }
                let rows = rows.slice(index * size..index * size + out.len() / per_row);
                task(&self.leaves.visitors(rows), scratch, out);
            },
        );
    }

    /// Adds each leaf's sums, which may be missing or run into its padding, to their columns.
    fn add_totals(&self, totals: Vec<Vec<f64>>, mut out: &mut [f64]) {
        let spans = self.extents.iter().map(|extent| extent.columns.clone());
        if let Some(order) = &self.order {
            for (span, totals) in spans.zip(totals) {
                order[span].iter().zip(totals).for_each(|(&at, sum)| out[at as usize] += sum);
            }
            return;
        }
        let least = FEWEST_VALUES_PER_TASK * totals.len() / self.width().max(1);
        let parts: Vec<_> = spans.filter_map(|span| out.split_off_mut(..span.len())).collect();
        parts.into_par_iter().zip(totals).with_min_len(least).for_each(|(out, totals)| {
            out.iter_mut().zip(totals).for_each(|(slot, sum)| *slot += sum);
        });
    }

    fn store<O: Real>(&self, rows: Rows, out: &mut [O]) {
        let width = self.width();
        if width == 0 {
            return;
        }
        self.for_each_task(rows, (out, width), |visitors, scratch, out| {
            if self.leaves.skips() {
                out.fill(O::of(0.0));
            }
            for (leaf, Extent { columns, .. }) in self.extents.iter().enumerate() {
                self.run(leaf, visitors, scratch, |Strip { visitors, span, values }| {
                    let end = columns.end.min(columns.start + span.end);
                    let packed = end.min(columns.start + span.start)..end;
                    for (&visitor, values) in visitors.iter().zip(values.chunks(span.len())) {
                        let row = &mut out[visitor as usize * width..][..width];
                        let values = values.iter().map(|&value| O::of(value.into()));
                        match &self.order {
                            None => row[packed.clone()]
                                .iter_mut()
                                .zip(values)
                                .for_each(|(slot, v)| *slot = v),
                            Some(order) => {
                                order[packed.clone()]
                                    .iter()
                                    .zip(values)
                                    .for_each(|(&at, v)| row[at as usize] = v);
                            }
                        }
                    }
                });
            }
        });
    }
}

impl<L: Leaves<T>, T: Real> Columns for Packed<L, T> {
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
        let by_leaf = |extent: &Extent| {
            let mut padded = Aligned::zeros(extent.padded);
            for (slot, packed) in padded.iter_mut().zip(extent.columns.clone()) {
                *slot = T::of(coefficients[self.position(packed)]);
            }
            padded
        };
        let coefficients: Vec<_> = self.extents.iter().map(by_leaf).collect();
        self.for_each_task(rows, (out, 1), |visitors, scratch, out| {
            let mut sums = [0.0; VISITORS_PER_TASK];
            for (leaf, coefficients) in coefficients.iter().enumerate() {
                self.run(leaf, visitors, scratch, |Strip { visitors, span, values }| {
                    T::row_sums(self.formula.isa, values, &coefficients[span], &mut sums);
                    visitors.iter().zip(&sums).for_each(|(&at, sum)| out[at as usize] += sum);
                });
            }
        });
        cancel::check()
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        // A leaf's sums are made when a visitor first reaches it, on the thread that adds to them.
        let mut totals = vec![Vec::new(); self.extents.len()];
        // A leaf that turns most visitors away needs many, to keep all threads busy.
        let pass = if self.leaves.skips() { 8 * VISITORS_PER_PASS } else { VISITORS_PER_PASS };
        for (first, weights) in (0..).step_by(pass).zip(weights[..rows.len()].chunks(pass)) {
            let rows = rows.slice(first..first + weights.len());
            let visitors = self.leaves.visitors(rows);
            // Leaves differ widely in their work, so each thread takes one at a time.
            let queue = Mutex::new(totals.iter_mut().enumerate());
            let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
            let workers = (rows.len() * self.width() / FEWEST_VALUES_PER_TASK)
                .clamp(1, rayon::current_num_threads());
            (0..workers).into_par_iter().with_max_len(1).for_each(|_| {
                let (mut scratch, mut chosen) = (Scratch::default(), Vec::new());
                while let Some((leaf, totals)) = next() {
                    self.run(leaf, &visitors, &mut scratch, |Strip { visitors, span, values }| {
                        totals.resize(self.extents[leaf].padded, 0.0);
                        chosen.clear();
                        chosen.extend(visitors.iter().map(|&at| T::of(weights[at as usize])));
                        T::add_column_sums(self.formula.isa, values, &chosen, &mut totals[span]);
                    });
                }
            });
            cancel::check()?;
        }
        self.add_totals(totals, out);
        Ok(())
    }
}
