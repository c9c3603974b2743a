//! Matrices as named arrays.

use super::schema::Layout;
use crate::tensors::{ArraysIn, ArraysOut, damaged};
use crate::{Error, Matrix, Result};

/// The width of a dense matrix without rows is the one size that no bytes stand behind.
const MOST_COLUMNS_WITHOUT_ROWS: usize = 1 << 24;

impl ArraysOut {
    /// Keeps the matrix dense or sparse as it is, since that decides the order of later sums.
    pub(super) fn matrix(&mut self, name: &str, matrix: &Matrix) -> Result<Layout> {
        let Some((offsets, indices, values)) = matrix.sparse_parts() else {
            check_width(matrix.rows(), matrix.columns())?;
            self.array(name, &[matrix.rows(), matrix.columns()], matrix.to_vec());
            return Ok(Layout::Dense);
        };
        self.vector(&format!("{name}.offsets"), offsets.iter().map(|&offset| offset as u64));
        self.vector(&format!("{name}.indices"), indices.iter().copied());
        self.vector(&format!("{name}.values"), values.iter().copied());
        Ok(Layout::Sparse { columns: matrix.columns() })
    }
}

impl ArraysIn<'_> {
    pub(super) fn matrix(&self, name: &str, layout: Layout) -> Result<Matrix> {
        let matrix = match layout {
            Layout::Dense => {
                let ([rows, columns], values) = self.array(name)?;
                check_width(rows, columns).and_then(|()| Matrix::dense(rows, columns, values))
            }
            Layout::Sparse { columns } => Matrix::sparse(
                columns,
                self.offsets(name)?,
                self.vector(&format!("{name}.indices"))?,
                self.vector(&format!("{name}.values"))?,
            ),
        };
        matrix.map_err(|cause| damaged(format!("the array {name:?} is unusable ({cause})")))
    }
}

fn check_width(rows: usize, columns: usize) -> Result<()> {
    if rows > 0 || columns <= MOST_COLUMNS_WITHOUT_ROWS {
        return Ok(());
    }
    Err(Error::TooLarge(format!(
        "a model file allows a dense model without support vectors at most \
         {MOST_COLUMNS_WITHOUT_ROWS} columns, not {columns}"
    )))
}
