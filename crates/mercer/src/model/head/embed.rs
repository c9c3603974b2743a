//! The head of a model that gives each row coordinates, such as its principal components.

use super::{Interpret, Task};
use crate::{Error, Label, Result};

/// Each function is one coordinate of a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Embed {
    /// How the training rows vary along the coordinates, if those are principal components.
    pub spectrum: Option<Spectrum>,
}

/// The leading eigenvalues of a centred Gram matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// One for each component, largest first: the sum of its squares over the training rows.
    pub eigenvalues: Vec<f64>,
    /// The sum of all the eigenvalues, those of the components that were not kept included.
    pub trace: f64,
}

impl Interpret for Embed {
    fn task(&self) -> Task {
        Task::Embed
    }

    fn reads(&self, functions: usize) -> bool {
        functions > 0 && self.spectrum.as_ref().is_none_or(|s| s.eigenvalues.len() == functions)
    }

    fn is_calibration_sound(&self, _: usize) -> bool {
        self.spectrum.as_ref().is_none_or(|Spectrum { eigenvalues, trace }| {
            trace.is_finite() && eigenvalues.iter().all(|value| value.is_finite() && *value >= 0.0)
        })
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
        let advice = "this model gives components, and has no classes to be probable";
        Err(Error::Unsupported(advice.into()))
    }
}
