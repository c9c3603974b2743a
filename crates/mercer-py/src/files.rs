//! Models to and from files.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::error::to_python;
use crate::model::Model;

#[pyfunction]
pub(crate) fn save(py: Python<'_>, model: &Model, path: PathBuf) -> PyResult<()> {
    py.detach(|| model.0.save(path)).map_err(to_python)
}

#[pyfunction]
pub(crate) fn load(py: Python<'_>, path: PathBuf) -> PyResult<Model> {
    py.detach(|| mercer_io::load_model(path)).map(Model).map_err(to_python)
}
