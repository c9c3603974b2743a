//! Matrix products.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::RealField;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

/// The rows of a result that one task computes, and that a factorisation does in one step.
pub const BLOCK: usize = 192;

/// A borrowed matrix, or its transpose.
#[derive(Clone, Copy)]
pub struct View<'a, T = f64>(pub(crate) MatRef<'a, T>);

impl<'a, T> View<'a, T> {
    /// Panics unless `values` holds exactly `rows` rows of `columns` values.
    pub fn new(values: &'a [T], rows: usize, columns: usize) -> Self {
        Self(MatRef::from_row_major_slice(values, rows, columns))
    }

    pub fn transposed(self) -> Self {
        Self(self.0.transpose())
    }
}

/// Returns A B.
pub fn product(a: View, b: View) -> Vec<f64> {
    let mut out = vec![0.0; a.0.nrows() * b.0.ncols()];
    add_product(&mut out, 1.0, a, b);
    out
}

/// Adds `scale` · A B to `out`.
pub fn add_product(out: &mut [f64], scale: f64, a: View, b: View) {
    let (a, b) = (a.0, b.0);
    let out = MatMut::from_row_major_slice_mut(out, a.nrows(), b.ncols());
    if a.nrows() >= b.ncols() {
        column_blocks(out.transpose_mut()).for_each(|(start, block)| {
            let a = a.subrows(start, block.ncols());
            matmul(block, Accum::Add, b.transpose(), a.transpose(), scale, Par::Seq);
        });
    } else {
        column_blocks(out).for_each(|(start, block)| {
            let b = b.subcols(start, block.ncols());
            matmul(block, Accum::Add, a, b, scale, Par::Seq);
        });
    }
}

/// Adds `scale` · A B to the upper triangle of the square `out`: half the work of [`add_product`]
/// where the product is known to be symmetric.
pub fn add_upper_product(out: &mut [f64], scale: f64, a: View, b: View) {
    let out = MatMut::from_column_major_slice_mut(out, b.0.ncols(), a.0.nrows());
    column_blocks(out).for_each(|(start, block)| {
        add_lower(start, block, scale, b.0.transpose(), a.0.transpose())
    });
}

/// Copies the upper triangle of an `n` × `n` matrix over its lower one.
pub fn mirror_upper(matrix: &mut [f64], n: usize) {
    mirror(matrix, n);
}

pub(crate) fn mirror<T: Copy>(matrix: &mut [T], n: usize) {
    const TILE: usize = 32;
    for top in (0..n).step_by(TILE) {
        for left in (0..=top).step_by(TILE) {
            for i in top..n.min(top + TILE) {
                for j in left..i.min(left + TILE) {
                    matrix[i * n + j] = matrix[j * n + i];
                }
            }
        }
    }
}

/// Adds `scale` · A B on and under the diagonal, in the `block` of columns that begins at `start`.
pub(crate) fn add_lower<T: RealField + Copy>(
    start: usize,
    block: MatMut<T>,
    scale: T,
    a: MatRef<T>,
    b: MatRef<T>,
) {
    let width = block.ncols();
    let (corner, below) = block.split_at_row_mut(start).1.split_at_row_mut(width);
    let (a_corner, a_below) = a.split_at_row(start).1.split_at_row(width);
    let b = b.subcols(start, width);
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(corner, lower, Accum::Add, a_corner, whole, b, whole, scale, Par::Seq);
    matmul(below, Accum::Add, a_below, b, scale, Par::Seq);
}

/// Cuts a matrix into blocks of [`BLOCK`] columns, each with the position of its first.
pub(crate) fn column_blocks<T: Send + Sync>(
    matrix: MatMut<'_, T>,
) -> impl ParallelIterator<Item = (usize, MatMut<'_, T>)> {
    split_columns(matrix).into_par_iter().with_max_len(1)
}

pub(crate) fn split_columns<T>(mut rest: MatMut<'_, T>) -> Vec<(usize, MatMut<'_, T>)> {
    let mut blocks = Vec::new();
    while rest.ncols() > 0 {
        let width = rest.ncols().min(BLOCK);
        let (block, tail) = rest.split_at_col_mut(width);
        blocks.push((blocks.len() * BLOCK, block));
        rest = tail;
    }
    blocks
}
