//! What is to be learned, and the names of classes.

use mercer::{Label, Labels};
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt};

use crate::arrays::{share, to_matrix};
use crate::error::to_python;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Target(pub(crate) mercer::Target);

#[pymethods]
impl Target {
    /// The classes in order, and for each row the position of its class.
    #[staticmethod]
    fn classes(
        classes: Vec<Bound<'_, PyAny>>,
        indices: &Bound<'_, PyArray1<u32>>,
    ) -> PyResult<Self> {
        let classes = classes.iter().map(to_label).collect::<PyResult<_>>()?;
        let labels = Labels::from_indices(classes, share(indices)?.to_vec()).map_err(to_python)?;
        Ok(Self(mercer::Target::Classes(labels)))
    }

    /// A column for each target.
    #[staticmethod]
    fn values(values: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(mercer::Target::Values(to_matrix(values)?)))
    }

    #[staticmethod]
    fn none() -> Self {
        Self(mercer::Target::None)
    }
}

/// The label for a boolean or a number, and for anything else its text.
pub(crate) fn to_label(value: &Bound<'_, PyAny>) -> PyResult<Label> {
    Ok(if value.is_instance_of::<PyBool>() {
        Label::Bool(value.extract()?)
    } else if value.is_instance_of::<PyFloat>() {
        Label::Number(value.extract()?)
    } else if let (true, Ok(whole)) = (value.is_instance_of::<PyInt>(), value.extract()) {
        Label::Integer(whole)
    } else {
        Label::Text(value.str()?.to_string_lossy().into_owned())
    })
}

pub(crate) fn from_label<'py>(py: Python<'py>, label: &Label) -> PyResult<Bound<'py, PyAny>> {
    match label {
        Label::Bool(value) => value.into_bound_py_any(py),
        Label::Integer(value) => value.into_bound_py_any(py),
        Label::Number(value) => value.into_bound_py_any(py),
        other => other.to_string().into_bound_py_any(py),
    }
}
