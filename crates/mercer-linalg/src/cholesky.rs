//! The factorisation A = L Lᵀ of a positive definite matrix, and what it solves.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::traits::RealField;
use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::product::{BLOCK, add_lower, column_blocks};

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
    /// Factorises an `n` × `n` matrix in place, reading only its upper triangle. `should_stop` is
    /// asked between blocks.
    pub fn new(
        mut values: Vec<f64>,
        n: usize,
        should_stop: &mut dyn FnMut() -> bool,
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
    fn solve_upper(&self, vectors: &mut [f64]) {
        column_blocks(as_columns(vectors, self.n)).for_each(|(_, block)| {
            solve_upper_triangular_in_place(self.lower().transpose(), block, Par::Seq);
        });
    }

    /// The diagonal of A⁻¹, in memory for a few hundred vectors on each thread. `None` if stopped.
    pub fn inverse_diagonal(&self, should_stop: &mut dyn FnMut() -> bool) -> Option<Vec<f64>> {
        let mut diagonal = vec![0.0; self.n];
        let round = BLOCK * rayon::current_num_threads();
        for (index, part) in diagonal.chunks_mut(round).enumerate() {
            if index > 0 && should_stop() {
                return None;
            }
            part.par_chunks_mut(BLOCK).enumerate().for_each(|(block, out)| {
                // Entry i is ‖L⁻¹ eᵢ‖², and that vector is zero above i.
                let start = index * round + block * BLOCK;
                let mut units = Mat::<f64>::identity(self.n - start, out.len());
                let lower = self.lower().split_at(start, start).3;
                solve_lower_triangular_in_place(lower, units.as_mut(), Par::Seq);
                for (j, entry) in out.iter_mut().enumerate() {
                    *entry = units.col_as_slice(j).iter().map(|v| v * v).sum();
                }
            });
        }
        Some(diagonal)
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
        should_stop: &mut dyn FnMut() -> bool,
    ) -> Result<Self, CholeskyError> {
        factorise(&mut values, n, -1.0, should_stop)?;
        Ok(Self { values, n })
    }

    /// As [`Cholesky::solve`].
    pub fn solve(&self, vectors: &mut [f32]) {
        let lower = MatRef::from_column_major_slice(&self.values, self.n, self.n);
        column_blocks(as_columns(vectors, self.n)).for_each(|(_, mut block)| {
            solve_lower_triangular_in_place(lower, block.rb_mut(), Par::Seq);
            solve_upper_triangular_in_place(lower.transpose(), block, Par::Seq);
        });
    }
}

fn factorise<T: RealField + Copy>(
    values: &mut [T],
    n: usize,
    minus_one: T,
    should_stop: &mut dyn FnMut() -> bool,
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
        add_lower(rest.rb_mut(), minus_one, panel.rb(), panel.rb().transpose());
        if rest.ncols() > 0 && should_stop() {
            return Err(CholeskyError::Stopped);
        }
    }
    Ok(())
}

fn as_columns<T>(vectors: &mut [T], n: usize) -> MatMut<'_, T> {
    let count = vectors.len().checked_div(n).unwrap_or(0);
    MatMut::from_column_major_slice_mut(vectors, n, count)
}
