//! Cross-validation of a data set, each fold scaled by its own training rows.

use anyhow::{Context, Result, bail};
use mercer::internal::{Affine, Experiment, Findings, Trial, try_all};
use mercer::{Error, Folds, Learner, Matrix, Metric, Options, Scores, Target};
use serde_json::{Value, json};

use crate::Session;
use crate::failure::{advice, usage};
use crate::text::{counted, rounded};
use crate::training::{Dataset, Prepared};

pub(crate) struct Validation {
    experiments: Vec<Experiment>,
    /// For each fold, the held-out targets, and how the fit's targets were scaled.
    truths: Vec<(Target, Vec<Affine>)>,
}

impl Validation {
    /// Makes `count` folds of the given `rows` of `dataset`, or of all. Together they are `whole`.
    pub(crate) fn new(
        dataset: &Dataset,
        (rows, whole): (Option<&[u32]>, &Prepared),
        count: usize,
        seed: u64,
    ) -> Result<Self> {
        if dataset.goal.target == Target::None {
            return Err(usage(
                "one-class has no target to score its folds by; use train without --folds",
            ));
        }
        let total = whole.samples.rows();
        if !(2..=total).contains(&count) {
            let rows = counted(total, "row");
            return Err(usage(format!(
                "--folds must be 2 or more and at most the {rows}, not {count}"
            )));
        }
        let folds = Folds::for_target(&whole.target, total, count, seed)?;
        let in_file = |some: &[u32]| -> Vec<u32> {
            some.iter().map(|&at| rows.map_or(at, |rows| rows[at as usize])).collect()
        };
        let truth = |rows: &[u32], fitted: &Prepared| {
            (dataset.target(&in_file(rows)), fitted.preparation.targets().to_vec())
        };
        let experiment = |rows: &Prepared| {
            Experiment::new(rows.samples.clone(), rows.target.clone(), rows.weights.clone())
        };
        // Where the rows are used as they are, the folds can share their kernel values.
        if whole.preparation.leaves_values_alone() && whole.findings.notices().is_empty() {
            let truths = folds.splits().iter().map(|split| truth(&split.test, whole)).collect();
            return Ok(Self { experiments: vec![experiment(whole).split_by(folds)?], truths });
        }
        let bytes = 8.0
            * count as f64
            * total as f64
            * whole.samples.numbers().columns().min(1 << 12) as f64;
        mercer::internal::reserve(
            bytes,
            &format!("a scaled copy of the rows for each of {count} folds"),
            "use fewer",
        )?;
        let (mut experiments, mut truths) = (Vec::new(), Vec::new());
        for split in folds.splits() {
            let fitted = dataset.prepare(Some(&in_file(&split.train)))?;
            let unseen = dataset.samples(
                &fitted.preparation,
                &in_file(&split.test),
                &mut Findings::default(),
            )?;
            experiments.push(experiment(&fitted).judged_on(unseen, None));
            truths.push(truth(&split.test, &fitted));
        }
        Ok(Self { experiments, truths })
    }

    /// How `learner` does by every metric that suits the target, in words and in JSON.
    pub(crate) fn describe(&self, learner: &Learner, session: &Session) -> Result<(String, Value)> {
        let metrics = Metric::all_for(&self.truths[0].0);
        let scores = match self
            .scores(std::slice::from_ref(learner), metrics, &session.options(false))?
            .remove(0)
        {
            Err(Error::Cancelled) => {
                bail!("the time ran out before every fold was trained; raise --time-limit")
            }
            scores => scores.context("a fold could not be trained")?,
        };
        if let Some(advice) = advice(scores[0].status()) {
            session.warn(format_args!("on some folds, {advice}"));
        }
        let (mut words, mut object) = (Vec::new(), json!({ "folds": self.folds() }));
        for (&metric, scores) in metrics.iter().zip(&scores) {
            let spread = if words.is_empty() {
                format!(" ± {}", shown(metric, scores.deviation()))
            } else {
                String::new()
            };
            words.push(format!("{metric} {}{spread}", shown(metric, scores.mean())));
            object[metric.to_string().replace('-', "_")] = json!({
                "score": scores.mean(),
                "deviation": scores.deviation(),
                "fold_scores": scores.folds(),
            });
        }
        Ok((format!("{}: {}", self.folds(), words.join(", ")), object))
    }

    pub(crate) fn folds(&self) -> usize {
        self.truths.len()
    }

    /// For each learner, its scores by each of `metrics`, or why it could not be trained.
    pub(crate) fn scores(
        &self,
        learners: &[Learner],
        metrics: &[Metric],
        options: &Options,
    ) -> Result<Vec<mercer::Result<Vec<Scores>>>> {
        let judge = |fold: usize, trial: Trial| {
            let (truth, affines) = &self.truths[fold];
            let values = in_own_units(trial.test_values, affines)?;
            let scores = metrics.iter().map(|metric| metric.score(&trial.reader, &values, truth));
            Ok((scores.collect::<Vec<_>>(), trial.reader.report().status))
        };
        let experiments: Vec<_> = self.experiments.iter().collect();
        let by_metric = |folds: Vec<mercer::Result<_>>| {
            let folds: Vec<(Vec<f64>, _)> = folds.into_iter().collect::<mercer::Result<_>>()?;
            let scores =
                |at: usize| Scores::new(folds.iter().map(|(scores, status)| (scores[at], *status)));
            Ok((0..metrics.len()).map(scores).collect())
        };
        Ok(try_all(learners, &experiments, false, options, judge)?
            .into_iter()
            .map(by_metric)
            .collect())
    }
}

fn in_own_units(values: Matrix, affines: &[Affine]) -> mercer::Result<Matrix> {
    if affines.is_empty() {
        return Ok(values);
    }
    let undone =
        values.to_vec().into_iter().zip(affines.iter().cycle()).map(|(y, affine)| affine.undo(y));
    Matrix::dense(values.rows(), values.columns(), undone.collect())
}

/// A score as `evaluate` writes it.
pub(crate) fn shown(metric: Metric, score: f64) -> String {
    match metric {
        _ if score.is_nan() => "-".into(),
        Metric::Accuracy | Metric::BalancedAccuracy | Metric::F1 => {
            format!("{:.2}%", 100.0 * score)
        }
        Metric::Auc | Metric::R2 => format!("{score:.4}"),
        _ => rounded(score, 4),
    }
}
