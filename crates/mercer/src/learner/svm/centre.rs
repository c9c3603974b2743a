//! Moves the origin into the data for the linear kernel, whose products cancel badly far from it.
//!
//! That changes only the intercept, as long as the coefficients add up to 0.

use super::Formulation;
use crate::learner::Training;
use crate::{Kernel, Matrix, Model, Result, Samples};

/// Rows are left in place until their distance from the origin is this many times their spread.
const FAR: f64 = 4.0;

/// The mean of the rows, if the fit should subtract it.
pub(super) fn needed(training: &Training, formulation: Formulation) -> Option<Vec<f64>> {
    let x = training.samples.numbers();
    let is_thin =
        x.sparse_parts().is_some_and(|parts| x.rows() * x.columns() > 8 * parts.2.len() + 4096);
    if training.kernel != Kernel::linear()
        || is_thin
        || matches!(formulation, Formulation::OneClass { .. })
    {
        return None;
    }
    let (rows, mut mean, mut mean_square) = (training.weighted_rows(), vec![0.0; x.columns()], 0.0);
    let share = 1.0 / rows.len() as f64;
    for &row in &rows {
        x.row(row as usize).for_each(|column, value| {
            mean[column] += share * value;
            mean_square += share * value * value;
        });
    }
    let offset: f64 = mean.iter().map(|value| value * value).sum();
    (mean_square.is_finite() && offset > FAR * FAR * (mean_square - offset)).then_some(mean)
}

pub(super) fn subtract(samples: &Samples, centre: &[f64]) -> Samples {
    let mut values = samples.numbers().to_vec();
    values.iter_mut().zip(centre.iter().cycle()).for_each(|(value, middle)| *value -= middle);
    Matrix::from_finite(samples.rows(), centre.len(), values).into()
}

/// Corrects the intercepts, using the model's own w so that its rounding errors cancel.
pub(super) fn move_back(model: &Model, centre: Vec<f64>) -> Result<Model> {
    let mut parts = model.parts().clone();
    let centre = Matrix::from_finite(1, centre.len(), centre);
    let texts = vec![crate::Strings::new([""]); parts.expansion.basis.texts().len()];
    let at_centre = model.decision_values(Samples::mixed(centre, texts)?)?.to_vec();
    parts.expansion.intercepts.iter_mut().zip(at_centre).for_each(|(b, value)| *b -= value - *b);
    Model::from_parts(parts)
}
