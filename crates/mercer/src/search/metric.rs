//! The scores by which a search ranks its candidates.

use std::fmt;
use std::str::FromStr;

use crate::learner::pairs_of;
use crate::metrics::{self, Confusion};
use crate::model::{Head, Scheme, Vote};
use crate::{Error, Matrix, Model, Result, Target};

/// How held-out predictions are scored. Every row counts once, whatever its weight.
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
}

const NAMES: [(Metric, &str); 7] = [
    (Metric::Accuracy, "accuracy"),
    (Metric::BalancedAccuracy, "balanced-accuracy"),
    (Metric::F1, "f1"),
    (Metric::Auc, "auc"),
    (Metric::R2, "r2"),
    (Metric::Rmse, "rmse"),
    (Metric::Mae, "mae"),
];

impl Metric {
    /// Whether a higher score is a better one.
    pub fn higher_is_better(self) -> bool {
        !matches!(self, Self::Rmse | Self::Mae)
    }

    /// The metrics that can score `target`, the usual one first.
    #[doc(hidden)]
    pub fn all_for(target: &Target) -> &'static [Self] {
        match target {
            Target::Classes(_) => &[Self::Accuracy, Self::BalancedAccuracy, Self::F1, Self::Auc],
            Target::Values(_) => &[Self::R2, Self::Rmse, Self::Mae],
            Target::None => &[],
        }
    }

    /// Refuses a target that this cannot score.
    #[doc(hidden)]
    pub fn check(self, target: &Target) -> Result<()> {
        match Self::all_for(target) {
            suitable if suitable.contains(&self) => Ok(()),
            [] => Err(Error::Unsupported("without a target there is nothing to score".into())),
            suitable => {
                let names: Vec<_> = suitable.iter().map(Self::to_string).collect();
                let expected = format!("one of {} for this target", names.join(", "));
                Err(Error::parameter("metric", &expected, self))
            }
        }
    }

    /// The score of `model`'s decision `values` on rows whose targets are `truth`. It is NaN where
    /// it has no meaning, as for the AUC of rows that are all of one class.
    #[doc(hidden)]
    pub fn score(self, model: &Model, values: &Matrix, truth: &Target) -> f64 {
        let (functions, values) = (values.columns(), values.to_vec());
        match (truth, model.head()) {
            (Target::Classes(labels), Head::Vote(Vote { classes, scheme, .. })) => {
                if self == Self::Auc {
                    return mean_auc(labels.indices(), &values, classes.len(), *scheme);
                }
                let predicted: Vec<_> =
                    values.chunks(functions).map(|v| model.head().decide(v)).collect();
                let confusion = Confusion::new(classes.len(), labels.indices(), &predicted);
                match self {
                    Self::Accuracy => confusion.accuracy(),
                    Self::BalancedAccuracy => confusion.balanced_accuracy(),
                    Self::F1 if classes.len() == 2 => confusion.f1(1),
                    Self::F1 => confusion.macro_f1(),
                    _ => f64::NAN,
                }
            }
            (Target::Values(truth), Head::Regress(_)) => {
                let score = match self {
                    Self::R2 => metrics::r2,
                    Self::Rmse => metrics::rmse,
                    Self::Mae => metrics::mae,
                    _ => return f64::NAN,
                };
                let truth = truth.to_vec();
                let column = |all: &[f64], at| -> Vec<f64> {
                    all.iter().skip(at).step_by(functions).copied().collect()
                };
                mean((0..functions).map(|at| score(&column(&truth, at), &column(&values, at))))
            }
            _ => f64::NAN,
        }
    }
}

fn mean_auc(truth: &[u32], values: &[f64], classes: usize, scheme: Scheme) -> f64 {
    let functions = values.len() / truth.len().max(1);
    let mut rows_of = vec![Vec::new(); classes];
    truth.iter().enumerate().for_each(|(row, &class)| rows_of[class as usize].push(row));
    let auc = |function: usize, high: usize, rows: &mut dyn Iterator<Item = &usize>| {
        let scored = |&row: &usize| {
            (u32::from(truth[row] as usize == high), values[row * functions + function])
        };
        let (is_high, scores): (Vec<_>, Vec<_>) = rows.map(scored).unzip();
        metrics::auc(&is_high, &scores)
    };
    if scheme == Scheme::OneVsRest && classes > 2 {
        return mean((0..classes).map(|class| auc(class, class, &mut rows_of.iter().flatten())));
    }
    let pairs = pairs_of(classes).enumerate();
    mean(pairs.map(|(at, [i, j])| auc(at, j, &mut rows_of[i].iter().chain(&rows_of[j]))))
}

/// The mean of the scores that are not NaN.
pub(super) fn mean(scores: impl Iterator<Item = f64>) -> f64 {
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
