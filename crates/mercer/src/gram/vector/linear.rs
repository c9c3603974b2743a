//! With the linear kernel, an expansion is one vector: w = Σ βᵢ xᵢ.

use super::matrix_of;
use super::slots::Slots;
use crate::data::Entries;
use crate::gram::{Primal, Rows};
use crate::parallel::*;
use crate::{Matrix, Result, Row, cancel};

const ROWS_PER_TASK: usize = 2048;
/// With this many weights, a check for cancellation on every row costs nothing, and is needed.
const MANY_WEIGHTS: usize = 1 << 14;

pub(super) struct Weights {
    own: Matrix,
    slots: Slots,
    functions: usize,
    /// Every function's weight, for one slot after another.
    weights: Vec<f64>,
}

impl Weights {
    /// The vectors w, unless they would be much larger than the rows that they are made of.
    pub(super) fn new(x: &Matrix, coefficients: &Matrix) -> Option<Self> {
        let (slots, functions) = (Slots::of(x), coefficients.rows());
        let entries = x.sparse_parts().map_or(x.rows() * x.columns(), |parts| parts.2.len());
        if slots.len().saturating_mul(functions) > (1 << 22) + 8 * entries {
            return None;
        }
        let mut weights = vec![0.0; slots.len() * functions];
        for function in 0..functions {
            cancel::check().ok()?;
            for (row, beta) in coefficients.row(function).non_zeros() {
                x.row(row as usize).for_each(|column, value| {
                    if let Some(slot) = slots.get(column) {
                        weights[slot * functions + function] += beta * value;
                    }
                });
            }
        }
        Some(Self { own: x.clone(), slots, functions, weights })
    }

    /// Column j goes to sum j mod 4 however the row is stored, so that all give the same result.
    fn dot(&self, row: Row) -> f64 {
        let mut sums = [0.0; 4];
        match row.0 {
            Entries::Dense(values)
                if !self.own.is_sparse() && values.len() == self.weights.len() =>
            {
                let ((values, rest), (weights, last)) =
                    (values.as_chunks::<4>(), self.weights.as_chunks::<4>());
                for (x, w) in values.iter().zip(weights) {
                    (0..4).for_each(|lane| sums[lane] += x[lane] * w[lane]);
                }
                sums.iter_mut().zip(rest.iter().zip(last)).for_each(|(sum, (x, w))| *sum += x * w);
            }
            _ => row.for_each(|column, value| {
                if let Some(slot) = self.slots.get(column) {
                    sums[column % 4] += value * self.weights[slot];
                }
            }),
        }
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    }

    fn products(&self, row: Row, sums: &mut [f64]) {
        sums.fill(0.0);
        row.for_each(|column, value| {
            if let Some(slot) = self.slots.get(column) {
                let weights = &self.weights[slot * self.functions..][..self.functions];
                sums.iter_mut().zip(weights).for_each(|(sum, w)| *sum += value * w);
            }
        });
    }
}

impl Primal for Weights {
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let x = matrix_of(rows, &self.own);
        let tasks = out.par_chunks_mut(self.functions).zip(rows.indices());
        tasks.with_min_len(ROWS_PER_TASK / self.functions).for_each(|(sums, &row)| match sums {
            [sum] => *sum = self.dot(x.row(row as usize)),
            _ if self.weights.len() >= MANY_WEIGHTS && cancel::requested() => {}
            _ => self.products(x.row(row as usize), sums),
        });
        cancel::check()
    }
}
