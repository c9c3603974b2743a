//! The quickest safe way to compute a model's sums Σ βᵢ k(xᵢ, x).

use super::Parts;
use crate::data::all_rows;
use crate::gram::{self, Columns, Folded, Precision, Rows};
use crate::{Matrix, Result};

pub(super) enum Evaluator {
    Folded(Box<dyn Folded>),
    Sums(Box<dyn Columns>, Matrix),
}

impl Evaluator {
    pub(super) fn new(parts: &Parts) -> Result<Self> {
        let gram = gram::build(&parts.kernel, &parts.basis)?;
        if let Some(folded) = gram.fold(&parts.coefficients)? {
            return Ok(Self::Folded(folded));
        }
        let columns = gram.columns(&all_rows(parts.basis.rows()), Precision::Double)?;
        Ok(Self::Sums(columns, parts.coefficients.clone()))
    }

    /// Writes the sum of every function, for one row after another.
    pub(super) fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        match self {
            Self::Folded(folded) => folded.evaluate(rows, out),
            Self::Sums(columns, beta) => {
                gram::for_each_block(columns.as_ref(), rows, |span, block| {
                    for (row, values) in span.zip(block.chunks(columns.width())) {
                        for function in 0..beta.rows() {
                            let sum = &mut out[row * beta.rows() + function];
                            beta.row(function).for_each(|j, c| *sum += c * values[j]);
                        }
                    }
                })
            }
        }
    }
}
