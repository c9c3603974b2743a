//! Models for other software.

use mercer_io::OnnxPrecision;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::to_python;
use crate::model::Model;

#[pyfunction]
pub(crate) fn to_onnx<'py>(
    py: Python<'py>,
    model: &Model,
    single: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    let precision = if single { OnnxPrecision::Single } else { OnnxPrecision::Double };
    let bytes = py.detach(|| mercer_io::to_onnx(&model.0, precision)).map_err(to_python)?;
    Ok(PyBytes::new(py, &bytes))
}
