//! How a model was trained. Prediction never reads this.

use std::collections::BTreeMap;

use super::Learned;
use crate::{LearnerKind, Report};

/// What is known of the fit that made a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The learner that made the model.
    pub learner: LearnerKind,
    /// The learner's settings.
    pub parameters: Parameters,
    /// Which training row each row of the basis was, where that is known.
    pub support: Option<Vec<u32>>,
    /// For each row of the basis, the position of its class or its value of each target, where
    /// that is known.
    pub support_targets: Option<Vec<f64>>,
    /// How the fit ended.
    pub report: Report,
    /// The iterations spent on each function of a kernel SVM. A file does not keep them.
    pub iterations: Vec<u64>,
    /// Warnings from the fit.
    pub notices: Vec<String>,
    /// What the learner found on held-out rows, if it validates itself.
    pub learned: Option<Learned>,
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

impl Record {
    /// The record of a fit of which only the learner is known.
    pub fn new(learner: LearnerKind) -> Self {
        Self {
            learner,
            parameters: Parameters::new(),
            support: None,
            support_targets: None,
            report: Report::default(),
            iterations: Vec::new(),
            notices: Vec::new(),
            learned: None,
        }
    }

    /// The setting of this name, if the fit had it and it is a number.
    pub fn number(&self, name: &str) -> Option<f64> {
        if let Parameter::Number(value) = self.parameters.get(name)? { Some(*value) } else { None }
    }
}

macro_rules! parameter_from {
    ($($value:ident: $type:ty => $parameter:expr;)*) => {$(
        impl From<$type> for Parameter {
            fn from($value: $type) -> Self {
                $parameter
            }
        }
    )*};
}

parameter_from! {
    on: bool => Self::Flag(on);
    count: u64 => Self::Count(count);
    count: usize => Self::Count(count as u64);
    number: f64 => Self::Number(number);
    word: &str => Self::Choice(word.into());
    each: &[f64] => Self::PerClass(each.to_vec());
}
