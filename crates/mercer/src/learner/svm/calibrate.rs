//! Fits a function and then its folds, which start from its solution and read its kernel values.

use std::sync::Arc;

use super::refits::Refits;
use super::{Fit, Subproblem};
use crate::gram::planner::{self, Demand};
use crate::learner::Fitted;
use crate::learner::probability::{CERTAIN, CalibrationFolds, Calibrator, FOLDS};
use crate::model::{Calibration, Sigmoid, Task};
use crate::{Result, Status};

/// Sides with the function's sign, and gives 0.88 on its margin, which is about what fits find.
const GUESS: Sigmoid = Sigmoid { a: -2.0, b: 0.0 };

impl Subproblem<'_> {
    /// As [`Subproblem::solve`], with the function's calibration if there are `folds`.
    pub(super) fn solve_calibrated(&self, folds: Option<&CalibrationFolds>) -> Result<Fit> {
        let Some(folds) = folds else { return self.solve() };
        let (mut gram, mut context) = (Arc::clone(self.gram), self.context.clone());
        let for_cache = context.memory - context.memory / 8;
        let demand = Demand { rows: self.rows.len(), fits: FOLDS, precision: self.precision };
        if let Some(cache) = planner::cache(&gram, demand, for_cache, || vec![self.rows.clone()]) {
            gram = Arc::new(cache);
            context.memory -= for_cache;
        }
        let whole = Subproblem { gram: &gram, context: &context, ..self.clone() };
        let mut fit = whole.solve()?;

        let calibrated = context.in_time(whole.calibrate(&fit, folds))?;
        let (calibration, is_late) =
            calibrated.unwrap_or((guess(self.svm.formulation.task()), true));
        if is_late {
            fit.report.status = Status::TimeLimit;
        }
        Ok(Fit { calibration, ..fit })
    }

    /// The calibration of `fit`, and whether the time limit ended a fold early.
    fn calibrate(
        &self,
        fit: &Fit,
        folds: &CalibrationFolds,
    ) -> Result<(Option<Calibration>, bool)> {
        self.context.check()?;
        let mut refits = Refits::new(self, fit, folds)?;
        let mut predict = |kept: Option<&[usize]>, held: &[usize]| refits.predict(kept, held);
        let calibrator =
            Calibrator { folds, rows: &self.rows, targets: &self.targets, weights: self.weights };
        let calibration = calibrator.for_task(self.svm.formulation.task(), &mut predict)?;
        Ok((calibration, refits.ran_out_of_time))
    }
}

/// What stands in for the calibration of a function that there was no time to calibrate.
pub(super) fn guess(task: Task) -> Option<Calibration> {
    match task {
        Task::Classify => Some(Calibration::Sigmoids(vec![GUESS])),
        Task::Regress | Task::Detect | Task::Embed => None,
    }
}

/// Gives the head a guess for every function, since the time has run out.
pub(in crate::learner) fn guess_calibration(fitted: &mut Fitted) -> Result<()> {
    fitted.report.status = Status::TimeLimit;
    attach(vec![guess(fitted.head.task()); fitted.expansion.intercepts.len()], fitted)
}

/// Gives the model's head the calibration of each of its functions.
pub(super) fn attach(mut each: Vec<Option<Calibration>>, fitted: &mut Fitted) -> Result<()> {
    let sigmoid = |own: &Option<Calibration>| match own {
        Some(Calibration::Sigmoids(own)) => own[0],
        _ => CERTAIN,
    };
    let is_guessed = each.contains(&guess(fitted.head.task()));
    let calibration = match fitted.head.task() {
        Task::Classify => Some(Calibration::Sigmoids(each.iter().map(sigmoid).collect())),
        Task::Regress | Task::Detect | Task::Embed => each.swap_remove(0),
    };
    if is_guessed && fitted.report.status == Status::TimeLimit {
        let outcome = if calibration.is_some() { "they are only rough" } else { "there are none" };
        fitted.notices.push(format!(
            "the time limit came before the probabilities were calibrated, so {outcome}; allow \
             more time"
        ));
    } else if calibration.is_none() {
        fitted.notices.push(
            "the model has no probabilities, which need 5 training rows on each side of the \
             boundary; give more rows, or move nu towards 0.5"
                .into(),
        );
    }
    fitted.head.calibrate(calibration)
}
