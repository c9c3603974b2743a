//! Fits a function and then its folds, which start from its solution and read its kernel values.

use std::sync::Arc;

use super::refits::Refits;
use super::{Fit, Subproblem};
use crate::gram::planner::{self, Demand};
use crate::learner::Fitted;
use crate::learner::probability::{CERTAIN, CalibrationFolds, Calibrator, FOLDS};
use crate::model::{Calibration, Task};
use crate::{Result, Status};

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

        let mut refits = Refits::new(&whole, &fit, folds)?;
        let predict = |kept: Option<&[usize]>, held: &[usize]| refits.predict(kept, held);
        let calibrator =
            Calibrator { folds, rows: &self.rows, targets: &self.targets, weights: self.weights };
        let calibration = calibrator.for_task(self.svm.formulation.task(), predict)?;
        if refits.ran_out_of_time {
            fit.report.status = Status::TimeLimit;
        }
        Ok(Fit { calibration, ..fit })
    }
}

/// Gives the model's head the calibration of each of its functions.
pub(super) fn attach(mut each: Vec<Option<Calibration>>, fitted: &mut Fitted) -> Result<()> {
    let sigmoid = |own: &Option<Calibration>| match own {
        Some(Calibration::Sigmoids(own)) => own[0],
        _ => CERTAIN,
    };
    let calibration = match fitted.head.task() {
        Task::Classify => Some(Calibration::Sigmoids(each.iter().map(sigmoid).collect())),
        Task::Regress | Task::Detect => each.swap_remove(0),
    };
    if calibration.is_none() {
        fitted.notices.push(
            "the model has no probabilities, which need 5 training rows on each side of the \
             boundary; give more rows, or move nu towards 0.5"
                .into(),
        );
    }
    fitted.head.calibrate(calibration)
}
