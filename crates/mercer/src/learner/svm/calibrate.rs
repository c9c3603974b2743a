//! Fits a function and then its folds, which start from its solution and read its kernel values.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;

use super::refits::Refits;
use super::{Fit, Formulation, Subproblem};
use crate::gram::{Cached, Precision};
use crate::learner::probability::{CERTAIN, Calibrator, Dealing, FOLDS, deal};
use crate::learner::{Training, pairs_of};
use crate::model::{Calibration, Head};
use crate::solver::Status;
use crate::{Error, Matrix, Model, Result, Target};

impl Subproblem<'_> {
    /// As [`Subproblem::solve`], with the function's calibration if there is a `dealing`.
    pub(super) fn solve_calibrated(&self, dealing: Option<&Dealing>) -> Result<Fit> {
        let Some(dealing) = dealing else { return self.solve() };
        let (mut gram, mut context) = (Arc::clone(self.gram), self.context.clone());
        let for_cache = context.memory - context.memory / 8;
        if self.precision == Precision::Single
            && Cached::pays_over(FOLDS, gram.as_ref(), self.rows.len(), for_cache)
        {
            gram = Arc::new(Cached::new(gram, vec![self.rows.clone()], for_cache));
            context.memory -= for_cache;
        }
        let whole = Subproblem { gram: &gram, context: &context, ..self.clone() };
        let mut fit = whole.solve()?;

        let mut folds = Refits::new(&whole, &fit, dealing)?;
        let predict = |kept: Option<&[usize]>, held: &[usize]| folds.predict(kept, held);
        let calibrator =
            Calibrator { dealing, rows: &self.rows, targets: &self.targets, weights: self.weights };
        let calibration = match self.svm.formulation {
            Formulation::Svc { .. } | Formulation::NuSvc { .. } => {
                Some(Calibration::Sigmoids(vec![calibrator.sigmoid(predict)?]))
            }
            Formulation::Svr { .. } | Formulation::NuSvr { .. } => {
                Some(calibrator.laplace_scale(predict)?)
            }
            Formulation::OneClass { .. } => calibrator.density_marks(predict)?,
        };
        if folds.ran_out_of_time {
            fit.report.status = Status::TimeLimit;
        }
        Ok(Fit { calibration, ..fit })
    }
}

/// What `fit` makes of `training`, calibrated by running it again on the folds. This is for fits
/// that have no solution or kernel values to pass on.
pub(super) fn by_refitting(
    training: Training,
    y: &Target,
    fit: impl Fn(Training) -> Result<Model>,
) -> Result<Model> {
    if training.remote.is_some() {
        return Err(Error::parameter("probability", "off for rows that lie on a cluster", "on"));
    }
    let Training { samples, weights, context, .. } = &training;
    let (model, dealing) = (fit(training.clone())?, deal(samples, y, weights, context.seed()));
    let (mut parts, weighted) = (model.parts().clone(), training.weighted_rows());
    // For each fold that is needed, its rows and the values there of every function.
    let mut folds: BTreeMap<u8, (Vec<u32>, Matrix)> = BTreeMap::new();
    let mut values = |function: usize, rows: Vec<u32>, is_held_out: bool| -> Result<Vec<f64>> {
        if !is_held_out {
            let all = model.decision_values(samples.select(&rows))?;
            return Ok((0..rows.len()).map(|at| all.row(at).get(function)).collect());
        }
        let (held, all) = match folds.entry(dealing.fold(rows[0])) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let held: Vec<u32> = weighted
                    .iter()
                    .copied()
                    .filter(|&row| dealing.fold(row) == *slot.key())
                    .collect();
                let mut rest = training.clone();
                held.iter().for_each(|&row| rest.weights[row as usize] = 0.0);
                let all = fit(rest)?.decision_values(samples.select(&held))?;
                slot.insert((held, all))
            }
        };
        Ok(rows
            .iter()
            .map(|row| all.row(held.partition_point(|other| other < row)).get(function))
            .collect())
    };
    let mut calibrate = |function: usize, (rows, targets): (Vec<u32>, Vec<f64>)| {
        let calibrator = Calibrator { dealing: &dealing, rows: &rows, targets: &targets, weights };
        let predict = |kept: Option<&[usize]>, held: &[usize]| {
            values(function, held.iter().map(|&at| rows[at]).collect(), kept.is_some())
        };
        let calibration = match y {
            Target::Classes(_) if !(targets.contains(&1.0) && targets.contains(&-1.0)) => None,
            Target::Classes(_) => Some(Calibration::Sigmoids(vec![calibrator.sigmoid(predict)?])),
            Target::Values(_) => Some(calibrator.laplace_scale(predict)?),
            Target::None => calibrator.density_marks(predict)?,
        };
        Ok(Fit { calibration, ..Fit::default() })
    };
    let fits: Vec<Fit> = match y {
        Target::Classes(labels) => {
            let signed = |pair: [usize; 2]| {
                let sign = |row: u32| {
                    pair.iter().position(|&class| class == labels.indices()[row as usize] as usize)
                };
                weighted.iter().filter_map(|&row| Some((row, [-1.0, 1.0][sign(row)?]))).unzip()
            };
            let pairs = pairs_of(labels.classes().len()).enumerate();
            pairs
                .map(|(function, pair)| calibrate(function, signed(pair)))
                .collect::<Result<_>>()?
        }
        Target::Values(y) => vec![calibrate(
            0,
            weighted.iter().map(|&row| (row, y.row(row as usize).get(0))).unzip(),
        )?],
        Target::None => vec![calibrate(0, weighted.iter().map(|&row| (row, 0.0)).unzip())?],
    };
    parts.head.calibrate(joined(&fits, &parts.head, &mut parts.record.notices))?;
    parts.record.report.seconds = context.seconds();
    Model::from_parts(parts)
}

/// The model's calibration, from those of its functions.
pub(super) fn joined(fits: &[Fit], head: &Head, notices: &mut Vec<String>) -> Option<Calibration> {
    if let Head::Vote(_) = head {
        let sigmoid = |fit: &Fit| match &fit.calibration {
            Some(Calibration::Sigmoids(own)) => own[0],
            _ => CERTAIN,
        };
        return Some(Calibration::Sigmoids(fits.iter().map(sigmoid).collect()));
    }
    if fits[0].calibration.is_none() {
        notices.push(
            "the model has no probabilities, which need 5 training rows on each side of the \
             boundary; give more rows, or move nu towards 0.5"
                .into(),
        );
    }
    fits[0].calibration.clone()
}
