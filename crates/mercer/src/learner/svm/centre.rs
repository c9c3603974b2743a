//! Moves the origin into the data for the linear kernel, whose products cancel badly far from it.
//!
//! That changes only the intercept, as long as the coefficients add up to 0.

use std::sync::Arc;

use super::Formulation;
use crate::context::Context;
use crate::gram::{self, Gram};
use crate::learner::{Fitted, Training};
use crate::threads::uninterrupted;
use crate::{Kernel, Matrix, Result, memory};

/// Rows are left in place until their distance from the origin is this many times their spread.
const FAR: f64 = 4.0;

/// What is subtracted from every row for the fit, if anything.
pub(super) struct Centre(Option<Vec<f64>>);

impl Centre {
    pub(super) fn of(data: &Training, formulation: Formulation) -> Self {
        Self(far_mean(data, formulation))
    }

    /// The kernel matrix of the rows, less the centre.
    pub(super) fn gram(&self, data: &Training) -> Result<Arc<dyn Gram>> {
        let Some(centre) = &self.0 else { return data.gram() };
        let bytes = 8.0 * data.samples.rows() as f64 * centre.len() as f64;
        memory::reserve(bytes, "a centred copy of the rows", "subtract the columns' means")?;
        let mut values = data.samples.numbers().to_vec();
        values.iter_mut().zip(centre.iter().cycle()).for_each(|(value, middle)| *value -= middle);
        let centred = Matrix::from_finite(data.samples.rows(), centre.len(), values);
        gram::build(&data.kernel, &centred.into())
    }

    /// Corrects the intercepts, using the model's own w so that its rounding errors cancel.
    pub(super) fn move_back(
        self,
        mut fitted: Fitted,
        data: &Training,
        context: &Context,
    ) -> Result<Fitted> {
        let Some(centre) = self.0 else { return Ok(fitted) };
        let centre = Matrix::from_finite(1, centre.len(), centre);
        let model = fitted.clone().into_model(data, context)?;
        let values = || model.decision_values(&centre);
        let at_centre =
            context.in_time(values())?.map_or_else(|| uninterrupted(values), Ok)?.to_vec();
        let intercepts = fitted.expansion.intercepts.iter_mut();
        intercepts.zip(at_centre).for_each(|(b, value)| *b -= value - *b);
        Ok(fitted)
    }
}

/// The mean of the rows, if the fit should subtract it.
fn far_mean(data: &Training, formulation: Formulation) -> Option<Vec<f64>> {
    let x = data.samples.numbers();
    let is_thin =
        x.sparse_parts().is_some_and(|parts| x.rows() * x.columns() > 8 * parts.2.len() + 4096);
    if data.kernel != Kernel::linear()
        || is_thin
        || matches!(formulation, Formulation::OneClass { .. })
    {
        return None;
    }
    let (rows, mut mean, mut mean_square) = (data.weighted_rows(), vec![0.0; x.columns()], 0.0);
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
