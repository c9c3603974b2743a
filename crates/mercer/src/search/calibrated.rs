//! A fit that also learns, from folds, how far it can be trusted.

use std::time::Instant;

use super::experiment::Experiment;
use super::validator::Validator;
use crate::evaluation::Splitting;
use crate::learner::{HeldOut, KernelSource};
use crate::model::{Parameter, Task};
use crate::{Dataset, Error, Folds, Learner, Model, Result, Samples, Target, Threshold};

/// Trains a learner on all the rows, and calibrates it on its predictions out of fold.
///
/// A regression gets [intervals](Model::predict_intervals). A classifier gets
/// [probabilities](Model::probabilities), and perhaps a [threshold](Calibrated::threshold).
///
/// The learner's [`Options`](crate::Options) seed the folds, and bound and watch all the fits
/// together.
///
/// ```
/// use mercer::{Calibrated, Dataset, Kernel, Svr, Table, TableColumn};
///
/// let x: Vec<f64> = (0..200).map(|row| f64::from(row) / 20.0).collect();
/// let y = x.iter().map(|x| x.sin() + 0.3 * (997.0 * x).sin()).collect();
/// let table = Table::new(vec![TableColumn::numbers("x", x), TableColumn::numbers("y", y)])?;
/// let (train, test) = Dataset::builder(table).target("y").build()?.hold_out(0.25, 0)?;
///
/// let model = Calibrated::new(Svr::new(Kernel::default())).fit(&train)?;
/// assert!(test.evaluate(&model)?.coverage() > Some(0.75));
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Calibrated {
    learner: Learner,
    folds: Option<Folds>,
    threshold: Option<Threshold>,
}

/// The training rows, raw or as the kernel takes them.
#[derive(Clone, Copy)]
enum Rows<'a> {
    Raw(&'a Dataset),
    Prepared(&'a Samples, Option<&'a [f64]>),
}

impl Calibrated {
    /// Calibrates `learner`, which has to be a classifier or a regression.
    pub fn new(learner: impl Into<Learner>) -> Self {
        Self { learner: learner.into(), folds: None, threshold: None }
    }

    /// The folds to predict. The default is five from [`Dataset::folds`], or fewer if there are not
    /// so many groups.
    pub fn folds(mut self, folds: Folds) -> Self {
        self.folds = Some(folds);
        self
    }

    /// The probability from which the second of two classes is given, or the metric to choose it by.
    pub fn threshold(mut self, threshold: impl Into<Threshold>) -> Self {
        self.threshold = Some(threshold.into());
        self
    }

    /// As [`Dataset::fit`]. Each fold is prepared by its own training rows.
    pub fn fit(&self, dataset: &Dataset) -> Result<Model> {
        let dataset = dataset.for_learner(&self.learner)?;
        self.fit_any(Rows::Raw(&dataset), &dataset.target())
    }

    /// As [`Learner::fit`], for rows that need no preparing.
    pub fn fit_rows(
        &self,
        x: impl Into<Samples>,
        y: &Target,
        weights: Option<&[f64]>,
    ) -> Result<Model> {
        self.fit_any(Rows::Prepared(&x.into(), weights), y)
    }

    fn fit_any(&self, rows: Rows, target: &Target) -> Result<Model> {
        let (started, about) = (Instant::now(), self.learner.about());
        self.threshold.iter().try_for_each(|threshold| threshold.check(target))?;
        if !matches!(about.task, Task::Classify | Task::Regress) {
            let problem = format!("{} has no target, and so no errors to learn from", about.kind);
            return Err(Error::Unsupported(problem));
        }
        if about.kernel == KernelSource::Learned {
            let learner =
                self.learner.clone().with_folds(self.folds.clone()).with_threshold(self.threshold);
            return rows.fit(learner, target);
        }
        let folds = self.folds.clone().map_or_else(|| self.default_folds(rows, target), Ok)?;
        if let Some(count) = target.rows().filter(|&count| count != folds.rows()) {
            return Err(Error::Data(format!(
                "the folds split {} rows, and there are {count}; make the folds of these rows",
                folds.rows()
            )));
        }
        let plain = self.learner.clone().without_parameter("probability");
        // An SVM's own calibration is quicker, but it makes its own folds.
        let calibrates_itself = about.task == Task::Classify
            && about.parameter("probability").is_some()
            && *folds.splitting() == Splitting::Shuffled;
        let mut whole = match calibrates_itself {
            true => plain.clone().with_parameter("probability", Parameter::Flag(true))?,
            false => plain.clone(),
        };
        let is_chosen = matches!(self.threshold, Some(Threshold::BestFor(_)));
        let limit = self.learner.options().time_limit;
        if is_chosen || !calibrates_itself {
            whole.options_mut().time_limit = limit.map(|limit| limit / 2);
        }
        let model = rows.fit(whole, target)?;
        match self.threshold {
            Some(Threshold::At(at)) if model.has_probabilities() => {
                return model.with_threshold(at);
            }
            None if model.has_probabilities() => return Ok(model),
            _ => {}
        }

        let options_now = || {
            let mut options = self.learner.options().clone();
            options.time_limit = limit.map(|limit| limit.saturating_sub(started.elapsed()));
            options
        };
        let (samples, weights) = rows.prepared()?;
        let mut held_out = HeldOut::new(samples, target, weights, Some(&folds));
        let values = rows.validator(target, &folds)?.values(plain, &options_now())?;
        for (split, values) in folds.splits().iter().zip(values) {
            values.iter().for_each(|values| held_out.add(&split.test, &values.to_vec()));
        }
        held_out.calibrate(&model, self.threshold, &options_now())
    }

    fn default_folds(&self, rows: Rows, target: &Target) -> Result<Folds> {
        let (splitting, rows) = match rows {
            Rows::Raw(dataset) => (dataset.splitting(), dataset.rows()),
            Rows::Prepared(samples, _) => (Splitting::Shuffled, samples.rows()),
        };
        splitting.folds(target, rows, splitting.usual_folds(rows), self.learner.options().seed)
    }
}

impl<'a> Rows<'a> {
    fn fit(self, learner: Learner, target: &Target) -> Result<Model> {
        match self {
            Self::Raw(dataset) => dataset.fit(learner),
            Self::Prepared(samples, weights) => learner.fit(samples, target, weights),
        }
    }

    /// The rows as the model of them all sees them, and their weights.
    fn prepared(self) -> Result<(&'a Samples, Option<&'a [f64]>)> {
        match self {
            Self::Raw(dataset) => {
                dataset.prepared().map(|all| (&all.samples, all.weights.as_deref()))
            }
            Self::Prepared(samples, weights) => Ok((samples, weights)),
        }
    }

    fn validator(self, target: &Target, folds: &Folds) -> Result<Validator> {
        match self {
            Self::Raw(dataset) => Validator::of_dataset(dataset, folds),
            Self::Prepared(samples, weights) => {
                let weights = weights.map(<[f64]>::to_vec);
                Validator::of_samples(
                    Experiment::new(samples.clone(), target.clone(), weights),
                    folds,
                )
            }
        }
    }
}
