//! Everything that a model consists of.

use std::collections::BTreeMap;

use super::Calibration;
use crate::{Error, Kernel, Label, LearnerKind, Matrix, Preparation, Report, Result, Samples};

/// The functions f(x) = Σ βᵢ k(xᵢ, x) + b of a model, and what they mean.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parts {
    /// The learner that made the model.
    pub learner: LearnerKind,
    /// The learner's settings, which prediction does not need.
    pub parameters: Parameters,
    /// What the functions mean.
    pub task: Task,
    /// k, with every parameter a number.
    pub kernel: Kernel,
    /// The rows xᵢ: support vectors, landmarks, or the vectors w of a linear learner. With a
    /// precomputed kernel, each has a 1 in the column of its training row.
    pub basis: Samples,
    /// β: a row for each function and a column for each row of the basis.
    pub coefficients: Matrix,
    /// b for each function.
    pub intercepts: Vec<f64>,
    /// What turns decision values into probabilities.
    pub calibration: Option<Calibration>,
    /// What makes rows like those of the basis from the user's raw ones.
    pub preparation: Option<Preparation>,
    /// Which training row each row of the basis was, where that is known.
    pub support: Option<Vec<u32>>,
    /// How the fit ended.
    pub report: Report,
    /// The iterations spent on each function of a kernel SVM. A file does not keep them.
    pub iterations: Vec<u64>,
    /// Warnings from the fit.
    pub notices: Vec<String>,
}

/// A learner's settings by their Python names.
pub type Parameters = BTreeMap<String, Parameter>;

/// The value of one setting.
#[derive(Clone, Debug, PartialEq)]
pub enum Parameter {
    /// On or off.
    Flag(bool),
    /// A count.
    Count(u64),
    /// A number, which may be infinite.
    Number(f64),
    /// One of several named choices.
    Choice(String),
    /// A number for each class.
    PerClass(Vec<f64>),
}

/// What a model's functions mean.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// They choose among classes.
    Classify {
        /// The classes, in order.
        classes: Vec<Label>,
        /// How the functions map to classes. Two classes have one function under either.
        scheme: Scheme,
    },
    /// Each predicts one target.
    Regress,
    /// The one function is 0 or more on ordinary rows, and negative on outliers.
    Detect,
}

/// How functions choose among classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// One for each pair i < j, in the order (0, 1), (0, 2), …, (1, 2), …. A value of 0 or more is
    /// a vote for j, and a tie in votes goes to the earliest class.
    OneVsOne,
    /// One for each class, and the highest wins.
    OneVsRest,
}

impl Task {
    /// How many functions the task has, if that is fixed.
    fn functions(&self) -> Option<usize> {
        match self {
            Self::Classify { classes, scheme } => Some(match (classes.len(), scheme) {
                (2, _) => 1,
                (count, Scheme::OneVsOne) => count * count.saturating_sub(1) / 2,
                (count, Scheme::OneVsRest) => count,
            }),
            Self::Regress => None,
            Self::Detect => Some(1),
        }
    }
}

impl Parts {
    /// The parts that every model has, with nothing known of its fit.
    pub fn new(
        learner: LearnerKind,
        task: Task,
        kernel: Kernel,
        basis: Samples,
        coefficients: Matrix,
        intercepts: Vec<f64>,
    ) -> Self {
        Self {
            learner,
            parameters: Parameters::new(),
            task,
            kernel,
            basis,
            coefficients,
            intercepts,
            calibration: None,
            preparation: None,
            support: None,
            report: Report::default(),
            iterations: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// Checks that the parts fit together, so that no use of the model can go out of bounds.
    pub(super) fn check(&self) -> Result<()> {
        let functions = self.intercepts.len();
        let fits = functions > 0
            && !matches!(&self.task, Task::Classify { classes, .. } if classes.len() < 2)
            && self.task.functions().is_none_or(|count| count == functions)
            && self.coefficients.rows() == functions
            && self.coefficients.columns() == self.basis.rows()
            && self.support.as_ref().is_none_or(|rows| rows.len() == self.basis.rows());
        if !fits {
            return Err(Error::ModelFile(
                "the model's classes, coefficients and support vectors differ in number".into(),
            ));
        }
        self.calibration.iter().try_for_each(|figures| figures.check(&self.task, functions))?;
        let mut finite = self.intercepts.iter().all(|b| b.is_finite());
        (0..functions)
            .for_each(|f| self.coefficients.row(f).for_each(|_, c| finite &= c.is_finite()));
        finite.then_some(()).ok_or_else(|| {
            Error::Data(
                "the model's coefficients are not finite, because the data holds very large \
                 values; scale the columns"
                    .into(),
            )
        })
    }
}
