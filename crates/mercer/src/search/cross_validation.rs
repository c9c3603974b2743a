//! Cross-validation of given learners.

use super::experiment::Experiment;
use super::scores::Scores;
use super::validator::Validator;
use crate::{Dataset, Error, Folds, Learner, Metric, Options, Result, Samples, Status, Target};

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
    let experiment = Experiment::new(x.into(), y.clone(), weights.map(<[f64]>::to_vec));
    Validator::of_samples(experiment, folds)?.scores_by(candidates, metric, options)
}

/// How one learner did on the folds of a [`Dataset`], by every metric that suits the target.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossValidation {
    metrics: &'static [Metric],
    scores: Vec<Scores>,
}

impl Dataset {
    /// Trains `learner` on one side of each of `folds`, and scores it on the other.
    ///
    /// Each fold is prepared by its own training rows. The learner's [`Options`] bound and watch all
    /// the fits together, and it is an [`Error::TimeLimit`] if they do not end in time.
    pub fn cross_validate(
        &self,
        learner: impl Into<Learner>,
        folds: &Folds,
    ) -> Result<CrossValidation> {
        let learner = learner.into();
        let validator = Validator::of_dataset(&*self.for_learner(&learner)?, folds)?;
        let (metrics, options) = (Metric::all_for(&self.target())?, learner.options().clone());
        match validator.scores(&[learner], metrics, &options)?.remove(0) {
            Ok(scores) => Ok(CrossValidation { metrics, scores }),
            Err(Error::Cancelled) => Err(Error::TimeLimit(
                "the time ran out before every fold was trained; raise `time_limit`".into(),
            )),
            Err(error) => Err(error.within("a fold could not be trained")),
        }
    }
}

impl CrossValidation {
    /// The scores by `metric`, if it suits the target.
    pub fn scores(&self, metric: Metric) -> Option<&Scores> {
        self.iter().find(|each| each.0 == metric).map(|each| each.1)
    }

    /// Each metric with its scores, the usual metric first. Log loss and the Brier score are there
    /// if the learner gives probabilities.
    pub fn iter(&self) -> impl Iterator<Item = (Metric, &Scores)> {
        let all = self.metrics.iter().copied().zip(&self.scores);
        all.filter(|(metric, scores)| !(metric.reads_probabilities() && scores.mean().is_nan()))
    }

    /// How the worst of the fits ended.
    pub fn status(&self) -> Status {
        self.scores[0].status()
    }
}
