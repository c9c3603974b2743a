//! The margins of rows under a model.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::from_matrix;
use crate::model::Model;
use crate::runner::run;
use crate::samples::Samples;
use crate::target::Target;

#[pyfunction]
pub(crate) fn margins<'py>(
    py: Python<'py>,
    model: &Model,
    x: &Samples,
    y: &Target,
    n_jobs: Option<isize>,
) -> PyResult<Bound<'py, PyDict>> {
    let margins = run(py, n_jobs, None, |_| model.0.margins_for(&x.0, &y.0))?;
    let fields = PyDict::new(py);
    fields.set_item("functional", PyArray1::from_vec(py, margins.functional))?;
    fields.set_item("geometric", PyArray1::from_vec(py, margins.geometric))?;
    fields.set_item("slack", PyArray1::from_vec(py, margins.slack))?;
    fields.set_item("side", Vec::from_iter(margins.sides.iter().map(ToString::to_string)))?;
    fields.set_item("weight_norm", PyArray1::from_vec(py, margins.weight_norms))?;
    fields.set_item("weights", model.0.weights().ok().map(|w| from_matrix(py, &w)).transpose()?)?;
    Ok(fields)
}
