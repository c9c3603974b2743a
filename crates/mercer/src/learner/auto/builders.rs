//! The two learners that need no settings.

use crate::context::Context;
use crate::evaluation::Splitting;
use crate::learner::methods::{fits_classes, fits_numbers};
use crate::learner::spec::CLASS_WEIGHT;
use crate::learner::{About, BasisKind, Fitted, KernelSource, Learn, Settings, Training};
use crate::model::Task;
use crate::{Folds, Labels, LearnerKind, Metric, Result, Threshold};

/// A classifier that learns its own kernel, and gives calibrated probabilities.
///
/// [`Model::learned`](crate::Model::learned) has its validation score and the columns that matter.
///
/// ```
/// use mercer::{AutoClassifier, Matrix};
///
/// let rows: Vec<[f64; 2]> = (0..60).map(|i| [f64::from(i), f64::from(i * 7 % 11)]).collect();
/// let y: Vec<bool> = rows.iter().map(|row| row[0] > 30.0).collect();
/// let model = AutoClassifier::new().fit(Matrix::from_rows(&rows)?, &y)?;
/// assert!(model.learned().is_some_and(|learned| learned.score > 0.9));
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct AutoClassifier(pub(in crate::learner) Settings);

/// A regressor that learns its own kernel, and gives intervals. See [`AutoClassifier`].
#[derive(Clone, Debug)]
#[must_use]
pub struct AutoRegressor(pub(in crate::learner) Settings);

macro_rules! auto_learner {
    ($builder:ident, $task:expr, $parameters:expr) => {
        impl Learn for $builder {
            const ABOUT: About = About {
                kind: LearnerKind::Auto,
                task: $task,
                kernel: KernelSource::Learned,
                basis: BasisKind::TrainingRows,
                has_margin: false,
                always_has_probabilities: matches!($task, Task::Classify),
                takes_several_targets: false,
                fits_pairs: false,
                parameters: $parameters,
            };

            fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
                super::fit(data, context)
            }
        }

        impl $builder {
            /// The learner, which needs nothing more.
            pub fn new() -> Self {
                Self(Settings::with_own_kernel(&Self::ABOUT))
            }

            /// The metric of the validation score, by default accuracy or R². It changes no model.
            pub fn metric(mut self, metric: Metric) -> Self {
                self.0.metric = Some(metric);
                self
            }

            /// The splits to validate on, as for rows that come in groups. By default 15% of the
            /// rows are held out, or there are five folds of fewer than 1,500.
            pub fn folds(mut self, folds: Folds) -> Self {
                self.0.folds = Some(folds);
                self
            }

            /// The group of each row, such as its patient. A group's rows are held out together.
            pub fn groups(mut self, groups: impl Into<Labels>) -> Self {
                self.0.splitting = Splitting::grouped(&groups.into());
                self
            }
        }

        impl Default for $builder {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}

auto_learner!(AutoClassifier, Task::Classify, &[CLASS_WEIGHT]);
auto_learner!(AutoRegressor, Task::Regress, &[]);

impl AutoClassifier {
    /// The probability from which the second of two classes is given, or the metric to choose it by
    /// on the held-out rows. The validation score is from before that.
    pub fn threshold(mut self, threshold: impl Into<Threshold>) -> Self {
        self.0.threshold = Some(threshold.into());
        self
    }

    fits_classes!(
        class_weights: "Multiplies each row's weight by its class's, and so shifts the probabilities.",
        fit_weighted: "As `fit`, with each row counting as many times as its weight."
    );
}

impl AutoRegressor {
    fits_numbers!(fit_weighted: "As `fit`, with each row counting as many times as its weight.");
}
