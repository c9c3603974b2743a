//! The learners by name, and what they learn from.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Labels, Matrix};

/// Which learner made a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LearnerKind {
    /// The support vector classifier, with a soft or a hard margin.
    Svc,
    /// The ν support vector classifier.
    NuSvc,
    /// ε support vector regression.
    Svr,
    /// ν support vector regression.
    NuSvr,
    /// The one-class SVM.
    OneClass,
    /// Kernel least squares, for regression or classification.
    Ridge,
    /// The kernel perceptron.
    Perceptron,
    /// The linear classifier that keeps w itself.
    LinearSvc,
    /// The linear regressor that keeps w itself.
    LinearSvr,
}

const NAMES: [(LearnerKind, &str); 9] = [
    (LearnerKind::Svc, "svc"),
    (LearnerKind::NuSvc, "nu-svc"),
    (LearnerKind::Svr, "svr"),
    (LearnerKind::NuSvr, "nu-svr"),
    (LearnerKind::OneClass, "one-class"),
    (LearnerKind::Ridge, "ridge"),
    (LearnerKind::Perceptron, "perceptron"),
    (LearnerKind::LinearSvc, "linear-svc"),
    (LearnerKind::LinearSvr, "linear-svr"),
];

/// The name that `--learner` takes, such as `nu-svc`.
impl fmt::Display for LearnerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize].1)
    }
}

impl FromStr for LearnerKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        NAMES.iter().find(|known| known.1 == name).map(|known| known.0).ok_or_else(|| {
            let names = NAMES.map(|known| known.1).join(", ");
            Error::parameter("learner", &format!("one of {names}"), format!("{name:?}"))
        })
    }
}

/// What is to be learned for each row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// A class.
    Classes(Labels),
    /// One or more numbers: a column for each.
    Values(Matrix),
    /// Nothing, for a one-class model.
    None,
}

impl Target {
    /// One number for each row.
    pub(crate) fn numbers(y: &[f64]) -> Result<Self, Error> {
        super::training::check_finite_targets(y)?;
        Ok(Self::Values(Matrix::from_finite(y.len(), 1, y.to_vec())))
    }

    pub(crate) fn labels(&self) -> Result<&Labels, Error> {
        match self {
            Self::Classes(labels) => Ok(labels),
            _ => Err(Error::Data(
                "this learner is a classifier; give it a class for each row".into(),
            )),
        }
    }

    pub(crate) fn values(&self) -> Result<&Matrix, Error> {
        match self {
            Self::Values(values) => Ok(values),
            _ => Err(Error::Data(
                "this learner is a regressor; give it a number for each row".into(),
            )),
        }
    }

    /// The one column of numbers.
    pub(crate) fn single(&self) -> Result<Vec<f64>, Error> {
        match self.values()? {
            values if values.columns() == 1 => Ok(values.to_vec()),
            values => Err(Error::Data(format!(
                "this learner predicts one target, and there are {}; fit one at a time or use ridge",
                values.columns()
            ))),
        }
    }
}
