//! Decides when an iterative solver stops, and why.

use super::{Report, Status};
use crate::context::Context;
use crate::{Error, Result};

/// What a tiny problem is solved to whatever `tol` is, since that takes no time.
const POLISHED: f64 = 1e-14;

/// When the user wants a solver to stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) tol: f64,
    pub(crate) max_iter: u64,
}

pub(crate) struct Watch<'a> {
    pub(crate) context: &'a Context,
    limits: Limits,
    /// How many iterations may pass with no gain in the violation or the objective.
    patience: u32,
    /// How many more iterations may be spent after `tol` is met. They are not counted.
    spare: u64,
    polishing: bool,
    iterations: u64,
    idle: u32,
    first_violation: f64,
    violation: f64,
    least_violation: f64,
    least_objective: f64,
}

impl<'a> Watch<'a> {
    pub(crate) fn new(context: &'a Context, limits: Limits, patience: u32) -> Self {
        Self {
            context,
            limits,
            patience,
            spare: 0,
            polishing: false,
            iterations: 0,
            idle: 0,
            first_violation: 0.0,
            violation: f64::INFINITY,
            least_violation: f64::INFINITY,
            least_objective: f64::MAX,
        }
    }

    /// Goes on past `tol` for up to `spare` iterations.
    pub(crate) fn polishing(self, spare: u64) -> Self {
        Self { spare, ..self }
    }

    pub(crate) fn tol(&self) -> f64 {
        self.limits.tol
    }

    /// Takes the state before an iteration, and says why not to make it, if there is a reason.
    pub(crate) fn verdict(&mut self, violation: f64, objective: f64) -> Result<Option<Status>> {
        self.context.check_observer()?;
        if violation.is_nan() || !objective.is_finite() {
            return Err(overflow());
        }
        let gained = violation < 0.99 * self.least_violation
            || objective < self.least_objective - 1e-14 * objective.abs();
        self.idle = if gained { 0 } else { self.idle + 1 };
        self.least_violation = self.least_violation.min(violation);
        self.least_objective = self.least_objective.min(objective);
        self.violation = violation;
        self.show_progress();

        let met = violation <= self.limits.tol;
        self.polishing |= met;
        let obstacle = if self.context.out_of_time() {
            Status::TimeLimit
        } else if self.idle > self.patience {
            Status::Stalled
        } else if self.polishing && self.spare > 0 && !(met && violation <= POLISHED) {
            self.spare -= 1;
            return Ok(None);
        } else if !met && self.iterations < self.limits.max_iter {
            self.iterations += 1;
            return Ok(None);
        } else {
            Status::IterationLimit
        };
        Ok(Some(if met { Status::Converged } else { obstacle }))
    }

    pub(crate) fn report(&self, status: Status) -> Report {
        let violation = Some(self.violation).filter(|violation| violation.is_finite());
        Report { status, violation, iterations: Some(self.iterations), ..Report::default() }
    }

    /// The violation falls about geometrically, so its logarithm measures the way gone.
    fn show_progress(&mut self) {
        if !self.violation.is_finite() {
            return;
        }
        self.first_violation = self.first_violation.max(self.violation);
        let way = |to: f64| (self.first_violation / to).ln();
        let fraction = (way(self.least_violation) / way(self.limits.tol))
            .max(self.iterations as f64 / self.limits.max_iter.max(1) as f64);
        self.context.progress("training", fraction, Some(self.violation));
    }
}

pub(crate) fn overflow() -> Error {
    Error::Data(
        "the fit overflows, because the data or C is very large; scale the columns and the target"
            .into(),
    )
}
