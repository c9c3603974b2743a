//! The LU factorisation with partial pivoting, for a matrix that need not be symmetric or definite.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place,
    solve_unit_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::product::{BLOCK, column_blocks};
use crate::stopping::{ShouldStop, update_trailing};

/// The factors of P Aᵀ = L U. They are those of the transpose, whose columns are contiguous.
#[derive(Clone, Debug)]
pub struct Lu {
    /// U, and under its diagonal L, column after column.
    values: Vec<f64>,
    /// Row i of P Aᵀ is row `order[i]` of Aᵀ.
    order: Vec<usize>,
}

impl Lu {
    /// Factorises an `n` × `n` matrix in place. `None` if it was stopped.
    /// A singular matrix leaves a pivot that is 0 or not finite.
    pub fn new(mut values: Vec<f64>, n: usize, should_stop: ShouldStop) -> Option<Self> {
        let mut order: Vec<usize> = (0..n).collect();
        for start in (0..n).step_by(BLOCK) {
            let width = BLOCK.min(n - start);
            let (before, rest) = values.split_at_mut(start * n);
            let (panel, after) = rest.split_at_mut(width * n);
            let mut panel = as_columns(panel, n).subrows_mut(start, n - start);
            let sources = factorise_panel(panel.rb_mut());
            reorder(&mut order[start..], &sources);
            (before.par_chunks_mut(n).chain(after.par_chunks_mut(n)))
                .for_each(|column| reorder(&mut column[start..], &sources));

            let (corner, below) = panel.rb().split_at_row(width);
            let trailing = as_columns(after, n).subrows_mut(start, n - start);
            update_trailing(trailing, n, should_stop, |_, block| {
                let (mut top, bottom) = block.split_at_row_mut(width);
                solve_unit_lower_triangular_in_place(corner, top.rb_mut(), Par::Seq);
                matmul(bottom, Accum::Add, below, top.rb(), -1.0, Par::Seq);
            })?;
        }
        Some(Self { values, order })
    }

    /// The diagonal of U: one pivot for each row of A, in order.
    pub fn pivots(&self) -> impl Iterator<Item = f64> + '_ {
        self.values.iter().step_by(self.order.len() + 1).copied()
    }

    /// Replaces each vector v, one after another, with A⁻¹ v.
    pub fn solve(&self, vectors: &mut [f64]) {
        let n = self.order.len();
        let transposed = MatRef::from_row_major_slice(&self.values, n, n);
        column_blocks(as_columns(vectors, n)).for_each(|(_, mut block)| {
            solve_lower_triangular_in_place(transposed, block.rb_mut(), Par::Seq);
            solve_unit_upper_triangular_in_place(transposed, block, Par::Seq);
        });
        for vector in vectors.chunks_mut(n.max(1)) {
            let permuted = vector.to_vec();
            self.order.iter().zip(permuted).for_each(|(&place, value)| vector[place] = value);
        }
    }
}

/// Factorises a tall block, and returns the row that each of its rows came from.
fn factorise_panel(panel: MatMut<f64>) -> Vec<usize> {
    let (rows, columns) = panel.shape();
    let (mut sources, mut inverse) = (vec![0; rows], vec![0; rows]);
    let needed = lu_in_place_scratch::<usize, f64>(rows, columns, Par::Seq, Default::default());
    let mut scratch = MemBuffer::new(needed);
    let stack = MemStack::new(&mut scratch);
    lu_in_place(panel, &mut sources, &mut inverse, Par::Seq, stack, Default::default());
    sources
}

fn reorder<T: Copy>(values: &mut [T], sources: &[usize]) {
    let moved: Vec<T> = sources.iter().map(|&source| values[source]).collect();
    values.copy_from_slice(&moved);
}

fn as_columns(values: &mut [f64], n: usize) -> MatMut<'_, f64> {
    let count = values.len().checked_div(n).unwrap_or(0);
    MatMut::from_column_major_slice_mut(values, n, count)
}
