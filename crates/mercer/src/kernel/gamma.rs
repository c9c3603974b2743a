//! γ, and the rules that take it from the training data.

use crate::error::Fault;
use crate::{Error, Matrix, Result};

/// A kernel's γ, or the rule that takes it from the training data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gamma {
    /// This number.
    Value(f64),
    /// 1 / (columns × the variance of all the values), as scikit-learn's `"scale"`.
    Scale,
    /// 1 / columns, as scikit-learn's `"auto"`.
    Auto,
}

impl From<f64> for Gamma {
    fn from(value: f64) -> Self {
        Self::Value(value)
    }
}

impl Gamma {
    /// The number that this stands for on the rows `x`, which count by `weights`.
    pub(super) fn resolve(self, x: &Matrix, weights: Option<&[f64]>) -> Result<f64> {
        let value = match self {
            Self::Value(value) => value,
            Self::Auto => 1.0 / x.columns().max(1) as f64,
            Self::Scale => scale_gamma(x, weights)?,
        };
        let problem =
            "the values lie too close together to choose gamma from them; scale the columns";
        value.is_finite().then_some(value).ok_or_else(|| Error::Data(problem.into()))
    }
}

fn scale_gamma(x: &Matrix, weights: Option<&[f64]>) -> Result<f64> {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let count = (0..x.rows()).map(weight).sum::<f64>() * x.columns() as f64;
    let average = |term: &dyn Fn(usize) -> f64| {
        (0..x.rows()).map(|row| weight(row) * term(row)).sum::<f64>() / count
    };
    let mean = average(&|row| {
        let mut sum = 0.0;
        x.row(row).for_each(|_, value| sum += value);
        sum
    });
    let variance = average(&|row| {
        let (mut sum, mut absent) = (0.0, x.columns());
        x.row(row).for_each(|_, value| {
            sum += (value - mean) * (value - mean);
            absent -= 1;
        });
        sum + absent as f64 * mean * mean
    });
    if count > 0.0 && !variance.is_finite() {
        let problem = format!("{} from them; scale the columns", Fault::ValuesTooLarge.words());
        return Err(Error::Data(problem));
    }
    Ok(if variance > 0.0 { 1.0 / (x.columns() as f64 * variance) } else { 1.0 })
}
