//! Shrinking: rows that are far from moving drop out, and catch up when they are needed again.

use std::sync::Arc;

use super::active::{Departure, ROWS_PER_TASK};
use super::state::State;
use super::{Problem, Sums};
use crate::Result;
use crate::gram::planner::{self, Demand};
use crate::gram::{Columns, Gram, Rows};
use crate::parallel::*;

/// Packing the rest again pays once this share of the active rows can leave.
const LEAST_SHARE_TO_DROP: f64 = 0.15;
/// That share is judged on this many rows.
const ROWS_SAMPLED: usize = 2048;
/// A row leaves once it is on the right side of its level by this share of how far the worst rows
/// are on the wrong side. Some then leave too soon, and are found when all rows are restored.
const MARGIN_TO_LEAVE: f64 = 0.5;
/// The same under a narrow kernel, where a step disturbs few rows.
const MARGIN_IF_NARROW: f64 = 0.3;
/// One sampled row in this many counts among the worst.
const ROWS_PER_WORST: usize = 512;
/// A row is far if it is on the right side of its level by this many times the violation.
const MARGIN_TO_BE_FAR: f64 = 1.0;
/// Far rows come back with the near ones once this many coefficients are remembered for each row.
const MOST_REMEMBERED: usize = 8;
const FEWEST_ROWS_TO_SHRINK: usize = 128;

