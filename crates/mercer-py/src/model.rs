//! A trained model: its parts and its predictions.

use mercer::internal::{Parameter, Task};
use numpy::prelude::*;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{from_matrix, table};
use crate::kernel::Kernel;
use crate::runner::run_by_rows;
use crate::samples::Samples;
use crate::target::from_label;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Model(pub(crate) mercer::Model);

#[pymethods]
impl Model {
    #[getter]
    fn learner(&self) -> String {
        self.0.learner().to_string()
    }

    #[getter]
    fn task(&self) -> &'static str {
        match self.0.parts().task {
            Task::Classify { .. } => "classify",
            Task::Regress => "regress",
            Task::Detect => "detect",
        }
    }

    #[getter]
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let parameters = PyDict::new(py);
        for (name, value) in &self.0.parts().parameters {
            match value {
                Parameter::Flag(value) => parameters.set_item(name, value),
                Parameter::Count(value) => parameters.set_item(name, value),
                Parameter::Number(value) => parameters.set_item(name, value),
                Parameter::Choice(value) => parameters.set_item(name, value),
                Parameter::PerClass(values) => parameters.set_item(name, values),
            }?;
        }
        Ok(parameters)
    }

    #[getter]
    fn kernel(&self) -> Kernel {
        Kernel(self.0.kernel().clone())
    }

    #[getter]
    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.0.classes().iter().map(|class| from_label(py, class)).collect()
    }

    #[getter]
    fn notices(&self) -> Vec<String> {
        self.0.notices().to_vec()
    }

    #[getter]
    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (report, fields) = (self.0.report(), PyDict::new(py));
        fields.set_item("status", report.status.name())?;
        fields.set_item("objective", report.objective)?;
        fields.set_item("duality_gap", report.duality_gap)?;
        fields.set_item("violation", report.violation)?;
        fields.set_item("iterations", report.iterations)?;
        fields.set_item("kernel_evaluations", report.kernel_evaluations)?;
        fields.set_item("seconds", report.seconds)?;
        Ok(fields)
    }

    /// What to change, if the fit did not converge.
    #[getter]
    fn advice(&self) -> Option<&'static str> {
        self.0.report().status.advice()
    }

    #[getter]
    fn basis(&self) -> Samples {
        Samples(self.0.support_vectors().clone())
    }

    fn support<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<u32>>> {
        self.0.support().map(|rows| rows.to_pyarray(py))
    }

    fn coefficients<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_matrix(py, self.0.coefficients())
    }

    fn intercepts<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.0.intercepts().to_pyarray(py)
    }

    #[pyo3(signature = (x, n_jobs=None))]
    fn decision_values<'py>(
        &self,
        py: Python<'py>,
        x: &Samples,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let values = run_by_rows(py, n_jobs, &self.0, &x.0, |rows| {
            Ok(self.0.decision_values(rows)?.to_vec())
        })?;
        table(py, (x.0.rows(), self.0.intercepts().len()), values)
    }

    #[pyo3(signature = (x, n_jobs=None))]
    fn predict_indices<'py>(
        &self,
        py: Python<'py>,
        x: &Samples,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let classes = run_by_rows(py, n_jobs, &self.0, &x.0, |rows| self.0.predict_indices(rows))?;
        Ok(PyArray1::from_vec(py, classes))
    }
}
