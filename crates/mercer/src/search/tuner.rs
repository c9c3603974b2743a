//! The search for a learner's best setting.

use std::time::Instant;

use super::axes::Axis;
use super::class_weights;
use super::climb::{climb, combinations};
use super::rounds::Rounds;
use super::tuning::Tuning;
use super::validator::Validator;
use crate::learner::Search;
use crate::model::Parameter;
use crate::words::grouped;
use crate::{Dataset, Error, Folds, Learner, Metric, Result, Target};

/// A larger grid is more likely a mistake than a wish, and would not end.
const MOST_CANDIDATES: usize = 20_000;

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
        let target = dataset.target();
        let metric = self.metric.unwrap_or(Metric::all_for(&target)?[0]);
        metric.check(&target)?;
        self.check_grid(&target)?;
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

    fn check_grid(&self, target: &Target) -> Result<()> {
        class_weights::check(&self.learner, &self.grid, target)?;
        let (kind, kernel) = (self.learner.about().kind, self.learner.kernel());
        for (at, (name, values)) in self.grid.iter().enumerate() {
            let problem = if self.grid[..at].iter().any(|earlier| earlier.0 == *name) {
                format!("names {name} twice; list all its values at once")
            } else if !is_own(&self.learner, name)
                && !class_weights::is_named(name)
                && !kernel.has_parameter(name)
            {
                let own: String = searchable(&self.learner).map(|own| format!("{own}, ")).collect();
                format!(
                    "names {name}, which neither {kind} nor {kernel} has; name {own}or a parameter \
                     of the kernel, which has {}",
                    kernel.list_parameter_paths()
                )
            } else if values.is_empty() || values.iter().any(|value| value.is_nan()) {
                format!("must list one or more numbers for {name}, not {values:?}")
            } else {
                continue;
            };
            return Err(grid_error(problem));
        }
        let combinations: f64 = self.grid.iter().map(|(_, values)| values.len() as f64).product();
        if combinations > MOST_CANDIDATES as f64 {
            let most = grouped(MOST_CANDIDATES);
            return Err(grid_error(format!(
                "lists more than {most} combinations; give fewer values"
            )));
        }
        Ok(())
    }
}

/// A grid sets a parameter of the kernel even where the kernel gives it a value.
fn set_listed(learner: &Learner, setting: &[(&str, f64)], target: &Target) -> Result<Learner> {
    let (of_classes, others): (Vec<_>, Vec<_>) =
        setting.iter().partition(|(name, _)| class_weights::is_named(name));
    let (mut learner, of_kernel) = set_own(learner, &others)?;
    class_weights::set(&mut learner, &of_classes, target)?;
    let kernel = learner.kernel().with_parameters(&of_kernel);
    let refused = |error| grid_error(format!("has a value that the kernel refuses: {error}"));
    Ok(learner.with_kernel(kernel.map_err(refused)?))
}

/// The automatic search sets only those parameters that the kernel leaves to the data.
fn set_automatic(learner: &Learner, setting: &[(&str, f64)]) -> Result<Learner> {
    let (learner, of_kernel) = set_own(learner, setting)?;
    Ok(of_kernel.into_iter().fold(learner, |learner, (name, value)| {
        let kernel = learner.kernel().with_open_value(name, value);
        learner.with_kernel(kernel)
    }))
}

/// Sets the learner's own parameters, and returns the rest, which are its kernel's.
fn set_own<'a>(
    learner: &Learner,
    setting: &[(&'a str, f64)],
) -> Result<(Learner, Vec<(&'a str, f64)>)> {
    let (own, others): (Vec<_>, Vec<_>) =
        setting.iter().partition(|(name, _)| is_own(learner, name));
    let set =
        |learner: Learner, (name, value)| learner.with_parameter(name, Parameter::Number(value));
    Ok((own.into_iter().try_fold(learner.clone(), set)?, others))
}

/// The learner's own parameters that a search may vary.
fn searchable(learner: &Learner) -> impl Iterator<Item = &'static str> {
    let specs = learner.about().parameters.iter();
    specs.filter(|spec| spec.search != Search::Never).map(|spec| spec.name)
}

fn is_own(learner: &Learner, name: &str) -> bool {
    searchable(learner).any(|own| own == name)
}

pub(super) fn grid_error(problem: String) -> Error {
    Error::Parameter { name: "grid", problem }
}
