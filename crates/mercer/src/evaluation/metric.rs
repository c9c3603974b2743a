//! The metrics by name, and the targets that each suits.

use std::fmt;
use std::str::FromStr;

use crate::model::Task;
use crate::{Error, Result, Target};

/// How predictions are scored. Every row counts once, whatever its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// The share of rows that are given their own class.
    Accuracy,
    /// The mean recall of the classes.
    BalancedAccuracy,
    /// The F1 of the second of two classes, or the mean F1 of more.
    F1,
    /// The area under the ROC curve. With more than two classes it is the mean over the pairs of
    /// classes, or over the classes, whichever the model's functions tell apart.
    Auc,
    /// The share of the target's variance that is accounted for.
    R2,
    /// The root of the mean squared error.
    Rmse,
    /// The mean absolute error.
    Mae,
    /// The area under the precision-recall curve of the second of two classes, or with more the
    /// mean of each class against the rest.
    AveragePrecision,
    /// The mean of −ln p, where p is the probability that a row's own class is given.
    LogLoss,
    /// The mean squared error of the probabilities: that of the second of two classes, or with more
    /// the sum over all.
    Brier,
}

const NAMES: [(Metric, &str); 10] = [
    (Metric::Accuracy, "accuracy"),
    (Metric::BalancedAccuracy, "balanced-accuracy"),
    (Metric::F1, "f1"),
    (Metric::Auc, "auc"),
    (Metric::R2, "r2"),
    (Metric::Rmse, "rmse"),
    (Metric::Mae, "mae"),
    (Metric::AveragePrecision, "average-precision"),
    (Metric::LogLoss, "log-loss"),
    (Metric::Brier, "brier"),
];

impl Metric {
    /// Whether a higher score is a better one.
    pub fn higher_is_better(self) -> bool {
        !matches!(self, Self::Rmse | Self::Mae | Self::LogLoss | Self::Brier)
    }

    /// Whether only a model with probabilities has this score.
    pub(crate) fn reads_probabilities(self) -> bool {
        matches!(self, Self::LogLoss | Self::Brier)
    }

    /// The metrics that can score a model of this `task`, the usual one first.
    pub(crate) fn for_task(task: Task) -> &'static [Self] {
        match task {
            Task::Classify | Task::Detect => &[
                Self::Accuracy,
                Self::BalancedAccuracy,
                Self::F1,
                Self::Auc,
                Self::AveragePrecision,
                Self::LogLoss,
                Self::Brier,
            ],
            Task::Regress => &[Self::R2, Self::Rmse, Self::Mae],
            Task::Embed => &[],
        }
    }

    /// The metrics that can score `target`, the usual one first.
    pub(crate) fn all_for(target: &Target) -> Result<&'static [Self]> {
        match target {
            Target::Classes(_) => Ok(Self::for_task(Task::Classify)),
            Target::Values(_) => Ok(Self::for_task(Task::Regress)),
            Target::None => {
                Err(Error::Unsupported("without a target there is nothing to score".into()))
            }
        }
    }

    /// Refuses a target that this cannot score.
    pub(crate) fn check(self, target: &Target) -> Result<()> {
        let suitable = Self::all_for(target)?;
        if suitable.contains(&self) {
            return Ok(());
        }
        let names: Vec<_> = suitable.iter().map(Self::to_string).collect();
        let expected = format!("one of {} for this target", names.join(", "));
        Err(Error::parameter("metric", &expected, self))
    }
}

/// The mean of the scores that are not NaN.
pub(crate) fn mean_of_known(scores: impl Iterator<Item = f64>) -> f64 {
    let known = scores.filter(|score| !score.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), score| (sum + score, count + 1.0));
    sum / count
}

/// The name that `--metric` takes, such as `balanced-accuracy`.
impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize].1)
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let plain = name.to_lowercase().replace('_', "-");
        let plain = if plain == "roc-auc" { "auc" } else { &plain };
        NAMES.iter().find(|known| known.1 == plain).map(|known| known.0).ok_or_else(|| {
            let names = NAMES.map(|known| known.1).join(", ");
            Error::parameter("metric", &format!("one of {names}"), format!("{name:?}"))
        })
    }
}
