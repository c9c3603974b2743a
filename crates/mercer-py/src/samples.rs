//! Rows of numbers and other kinds of data, as `mercer._input` hands them over.

use mercer::Matrix;
use mercer::internal::{Field, Place};
use numpy::{PyArray1, PyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::arrays::{from_matrix, share, to_matrix};
use crate::block::Block;
use crate::error::to_python;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Samples(pub(crate) mercer::Samples);

#[pymethods]
impl Samples {
    #[staticmethod]
    fn dense(values: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(to_matrix(values)?.into()))
    }

    /// A C-ordered array that is not scanned for NaN and infinity, for a linear model to predict.
    #[staticmethod]
    fn unscanned(values: &Bound<'_, PyArray2<f64>>) -> PyResult<Self> {
        let [rows, columns] = [0, 1].map(|axis| values.shape()[axis]);
        let matrix = Matrix::shared_unscanned(rows, columns, share(values)?).map_err(to_python)?;
        Ok(Self(matrix.into()))
    }

    #[staticmethod]
    fn sparse(
        columns: usize,
        offsets: &Bound<'_, PyArray1<usize>>,
        indices: &Bound<'_, PyArray1<u32>>,
        values: &Bound<'_, PyArray1<f64>>,
    ) -> PyResult<Self> {
        Matrix::shared_sparse(columns, share(offsets)?, share(indices)?, share(values)?)
            .map(|matrix| Self(matrix.into()))
            .map_err(to_python)
    }

    fn named(&self, names: Vec<String>) -> PyResult<Self> {
        self.0.clone().with_names(names).map(Self).map_err(to_python)
    }

    /// Adds columns that are not numbers. `layout` has the name of each of the user's columns, in
    /// the user's order, and whether it is one of them.
    fn with_blocks(
        &self,
        blocks: Vec<Bound<'_, Block>>,
        layout: Option<Vec<(String, bool)>>,
    ) -> PyResult<Self> {
        let add = |samples: mercer::Samples, block: &Bound<'_, Block>| {
            samples.beside(block.get().0.clone())
        };
        let samples = blocks.iter().try_fold(self.0.clone(), add).map_err(to_python)?;
        let Some(layout) = layout else { return Ok(Self(samples)) };
        let mut seen = [0, 0];
        let fields = layout.into_iter().map(|(name, is_block)| {
            let at = seen[usize::from(is_block)];
            seen[usize::from(is_block)] += 1;
            Field {
                name,
                place: if is_block { Place::Block(at) } else { Place::Numbers(at..at + 1) },
            }
        });
        samples.with_fields(fields.collect()).map(Self).map_err(to_python)
    }

    fn select(&self, rows: &Bound<'_, PyArray1<u32>>) -> PyResult<Self> {
        let rows = share(rows)?;
        match rows.iter().find(|&&row| row as usize >= self.0.rows()) {
            Some(row) => Err(PyIndexError::new_err(format!("there is no row {row}"))),
            None => Ok(Self(self.0.select(&rows))),
        }
    }

    #[getter]
    fn rows(&self) -> usize {
        self.0.rows()
    }

    /// The number of rows, and of columns of all kinds.
    #[getter]
    fn shape(&self) -> (usize, usize) {
        (self.0.rows(), self.0.shape().columns())
    }

    #[getter]
    fn is_sparse(&self) -> bool {
        self.0.numbers().is_sparse()
    }

    #[getter]
    fn layout(&self) -> Option<Vec<(&str, bool)>> {
        let fields = self.0.fields()?.iter();
        Some(fields.map(|f| (f.name.as_str(), matches!(f.place, Place::Block(_)))).collect())
    }

    fn numbers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_matrix(py, self.0.numbers())
    }

    fn blocks(&self) -> Vec<Block> {
        self.0.any_blocks().into_iter().map(Block).collect()
    }
}
