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
    coverage: Option<f64>,
) -> PyResult<Bound<'py, PyBytes>> {
    let precision = if single { OnnxPrecision::Single } else { OnnxPrecision::Double };
    let bytes = py.detach(|| match coverage {
        Some(coverage) => mercer_io::to_onnx_with_intervals(&model.0, precision, coverage),
        None => mercer_io::to_onnx(&model.0, precision),
    });
    Ok(PyBytes::new(py, &bytes.map_err(to_python)?))
}

/// The graph in double precision of a `saved` preparation, and the names of its raw columns.
#[pyfunction]
pub(crate) fn preparation_to_onnx<'py>(
    py: Python<'py>,
    saved: &[u8],
) -> PyResult<(Bound<'py, PyBytes>, Vec<String>)> {
    let steps = mercer::Preparation::from_bytes(saved).map_err(to_python)?;
    let bytes = mercer_io::preparation_to_onnx(&steps, OnnxPrecision::Double).map_err(to_python)?;
    let names = steps.columns().iter().map(|column| column.name.clone());
    Ok((PyBytes::new(py, &bytes), names.collect()))
}
