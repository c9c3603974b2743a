//! A preconditioner from a random few columns of the matrix: S K S ≈ F Fᵀ.

use mercer_linalg::{Cholesky, View, add_product, add_upper_product, product};

use super::System;
use crate::Result;
use crate::data::all_rows;
use crate::gram::{Columns, Precision, Rows};
use crate::random::Random;

/// About what a core does in a cycle, in a product of single-precision matrices.
const OPERATIONS_PER_CYCLE: f64 = 32.0;

/// The columns to take: few enough to cost a few iterations, and to fit the budget.
pub(super) fn rank(rows: usize, memory: usize) -> usize {
    (rows / 16).min(4000).min(memory / (16 * rows)).max(8).min(rows)
}

/// The chosen columns, and the factor of the kernel matrix among them.
pub(super) struct Sketch<'a> {
    system: &'a System<'a>,
    columns: Box<dyn Columns>,
    factor: Cholesky,
    /// An estimate of the trace of what F Fᵀ leaves out.
    missed: f64,
}

impl<'a> Sketch<'a> {
    /// `None` if the kernel is not positive definite on the chosen rows.
    pub(super) fn new(system: &'a System<'a>, rank: usize) -> Result<Option<Self>> {
        let mut order = all_rows(system.size());
        Random::new(system.context.seed()).shuffle(&mut order);
        let chosen: Vec<u32> = order[..rank].iter().map(|&at| system.rows[at as usize]).collect();
        let columns = system.gram.columns(&chosen, Precision::Double)?;
        let mut block = vec![0.0; rank * rank];
        columns.fill(Rows::Own(&chosen), &mut block)?;
        system.count(rank * rank);
        let jitter = 1e-14 * block.iter().step_by(rank + 1).sum::<f64>();
        block.iter_mut().step_by(rank + 1).for_each(|entry| *entry += jitter);
        let Ok(factor) = Cholesky::new(block, rank, &mut |_| system.context.check().is_err())
        else {
            return system.context.check().map(|()| None);
        };
        // A late pivot is what the earlier rows leave unexplained of a random row.
        let late = rank.div_ceil(4);
        let pivots = factor.diagonal().zip(&order).skip(rank - late);
        let sum: f64 = pivots.map(|(pivot, &at)| (pivot * system.roots[at as usize]).powi(2)).sum();
        let missed = sum / late as f64 * system.size() as f64;
        Ok(Some(Self { system, columns, factor, missed }))
    }

    /// Whether iterating on this many sides is likely to be quicker than a factorisation.
    pub(super) fn beats_factorising(&self, sides: usize, tol: f64) -> bool {
        let (n, rank) = (self.system.size() as f64, self.factor.size() as f64);
        let condition = 1.0 + 4.0 * self.missed / (rank * self.system.alpha);
        let iterations = 0.5 * condition.sqrt() * (2.0 / tol).ln();
        let cycles_each = self.system.gram.cost() + 0.5 * sides as f64;
        // A factorisation in single precision is itself followed by about three iterations.
        (iterations - 3.0) * cycles_each < n / 3.0 / OPERATIONS_PER_CYCLE
    }

    pub(super) fn into_preconditioner(self) -> Result<Preconditioner> {
        let (system, rank) = (self.system, self.factor.size());
        let mut features = vec![0.0; system.size() * rank];
        let mut inner = vec![0.0; rank * rank];
        let step = 4 * mercer_linalg::BLOCK;
        for (top, block) in (0..).step_by(step).zip(features.chunks_mut(step * rank)) {
            system.context.check()?;
            if system.context.out_of_time() {
                break;
            }
            let rows = &system.rows[top..top + block.len() / rank];
            self.columns.fill(Rows::Own(rows), block)?;
            system.count(block.len());
            for (row, root) in block.chunks_mut(rank).zip(&system.roots[top..]) {
                row.iter_mut().for_each(|value| *value *= root);
            }
            self.factor.solve_lower(block);
            let block = View::new(block, rows.len(), rank);
            add_upper_product(&mut inner, 1.0, block.transposed(), block);
        }
        // What F leaves out acts on average like more of α.
        let shift = (system.alpha + self.missed / system.size() as f64).max(1e-11 * system.trace);
        inner.iter_mut().step_by(rank + 1).for_each(|entry| *entry += shift);
        let inner = Cholesky::new(inner, rank, &mut |_| system.context.check().is_err()).ok();
        Ok(Preconditioner { features, inner })
    }
}

/// A multiple of (F Fᵀ + shift I)⁻¹, by the Woodbury identity.
pub(super) struct Preconditioner {
    features: Vec<f64>,
    /// The factor of Fᵀ F + shift I, if there is one.
    inner: Option<Cholesky>,
}

impl Preconditioner {
    pub(super) fn apply(&self, vectors: &mut [f64]) {
        let Some(inner) = &self.inner else { return };
        let (rank, n) = (inner.size(), self.features.len() / inner.size());
        let (features, count) = (View::new(&self.features, n, rank), vectors.len() / n);
        let mut projected = product(View::new(vectors, count, n), features);
        inner.solve(&mut projected);
        add_product(vectors, -1.0, View::new(&projected, count, rank), features.transposed());
    }
}
