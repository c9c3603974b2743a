//! Which of a model's decision values an explanation is about.

use crate::model::{Model, Sigmoid};
use crate::{Error, Label, Result};

/// Which value is explained.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Choice {
    Function(usize),
    /// The value for the first class and against the second.
    Pair(usize, usize),
}

impl Choice {
    /// What the user asked for, or `None` where that depends on the row.
    pub(super) fn asked(
        model: &Model,
        pair: Option<&(Label, Label)>,
        target: Option<usize>,
    ) -> Result<Option<Self>> {
        let (classes, functions) = (model.classes(), model.intercepts().len());
        let find = |label: &Label| {
            label.position_in(classes).ok_or_else(|| {
                let known: Vec<_> = classes.iter().take(20).map(Label::to_string).collect();
                let found = format!("{:?}", label.to_string());
                Error::parameter("classes", &format!("two of the model's, {known:?}"), found)
            })
        };
        match (pair, target, classes.len()) {
            (Some((class, against)), None, _) => match (find(class)?, find(against)?) {
                (a, b) if a == b => Err(Error::parameter("classes", "different", "one twice")),
                (a, b) => Ok(Some(Self::Pair(a, b))),
            },
            (None, None, 2) => Ok(Some(Self::Pair(1, 0))),
            (None, None, 3..) => Ok(None),
            (None, None, _) if functions == 1 => Ok(Some(Self::Function(0))),
            (None, Some(target), 0) if target < functions => Ok(Some(Self::Function(target))),
            (_, _, 0) => Err(Error::Parameter {
                name: "target",
                problem: format!("must say which of the model's {functions} targets to explain"),
            }),
            _ => Err(Error::Parameter {
                name: "target",
                problem: "is for regression; a classifier takes two classes".into(),
            }),
        }
    }

    /// The value above which a model of two classes gives the first of the pair.
    pub(super) fn cutoff(self, model: &Model) -> Option<f64> {
        let (Self::Pair(class, _), [_, _]) = (self, model.classes()) else { return None };
        if !model.has_probabilities() {
            return Some(0.0);
        }
        // A Gaussian process is less sure far from its rows, so no one mean meets a threshold.
        if !model.parts.processes.is_empty() && model.threshold().is_some() {
            return None;
        }
        let Sigmoid { a, b } = *model.head().as_vote()?.sigmoids.as_ref()?.first()?;
        let threshold = model.threshold().unwrap_or(0.5);
        let value = (((1.0 - threshold) / threshold).ln() - b) / a;
        (a < 0.0 && value.is_finite()).then_some(if class == 1 { value + 0.0 } else { 0.0 - value })
    }

    /// The model's functions that make up the value, each with its sign.
    pub(super) fn parts(self, model: &Model) -> Vec<(usize, f64)> {
        match self {
            Self::Function(index) => vec![(index, 1.0)],
            Self::Pair(a, b) => {
                model.head().as_vote().into_iter().flat_map(|vote| vote.contrast(a, b)).collect()
            }
        }
    }
}
