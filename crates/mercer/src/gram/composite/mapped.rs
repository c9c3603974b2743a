//! k(g(x), g(z)), where g chooses columns, checks the rows or is the user's Φ.

use std::sync::Arc;

use crate::data::all_rows;
use crate::gram::{Columns, Gram, Hints, Precision, Primal, Rows};
use crate::{Matrix, Result, Samples};

type Map = dyn Fn(&Samples, &[u32]) -> Result<Samples> + Send + Sync;

/// A Gram matrix, some of its columns or its primal form, over samples that are mapped already.
pub(in crate::gram) struct Mapped<T> {
    inner: T,
    /// g on some rows of new samples.
    map: Arc<Map>,
}

impl<T> Mapped<T> {
    pub(in crate::gram) fn new(
        inner: T,
        map: impl Fn(&Samples, &[u32]) -> Result<Samples> + Send + Sync + 'static,
    ) -> Self {
        Self { inner, map: Arc::new(map) }
    }

    fn around<U>(&self, inner: U) -> Box<Mapped<U>> {
        Box::new(Mapped { inner, map: Arc::clone(&self.map) })
    }

    fn with<R>(&self, rows: Rows, work: impl FnOnce(Rows) -> Result<R>) -> Result<R> {
        match rows {
            Rows::Own(_) => work(rows),
            Rows::New(_, []) => work(Rows::Own(&[])),
            Rows::New(new, indices) => {
                work(Rows::New(&(self.map)(new, indices)?, &all_rows(indices.len())))
            }
        }
    }
}

impl Gram for Mapped<Arc<dyn Gram>> {
    fn hints(&self) -> Hints<'_> {
        self.inner.hints()
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        self.with(rows, |rows| self.inner.diagonal(rows))
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        self.with(rows, |rows| self.inner.scales(rows))
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        Ok(self.around(self.inner.columns(columns, precision)?))
    }

    fn primal(&self, coefficients: &Matrix) -> Result<Option<Box<dyn Primal>>> {
        Ok(self.inner.primal(coefficients)?.map(|primal| self.around(primal) as Box<dyn Primal>))
    }
}

impl Columns for Mapped<Box<dyn Columns>> {
    fn width(&self) -> usize {
        self.inner.width()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.with(rows, |rows| self.inner.fill(rows, out))
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        self.with(rows, |rows| self.inner.fill_single(rows, out))
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        self.with(rows, |rows| self.inner.times(rows, coefficients, out))
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        self.with(rows, |rows| self.inner.add_weighted_rows(rows, weights, out))
    }
}

impl Primal for Mapped<Box<dyn Primal>> {
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.with(rows, |rows| self.inner.evaluate(rows, out))
    }
}
