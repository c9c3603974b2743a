//! Models to and from files and pickles.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::to_python;
use crate::kernel::Kernel;
use crate::model::Model;

#[pyfunction]
pub(crate) fn save(py: Python<'_>, model: &Model, path: PathBuf) -> PyResult<()> {
    py.detach(|| model.0.save(path)).map_err(to_python)
}

#[pyfunction]
pub(crate) fn load(py: Python<'_>, path: PathBuf) -> PyResult<Model> {
    py.detach(|| mercer_io::load_model(path)).map(Model).map_err(to_python)
}

/// What a pickle holds: the bytes of the model's file, and the user's functions in its kernel.
pub(crate) type Pickle<'py> = (Bound<'py, PyBytes>, Vec<Kernel>);

pub(crate) fn to_pickle<'py>(py: Python<'py>, model: &mercer::Model) -> PyResult<Pickle<'py>> {
    let bytes = model.to_bytes_with_functions().map_err(to_python)?;
    let functions = model.kernel().user_functions().into_iter().map(Kernel);
    Ok((PyBytes::new(py, &bytes), functions.collect()))
}

pub(crate) fn from_pickle(
    bytes: &[u8],
    functions: &[PyRef<'_, Kernel>],
) -> PyResult<mercer::Model> {
    let functions: Vec<_> = functions.iter().map(|function| function.0.clone()).collect();
    mercer::Model::from_bytes_with_functions(bytes, &functions).map_err(to_python)
}
