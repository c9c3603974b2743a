//! Scores learners on folds that are made ready once, for any number of rounds.

use super::experiment::Experiment;
use super::run::try_all;
use super::scores::Scores;
use super::trial::Trial;
use crate::data::Affine;
use crate::dataset::Prepared;
use crate::evaluation::Predictions;
use crate::{Dataset, Error, Folds, Learner, Matrix, Metric, Options, Result, Target, memory};

/// Rows that are wider than this are sparse, and take no more room than this many numbers.
const MOST_STORED_COLUMNS: usize = 1 << 12;

pub(super) struct Validator {
    experiments: Vec<Experiment>,
    /// For each fold, the held-out targets, and how the fit's targets were scaled.
    truths: Vec<(Target, Vec<Affine>)>,
}

impl Validator {
    /// Folds of rows that need no preparing, and so can share their kernel values.
    pub(super) fn of_samples(experiment: Experiment, folds: &Folds) -> Result<Self> {
        let experiment = experiment.split_by(folds.clone())?;
        let truths = folds.splits().iter().map(|split| experiment.target.select(&split.test));
        let truths = truths.map(|truth| (truth, Vec::new())).collect();
        Ok(Self { experiments: vec![experiment], truths })
    }

    /// Folds of raw rows, each prepared by its own training rows.
    pub(super) fn of_dataset(dataset: &Dataset, folds: &Folds) -> Result<Self> {
        if folds.rows() != dataset.rows() {
            return Err(Error::Data(format!(
                "the folds split {} rows, and the data set has {}; make them with `Dataset::folds`",
                folds.rows(),
                dataset.rows()
            )));
        }
        let (whole, target) = (dataset.prepared()?, dataset.target());
        let experiment = |rows: &Prepared| {
            Experiment::new(rows.samples.clone(), rows.target.clone(), rows.weights.clone())
        };
        let truth = |test: &[u32], fitted: &Prepared| {
            (target.select(test), fitted.preparation.targets().to_vec())
        };
        if whole.preparation.leaves_values_alone() && whole.findings.notices().is_empty() {
            let truths = folds.splits().iter().map(|split| truth(&split.test, whole)).collect();
            let experiments =
                vec![experiment(whole).respecting(dataset.splitting()).split_by(folds.clone())?];
            return Ok(Self { experiments, truths });
        }
        let (count, width) = (folds.splits().len(), whole.samples.numbers().columns());
        let bytes =
            8.0 * count as f64 * dataset.rows() as f64 * width.min(MOST_STORED_COLUMNS) as f64;
        let what = format!("a scaled copy of the rows for each of {count} folds");
        memory::reserve(bytes, &what, "use fewer")?;
        let (mut experiments, mut truths) = (Vec::new(), Vec::new());
        for split in folds.splits() {
            let train = dataset.part(&split.train);
            let fitted = train.prepared()?;
            let test = dataset.part(&split.test).prepared_by(&fitted.preparation)?;
            experiments
                .push(experiment(fitted).respecting(train.splitting()).judged_on(test, None));
            truths.push(truth(&split.test, fitted));
        }
        Ok(Self { experiments, truths })
    }

    /// For each learner, its scores by each of `metrics`, or why it could not be trained.
    pub(super) fn scores(
        &self,
        learners: &[Learner],
        metrics: &[Metric],
        options: &Options,
    ) -> Result<Vec<Result<Vec<Scores>>>> {
        let score = |fold: usize, trial: Trial| {
            let (truth, affines) = &self.truths[fold];
            let mut predictions = Predictions::new(&trial.head, metrics);
            predictions.add(&in_own_units(trial.test_values, affines)?, truth)?;
            let scores = metrics.iter().map(|&metric| predictions.score(metric));
            Ok((scores.collect::<Vec<_>>(), trial.record.report.status))
        };
        let by_metric = |folds: Vec<Result<_>>| {
            let folds: Vec<(Vec<f64>, _)> = folds.into_iter().collect::<Result<_>>()?;
            let scores =
                |at: usize| Scores::new(folds.iter().map(|(scores, status)| (scores[at], *status)));
            Ok((0..metrics.len()).map(scores).collect())
        };
        let experiments: Vec<_> = self.experiments.iter().collect();
        let found = try_all(learners, &experiments, false, options, score)?;
        Ok(found.into_iter().map(by_metric).collect())
    }

    /// The decision values of each fold's held-out rows, in the target's own units. The folds share
    /// the time limit equally, and one that it cuts off has none.
    pub(super) fn values(
        &self,
        mut learner: Learner,
        options: &Options,
    ) -> Result<Vec<Option<Matrix>>> {
        learner.options_mut().time_limit =
            options.time_limit.map(|all| all / self.truths.len() as u32);
        let values =
            |fold: usize, trial: Trial| in_own_units(trial.test_values, &self.truths[fold].1);
        let experiments: Vec<_> = self.experiments.iter().collect();
        let folds = try_all(&[learner], &experiments, false, options, values)?.remove(0);
        let in_time = |fold| match fold {
            Ok(values) => Ok(Some(values)),
            Err(Error::Cancelled) => Ok(None),
            Err(error) => Err(Error::within(error, "a fold could not be trained")),
        };
        let folds = folds.into_iter().map(in_time).collect::<Result<Vec<_>>>()?;
        if folds.iter().all(Option::is_none) {
            let problem = "the time ran out before any fold was trained; raise `time_limit`";
            return Err(Error::TimeLimit(problem.into()));
        }
        Ok(folds)
    }

    /// As [`Validator::scores`], by one metric.
    pub(super) fn scores_by(
        &self,
        learners: &[Learner],
        metric: Metric,
        options: &Options,
    ) -> Result<Vec<Result<Scores>>> {
        let found = self.scores(learners, &[metric], options)?;
        Ok(found.into_iter().map(|scores| scores.map(|mut all| all.remove(0))).collect())
    }
}

fn in_own_units(values: Matrix, affines: &[Affine]) -> Result<Matrix> {
    if affines.is_empty() {
        return Ok(values);
    }
    let undone =
        values.to_vec().into_iter().zip(affines.iter().cycle()).map(|(y, affine)| affine.undo(y));
    Matrix::dense(values.rows(), values.columns(), undone.collect())
}
