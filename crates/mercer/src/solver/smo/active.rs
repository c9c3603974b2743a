//! Shrinking: rows that are far from moving drop out, and catch up when they are needed again.

use std::sync::Arc;

use rayon::prelude::*;

use super::Problem;
use super::state::State;
use crate::Result;
use crate::data::all_rows;
use crate::gram::{Cached, Columns, Gram, Precision, Rows};

/// Packing the rest again pays once this share of the active rows can leave.
const LEAST_SHARE_TO_DROP: f64 = 0.2;
/// That share is judged on this many rows.
const ROWS_SAMPLED: usize = 2048;
const FEWEST_ROWS_TO_SHRINK: usize = 128;
/// A pass over fewer rows than this is over before another thread wakes.
const ROWS_PER_TASK: usize = 8192;

/// The rows whose residuals are kept up to date.
pub(super) struct Active {
    positions: Vec<u32>,
    /// The active rows as columns, packed when first needed.
    packed: Option<Box<dyn Columns>>,
    /// A cache of rows against the rows that were active when it was made.
    cache: Option<Arc<dyn Gram>>,
    departures: Vec<Departure>,
}

/// Rows that left together.
struct Departure {
    positions: Vec<u32>,
    /// The coefficients of the rows that stayed, which alone can have changed since.
    coefficients: Vec<(u32, f64)>,
}

impl Active {
    pub(super) fn everything(rows: usize) -> Self {
        Self { positions: all_rows(rows), packed: None, cache: None, departures: Vec::new() }
    }

    pub(super) fn positions(&self) -> &[u32] {
        &self.positions
    }

    /// The results of `pass` on one run of the positions after another, made on all threads.
    pub(super) fn map_runs<R: Send>(&self, pass: impl Fn(&[u32]) -> R + Sync) -> Vec<R> {
        if self.positions.len() < 2 * ROWS_PER_TASK {
            return vec![pass(&self.positions)];
        }
        self.positions.par_chunks(ROWS_PER_TASK).map(&pass).collect()
    }

    pub(super) fn is_everything(&self) -> bool {
        self.departures.is_empty()
    }
}

impl State<'_> {
    pub(super) fn may_cache(&self) -> bool {
        self.precision == Precision::Single && Cached::suits(self.gram.as_ref(), self.fitted.len())
    }

    /// The Gram matrix to ask for values among the active rows: a cache, once one pays.
    pub(super) fn source(&mut self) -> Arc<dyn Gram> {
        let (may_cache, budget) = (self.may_cache(), self.cache_budget());
        let active = &mut self.active;
        if active.cache.is_none()
            && may_cache
            && Cached::pays(self.gram.as_ref(), active.positions.len(), budget)
        {
            let rows = self.problem.rows_at(&active.positions);
            active.cache = Some(Arc::new(Cached::new(Arc::clone(self.gram), vec![rows], budget)));
        }
        Arc::clone(active.cache.as_ref().unwrap_or(self.gram))
    }

    /// Adds the effect of `moves`, by position, to the active rows.
    pub(super) fn update_active(&mut self, moves: &[(u32, f64)]) -> Result<()> {
        if moves.is_empty() {
            return Ok(());
        }
        let packed = match self.active.packed.take() {
            Some(packed) => packed,
            None => self
                .source()
                .columns(&self.problem.rows_at(&self.active.positions), self.precision)?,
        };
        add_moves(self.problem, packed.as_ref(), moves, &self.active.positions, &mut self.fitted)?;
        self.active.packed = Some(packed);
        Ok(())
    }

    /// Drops the rows whose variables are at a bound and in no violating pair.
    pub(super) fn shrink(&mut self) {
        let rows = self.active.positions.len();
        let most_staying = ((1.0 - LEAST_SHARE_TO_DROP) * rows as f64) as usize;
        if rows < FEWEST_ROWS_TO_SHRINK || self.scan.free > most_staying {
            return;
        }
        let stays = |&position: &u32| self.is_within(position, 0.0);
        let sample = self.active.positions.iter().step_by(rows.div_ceil(ROWS_SAMPLED));
        if sample.clone().filter(|at| stays(at)).count() * rows > most_staying * sample.len() {
            return;
        }
        let (staying, positions): (Vec<u32>, Vec<u32>) =
            self.active.positions.iter().partition(|p| stays(p));
        let coefficients =
            staying.iter().map(|&position| (position, self.coefficient(position))).collect();
        self.active.departures.push(Departure { positions, coefficients });
        (self.active.positions, self.active.packed) = (staying, None);
    }

    /// Whether a row is in a violating pair, or would be if its residual were off by `slack`.
    #[inline]
    pub(super) fn is_within(&self, position: u32, slack: f64) -> bool {
        self.problem.variables_of(position).fold(false, |any, variable| {
            let (group, gain, loss) = self.slopes(variable);
            any | (gain + slack > self.scan.lowest[group])
                | (loss - slack < self.scan.highest[group])
                | (gain == loss)
        })
    }

    /// Makes every row active again, by applying what has changed since it left.
    pub(super) fn restore(&mut self) -> Result<()> {
        let rows = self.fitted.len();
        let Active { departures, cache, packed, positions } =
            std::mem::replace(&mut self.active, Active::everything(rows));
        if departures.is_empty() {
            self.active = Active { departures, cache, packed, positions };
            return Ok(());
        }
        drop(packed);
        let gram = cache.as_ref().unwrap_or(self.gram);
        for Departure { positions, coefficients } in departures {
            let changes =
                coefficients.into_iter().map(|(at, then)| (at, self.coefficient(at) - then));
            let moves: Vec<_> = changes.filter(|change| change.1 != 0.0).collect();
            if !moves.is_empty() {
                let packed = gram.columns(&self.problem.rows_at(&positions), self.precision)?;
                add_moves(self.problem, packed.as_ref(), &moves, &positions, &mut self.fitted)?;
            }
        }
        self.active.cache = cache;
        self.scan();
        Ok(())
    }
}

/// Adds Σ step × k(moved row, ·) to `fitted` at `positions`, whose rows are `packed`.
pub(super) fn add_moves(
    problem: &Problem,
    packed: &dyn Columns,
    moves: &[(u32, f64)],
    positions: &[u32],
    fitted: &mut [f64],
) -> Result<()> {
    let (rows, steps): (Vec<u32>, Vec<f64>) =
        moves.iter().map(|&(at, step)| (problem.rows[at as usize], step)).unzip();
    let mut changes = vec![0.0; positions.len()];
    packed.add_weighted_rows(Rows::Own(&rows), &steps, &mut changes)?;
    positions.iter().zip(changes).for_each(|(&at, change)| fitted[at as usize] += change);
    Ok(())
}
