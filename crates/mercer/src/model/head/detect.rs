//! The head of a one-class model, which tells outliers from ordinary rows.

use super::{Interpret, Task, uncalibrated};
use crate::{Label, Result};

static OUTLIER_AND_ORDINARY: [Label; 2] = [Label::Integer(-1), Label::Integer(1)];

/// The one function is 0 or more on ordinary rows, and negative on outliers.
#[derive(Clone, Debug, PartialEq)]
pub struct Detect {
    /// Decision values in rising order. Past i of the n marks, a row is ordinary with probability
    /// i / n. These are LIBSVM's `prob_density_marks` (Que and Lin).
    pub density_marks: Option<Vec<f64>>,
}

impl Interpret for Detect {
    fn task(&self) -> Task {
        Task::Detect
    }

    fn reads(&self, functions: usize) -> bool {
        functions == 1
    }

    fn is_calibration_sound(&self, _: usize) -> bool {
        self.density_marks.as_ref().is_none_or(|marks| {
            !marks.is_empty() && marks.is_sorted() && marks.iter().all(|mark| mark.is_finite())
        })
    }

    fn labels(&self) -> &[Label] {
        &OUTLIER_AND_ORDINARY
    }

    fn decide(&self, values: &[f64]) -> u32 {
        u32::from(values[0] >= 0.0)
    }

    fn has_probabilities(&self) -> bool {
        self.density_marks.is_some()
    }

    fn probabilities(&self, values: &[f64], _: f64) -> Result<Vec<f64>> {
        let marks = self.density_marks.as_ref().ok_or_else(uncalibrated)?;
        let passed = marks.partition_point(|&mark| mark <= values[0]);
        let ordinary = (passed as f64 / marks.len() as f64).clamp(0.001, 0.999);
        Ok(vec![1.0 - ordinary, ordinary])
    }
}
