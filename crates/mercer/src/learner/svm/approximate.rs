//! The SVMs on landmarks: the loss that each then has, and its calibration by fresh fits.

use std::collections::btree_map::{BTreeMap, Entry};

use super::{Formulation, Svm, calibrate, head_for};
use crate::context::Context;
use crate::learner::landmarks::{self, Aim};
use crate::learner::probability::{CalibrationFolds, Calibrator};
use crate::learner::{Fitted, Training, pairs_of};
use crate::model::Calibration;
use crate::solver::watch::Limits;
use crate::{Error, Matrix, Model, Result, Target};

const DEFAULT_STEPS: u64 = 1000;

impl Svm {
    pub(super) fn train_on_landmarks(
        &self,
        count: u64,
        data: &Training,
        context: &Context,
    ) -> Result<Fitted> {
        if self.probability && data.remote.is_some() {
            return Err(Error::parameter(
                "probability",
                "off for rows that lie on a cluster",
                "on",
            ));
        }
        let fit = |data: &Training| self.solve_on_landmarks(count, data, context);
        let mut fitted = fit(data)?;
        if self.probability {
            let whole = fitted.clone().into_model(data, context)?;
            let refit = |rest: &Training| fit(rest)?.into_model(rest, context);
            let folds = CalibrationFolds::new(data, context.seed());
            let folds = Folds { data, folds: &folds, whole, refit, values: BTreeMap::new() };
            match context.in_time(folds.calibrate())? {
                Some(calibrations) => calibrate::attach(calibrations, &mut fitted)?,
                None => calibrate::guess_calibration(&mut fitted)?,
            }
        }
        Ok(fitted)
    }

    fn solve_on_landmarks(&self, count: u64, data: &Training, context: &Context) -> Result<Fitted> {
        let targets;
        let aim = match self.formulation {
            Formulation::Svc { c: f64::INFINITY } | Formulation::Svr { c: f64::INFINITY, .. } => {
                return Err(Error::parameter("C", "finite for a fit on landmarks", "inf"));
            }
            Formulation::Svc { c } => Aim::Classes { y: data.target.labels()?, c },
            Formulation::Svr { c, epsilon } => {
                targets = [data.target.single()?];
                Aim::Values { targets: &targets, costs: vec![c], epsilon, intercept: true }
            }
            Formulation::OneClass { nu } => Aim::Outliers { nu },
            Formulation::NuSvc { .. } | Formulation::NuSvr { .. } => {
                unreachable!("their descriptions have no landmarks")
            }
        };
        let limits = Limits { tol: self.tol, max_iter: self.max_iter.unwrap_or(DEFAULT_STEPS) };
        let (mut fitted, unit) =
            landmarks::fit(data, (count, &aim, limits), head_for(data.target), context)?;
        fitted.expansion.set_svm_tolerance(fitted.head.task(), self.tol, unit);
        Ok(fitted)
    }
}

/// The values of every function on each fold, from a fit without that fold.
struct Folds<'a, F> {
    data: &'a Training<'a>,
    folds: &'a CalibrationFolds,
    /// The fit on all the rows.
    whole: Model,
    refit: F,
    /// For each fold that has been needed, its rows and their decision values.
    values: BTreeMap<u8, (Vec<u32>, Matrix)>,
}

impl<F: Fn(&Training) -> Result<Model>> Folds<'_, F> {
    /// The calibration of each function.
    fn calibrate(mut self) -> Result<Vec<Option<Calibration>>> {
        let (data, weighted) = (self.data, self.data.weighted_rows());
        let with_targets = |target: &dyn Fn(usize) -> Option<f64>| {
            weighted.iter().filter_map(|&row| Some((row, target(row as usize)?))).unzip()
        };
        let labels = match data.target {
            Target::Classes(labels) => labels,
            Target::Values(y) => {
                return Ok(vec![self.one(0, with_targets(&|row| Some(y.row(row).get(0))))?]);
            }
            Target::None => return Ok(vec![self.one(0, with_targets(&|_| Some(0.0)))?]),
        };
        let each = pairs_of(labels.classes().len()).enumerate().map(|(function, pair)| {
            let side = |row: usize| pair.iter().position(|&c| c == labels.indices()[row] as usize);
            let (rows, signs): (_, Vec<f64>) = with_targets(&|row| Some([-1.0, 1.0][side(row)?]));
            let has_both = signs.contains(&1.0) && signs.contains(&-1.0);
            if has_both { self.one(function, (rows, signs)) } else { Ok(None) }
        });
        each.collect()
    }

    fn one(
        &mut self,
        function: usize,
        (rows, targets): (Vec<u32>, Vec<f64>),
    ) -> Result<Option<Calibration>> {
        let (data, folds) = (self.data, self.folds);
        let calibrator =
            Calibrator { folds, rows: &rows, targets: &targets, weights: &data.weights };
        calibrator.for_task(
            data.settings.about.task,
            &mut |kept: Option<&[usize]>, held: &[usize]| {
                let held: Vec<u32> = held.iter().map(|&at| rows[at]).collect();
                if kept.is_some() {
                    return self.held_out(function, &held);
                }
                let all = self.whole.decision_values(data.samples.select(&held))?;
                Ok((0..held.len()).map(|at| all.row(at).get(function)).collect())
            },
        )
    }

    /// The values of one function on `rows`, which are all of one fold.
    fn held_out(&mut self, function: usize, rows: &[u32]) -> Result<Vec<f64>> {
        let fold = self.folds.of(rows[0]);
        let (held, all) = match self.values.entry(fold) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let (mut held, mut rest) = (self.data.weighted_rows(), self.data.clone());
                held.retain(|&row| self.folds.of(row) == fold);
                held.iter().for_each(|&row| rest.weights[row as usize] = 0.0);
                let all = (self.refit)(&rest)?.decision_values(rest.samples.select(&held))?;
                slot.insert((held, all))
            }
        };
        let value = |row| all.row(held.partition_point(|other| other < row)).get(function);
        Ok(rows.iter().map(value).collect())
    }
}
