//! One column that is not numbers, on its way between Python's objects and the samples.

use std::any::Any;

use mercer::Strings;
use mercer::internal::{AnyBlock, Objects};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Block(pub(crate) AnyBlock);

impl Block {
    /// The block of `column`, which is one of the library's kinds of data other than numbers.
    pub(crate) fn of(column: impl Into<mercer::Samples>) -> Self {
        Self(column.into().any_blocks().remove(0))
    }

    /// The column as its own type.
    pub(crate) fn get<B: Any>(&self) -> PyResult<&B> {
        let other = || PyTypeError::new_err(format!("the column holds {}", self.kind()));
        self.0.get().ok_or_else(other)
    }
}

#[pymethods]
impl Block {
    #[staticmethod]
    fn of_strings(cells: Vec<PyBackedStr>) -> Self {
        Self::of(Strings::new(cells))
    }

    #[staticmethod]
    fn of_objects(cells: Vec<Py<PyAny>>) -> Self {
        Self::of(Objects::new(cells))
    }

    fn strings(&self) -> PyResult<Vec<&str>> {
        Ok(self.get::<Strings>()?.iter().collect())
    }

    fn objects(&self, py: Python<'_>) -> PyResult<Vec<Py<PyAny>>> {
        Ok(objects_of(py, self.get()?))
    }

    #[getter]
    fn kind(&self) -> &'static str {
        self.0.kind().name()
    }

    #[getter]
    fn usual_kernel(&self) -> &'static str {
        self.0.kind().usual_kernel()
    }

    fn __len__(&self) -> usize {
        self.0.rows()
    }
}

pub(crate) fn objects_of(py: Python<'_>, objects: &Objects) -> Vec<Py<PyAny>> {
    let cells = objects.iter::<Py<PyAny>>();
    cells.map(|cell| cell.map_or_else(|| py.None(), |cell| cell.clone_ref(py))).collect()
}
