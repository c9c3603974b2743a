//! NumPy arrays in, without a copy, and out.

use mercer::Matrix;
use mercer::internal::{Buffer, reserve};
use numpy::ndarray::Dimension;
use numpy::prelude::*;
use numpy::{Element, PyArray, PyArray1, PyArray2};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::to_python;

/// The values of an array, and a reference that keeps them alive.
struct Shared<T: 'static> {
    values: &'static [T],
    _array: Py<PyAny>,
}

impl<T> AsRef<[T]> for Shared<T> {
    fn as_ref(&self) -> &[T] {
        self.values
    }
}

/// Shares the memory of a contiguous array, in the order in which it is stored.
pub(crate) fn share<T: Element + 'static, D: Dimension>(
    array: &Bound<'_, PyArray<T, D>>,
) -> PyResult<Buffer<T>> {
    if array.is_empty() {
        return Ok(Vec::new().into());
    }
    if !(array.is_contiguous() && array.data().is_aligned()) {
        return Err(PyValueError::new_err("the array must be contiguous and aligned"));
    }
    // SAFETY: the array has `len` aligned values from `data` on. `Shared` lends them out only for
    // its own lifetime, and holds a reference, under which NumPy neither frees nor moves them. As
    // with NumPy's own routines, no other thread may write to the array during the call.
    let values = unsafe { std::slice::from_raw_parts(array.data(), array.len()) };
    Ok(Buffer::new(Shared { values, _array: array.clone().into_any().unbind() }))
}

/// A matrix over a contiguous two-dimensional array of `float64` or `float32`.
pub(crate) fn to_matrix(array: &Bound<'_, PyAny>) -> PyResult<Matrix> {
    if let Ok(array) = array.cast::<PyArray2<f32>>() {
        let (rows, columns) = array.dims().into_pattern();
        let by_column = !array.is_c_contiguous();
        return Matrix::shared_single(rows, columns, share(array)?, by_column).map_err(to_python);
    }
    let array = array.cast::<PyArray2<f64>>()?;
    let (rows, columns) = array.dims().into_pattern();
    Matrix::shared(rows, columns, share(array)?, !array.is_c_contiguous()).map_err(to_python)
}

/// An array of `rows` rows that takes over `values`.
pub(crate) fn table(
    py: Python<'_>,
    (rows, columns): (usize, usize),
    values: Vec<f64>,
) -> PyResult<Bound<'_, PyArray2<f64>>> {
    PyArray1::from_vec(py, values).reshape([rows, columns])
}

/// Every value of `matrix`, zeros included.
pub(crate) fn dense<'py>(py: Python<'py>, matrix: &Matrix) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let bytes = 8.0 * matrix.rows() as f64 * matrix.columns() as f64;
    reserve(bytes, "the array of results", "pass fewer rows at a time").map_err(to_python)?;
    table(py, (matrix.rows(), matrix.columns()), matrix.to_vec())
}

/// An array, or for a sparse matrix the parts that `mercer._input.to_array` puts together.
pub(crate) fn from_matrix<'py>(py: Python<'py>, matrix: &Matrix) -> PyResult<Bound<'py, PyAny>> {
    let Some((offsets, indices, values)) = matrix.sparse_parts() else {
        return Ok(dense(py, matrix)?.into_any());
    };
    let shape = (matrix.rows(), matrix.columns());
    (shape, offsets.to_pyarray(py), indices.to_pyarray(py), values.to_pyarray(py))
        .into_bound_py_any(py)
}
