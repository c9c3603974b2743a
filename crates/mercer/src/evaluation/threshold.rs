//! The two ways to state a threshold.

use std::str::FromStr;

use super::Metric;
use crate::model::{require_probability, require_two_classes};
use crate::{Error, Result, Target};

/// The metrics that a threshold changes.
const METRICS: [Metric; 3] = [Metric::Accuracy, Metric::BalancedAccuracy, Metric::F1];

/// The probability of the second of two classes from which a model is to give that class.
///
/// A number and a [`Metric`] each convert into it, and it parses from `"0.3"` or `"f1"`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Threshold {
    /// This probability.
    At(f64),
    /// The one that is best on held-out rows by accuracy, balanced accuracy or F1.
    BestFor(Metric),
}

impl Threshold {
    /// Refuses, before any fit, what would fail after it.
    #[doc(hidden)]
    pub fn check(self, target: &Target) -> Result<()> {
        self.check_alone()?;
        require_two_classes(target.labels().map_or(0, |labels| labels.classes().len()))
    }

    fn check_alone(self) -> Result<()> {
        match self {
            Self::At(probability) => require_probability(probability),
            Self::BestFor(metric) if METRICS.contains(&metric) => Ok(()),
            Self::BestFor(metric) => Err(unknown(&format!("{metric}, which no threshold changes"))),
        }
    }
}

impl From<f64> for Threshold {
    fn from(probability: f64) -> Self {
        Self::At(probability)
    }
}

impl From<Metric> for Threshold {
    fn from(metric: Metric) -> Self {
        Self::BestFor(metric)
    }
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.parse().map(Self::At).or_else(|_| text.parse().map(Self::BestFor));
        let threshold = parsed.map_err(|_| unknown(&format!("{text:?}")))?;
        threshold.check_alone().map(|()| threshold)
    }
}

fn unknown(found: &str) -> Error {
    let names = METRICS.map(|metric| metric.to_string()).join(", ");
    Error::parameter("threshold", &format!("a probability or one of {names}"), found)
}
