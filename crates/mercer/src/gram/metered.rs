//! Counts the kernel values that a fit computes, and lets it be cancelled inside a large block.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Columns, Gram, Hints, Precision, Rows};
use crate::Result;
use crate::context::Context;

pub(crate) struct Metered {
    inner: Arc<dyn Gram>,
    meter: Arc<Meter>,
}

struct Meter {
    values: AtomicU64,
    context: Context,
}

impl Metered {
    pub(crate) fn new(inner: Arc<dyn Gram>, context: &Context) -> Self {
        Self {
            inner,
            meter: Arc::new(Meter { values: AtomicU64::new(0), context: context.clone() }),
        }
    }

    /// The values asked for so far, including any that proved too small to compute.
    pub(crate) fn evaluations(&self) -> u64 {
        self.meter.values.load(Ordering::Relaxed)
    }
}

impl Gram for Metered {
    fn hints(&self) -> Hints<'_> {
        self.inner.hints()
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        self.meter.values.fetch_add(rows.len() as u64, Ordering::Relaxed);
        self.inner.diagonal(rows)
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        self.inner.scales(rows)
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        let cost = self.hints().cost * if precision == Precision::Double { 2.0 } else { 1.0 };
        let rows_per_check = Context::between_checks(cost * columns.len() as f64).max(2);
        let (inner, meter) = (self.inner.columns(columns, precision)?, Arc::clone(&self.meter));
        // A sum through feature space is quick as a whole, and as slow again for each part.
        let terms_per_check = if self.hints().sums_quickly { usize::MAX } else { rows_per_check };
        Ok(Box::new(MeteredColumns { inner, meter, rows_per_check, terms_per_check }))
    }
}

struct MeteredColumns {
    inner: Box<dyn Columns>,
    meter: Arc<Meter>,
    rows_per_check: usize,
    terms_per_check: usize,
}

impl MeteredColumns {
    fn in_parts(
        &self,
        rows: Rows,
        step: usize,
        mut work: impl FnMut(Rows, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        self.meter.values.fetch_add((rows.len() * self.width()) as u64, Ordering::Relaxed);
        (0..rows.len()).step_by(step).try_for_each(|start| {
            self.meter.context.check()?;
            let span = start..rows.len().min(start.saturating_add(step));
            work(rows.slice(span.clone()), span)
        })
    }

    fn values_of(&self, rows: Range<usize>) -> Range<usize> {
        rows.start * self.width()..rows.end * self.width()
    }
}

impl Columns for MeteredColumns {
    fn width(&self) -> usize {
        self.inner.width()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.in_parts(rows, self.rows_per_check, |rows, span| {
            self.inner.fill(rows, &mut out[self.values_of(span)])
        })
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        self.in_parts(rows, self.rows_per_check, |rows, span| {
            self.inner.fill_single(rows, &mut out[self.values_of(span)])
        })
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        self.in_parts(rows, self.terms_per_check, |rows, span| {
            self.inner.times(rows, coefficients, &mut out[span])
        })
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        self.in_parts(rows, self.terms_per_check, |rows, span| {
            self.inner.add_weighted_rows(rows, &weights[span], out)
        })
    }
}
