//! The variables and their residuals, as the solver goes.

use std::sync::Arc;

use super::active::{Active, ROWS_PER_TASK};
use super::history::{Refinement, Unit, Watch};
use super::round::{Round, Step};
use super::split::Split;
use super::{Problem, Sums, Variable};
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::rounding::median;
use crate::gram::{Gram, Precision, Rows};
use crate::parallel::*;
use crate::{Error, Result};

const FETCHED_TOGETHER: usize = 128;
/// Rows count alike unless one's k(x, x) is this many times the median.
const UNEVEN: f64 = 16.0;

pub(super) struct State<'a> {
    pub(super) gram: &'a Arc<dyn Gram>,
    pub(super) problem: &'a Problem,
    pub(super) context: &'a Context,
    pub(super) variables: Vec<Variable>,
    /// Kβ for each row. For a row that is not active, it is as it was when the row left.
    pub(super) fitted: Vec<f64>,
    pub(super) diagonal: Vec<f64>,
    pub(super) largest_diagonal: f64,
    /// How much each row's violation counts in choosing variables, if not all the same.
    pub(super) weights: Option<Vec<f32>>,
    /// The cycles spent on rounds that ran out of steps, since the last Newton step.
    pub(super) slow_cycles: f64,
    pub(super) precision: Precision,
    /// Whether the fit has outgrown f32, and no round has lost ground since.
    pub(super) trusts_rough_tiles: bool,
    pub(super) active: Active,
    /// The variables of the working set, the longest-serving first.
    pub(super) chosen: Vec<u32>,
    pub(super) split: Split,
    pub(super) scan: Scan,
    pub(super) iterations: u64,
    /// Σ k(xᵢ, xᵢ) βᵢ², which sets the size of rounding errors in Kβ.
    pub(super) spread: f64,
    pub(super) refinement: Refinement,
    pub(super) unit: Unit,
    pub(super) watch: Watch,
}

/// What a pass over the active variables finds, for each group.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scan {
    /// The largest gain from a rise, and the smallest loss from a fall.
    pub(super) highest: [f64; 2],
    pub(super) lowest: [f64; 2],
    pub(super) free: usize,
    /// The weighted sum of the free variables' gains, and the sum of the weights.
    free_sums: [[f64; 2]; 2],
    is_finite: bool,
}

impl Scan {
    const EMPTY: Self = Self {
        highest: [f64::NEG_INFINITY; 2],
        lowest: [f64::INFINITY; 2],
        free: 0,
        free_sums: [[0.0; 2]; 2],
        is_finite: true,
    };

    fn merged(self, other: Self) -> Self {
        Self {
            highest: [0, 1].map(|group| self.highest[group].max(other.highest[group])),
            lowest: [0, 1].map(|group| self.lowest[group].min(other.lowest[group])),
            free: self.free + other.free,
            free_sums: [0, 1].map(|group| {
                [0, 1].map(|at| self.free_sums[group][at] + other.free_sums[group][at])
            }),
            is_finite: self.is_finite && other.is_finite,
        }
    }

    /// LIBSVM's measure of distance from the optimum.
    pub(super) fn violation(&self) -> f64 {
        (self.highest[0] - self.lowest[0]).max(self.highest[1] - self.lowest[1]).max(0.0)
    }

    /// The gain that all of a group's free variables share at the optimum, which is the multiplier
    /// of its sum. The best guess at it is their mean gain, if there are any.
    pub(super) fn level(&self, group: usize) -> f64 {
        let [sum, weight] = self.free_sums[group];
        if weight > 0.0 { sum / weight } else { self.midpoint(group) }
    }

    /// The middle of the range in which a group's level lies.
    pub(super) fn midpoint(&self, group: usize) -> f64 {
        match (self.highest[group], self.lowest[group]) {
            (high, low) if high.is_finite() && low.is_finite() => high.midpoint(low),
            (high, low) => [high, low].into_iter().find(|end| end.is_finite()).unwrap_or(0.0),
        }
    }
}

impl<'a> State<'a> {
    pub(super) fn new(
        gram: &'a Arc<dyn Gram>,
        problem: &'a Problem,
        context: &'a Context,
    ) -> Result<Self> {
        let diagonal = gram.diagonal(Rows::Own(&problem.rows))?;
        if !diagonal.iter().all(|value| value.abs() < f64::MAX / 8.0) {
            return Err(overflow());
        }
        let largest_diagonal = diagonal.iter().fold(0.0, |most, value| value.abs().max(most));
        let fits_single = (1e-12..1e12).contains(&largest_diagonal);
        Ok(Self {
            gram,
            problem,
            context,
            variables: problem.variables.clone(),
            fitted: vec![0.0; problem.rows.len()],
            weights: weights_for(&diagonal),
            slow_cycles: 0.0,
            diagonal,
            largest_diagonal,
            precision: if fits_single { problem.precision } else { Precision::Double },
            trusts_rough_tiles: false,
            active: Active::everything(problem.rows.len()),
            chosen: Vec::new(),
            split: Split::default(),
            scan: Scan::EMPTY,
            iterations: 0,
            spread: 0.0,
            refinement: Refinement::default(),
            unit: Unit::new(problem.unit),
            watch: Watch::default(),
        })
    }

