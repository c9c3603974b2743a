//! The search for a learner's best setting.

use std::time::Instant;

use super::axes::Axis;
use super::climb::{climb, combinations};
use super::grid::{self, grid_error, set_automatic, set_listed};
use super::rounds::Rounds;
use super::tuning::Tuning;
use super::validator::Validator;
use crate::model::Parameter;
use crate::{Dataset, Error, Folds, Learner, Metric, Result};

/// Chooses a learner's parameters by cross-validation on a [`Dataset`].
///
/// Without a [`grid`](Tuner::grid), it searches the learner's main parameter (C, α or ν), unless
/// that was set, and any γ or σ that the kernel leaves to the data. It starts from a coarse range that the
/// data suggests, widens it while the best setting lies on an edge, and then tries that setting's
/// neighbours.
///
/// The learner's [`Options`](crate::Options) seed the folds, and bound and watch the whole search.
/// At the time limit, it ends with the best setting so far.
///
/// ```
/// use mercer::{Dataset, Kernel, Metric, Svr, Table, TableColumn, Tuner};
///
/// let x: Vec<f64> = (0..60).map(|row| f64::from(row) / 7.0).collect();
/// let y = x.iter().map(|x| 100.0 * x.sin()).collect();
/// let table = Table::new(vec![TableColumn::numbers("x", x), TableColumn::numbers("y", y)])?;
/// let (train, test) = Dataset::builder(table).target("y").build()?.hold_out(0.2, 0)?;
///
/// let tuning = Tuner::new(Svr::new(Kernel::default())).metric(Metric::Rmse).tune(&train)?;
/// assert_eq!(tuning.parameters(), ["C", "gamma"]);
/// let model = train.fit(tuning.learner())?;
/// assert!(test.evaluate(&model)?.score(Metric::R2) > Some(0.95));
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Tuner {
    learner: Learner,
    metric: Option<Metric>,
    folds: Option<Folds>,
    grid: Vec<(String, Vec<f64>)>,
}

impl Tuner {
    /// A search that varies `learner`. The parameters that are not searched keep their values.
    pub fn new(learner: impl Into<Learner>) -> Self {
        Self { learner: learner.into(), metric: None, folds: None, grid: Vec::new() }
    }

    /// What to rank the settings by. The default is accuracy for classes, and R² for regression.
    pub fn metric(mut self, metric: Metric) -> Self {
        self.metric = Some(metric);
        self
    }

    /// The folds to score on. The default is five from [`Dataset::folds`].
    pub fn folds(mut self, folds: Folds) -> Self {
        self.folds = Some(folds);
        self
    }

    /// Tries exactly these values of a parameter of the learner or its kernel, such as `C` or
    /// `gamma`. Call it once for each parameter, and every combination is tried.
    ///
    /// A bare name sets that parameter throughout the kernel, and a path sets one: `k1.gamma` and
    /// `k2.gamma` are the halves of `rbf() + rbf()`. A name that both the learner and the kernel have
    /// means the learner's, and with `kernel.` before it the kernel's.
    ///
    /// `class_weight` is the weight of the second of two classes, and `class_weight.LABEL` that of any
    /// class. `class_balance` goes from equal weights at 0 to balanced ones at 1.
    pub fn grid(
        mut self,
        parameter: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        self.grid.push((parameter.into(), values.into_iter().collect()));
        self
    }

    /// Runs the search. Each fold is prepared by its own training rows.
    ///
    /// A setting that cannot be trained is passed over, and it is an error only if none can be.
    pub fn tune(&self, dataset: &Dataset) -> Result<Tuning> {
        let (started, dataset) = (Instant::now(), dataset.for_learner(&self.learner)?);
        let (target, about) = (dataset.target(), self.learner.about());
        if !about.task.needs_target() {
            let problem = format!(
                "{} has no target, so there is no score to tune its parameters by; choose them \
                 yourself, and train it",
                about.kind
            );
            return Err(Error::Parameter { name: "learner", problem });
        }
        let metric = self.metric.unwrap_or(Metric::all_for(&target)?[0]);
        metric.check(&target)?;
        grid::check(&self.learner, &self.grid, &target)?;
        let folds = match &self.folds {
            Some(folds) => folds.clone(),
            None => dataset.folds(dataset.usual_folds(), self.learner.options().seed)?,
        };
        let validator = Validator::of_dataset(&dataset, &folds)?;
        let mut learner = self.learner.clone();
        if metric.reads_probabilities() && learner.about().parameter("probability").is_some() {
            learner = learner.with_parameter("probability", Parameter::Flag(true))?;
        }
        if self.grid.is_empty() {
            let axes = self.automatic_axes(&dataset)?;
            let names = axes.iter().map(|axis| axis.name.into()).collect();
            let mut rounds =
                Rounds::new(&learner, names, &set_automatic, &validator, metric, started);
            let best = climb(&axes, |stage, settings| rounds.score(stage, settings))?;
            rounds.finish(best)
        } else {
            let (names, lists): (Vec<_>, Vec<_>) = self.grid.iter().cloned().unzip();
            let set =
                |learner: &Learner, setting: &[(&str, f64)]| set_listed(learner, setting, &target);
            let mut rounds = Rounds::new(&learner, names, &set, &validator, metric, started);
            rounds.score("searching", &combinations(lists))?;
            rounds.finish(None)
        }
    }

    fn automatic_axes(&self, dataset: &Dataset) -> Result<Vec<Axis>> {
        let axes = Axis::all_for(&self.learner, dataset.prepared()?)?;
        if axes.is_empty() {
            return Err(grid_error(
                "is needed, since the settings leave nothing to search; list values with it, or \
                 score this one setting with `cross_validate`"
                    .into(),
            ));
        }
        Ok(axes)
    }
}
