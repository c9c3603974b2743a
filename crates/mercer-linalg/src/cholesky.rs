//! The factorisation A = L Lᵀ of a positive definite matrix, and what it solves.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::traits::RealField;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::product::{BLOCK, add_lower, column_blocks, mirror_upper};
use crate::stopping::{ShouldStop, update_trailing};

/// The rows of a substitution between two questions whether to stop.
const ROWS_SOLVED_AT_ONCE: usize = 2 * BLOCK;

/// Why a factorisation did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CholeskyError {
    NotPositiveDefinite,
    Stopped,
}

/// The factor L of A = L Lᵀ. Its methods take any number of vectors, one after another.
#[derive(Clone, Debug)]
pub struct Cholesky {
    /// Row i holds column i of L, from the diagonal on. What lies before it is not read.
    values: Vec<f64>,
    n: usize,
}

impl Cholesky {
    /// Factorises an `n` × `n` matrix in place, reading only its upper triangle.
    pub fn new(
        mut values: Vec<f64>,
        n: usize,
        should_stop: ShouldStop,
    ) -> Result<Self, CholeskyError> {
        factorise(&mut values, n, -1.0, should_stop)?;
        Ok(Self { values, n })
    }

    pub fn size(&self) -> usize {
        self.n
    }

    /// The diagonal of L.
    pub fn diagonal(&self) -> impl Iterator<Item = f64> + '_ {
        self.values.iter().step_by(self.n + 1).copied()
    }

    /// Replaces each vector v with A⁻¹ v.
    pub fn solve(&self, vectors: &mut [f64]) {
        self.solve_lower(vectors);
        self.solve_upper(vectors);
    }

    /// Replaces each vector v with L⁻¹ v.
    pub fn solve_lower(&self, vectors: &mut [f64]) {
        column_blocks(as_columns(vectors, self.n)).for_each(|(_, block)| {
            solve_lower_triangular_in_place(self.lower(), block, Par::Seq);
        });
    }

    /// Replaces each vector v with L⁻ᵀ v.
    pub fn solve_upper(&self, vectors: &mut [f64]) {
        column_blocks(as_columns(vectors, self.n)).for_each(|(_, block)| {
            solve_upper_triangular_in_place(self.lower().transpose(), block, Par::Seq);
        });
    }

    /// As [`Cholesky::solve_lower`], on this thread alone. `None` if stopped.
    pub fn substitute_forward(&self, vectors: &mut [f64], should_stop: ShouldStop) -> Option<()> {
        self.substitute_stages(as_columns(vectors, self.n), should_stop)
    }

    /// Some rows of A⁻¹, from the first one's diagonal entry to the right, on this thread alone.
    /// `None` if stopped.
    ///
    /// A trailing square of A⁻¹ is the inverse of the product of that square of L and its transpose.
    /// So all the rows together cost a third of what whole solutions would.
    pub fn inverse_rows(&self, rows: Range<usize>, should_stop: ShouldStop) -> Option<Vec<f64>> {
        let length = self.n - rows.start;
        let mut values = vec![0.0; rows.len() * length];
        values.iter_mut().step_by(length + 1).for_each(|entry| *entry = 1.0);
        let mut vectors = as_columns(&mut values, length);
        self.substitute_stages(vectors.rb_mut(), should_stop)?;
        for top in (0..length).step_by(ROWS_SOLVED_AT_ONCE).rev() {
            if should_stop(1.0 - top as f64 / length as f64) {
                return None;
            }
            self.substitute_back(vectors.rb_mut().split_at_row_mut(top).1);
        }
        Some(values)
    }

    /// L, row after row.
    pub fn to_lower(&self) -> Vec<f64> {
        let mut lower = self.values.clone();
        mirror_upper(&mut lower, self.n);
        (0..self.n).for_each(|row| lower[row * self.n..][row + 1..self.n].fill(0.0));
        lower
    }

    /// Its memory, for another matrix of the same size.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// The diagonal of A⁻¹, in memory for a few hundred vectors on each thread. `None` if stopped.
    pub fn inverse_diagonal(&self, should_stop: ShouldStop) -> Option<Vec<f64>> {
        let (n, round) = (self.n, BLOCK * rayon::current_num_threads());
        let mut diagonal = Vec::with_capacity(n);
        for first in (0..n).step_by(round) {
            // Entry i is ‖L⁻¹ eᵢ‖², and that vector is zero above i.
            let units = |start| Mat::<f64>::identity(n - start, BLOCK.min(n - start));
            let mut blocks: Vec<_> =
                (first..n.min(first + round)).step_by(BLOCK).map(units).collect();
            for top in (0..n - first).step_by(ROWS_SOLVED_AT_ONCE) {
                if first + top > 0 && should_stop(1.0 - (1.0 - first as f64 / n as f64).powi(3)) {
                    return None;
                }
                let tasks =
                    blocks.par_iter_mut().with_max_len(1).filter(|units| top < units.nrows());
                tasks.for_each(|units| self.substitute(units.as_mut().split_at_row_mut(top).1));
            }
            let columns = blocks.iter().flat_map(Mat::col_iter);
            diagonal.extend(columns.map(|column| column.iter().map(|v| v * v).sum::<f64>()));
        }
        Some(diagonal)
    }

    /// One stage of forward substitution, on the last rows of some vectors: solves for the first of
    /// those rows, and takes their part out of the others.
    fn substitute(&self, vectors: MatMut<f64>) {
        let (start, count) = (self.n - vectors.nrows(), ROWS_SOLVED_AT_ONCE.min(vectors.nrows()));
        let (corner, _, below, _) = self.lower().split_at(start, start).3.split_at(count, count);
        let (mut solved, rest) = vectors.split_at_row_mut(count);
        solve_lower_triangular_in_place(corner, solved.rb_mut(), Par::Seq);
        matmul(rest, Accum::Add, below, solved.rb(), -1.0, Par::Seq);
    }

    /// Every stage of forward substitution, on the last rows of some vectors.
    fn substitute_stages(&self, mut vectors: MatMut<f64>, should_stop: ShouldStop) -> Option<()> {
        let length = vectors.nrows();
        for top in (0..length).step_by(ROWS_SOLVED_AT_ONCE) {
            if should_stop(top as f64 / length as f64) {
                return None;
            }
            self.substitute(vectors.rb_mut().split_at_row_mut(top).1);
        }
        Some(())
    }

    /// One stage of back substitution: solves for the first of those rows, given the others.
    fn substitute_back(&self, vectors: MatMut<f64>) {
        let (start, count) = (self.n - vectors.nrows(), ROWS_SOLVED_AT_ONCE.min(vectors.nrows()));
        let (corner, _, below, _) = self.lower().split_at(start, start).3.split_at(count, count);
        let (mut unsolved, solved) = vectors.split_at_row_mut(count);
        matmul(unsolved.rb_mut(), Accum::Add, below.transpose(), solved.rb(), -1.0, Par::Seq);
        solve_upper_triangular_in_place(corner.transpose(), unsolved, Par::Seq);
    }

    fn lower(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.n, self.n)
    }
}

