//! Checks on targets and weights, whose errors name the row.

use crate::{Error, Matrix, Result, Target};

impl Target {
    /// One number for each row.
    pub(super) fn numbers(y: &[f64]) -> Result<Self> {
        check_finite_targets(y)?;
        Ok(Self::Values(Matrix::from_finite(y.len(), 1, y.to_vec())))
    }
}

pub(super) fn check_finite_targets(y: &[f64]) -> Result<()> {
    match y.iter().position(|value| !value.is_finite()) {
        None => Ok(()),
        Some(row) => Err(Error::Data(format!(
            "the target of row {row} (counting from 0) is {}; give a finite number or drop the row",
            y[row]
        ))),
    }
}

pub(super) fn check_length(what: &str, found: usize, rows: usize) -> Result<()> {
    if found == rows {
        return Ok(());
    }
    Err(Error::Data(format!("there are {found} {what} for {rows} rows; give one for each row")))
}

/// A copy of `weights`, if they suit so many `rows`.
pub fn check_weights(weights: &[f64], rows: usize) -> Result<Vec<f64>> {
    check_length("weights", weights.len(), rows)?;
    if let Some(row) = weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
        return Err(Error::Data(format!(
            "the weight of row {row} (counting from 0) is {}; a weight must be a finite number, 0 \
             or more",
            weights[row]
        )));
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        return Err(Error::Data("every row's weight is zero; give some a weight above 0".into()));
    }
    Ok(weights.to_vec())
}
