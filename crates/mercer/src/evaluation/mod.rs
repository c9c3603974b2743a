//! How well a model does on rows whose targets are known.

mod confusion;
mod coverage;
mod curves;
mod folds;
mod metric;
mod predictions;
mod residuals;
mod splitting;
mod threshold;

use std::fmt;

pub use confusion::Confusion;
use coverage::Coverage;
pub use curves::{CalibrationBin, Curves, OperatingPoint};
pub use folds::{Folds, Split};
pub use metric::Metric;
pub(crate) use metric::mean_of_known;
pub(crate) use predictions::Predictions;
pub use residuals::Residuals;
pub(crate) use splitting::Splitting;
pub use threshold::Threshold;

use crate::data::all_rows;
use crate::model::Task;
use crate::words::counted;
use crate::{Error, Label, Labels, Model, Result, Samples, Target};

/// The decision values that are held at a time.
const MOST_VALUES_HELD: usize = 1 << 22;
/// The coverage of the intervals that are scored unless another is asked for.
const USUAL_COVERAGE: f64 = 0.9;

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
    intervals: Option<Coverage>,
}

impl Evaluation {
    /// Runs `model` on the rows `x`, whose true targets are `y`, for every metric that suits it.
    /// If it was calibrated for intervals, those of 90% are scored too.
    pub fn of(model: &Model, x: impl Into<Samples>, y: &Target) -> Result<Self> {
        let mut evaluation =
            Self::new(model, Metric::for_task(model.task())).with_usual_intervals();
        evaluation.add(x, y).map(|()| evaluation)
    }

    /// An evaluation of no rows yet, for data that comes in batches. It keeps only what `metrics`
    /// need: [`Metric::Auc`] and [`Metric::AveragePrecision`] take a number for each row and class,
    /// and the other metrics take only sums.
    pub fn new(model: &Model, metrics: &[Metric]) -> Self {
        let predictions = Predictions::new(model.head(), metrics);
        Self { model: model.clone(), predictions, intervals: None }
    }

    /// Also scores the model's [intervals](Model::predict_intervals) of this `coverage`, on the rows
    /// that are added from now on.
    pub fn with_intervals(self, coverage: f64) -> Result<Self> {
        self.model.check_coverage(coverage)?;
        Ok(Self { intervals: Some(Coverage::new(coverage)), ..self })
    }

    /// Also scores 90% intervals, if the model was calibrated on rows enough for them.
    #[doc(hidden)]
    #[must_use]
    pub fn with_usual_intervals(self) -> Self {
        let has_them = self.model.parts().intervals.is_some()
            && self.model.check_coverage(USUAL_COVERAGE).is_ok();
        Self { intervals: has_them.then(|| Coverage::new(USUAL_COVERAGE)), ..self }
    }

    /// Runs the model on more rows `x`, whose true targets are `y`.
    pub fn add(&mut self, x: impl Into<Samples>, y: &Target) -> Result<()> {
        let x = self.model.prepared(x)?;
        let truth = self.in_model_terms(y, x.rows())?;
        let batch = (MOST_VALUES_HELD / self.model.intercepts().len()).max(1);
        if x.rows() <= batch {
            return self.add_batch(&x, &truth);
        }
        let add = |rows| self.add_batch(&x.select(rows), &truth.select(rows));
        all_rows(x.rows()).chunks(batch).try_for_each(add)
    }

    fn add_batch(&mut self, x: &Samples, truth: &Target) -> Result<()> {
        let values = self.model.decision_values(x)?;
        if let Some(intervals) = &mut self.intervals {
            intervals
                .add(&self.model.intervals_around(x, &values, intervals.wanted)?, truth.values()?);
        }
        self.predictions.add(&values, truth)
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

    /// The coverage that the scored intervals were meant to have, if any were scored.
    pub fn wanted_coverage(&self) -> Option<f64> {
        self.intervals.map(|intervals| intervals.wanted)
    }

    /// The share of the true targets that lie within their intervals.
    pub fn coverage(&self) -> Option<f64> {
        self.intervals?.share_inside()
    }

    /// The mean distance from the low end of an interval to its high end.
    pub fn mean_width(&self) -> Option<f64> {
        self.intervals?.mean_width()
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

impl Curves {
    /// Runs `model` on the rows `x`, whose true classes are `y`. `class` is a position in
    /// [`Model::classes`]; for a one-class model, 0 is an outlier and 1 an ordinary row.
    pub fn of(model: &Model, x: impl Into<Samples>, y: &Target, class: usize) -> Result<Self> {
        let (x, head) = (model.prepared(x)?, model.head());
        let truth = Evaluation::new(model, &[]).in_model_terms(y, x.rows())?;
        let Target::Classes(truth) = truth else {
            return Err(Error::Data("these curves need the true class of each row".into()));
        };
        if class >= head.labels().len() {
            let expected = format!("less than {}, the number of classes", head.labels().len());
            return Err(Error::parameter("class", &expected, class));
        }
        let values = model.decision_values(x)?.to_vec();
        let rows = values.chunks(model.intercepts().len()).zip(truth.indices());
        let scored = rows.map(|(values, &own)| {
            Ok((own as usize == class, curves::scores_of_labels(head, values)?[class]))
        });
        let mut curves = Self::new(scored.collect::<Result<Vec<_>>>()?);
        curves.are_probabilities = head.has_probabilities();
        Ok(curves)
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