/// A [`Cholesky`] in single precision: half the memory and time, and good as a preconditioner.
#[derive(Clone, Debug)]
pub struct CholeskyF32 {
    values: Vec<f32>,
    n: usize,
}

impl CholeskyF32 {
    /// As [`Cholesky::new`].
    pub fn new(
        mut values: Vec<f32>,
        n: usize,
        should_stop: ShouldStop,
    ) -> Result<Self, CholeskyError> {
        factorise(&mut values, n, -1.0, should_stop)?;
        Ok(Self { values, n })
    }

    /// As [`Cholesky::solve`].
    pub fn solve(&self, vectors: &mut [f32]) {
        self.solve_lower(vectors);
        self.solve_upper(vectors);
    }

    /// As [`Cholesky::solve_lower`].
    pub fn solve_lower(&self, vectors: &mut [f32]) {
        column_blocks(as_columns(vectors, self.n)).for_each(|(_, block)| {
            solve_lower_triangular_in_place(self.lower(), block, Par::Seq);
        });
    }

    /// As [`Cholesky::solve_upper`].
    pub fn solve_upper(&self, vectors: &mut [f32]) {
        column_blocks(as_columns(vectors, self.n)).for_each(|(_, block)| {
            solve_upper_triangular_in_place(self.lower().transpose(), block, Par::Seq);
        });
    }

    fn lower(&self) -> MatRef<'_, f32> {
        MatRef::from_column_major_slice(&self.values, self.n, self.n)
    }
}

fn factorise<T: RealField + Copy>(
    values: &mut [T],
    n: usize,
    minus_one: T,
    should_stop: ShouldStop,
) -> Result<(), CholeskyError> {
    let mut scratch =
        MemBuffer::new(cholesky_in_place_scratch::<T>(BLOCK, Par::Seq, Default::default()));
    let mut rest = MatMut::from_column_major_slice_mut(values, n, n);
    while rest.ncols() > 0 {
        let width = rest.ncols().min(BLOCK);
        let (mut corner, _, mut panel, trailing) = rest.split_at_mut(width, width);
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(corner.rb_mut(), Default::default(), Par::Seq, stack, Default::default())
            .map_err(|_| CholeskyError::NotPositiveDefinite)?;
        rest = trailing;
        column_blocks(panel.rb_mut().transpose_mut()).for_each(|(_, block)| {
            solve_lower_triangular_in_place(corner.rb(), block, Par::Seq);
        });
        let panel = panel.rb();
        update_trailing(rest.rb_mut(), n, should_stop, |start, block| {
            add_lower(start, block, minus_one, panel, panel.transpose());
        })
        .ok_or(CholeskyError::Stopped)?;
    }
    Ok(())
}

fn as_columns<T>(vectors: &mut [T], n: usize) -> MatMut<'_, T> {
    let count = vectors.len().checked_div(n).unwrap_or(0);
    MatMut::from_column_major_slice_mut(vectors, n, count)
}
