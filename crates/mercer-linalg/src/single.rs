//! Small matrices in single precision, each worked on by one thread.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, Par};

use crate::product::{View, mirror};

/// Returns A B.
pub fn product_single(a: View<f32>, b: View<f32>) -> Vec<f32> {
    let mut out = vec![0.0; a.0.nrows() * b.0.ncols()];
    let view = MatMut::from_row_major_slice_mut(&mut out, a.0.nrows(), b.0.ncols());
    matmul(view, Accum::Replace, a.0, b.0, 1.0, Par::Seq);
    out
}

/// Sets `out` to A B, which is known to be symmetric, for half the work of a product.
pub fn symmetric_product_single(out: &mut [f32], a: View<f32>, b: View<f32>) {
    let n = a.0.nrows();
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let view = MatMut::from_column_major_slice_mut(out, n, n);
    triangular::matmul(view, lower, Accum::Replace, a.0, whole, b.0, whole, 1.0, Par::Seq);
    mirror(out, n);
}

/// Replaces a symmetric `n` × `n` matrix with its inverse, using `spare` of the same size.
///
/// Returns false, and leaves nothing of use, if the matrix is not positive definite.
pub fn invert_single(matrix: &mut [f32], spare: &mut [f32], n: usize) -> bool {
    let mut scratch =
        MemBuffer::new(cholesky_in_place_scratch::<f32>(n, Par::Seq, Default::default()));
    let stack = MemStack::new(&mut scratch);
    let mut factor = MatMut::from_column_major_slice_mut(matrix, n, n);
    if cholesky_in_place(factor.rb_mut(), Default::default(), Par::Seq, stack, Default::default())
        .is_err()
    {
        return false;
    }
    let mut root = MatMut::from_column_major_slice_mut(spare, n, n);
    invert_lower_triangular(root.rb_mut(), factor.rb(), Par::Seq);
    let (lower, upper) = (BlockStructure::TriangularLower, BlockStructure::TriangularUpper);
    let root = root.rb();
    triangular::matmul(
        factor,
        lower,
        Accum::Replace,
        root.transpose(),
        upper,
        root,
        lower,
        1.0,
        Par::Seq,
    );
    mirror(matrix, n);
    true
}
