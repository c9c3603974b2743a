//! One pair of rows at a time, by merging their entries: slow, but exact for any data and measure.

use std::cmp::Ordering;
use std::sync::Arc;

use rayon::prelude::*;

use super::survey::Survey;
use super::{Formula, matrix_of};
use crate::gram::{Columns, Rows};
use crate::{Matrix, Result, cancel};

pub(super) struct PairwisePlan {
    formula: Formula,
    x: Matrix,
    cost: f64,
}

impl PairwisePlan {
    pub(super) fn new(formula: Formula, x: &Matrix, survey: &Survey) -> Self {
        Self { formula, x: x.clone(), cost: 10.0 * survey.entries_per_row() }
    }

    pub(super) fn cost(&self) -> f64 {
        self.cost
    }

    pub(super) fn pack(self: &Arc<Self>, columns: &[u32]) -> Box<dyn Columns> {
        let columns = columns.iter().map(|&row| self.x.row(row as usize).non_zeros()).collect();
        Box::new(Pairwise { plan: Arc::clone(self), columns })
    }

    fn value(&self, x: &[(u32, f64)], z: &[(u32, f64)]) -> f64 {
        let term = |x, z| self.formula.measure.term(x, z);
        let (mut i, mut j, mut sum) = (0, 0, 0.0);
        while i < x.len() && j < z.len() {
            let order = x[i].0.cmp(&z[j].0);
            sum += match order {
                Ordering::Less => term(x[i].1, 0.0),
                Ordering::Equal => term(x[i].1, z[j].1),
                Ordering::Greater => term(0.0, z[j].1),
            };
            (i, j) = (i + usize::from(order.is_le()), j + usize::from(order.is_ge()));
        }
        sum += x[i..].iter().chain(&z[j..]).map(|entry| term(entry.1, 0.0)).sum::<f64>();
        self.formula.function.value(sum)
    }
}

struct Pairwise {
    plan: Arc<PairwisePlan>,
    columns: Vec<Vec<(u32, f64)>>,
}

impl Columns for Pairwise {
    fn width(&self) -> usize {
        self.columns.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let x = matrix_of(rows, &self.plan.x);
        out.par_chunks_mut(self.width().max(1)).zip(rows.indices()).try_for_each(|(out, &row)| {
            cancel::check()?;
            let entries = x.row(row as usize).non_zeros();
            out.iter_mut()
                .zip(&self.columns)
                .for_each(|(slot, z)| *slot = self.plan.value(&entries, z));
            Ok(())
        })
    }
}
