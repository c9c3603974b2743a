//! The probability from which a model of two classes gives the second.

use super::{Head, Model};
use crate::words::grouped;
use crate::{Error, Result};

impl Model {
    /// The probability of the second of two classes from which [`Model::predict`] gives that class.
    /// Without one, it gives the more probable.
    pub fn threshold(&self) -> Option<f64> {
        self.head().as_vote()?.threshold
    }

    /// This model with a [`threshold`](Model::threshold), which its file and its exports keep. It
    /// needs two classes and probabilities.
    pub fn with_threshold(&self, probability: f64) -> Result<Self> {
        let mut head = self.head().clone();
        head.set_threshold(probability)?;
        Ok(self.with_parts(|parts| parts.head = head))
    }
}

impl Head {
    pub(crate) fn set_threshold(&mut self, probability: f64) -> Result<()> {
        require_probability(probability)?;
        require_two_classes(self.classes().len())?;
        match self {
            Self::Vote(vote) if vote.sigmoids.is_some() => vote.threshold = Some(probability),
            _ => {
                let problem = "is a probability, and this model was trained without those; train \
                               it again with a threshold or with probabilities";
                return Err(Error::Parameter { name: "threshold", problem: problem.into() });
            }
        }
        Ok(())
    }
}

pub(crate) fn require_probability(threshold: f64) -> Result<()> {
    let is_one = (0.0..=1.0).contains(&threshold);
    is_one.then_some(()).ok_or_else(|| Error::parameter("threshold", "from 0 to 1", threshold))
}

pub(crate) fn require_two_classes(classes: usize) -> Result<()> {
    let found = match classes {
        2 => return Ok(()),
        0 => "are no classes".into(),
        1 => "is one".into(),
        count => format!("are {}", grouped(count)),
    };
    let problem = format!("chooses between two classes, and there {found}; leave it out");
    Err(Error::Parameter { name: "threshold", problem })
}
