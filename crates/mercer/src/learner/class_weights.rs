//! The rules that give each class a weight.

use crate::error::require_non_negative;
use crate::{Error, Label, Result};

/// How much an error on each class counts.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ClassWeights {
    /// Every class has weight 1.
    #[default]
    Equal,
    /// Every class has the same total weight, however many rows it has.
    Balanced,
    /// These classes have these weights, and any other has 1.
    Given(Vec<(Label, f64)>),
    /// One weight for each class, in the order of [`Labels::classes`](crate::Labels::classes).
    #[doc(hidden)]
    InOrder(Vec<f64>),
    /// A class's weight is its total to the minus this power: `Equal` at 0, and `Balanced` at 1.
    #[doc(hidden)]
    PartlyBalanced(f64),
}

impl ClassWeights {
    /// The weight of each class, given the total weight of its rows.
    pub(super) fn factors(&self, classes: &[Label], totals: &[f64]) -> Result<Vec<f64>> {
        let mut factors = vec![1.0; classes.len()];
        match self {
            Self::Equal => {}
            Self::Balanced => {
                let present = totals.iter().filter(|&&total| total > 0.0).count();
                let share = totals.iter().sum::<f64>() / present as f64;
                for (factor, total) in factors.iter_mut().zip(totals).filter(|(_, t)| **t > 0.0) {
                    *factor = share / total;
                }
            }
            &Self::PartlyBalanced(power) => {
                let present = || totals.iter().filter(|&&total| total > 0.0);
                let share =
                    present().sum::<f64>() / present().map(|t| t.powf(1.0 - power)).sum::<f64>();
                for (factor, total) in factors.iter_mut().zip(totals).filter(|(_, t)| **t > 0.0) {
                    *factor = share / total.powf(power);
                }
            }
            Self::InOrder(weights) if weights.len() == classes.len() => {
                weights.iter().try_for_each(|&w| require_non_negative("class_weight", w))?;
                factors.clone_from(weights);
            }
            Self::InOrder(weights) => {
                let wanted = format!("one weight for each of the {} classes", classes.len());
                return Err(Error::parameter("class_weight", &wanted, weights.len()));
            }
            Self::Given(weights) => {
                for (label, weight) in weights {
                    require_non_negative("class_weight", *weight)?;
                    factors[position_of(label, classes)?] = *weight;
                }
            }
        }
        Ok(factors)
    }
}

fn position_of(label: &Label, classes: &[Label]) -> Result<usize> {
    label.position_in(classes).ok_or_else(|| {
        let names: Vec<String> = classes.iter().take(20).map(Label::to_string).collect();
        let name = label.to_string();
        let problem =
            format!("names the class {name:?}, which no row has; the classes are {names:?}");
        Error::Parameter { name: "class_weight", problem }
    })
}
