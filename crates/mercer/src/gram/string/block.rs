//! Blocks of string kernel values, and sums over them.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::method::Packed;
use super::{Bound, Explicit};
use crate::gram::{Columns, Primal, Rows, for_each_block, planner};
use crate::threads::get_or_build;
use crate::{Result, cancel};

/// A string of this many letters takes long enough, against one panel of columns, that a check for
/// cancellation before each costs nothing. Against them all it may take seconds.
const LONG_STRING: usize = 128;

pub(super) struct Block {
    bound: Arc<Bound>,
    columns: Vec<u32>,
    /// Packed on first use, since sums through feature space do without.
    packed: OnceLock<Box<dyn Packed>>,
    /// Lets one thread pack while the others wait. Packing does not use the pool.
    packing: Mutex<()>,
}

impl Block {
    pub(super) fn new(bound: Arc<Bound>, columns: &[u32]) -> Self {
        Self { bound, columns: columns.to_vec(), packed: OnceLock::new(), packing: Mutex::new(()) }
    }

    fn packed(&self) -> Result<&dyn Packed> {
        let _turn = self.packing.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(get_or_build(&self.packed, || self.bound.method.pack(&self.columns))?.as_ref())
    }

    /// The expansion over `samples` as weights, if that is the quicker way to `count` of its values.
    fn primal(
        &self,
        samples: &[u32],
        coefficients: &[f64],
        count: usize,
    ) -> Result<Option<Explicit>> {
        let terms = samples.iter().copied().zip(coefficients.iter().copied());
        let direct = (samples.len() * count) as f64 * self.bound.cost();
        self.bound.primal(&[terms.filter(|term| term.1 != 0.0).collect()], count as f64, direct)
    }
}

impl Columns for Block {
    fn width(&self) -> usize {
        self.columns.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let (bound, width) = (&self.bound, self.width());
        let packed = self.packed()?;
        let mirrored =
            matches!(rows, Rows::Own(own) if own == self.columns) && planner::mirrors(bound.cost());
        // Panels hold strings in order of length, so in that order whole panels can be skipped.
        let rank = |column: usize| (bound.corpus.row(self.columns[column]).len(), column);
        bound.for_each_row(rows, width, out, |position, query, values| {
            let is_cancelled = || query.letters.len() >= LONG_STRING && cancel::requested();
            let wanted = |column| (!mirrored || rank(column) <= rank(position)) && !is_cancelled();
            query.strands().for_each(|strand| packed.add_row(strand, &wanted, values));
        })?;
        if mirrored {
            for (i, j) in (0..width).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let (row, column) = if rank(j) <= rank(i) { (i, j) } else { (j, i) };
                out[column * width + row] = out[row * width + column];
            }
        }
        Ok(())
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        // New rows always take the same way, so that a prediction does not depend on its batch.
        if let Rows::Own(own) = rows
            && let Some(primal) = self.primal(&self.columns, coefficients, own.len())?
        {
            return primal.evaluate(rows, out);
        }
        out.fill(0.0);
        for_each_block(self, rows, |span, block| {
            for (sum, values) in out[span].iter_mut().zip(block.chunks(self.width())) {
                *sum = values.iter().zip(coefficients).map(|(k, c)| k * c).sum();
            }
        })
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        let mut add = |weight: f64, values: &[f64]| {
            out.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
        };
        if let Rows::Own(own) = rows
            && let Some(primal) = self.primal(own, weights, self.width())?
        {
            let mut sums = vec![0.0; self.width()];
            primal.evaluate(Rows::Own(&self.columns), &mut sums)?;
            add(1.0, &sums);
            return Ok(());
        }
        for_each_block(self, rows, |span, block| {
            let lines = weights[span].iter().zip(block.chunks(self.width()));
            lines.for_each(|(&weight, values)| add(weight, values));
        })
    }
}
