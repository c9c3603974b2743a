//! Cross-validation, and searches over a learner's settings.

mod experiment;
mod folds;
mod metric;
mod plan;
mod run;
mod trial;

pub use experiment::Experiment;
pub use folds::{Folds, Split};
pub use metric::Metric;
pub use run::try_all;
pub use trial::Trial;

use crate::{Learner, Options, Result, Samples, Status, Target};

/// Scores each of `candidates` by `metric`, training on one side of each of `folds` and judging by
/// the other. A candidate that cannot be trained has its error in place of its scores.
///
/// The fits share their work: kernel values that are worth keeping are computed once, and each
/// solution is the start of that for the next C. `options` bounds and watches the whole search, and
/// a candidate that its time limit cuts off has [`Error::Cancelled`](crate::Error::Cancelled).
///
/// ```
/// use mercer::{Folds, Kernel, Labels, Learner, Matrix, Metric, Options, Svc, Target};
///
/// let x = Matrix::dense(40, 1, (0..40).map(f64::from).collect())?;
/// let y = Labels::new((0..40).map(|row| (10..30).contains(&row)));
/// let folds = Folds::stratified(&y, 5, 0)?;
/// let grid = [1e-6, 0.02].map(|gamma| Learner::from(Svc::new(Kernel::rbf(gamma)).c(10.0)));
///
/// let (y, options) = (Target::Classes(y), Options::new());
/// let scores = mercer::cross_validate(&grid, &x, &y, None, &folds, Metric::Accuracy, &options)?;
/// let means: Vec<f64> = scores.iter().flatten().map(|scores| scores.mean()).collect();
/// assert!(means[0] < 0.8 && means[1] > 0.9);
/// # Ok::<(), mercer::Error>(())
/// ```
pub fn cross_validate(
    candidates: &[Learner],
    x: impl Into<Samples>,
    y: &Target,
    weights: Option<&[f64]>,
    folds: &Folds,
    metric: Metric,
    options: &Options,
) -> Result<Vec<Result<Scores>>> {
    metric.check(y)?;
    let experiment = Experiment::new(x.into(), y.clone(), weights.map(<[f64]>::to_vec))
        .split_by(folds.clone())?;
    let judge = |split: usize, trial: Trial| {
        let truth = experiment.target_of(&folds.splits()[split].test);
        Ok((metric.score(&trial.reader, &trial.test_values, &truth), trial.reader.report().status))
    };
    let found = try_all(candidates, &[&experiment], false, options, judge)?;
    let scores =
        |folds: Vec<Result<_>>| Ok(Scores::new(folds.into_iter().collect::<Result<Vec<_>>>()?));
    Ok(found.into_iter().map(scores).collect())
}

/// How one candidate did on each fold.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    folds: Vec<f64>,
    status: Status,
}

impl Scores {
    /// From each fold's score, and how its fit ended.
    #[doc(hidden)]
    pub fn new(folds: impl IntoIterator<Item = (f64, Status)>) -> Self {
        let (folds, statuses): (Vec<f64>, Vec<Status>) = folds.into_iter().unzip();
        Self { folds, status: statuses.into_iter().max().unwrap_or_default() }
    }

    /// The score of each fold. It is NaN where the metric has no meaning, as with the AUC of rows
    /// that are all of one class.
    pub fn folds(&self) -> &[f64] {
        &self.folds
    }

    /// The mean over the folds that have a score.
    pub fn mean(&self) -> f64 {
        metric::mean(self.folds.iter().copied())
    }

    /// Their standard deviation.
    pub fn deviation(&self) -> f64 {
        let mean = self.mean();
        metric::mean(self.folds.iter().map(|score| (score - mean).powi(2))).sqrt()
    }

    /// How the worst of the fits ended.
    pub fn status(&self) -> Status {
        self.status
    }
}