impl State<'_> {
    pub(super) fn may_cache(&self) -> bool {
        planner::wants_own_cache(self.gram.as_ref(), self.demand(self.fitted.len()))
    }

    fn demand(&self, rows: usize) -> Demand {
        Demand { rows, fits: 1, precision: self.precision }
    }

    /// The Gram matrix to ask for values among the active rows: a cache, once one pays.
    pub(super) fn source(&mut self) -> Arc<dyn Gram> {
        if self.active.cache.is_none() && self.may_cache() {
            let positions = &self.active.positions;
            let (demand, rows) =
                (self.demand(positions.len()), || vec![self.problem.rows_at(positions)]);
            let cache = planner::cache(self.gram, demand, self.cache_budget(), rows);
            self.active.cache = cache.map(|cache| Arc::new(cache) as _);
        }
        Arc::clone(self.active.cache.as_ref().unwrap_or(self.gram))
    }

    /// What `moves`, by position, add to Kβ at each active row.
    pub(super) fn effect_on_active(&mut self, moves: &[(u32, f64)]) -> Result<Vec<f64>> {
        if moves.is_empty() {
            return Ok(vec![0.0; self.active.positions.len()]);
        }
        let packed = match self.active.packed.take() {
            Some(packed) => packed,
            None => self
                .source()
                .columns(&self.problem.rows_at(&self.active.positions), self.precision)?,
        };
        effect(self.problem, self.active.packed.insert(packed).as_ref(), moves)
    }

    pub(super) fn add_to_active(&mut self, factor: f64, changes: &[f64]) {
        add_at(&self.active.positions, factor, changes, &mut self.fitted, 0);
    }

    /// Drops the rows whose variables are at a bound, and well on the right side of their level.
    pub(super) fn shrink(&mut self) {
        let rows = self.active.positions.len();
        let most_staying = ((1.0 - LEAST_SHARE_TO_DROP) * rows as f64) as usize;
        if rows < FEWEST_ROWS_TO_SHRINK || self.watch.was_stuck || self.scan.free > most_staying {
            return;
        }
        let levels = [0, 1].map(|group| self.scan.level(group));
        let sample = self.active.positions.iter().step_by(rows.div_ceil(ROWS_SAMPLED));
        let mut sample: Vec<f64> = sample.map(|&at| self.urgency(at, levels)).collect();
        let rank = sample.len() / ROWS_PER_WORST;
        let worst = *sample.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1;
        let margin = self.gram.hints().ranks.map_or(MARGIN_TO_LEAVE, |_| MARGIN_IF_NARROW);
        let bar = -margin * if worst > 0.0 { worst } else { self.scan.violation() };
        if sample.iter().filter(|&&urgency| urgency >= bar).count() * rows
            > most_staying * sample.len()
        {
            return;
        }
        let far_bar = -MARGIN_TO_BE_FAR * self.scan.violation();
        let runs = self.active.map_runs(|run| {
            let mut lists = [(); 3].map(|()| Vec::with_capacity(run.len()));
            for &position in run {
                let urgency = self.urgency(position, levels);
                let leaves = usize::from(urgency < bar);
                lists[leaves + leaves * usize::from(urgency < far_bar)].push(position);
            }
            lists
        });
        let [staying, near, far] =
            [0, 1, 2].map(|list| Vec::from_iter(runs.iter().map(|run| &run[list][..])).concat());
        if !self.active.lacks_near_rows() {
            self.active.violation_then = self.scan.violation();
        }
        self.forget_unchanged();
        self.make_active(staying, near, far);
    }

    /// Leaves the latest departure only the coefficients that have changed since.
    fn forget_unchanged(&mut self) {
        let Some(mut latest) = self.active.departures.pop() else { return };
        let has_changed = |&(at, then): &(u32, f64)| self.coefficient(at) != then;
        let changed = |run: &[(u32, f64)]| Vec::from_iter(run.iter().copied().filter(has_changed));
        let runs: Vec<_> = latest.coefficients.par_chunks(2 * ROWS_PER_TASK).map(changed).collect();
        latest.coefficients = runs.concat();
        self.active.departures.push(latest);
    }

    /// Changes the active rows to `positions`, as the `near` and `far` ones leave.
    fn make_active(&mut self, positions: Vec<u32>, near: Vec<u32>, far: Vec<u32>) {
        let departures = &mut self.active.departures;
        let are_back = |each: &&Departure| each.near.is_empty() && each.far.is_empty();
        departures.drain(..departures.iter().take_while(are_back).count());
        if positions.len() < self.fitted.len() {
            let coefficients = self.coefficients_at(&positions);
            self.active.departures.push(Departure { near, far, coefficients });
        }
        (self.active.positions, self.active.packed) = (positions, None);
    }

    /// How far a row is on the wrong side of its group's level: under 0 on the right side.
    #[inline]
    fn urgency(&self, position: u32, levels: [f64; 2]) -> f64 {
        let each = self.problem.variables_of(position).map(|variable| {
            let (group, gain, loss) = self.slopes(variable);
            (gain - levels[group]).max(levels[group] - loss)
        });
        each.fold(f64::NEG_INFINITY, f64::max) * self.weight(position as usize)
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

    /// Makes the near rows active again, and the far ones too if it is to restore `all`.
    pub(super) fn restore(&mut self, all: bool) -> Result<()> {
        let remembered = self.active.departures.iter().map(|each| each.coefficients.len());
        // The margin is measured through ‖w‖², in which every support vector's residual counts.
        let all = all
            || self.problem.sums == Sums::EachSignToMargin
            || remembered.sum::<usize>() > MOST_REMEMBERED * self.fitted.len();
        self.active.packed = None;
        let gram = Arc::clone(self.active.cache.as_ref().unwrap_or(self.gram));
        let mut is_active = vec![false; self.fitted.len()];
        // The coefficients that may have changed, as they were at one departure after another.
        let mut then: Vec<(u32, f64)> = Vec::new();
        self.forget_unchanged();
        for index in (0..self.active.departures.len()).rev() {
            let departure = &mut self.active.departures[index];
            then = [&departure.coefficients[..], &then].concat();
            then.sort_by_key(|term| term.0);
            then.dedup_by_key(|term| term.0);
            let mut positions = std::mem::take(&mut departure.near);
            if all {
                positions.append(&mut departure.far);
                positions.sort();
            }
            if positions.is_empty() {
                continue;
            }
            let changes = then.par_iter().with_min_len(2 * ROWS_PER_TASK);
            let mut moves: Vec<_> =
                changes.map(|&(at, then)| (at, self.coefficient(at) - then)).collect();
            moves.retain(|change| change.1 != 0.0);
            if !moves.is_empty() {
                let packed = gram.columns(&self.problem.rows_at(&positions), self.precision)?;
                let changes = effect(self.problem, packed.as_ref(), &moves)?;
                add_at(&positions, 1.0, &changes, &mut self.fitted, 0);
            }
            positions.into_iter().for_each(|at| is_active[at as usize] = true);
        }
        self.active.positions.iter().for_each(|&at| is_active[at as usize] = true);
        let positions = (0..).zip(is_active).filter_map(|(at, is)| is.then_some(at)).collect();
        self.make_active(positions, Vec::new(), Vec::new());
        self.scan();
        Ok(())
    }
}

/// Σ step × k(moved row, ·) at each of the `packed` rows.
pub(super) fn effect(
    problem: &Problem,
    packed: &dyn Columns,
    moves: &[(u32, f64)],
) -> Result<Vec<f64>> {
    let (rows, steps): (Vec<u32>, Vec<f64>) =
        moves.iter().map(|&(at, step)| (problem.rows[at as usize], step)).unzip();
    let mut changes = vec![0.0; packed.width()];
    packed.add_weighted_rows(Rows::Own(&rows), &steps, &mut changes)?;
    Ok(changes)
}

/// Adds `factor` × `changes` at the rising `positions` to `fitted`, which starts at `first`.
fn add_at(positions: &[u32], factor: f64, changes: &[f64], fitted: &mut [f64], first: u32) {
    if positions.len() < 16 * ROWS_PER_TASK {
        let places = positions.iter().map(|&at| (at - first) as usize);
        return places.zip(changes).for_each(|(at, change)| fitted[at] += factor * change);
    }
    let half = positions.len() / 2;
    let (low, high) = fitted.split_at_mut((positions[half] - first) as usize);
    rayon::join(
        || add_at(&positions[..half], factor, &changes[..half], low, first),
        || add_at(&positions[half..], factor, &changes[half..], high, positions[half]),
    );
}
