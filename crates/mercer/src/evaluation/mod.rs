//! How well a model does on rows whose targets are known.

mod auc;
mod confusion;
mod folds;
mod metric;
mod predictions;
mod residuals;

use std::fmt;

pub use confusion::Confusion;
pub use folds::{Folds, Split};
pub use metric::Metric;
pub(crate) use metric::mean_of_known;
pub(crate) use predictions::Predictions;
pub use residuals::Residuals;

use crate::data::all_rows;
use crate::model::Task;
use crate::words::counted;
use crate::{Error, Label, Labels, Model, Result, Samples, Target};

/// The decision values that are held at a time.
const MOST_VALUES_HELD: usize = 1 << 22;

/// A model's predictions against the truth. Every row counts once.
///
/// Classes are matched with the model's by their labels. A label that the model never saw counts as
/// a mistake. For a one-class model the truth is optional: 1 for an ordinary row, −1 for an outlier.
///
/// ```
/// use mercer::{Evaluation, Kernel, Labels, Matrix, Metric, Svc, Target};
///
/// let x = Matrix::from_rows(&[[0.0], [1.0], [5.0], [6.0]])?;
/// let model = Svc::new(Kernel::linear()).fit(&x, &["low", "low", "high", "high"])?;
///
/// let truth = Target::Classes(Labels::new(["low", "high", "high", "high"]));
/// let evaluation = Evaluation::of(&model, &x, &truth)?;
/// assert_eq!(evaluation.score(Metric::Accuracy), Some(0.75));
/// assert_eq!(evaluation.score(Metric::Rmse), None);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone)]
pub struct Evaluation {
    model: Model,
    predictions: Predictions,
}

impl Evaluation {
    /// Runs `model` on the rows `x`, whose true targets are `y`, for every metric that suits it.
    pub fn of(model: &Model, x: impl Into<Samples>, y: &Target) -> Result<Self> {
        let mut evaluation = Self::new(model, Metric::for_task(model.task()));
        evaluation.add(x, y).map(|()| evaluation)
    }

    /// An evaluation of no rows yet, for data that comes in batches. It keeps only what `metrics`
    /// need: [`Metric::Auc`] takes a number for each row and class, and the other metrics take only
    /// sums.
    pub fn new(model: &Model, metrics: &[Metric]) -> Self {
        Self { model: model.clone(), predictions: Predictions::new(model.head(), metrics) }
    }

    /// Runs the model on more rows `x`, whose true targets are `y`.
    pub fn add(&mut self, x: impl Into<Samples>, y: &Target) -> Result<()> {
        let x = self.model.prepared(x)?;
        let truth = self.in_model_terms(y, x.rows())?;
        let batch = (MOST_VALUES_HELD / self.model.intercepts().len()).max(1);
        if x.rows() <= batch {
            return self.predictions.add(&self.model.decision_values(x)?, &truth);
        }
        all_rows(x.rows()).chunks(batch).try_for_each(|rows| {
            self.predictions.add(&self.model.decision_values(x.select(rows))?, &truth.select(rows))
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.predictions.rows()
    }

    /// The score by `metric`. There is none if it was not asked for or does not suit the model, or
    /// where it has no meaning, as with the AUC of rows that are all of one class.
    pub fn score(&self, metric: Metric) -> Option<f64> {
        Some(self.predictions.score(metric)).filter(|score| !score.is_nan())
    }

    /// What the rows of each class were taken for, if the true classes are known.
    pub fn confusion(&self) -> Option<&Confusion> {
        self.predictions.confusion()
    }

    /// How many rows a one-class model took for outliers.
    pub fn outliers(&self) -> Option<usize> {
        self.predictions.outliers()
    }

    /// Checks `y`, and numbers its classes as the model does. Unknown labels come after them.
    fn in_model_terms(&self, y: &Target, rows: usize) -> Result<Target> {
        let refuse = |problem: String| Err(Error::Data(problem));
        if let Some(count) = y.rows().filter(|&count| count != rows) {
            return refuse(format!("there are {count} targets for {rows} rows; give one for each"));
        }
        let functions = self.model.intercepts().len();
        match (self.model.task(), y) {
            (Task::Classify | Task::Detect, Target::Classes(labels)) => {
                self.renumbered(labels).map(Target::Classes)
            }
            (Task::Detect, Target::Values(_) | Target::None) => Ok(Target::None),
            (Task::Regress, Target::Values(values)) if values.columns() == functions => {
                Ok(y.clone())
            }
            (Task::Embed, _) => Err(Error::Unsupported(
                "this model gives components, which have no true values to be scored against"
                    .into(),
            )),
            (Task::Classify, _) => {
                refuse("this model is a classifier; give a true class for each row".into())
            }
            (Task::Regress, _) => refuse(format!(
                "this is a regression model; give {} for each row",
                counted(functions, "true number")
            )),
        }
    }

    fn renumbered(&self, labels: &Labels) -> Result<Labels> {
        let (known, given) = (self.model.head().labels(), labels.classes());
        // The usual case needs no search, which would take long among thousands of classes.
        let first_names = given.iter().take(known.len()).map(Label::to_string);
        let is_in_order = first_names.eq(known.iter().map(Label::to_string));
        let position = |at: usize| match is_in_order {
            true => at.min(known.len()) as u32,
            false => given[at].position_in(known).unwrap_or(known.len()) as u32,
        };
        let positions: Vec<u32> = (0..given.len()).map(position).collect();
        let indices = labels.indices().iter().map(|&class| positions[class as usize]);
        Labels::from_indices([known, &["(unknown)".into()]].concat(), indices.collect())
    }
}

impl fmt::Debug for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Evaluation");
        fields.field("rows", &self.rows());
        for &metric in Metric::for_task(self.model.task()) {
            if let Some(score) = self.score(metric) {
                fields.field(&metric.to_string(), &score);
            }
        }
        fields.finish_non_exhaustive()
    }
}
