//! The answer of a fit that its deadline has cut off, when no further kernel value can be had.
//!
//! The variables are feasible at every moment, so they stand. Only the intercept needs residuals,
//! and those are the last that were known.

use super::shrink::effect;
use super::state::State;
use super::{Problem, Solution};
use crate::{Report, Result, Status};

/// The cycles that a guess at the residuals may take: a twentieth of a second on one core.
const CYCLES_TO_GUESS: f64 = 2e8;
const FEWEST_ROWS_SAMPLED: usize = 16;
const MOST_ROWS_SAMPLED: usize = 512;

/// What a solution needs to know of the residuals. See [`Solution`].
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    levels: [f64; 2],
    squared_norm: f64,
}

impl State<'_> {
    /// From the last scan of the active rows.
    pub(super) fn estimate(&self) -> Estimate {
        let levels = [0, 1].map(|group| self.scan.midpoint(group));
        Estimate { levels, squared_norm: self.squared_norm().max(0.0) }
    }

    /// From a sample of the rows, in case the time runs out before the first residuals are known.
    /// A ν-SVM starts with a share ν of all rows in its sum, so those can take minutes.
    pub(super) fn estimate_at_start(&self) -> Result<Estimate> {
        let (problem, terms, rows) = (self.problem, self.terms(), self.fitted.len());
        if terms.is_empty() || self.context.time_limit().is_none() {
            return Ok(Estimate::default());
        }
        let affordable = CYCLES_TO_GUESS / (terms.len() as f64 * self.gram.cost());
        let count = (affordable as usize).clamp(FEWEST_ROWS_SAMPLED, MOST_ROWS_SAMPLED).min(rows);
        // Steps of the golden ratio fall evenly, and in step with no pattern in the rows' order.
        let place = |step: usize| ((step as f64 * 0.618_033_988_75).fract() * rows as f64) as u32;
        let sample: Vec<u32> = (0..count).map(place).collect();
        let columns = self.gram.columns(&problem.rows_at(&sample), self.precision)?;
        let fitted = effect(problem, columns.as_ref(), &terms)?;

        let (mut residuals, mut squared_norm) = ([Vec::new(), Vec::new()], 0.0);
        for (&position, fitted) in sample.iter().zip(fitted) {
            for variable in problem.variables_of(position).map(|at| &self.variables[at]) {
                residuals[problem.group(variable)].push(variable.target - fitted);
                squared_norm += variable.value * fitted * rows as f64 / count as f64;
            }
        }
        let levels = [0, 1].map(|group| best_level(problem, group, &mut residuals[group]));
        Ok(Estimate { levels, squared_norm: squared_norm.max(0.0) })
    }

    pub(super) fn cut_off(&self, estimate: Estimate) -> Solution {
        let by_row = |(at, beta): (u32, f64)| (self.problem.rows[at as usize], beta);
        let mut terms: Vec<_> = self.terms().into_iter().map(by_row).collect();
        terms.sort_by_key(|term| term.0);
        Solution::cut_off(terms, estimate, self.iterations, self.unit.value)
    }
}

/// At the optimum, the variables whose residuals are above the level are at their upper bounds and
/// the others at their lower ones. This is the level at which that would keep the group's sum.
fn best_level(problem: &Problem, group: usize, residuals: &mut [f64]) -> f64 {
    let (mut used, mut room) = (0.0, 0.0);
    for variable in problem.variables.iter().filter(|v| problem.group(v) == group) {
        used += variable.value - variable.lower;
        room += variable.upper - variable.lower;
    }
    residuals.sort_unstable_by(|a, b| b.total_cmp(a));
    let above = (used / room * residuals.len() as f64) as usize;
    residuals.get(above).or(residuals.last()).copied().unwrap_or(0.0)
}

impl Solution {
    /// The function 0, for a problem of which not even the kernel's diagonal is known.
    pub(super) fn unstarted(problem: &Problem) -> Self {
        Self::cut_off(Vec::new(), Estimate::default(), 0, problem.unit)
    }

    fn cut_off(terms: Vec<(u32, f64)>, estimate: Estimate, iterations: u64, unit: f64) -> Self {
        let Estimate { levels, squared_norm } = estimate;
        let report = Report { iterations: Some(iterations), ..Report::of(Status::TimeLimit) };
        let (highest, clearance) = (levels[0], 0.0);
        Self { terms, levels, highest, clearance, unit, squared_norm, collapsed: false, report }
    }
}
