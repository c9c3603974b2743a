//! c · k

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::for_each_chunk;
use crate::gram::{Columns, Gram, Hints, Precision, Primal, Rows, fill_single_by_rounding};
use crate::{Matrix, Result};

/// With a factor in this range, f32 holds the values of k about as well as it does those of c · k.
const MODERATE: RangeInclusive<f64> = 1e-12..=1e12;

/// A multiple of a Gram matrix, of some of its columns or of its primal form.
pub(in crate::gram) struct Scaled<T> {
    factor: f64,
    inner: T,
}

impl<T> Scaled<T> {
    pub(in crate::gram) fn new(factor: f64, inner: T) -> Self {
        Self { factor, inner }
    }

    fn multiply(&self, values: &mut [f64]) {
        let factor = self.factor;
        for_each_chunk(values, |values| values.iter_mut().for_each(|value| *value *= factor));
    }
}

impl Gram for Scaled<Arc<dyn Gram>> {
    fn hints(&self) -> Hints<'_> {
        self.inner.hints()
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        Ok(self.inner.diagonal(rows)?.into_iter().map(|k| self.factor * k).collect())
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        let root = self.factor.abs().sqrt();
        Ok(self.inner.scales(rows)?.into_iter().map(|scale| root * scale).collect())
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        Ok(Box::new(Scaled::new(self.factor, self.inner.columns(columns, precision)?)))
    }

    fn primal(&self, coefficients: &Matrix) -> Result<Option<Box<dyn Primal>>> {
        let primal = self.inner.primal(coefficients)?;
        Ok(primal.map(|primal| Box::new(Scaled::new(self.factor, primal)) as _))
    }
}

impl Columns for Scaled<Box<dyn Columns>> {
    fn width(&self) -> usize {
        self.inner.width()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.inner.fill(rows, out).map(|()| self.multiply(out))
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        if !MODERATE.contains(&self.factor) {
            return fill_single_by_rounding(self, rows, out);
        }
        self.inner.fill_single(rows, out)?;
        let factor = self.factor as f32;
        for_each_chunk(out, |values| values.iter_mut().for_each(|value| *value *= factor));
        Ok(())
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        self.inner.times(rows, &self.applied_to(coefficients), out)
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        self.inner.add_weighted_rows(rows, &self.applied_to(weights), out)
    }
}

impl Scaled<Box<dyn Columns>> {
    /// The factor goes into the weights of a sum, which then costs no more than it does for k.
    fn applied_to(&self, weights: &[f64]) -> Vec<f64> {
        weights.iter().map(|weight| self.factor * weight).collect()
    }
}

impl Primal for Scaled<Box<dyn Primal>> {
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.inner.evaluate(rows, out).map(|()| self.multiply(out))
    }
}
