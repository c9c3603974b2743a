//! One fit of a search, without its support vectors.

use numpy::prelude::*;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{dense, table};
use crate::error::to_python;
use crate::record;
use crate::samples::Samples;
use crate::target::from_label;

/// It has the methods of a model that a scorer calls, and they take rows of decision values.
#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Trial(pub(crate) mercer::internal::Trial);

#[pymethods]
impl Trial {
    #[getter]
    fn fit_seconds(&self) -> f64 {
        self.0.fit_seconds
    }

    #[getter]
    fn score_seconds(&self) -> f64 {
        self.0.score_seconds
    }

    /// The decision values of the held-out rows, and then those of the training rows, if any.
    fn values<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyArray2<f64>>>> {
        let sides = [&self.0.test_values].into_iter().chain(&self.0.train_values);
        sides.map(|values| dense(py, values)).collect()
    }

    #[getter]
    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        record::report(py, &self.0.record)
    }

    #[getter]
    fn advice(&self) -> Option<String> {
        self.0.record.advice()
    }

    #[getter]
    fn notices(&self) -> Vec<String> {
        self.0.record.notices.clone()
    }

    fn iterations<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        record::iterations(py, &self.0.record)
    }

    fn intercepts<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.0.intercepts.to_pyarray(py)
    }

    #[getter]
    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.0.head.classes().iter().map(|class| from_label(py, class)).collect()
    }

    #[getter]
    fn has_probabilities(&self) -> bool {
        self.0.head.has_probabilities()
    }

    #[pyo3(signature = (values, _n_jobs, /))]
    fn decision_values<'py>(
        &self,
        py: Python<'py>,
        values: &Samples,
        _n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        dense(py, values.0.numbers())
    }

    #[pyo3(signature = (values, _n_jobs, /))]
    fn predict_indices<'py>(
        &self,
        py: Python<'py>,
        values: &Samples,
        _n_jobs: Option<isize>,
    ) -> Bound<'py, PyArray1<u32>> {
        PyArray1::from_vec(py, self.each_row(py, values, |row| self.0.head.decide(row)))
    }

    #[pyo3(signature = (values, _n_jobs, /))]
    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        values: &Samples,
        _n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let rows = self.each_row(py, values, |row| self.0.head.probabilities(row));
        let rows = rows.into_iter().collect::<mercer::Result<Vec<_>>>().map_err(to_python)?;
        table(py, (rows.len(), self.0.head.labels().len()), rows.concat())
    }
}

impl Trial {
    fn each_row<T: Send>(
        &self,
        py: Python<'_>,
        values: &Samples,
        read: impl Fn(&[f64]) -> T + Send,
    ) -> Vec<T> {
        let (functions, values) = (self.0.intercepts.len(), values.0.numbers().to_vec());
        py.detach(move || values.chunks_exact(functions).map(read).collect())
    }
}
