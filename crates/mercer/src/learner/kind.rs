//! The learners by name.

use std::fmt;
use std::str::FromStr;

use crate::Error;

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
