//! The head of a regression model, whose decision values are its predictions.

use super::{Interpret, Task};
use crate::{Error, Label, Result};

/// Each function predicts one target, in the target's own units.
#[derive(Clone, Debug, PartialEq)]
pub struct Regress {
    /// The σ of errors with density exp(−|z| / σ) / 2σ, if it was fitted. It is LIBSVM's `probA`.
    pub laplace_scale: Option<f64>,
}

impl Interpret for Regress {
    fn task(&self) -> Task {
        Task::Regress
    }

    fn reads(&self, functions: usize) -> bool {
        functions > 0
    }

    fn is_calibration_sound(&self, _: usize) -> bool {
        self.laplace_scale.is_none_or(|scale| scale.is_finite() && scale >= 0.0)
    }

    fn labels(&self) -> &[Label] {
        &[]
    }

    fn decide(&self, _: &[f64]) -> u32 {
        0
    }

    fn has_probabilities(&self) -> bool {
        false
    }

    fn probabilities(&self, _: &[f64], _: f64) -> Result<Vec<f64>> {
        let advice = "this is a regression model, which has no classes to be probable";
        Err(Error::Unsupported(advice.into()))
    }
}
