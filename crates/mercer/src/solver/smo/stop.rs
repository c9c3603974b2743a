//! When to stop: at the optimum, at a limit, or when rounding errors outweigh the steps.

use super::Sums;
use super::state::State;
use crate::gram::Precision;
use crate::{Result, Status};

/// Problems up to this many rows cost next to nothing, so they are solved far past the tolerance.
/// Their models then agree with those of equivalent problems, such as repeated rows for weights.
const TINY_ROWS: usize = 256;
const TINY_TOLERANCE: f64 = 1e-11;
const TINY_EXTRA_ITERATIONS: u64 = 20_000;
/// Classes whose hulls are this close, against the size of the data, are taken to touch.
const TOUCHING: f64 = 1e-7;
/// The squares of residuals in a smaller unit, by which pairs are chosen, underflow in f32.
const SMALLEST_UNIT_FOR_SINGLE: f64 = 1e-12;

impl State<'_> {
    pub(super) fn should_stop(&mut self) -> Result<Option<Status>> {
        loop {
            self.context.check()?;
            self.measure_unit()?;
            self.report_progress();
            let violation = self.scan.violation();
            let limit = self.limit_reached();
            let is_single = self.precision == Precision::Single;
            let ends = violation <= self.aim() || self.watch.stuck || self.has_collapsed();
            if is_single && limit.is_none() && self.outgrows_single() {
                self.trusts_rough_tiles = true;
                self.use_double()?;
            } else if !self.active.is_everything() && (ends || limit.is_some()) {
                let all = limit.is_some() || self.watch.stuck || !self.active.lacks_near_rows();
                self.watch.was_stuck |= std::mem::take(&mut self.watch.stuck);
                self.restore(all)?;
            } else if self.active.is_outdated(violation) {
                self.restore(false)?;
            } else if is_single && ends {
                if violation > self.tolerance() || self.has_collapsed() {
                    self.use_double()?;
                } else if self.confirm()? {
                    return Ok(Some(Status::Converged));
                } else if self.watch.stuck {
                    self.use_double()?;
                }
            } else if !is_single && (ends || limit.is_some()) {
                let converged =
                    violation.max(self.rounding_error(f64::EPSILON)) <= self.tolerance();
                let otherwise = if ends { Some(Status::Stalled) } else { limit };
                return Ok(if converged && !self.has_collapsed() {
                    Some(Status::Converged)
                } else {
                    otherwise
                });
            } else {
                return Ok(limit);
            }
        }
    }

    fn limit_reached(&mut self) -> Option<Status> {
        if self.scan.violation() > self.tolerance() {
            self.watch.acceptable_since = None;
        } else {
            self.watch.acceptable_since.get_or_insert(self.iterations);
        }
        let spent = self
            .watch
            .acceptable_since
            .is_some_and(|since| self.iterations > since + TINY_EXTRA_ITERATIONS);
        if self.iterations_left() == 0 || (spent && self.is_tiny()) {
            return Some(Status::IterationLimit);
        }
        // A model needs one round, however short the time.
        (self.iterations > 0 && self.context.out_of_time()).then_some(Status::TimeLimit)
    }

    pub(super) fn iterations_left(&self) -> u64 {
        let generous = (2000 * self.variables.len() as u64).max(10_000_000);
        self.problem.max_iterations.unwrap_or(generous).saturating_sub(self.iterations)
    }

    /// The violation that counts as converged.
    pub(super) fn tolerance(&self) -> f64 {
        self.problem.tolerance * self.unit.value
    }

    /// The violation at which to stop.
    pub(super) fn aim(&self) -> f64 {
        let wanted = match self.precision {
            Precision::Single => {
                self.tolerance() - self.refinement.allowance.max(0.05 * self.tolerance())
            }
            Precision::Double if self.is_tiny() => {
                self.tolerance().min(TINY_TOLERANCE * self.unit.value)
            }
            Precision::Double => self.tolerance(),
        };
        wanted.max(self.rounding_error(f64::EPSILON))
    }

    fn is_tiny(&self) -> bool {
        self.precision == Precision::Double && self.fitted.len() <= TINY_ROWS
    }

    /// About how far off a residual is, if kernel values are off by `epsilon` of their size.
    pub(super) fn rounding_error(&self, epsilon: f64) -> f64 {
        let level =
            self.scan.midpoint(0).abs().max(self.scan.midpoint(1).abs()) + self.problem.tube;
        2.0 * epsilon * self.largest_diagonal.sqrt() * self.spread.sqrt()
            + 8.0 * f64::EPSILON * level
    }

    fn outgrows_single(&self) -> bool {
        let allowed = (100.0 * self.tolerance()).max(0.01 * self.scan.violation());
        self.is_too_fine_for_single() || self.rounding_error(f32::EPSILON.into()) > allowed
    }

    /// Whether f32 cannot hold the residuals finely enough to choose steps by them.
    fn is_too_fine_for_single(&self) -> bool {
        let resolution = 16.0 * f64::from(f32::EPSILON) * (self.unit.value + self.problem.tube);
        (self.tolerance() < resolution && self.scan.violation() < 100.0 * resolution)
            || self.unit.value < SMALLEST_UNIT_FOR_SINGLE
    }

    /// Whether a fit that has outgrown f32 can still choose the steps of so many variables in it.
    /// Their effect is then computed in f64, and leaves no error. But a tile of all the active
    /// variables gives that effect itself, so it has to be exact.
    pub(super) fn allows_rough_tile(&self, variables: usize) -> bool {
        self.trusts_rough_tiles
            && variables < self.active_variables()
            && !self.is_too_fine_for_single()
            && self.rounding_error(f32::EPSILON.into()) <= self.scan.violation()
    }

    pub(super) fn total_size(&self) -> f64 {
        self.variables.iter().map(|variable| variable.value.abs()).sum()
    }

    /// Whether the margin has shrunk to nothing, so that w = 0 is the answer.
    pub(super) fn has_collapsed(&self) -> bool {
        self.problem.sums == Sums::EachSignToMargin
            && self.squared_norm() <= self.largest_diagonal * (TOUCHING * self.total_size()).powi(2)
    }

    /// The violation stays high until most rows have had their first step. After that it falls
    /// about geometrically, so its logarithm stands for the progress.
    fn report_progress(&mut self) {
        let violation = self.scan.violation() / self.unit.value;
        let first_steps = (self.iterations as f64 / self.fitted.len() as f64).min(1.0);
        let watch = &mut self.watch;
        watch.fraction = watch.fraction.max(0.2 * first_steps);
        watch.worst_violation = watch.worst_violation.max(violation);
        let fraction = (watch.worst_violation / violation).ln()
            / (watch.worst_violation / self.problem.tolerance).ln();
        if fraction.is_finite() {
            watch.fraction = watch.fraction.max(fraction.min(0.99));
        }
        self.context.progress("training", watch.fraction, Some(violation));
    }
}