    /// Computes the residuals of the starting point.
    pub(super) fn begin(&mut self) -> Result<()> {
        self.recompute()?;
        if self.problem.sums == Sums::Total && self.problem.sum(-1.0) > 0.0 {
            self.rescale();
        }
        self.scan();
        Ok(())
    }

    /// Computes Kβ afresh, for all rows.
    pub(super) fn recompute(&mut self) -> Result<()> {
        self.active = Active::everything(self.fitted.len());
        self.fitted.fill(0.0);
        self.spread = 0.0;
        let terms = self.terms();
        self.note_moves(&terms);
        let changes = self.effect_on_active(&terms)?;
        self.add_to_active(1.0, &changes);
        Ok(())
    }

    /// Scales a warm start, whose sum is 0, to the best size that the bounds allow. That carries a
    /// solution over to another C, and makes a poor start no worse than none.
    fn rescale(&mut self) {
        let limit = |v: &Variable| if v.value > 0.0 { v.upper } else { v.lower };
        let moved = || self.variables.iter().filter(|v| v.value != 0.0);
        let largest = moved().map(|v| limit(v) / v.value).fold(f64::INFINITY, f64::min);
        let factor = (self.linear_term() / self.squared_norm()).clamp(0.0, largest);
        if !factor.is_finite() || (factor - 1.0).abs() < 1e-2 {
            return;
        }
        for variable in self.variables.iter_mut().filter(|v| v.value != 0.0) {
            let (value, limit) = (variable.value * factor, limit(variable));
            variable.value = if value / limit >= 1.0 - 1e-14 { limit } else { value };
        }
        self.fitted.iter_mut().for_each(|fitted| *fitted *= factor);
        self.spread *= factor * factor;
    }

    /// The number of variables that the active rows have.
    pub(super) fn active_variables(&self) -> usize {
        self.active.positions().len() * (self.variables.len() / self.fitted.len())
    }

    /// The coefficient of the row at `position`: the sum of its variables.
    #[inline]
    pub(super) fn coefficient(&self, position: u32) -> f64 {
        self.problem.variables_of(position).map(|v| self.variables[v].value).sum()
    }

    /// Each of `positions` with its coefficient.
    pub(super) fn coefficients_at(&self, positions: &[u32]) -> Vec<(u32, f64)> {
        let positions = positions.par_iter().with_min_len(2 * ROWS_PER_TASK);
        positions.map(|&at| (at, self.coefficient(at))).collect()
    }

    /// The positions and coefficients of the support vectors.
    pub(super) fn terms(&self) -> Vec<(u32, f64)> {
        let mut terms = self.coefficients_at(&all_rows(self.fitted.len()));
        terms.retain(|term| term.1 != 0.0);
        terms
    }

    #[inline]
    pub(super) fn residual(&self, variable: usize) -> f64 {
        self.variables[variable].target - self.fitted[self.problem.position(variable)]
    }

    #[inline]
    pub(super) fn weight(&self, variable: usize) -> f64 {
        let of_row = |weights: &Vec<f32>| weights[self.problem.position(variable)].into();
        self.weights.as_ref().map_or(1.0, of_row)
    }

    #[inline]
    pub(super) fn slopes(&self, index: usize) -> (usize, f64, f64) {
        self.problem.slopes(&self.variables[index], self.residual(index))
    }

    /// Calls `visit` with the index, a copy and the residual of each variable at `positions`.
    #[inline]
    pub(super) fn for_each_residual(
        &self,
        positions: &[u32],
        mut visit: impl FnMut(usize, &Variable, f64),
    ) {
        // Rows that are still active lie far apart. A loop that only fetches has many under way.
        let mut fetched = [(Variable::up_to(0.0, 0.0), 0.0); FETCHED_TOGETHER];
        for (kind, variables) in self.variables.chunks(self.fitted.len().max(1)).enumerate() {
            for block in positions.chunks(FETCHED_TOGETHER) {
                for (slot, &at) in fetched.iter_mut().zip(block) {
                    *slot = (variables[at as usize], self.fitted[at as usize]);
                }
                for ((variable, fitted), &at) in fetched.iter().zip(block) {
                    visit(kind * variables.len() + at as usize, variable, variable.target - fitted);
                }
            }
        }
    }

    /// tᵀβ − ε‖β‖₁.
    pub(super) fn linear_term(&self) -> f64 {
        self.variables.iter().map(|v| v.target * v.value - self.problem.tube * v.value.abs()).sum()
    }

    /// βᵀKβ, which is ‖w‖².
    pub(super) fn squared_norm(&self) -> f64 {
        self.variables
            .iter()
            .zip(self.fitted.iter().cycle())
            .map(|(v, fitted)| v.value * fitted)
            .sum()
    }

