//! Conversions between [`Matrix`] and `ndarray`'s arrays.

use ndarray::{Array2, ArrayView2};

use crate::{Error, Matrix, Result, memory};

impl TryFrom<ArrayView2<'_, f64>> for Matrix {
    type Error = Error;

    /// Copies an array of any layout, whose values have to be finite.
    fn try_from(array: ArrayView2<'_, f64>) -> Result<Self> {
        Self::dense(array.nrows(), array.ncols(), array.iter().copied().collect())
    }
}

impl TryFrom<&Array2<f64>> for Matrix {
    type Error = Error;

    fn try_from(array: &Array2<f64>) -> Result<Self> {
        array.view().try_into()
    }
}

impl TryFrom<&Matrix> for Array2<f64> {
    type Error = Error;

    /// Copies a matrix, unless it is a sparse one that is too large to make dense.
    fn try_from(matrix: &Matrix) -> Result<Self> {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        let bytes = size_of::<f64>() as f64 * rows as f64 * columns as f64;
        memory::reserve(bytes, "the dense array", "read the rows one at a time")?;
        Self::from_shape_vec((rows, columns), matrix.to_vec())
            .map_err(|cause| Error::Data(format!("the matrix does not fit in an array: {cause}")))
    }
}