    pub(super) fn scan(&mut self) {
        let scans = self.active.map_runs(|positions| {
            let mut scan = Scan::EMPTY;
            self.for_each_residual(positions, |index, variable, residual| {
                let (group, gain, loss) = self.problem.slopes(variable, residual);
                if gain > scan.highest[group] {
                    scan.highest[group] = gain;
                }
                if loss < scan.lowest[group] {
                    scan.lowest[group] = loss;
                }
                if gain == loss {
                    let weight = self.weight(index).powi(2);
                    scan.free += 1;
                    scan.free_sums[group][0] += weight * gain;
                    scan.free_sums[group][1] += weight;
                }
                scan.is_finite &= residual.is_finite();
            });
            scan
        });
        self.scan = scans.into_iter().fold(Scan::EMPTY, Scan::merged);
    }

    /// Takes over the new values of a working set, and brings the active rows up to date.
    pub(super) fn apply(&mut self, round: Round) -> Result<()> {
        let Round { steps, changes, iterations, parts, slow_cycles } = round;
        self.slow_cycles = slow_cycles;
        let moves = self.set_values(&steps, |step| step.to);
        let changes = changes.map_or_else(|| self.effect_on_active(&moves), Ok);
        // Steps whose effect is not known are taken back, since the sum of many may overshoot.
        let changes = changes.inspect_err(|_| drop(self.set_values(&steps, |step| step.from)))?;
        self.add_to_active(1.0, &changes);
        let best =
            if parts > 1 || self.trusts_rough_tiles { self.best_length(&steps) } else { 1.0 };
        // Steps of over twice their best length lower the objective.
        self.trusts_rough_tiles &= best > 0.5;
        if steps.is_empty() && parts > 1 {
            self.split.join();
        } else if let Some(length) = self.split.learn(parts, best) {
            self.set_values(&steps, |&Step { from, to, .. }| {
                (from + length * (to - from)).clamp(from.min(to), from.max(to))
            });
            self.add_to_active(length - 1.0, &changes);
        }
        self.iterations += iterations;
        self.watch.stuck = steps.is_empty() && parts == 1;
        self.scan();
        match (self.scan.is_finite, self.precision) {
            (true, _) => Ok(()),
            (false, Precision::Single) => self.use_double(),
            (false, Precision::Double) => Err(overflow()),
        }
    }

    /// Moves variables, and returns the step of each row's coefficient, by position.
    fn set_values(&mut self, steps: &[Step], end: impl Fn(&Step) -> f64) -> Vec<(u32, f64)> {
        let mut moves = Vec::with_capacity(steps.len());
        for step in steps {
            let before = std::mem::replace(&mut self.variables[step.variable].value, end(step));
            moves.push((self.problem.position(step.variable) as u32, end(step) - before));
        }
        moves.sort_by_key(|step| step.0);
        let by_row = moves.chunk_by(|a, b| a.0 == b.0);
        let moves: Vec<_> =
            by_row.map(|steps| (steps[0].0, steps.iter().map(|step| step.1).sum())).collect();
        self.note_moves(&moves);
        moves
    }

    /// The multiple of the steps just made that would have gained most, bounds aside.
    fn best_length(&self, steps: &[Step]) -> f64 {
        let levels = [0, 1].map(|group| self.scan.midpoint(group));
        let [slope, curvature] =
            sum_in_runs(steps, |&Step { variable, group, from, to, residual }| {
                let slope = (to - from) * (residual - levels[group])
                    - self.problem.tube * (to.abs() - from.abs());
                [slope, (to - from) * (residual - self.residual(variable))]
            });
        if curvature > 0.0 { slope / curvature } else { f64::INFINITY }
    }

    /// Keeps `spread` in step with moves that have been made.
    fn note_moves(&mut self, moves: &[(u32, f64)]) {
        let [growth] = sum_in_runs(moves, |&(position, step)| {
            let growth = step * (2.0 * self.coefficient(position) - step);
            [self.diagonal[position as usize].abs() * growth]
        });
        self.spread = (self.spread + growth).max(0.0);
    }
}

/// The sums of the `terms` of all `items`, made on all threads in an order that does not vary.
fn sum_in_runs<I: Sync, const N: usize>(
    items: &[I],
    terms: impl Fn(&I) -> [f64; N] + Sync,
) -> [f64; N] {
    let add = |a: [f64; N], b: [f64; N]| std::array::from_fn(|at| a[at] + b[at]);
    let runs =
        items.par_chunks(2 * ROWS_PER_TASK).map(|run| run.iter().map(&terms).fold([0.0; N], add));
    runs.collect::<Vec<_>>().into_iter().fold([0.0; N], add)
}

/// A step on a violation v gains about v² / k(x, x). So a long row's violation counts for less, or
/// a few outliers under a polynomial kernel, which every step upsets, would take all the steps.
fn weights_for(diagonal: &[f64]) -> Option<Vec<f32>> {
    let median = median(diagonal);
    let weight = |&own: &f64| ((median / own.abs().max(median)).sqrt() as f32).max(1e-12);
    let is_uneven = diagonal.iter().any(|&own| own > UNEVEN * median);
    is_uneven.then(|| diagonal.iter().map(weight).collect())
}

pub(super) fn overflow() -> Error {
    Error::Data(
        "the kernel's values are not finite on these rows, which hold very large values; scale \
         the columns, or lower gamma or the degree"
            .into(),
    )
}
