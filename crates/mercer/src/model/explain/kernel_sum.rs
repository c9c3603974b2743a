//! Σ βᵢ k(xᵢ, ·) in double precision, for one kernel and one list of coefficients.

use std::sync::Arc;

use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{self, Columns, Gram, Precision, Primal, Rows};
use crate::{Error, Kernel, Matrix, Result, Samples};

pub(super) struct KernelSum {
    gram: Arc<dyn Gram>,
    beta: Vec<f64>,
    form: Form,
}

enum Form {
    Empty,
    Primal(Box<dyn Primal>),
    Sums(Box<dyn Columns>),
}

impl KernelSum {
    pub(super) fn new(kernel: &Kernel, basis: &Samples, beta: &[f64]) -> Result<Self> {
        let gram = gram::build(kernel, basis)?;
        let form = if beta.is_empty() {
            Form::Empty
        } else if let Some(primal) = gram.primal(&Matrix::dense(1, beta.len(), beta.into())?)? {
            Form::Primal(primal)
        } else {
            Form::Sums(gram.columns(&all_rows(beta.len()), Precision::Double)?)
        };
        Ok(Self { gram, beta: beta.into(), form })
    }

    /// About how many processor cycles one row takes.
    pub(super) fn cost(&self) -> f64 {
        let values = if matches!(self.form, Form::Sums(_)) { self.beta.len() } else { 1 };
        self.gram.cost().max(1.0) * values as f64
    }

    pub(super) fn values(&self, x: &Samples, context: &Context) -> Result<Vec<f64>> {
        let (rows, mut values) = (all_rows(x.rows()), vec![0.0; x.rows()]);
        let step = Context::between_checks(self.cost()).max(8);
        for (rows, out) in rows.chunks(step).zip(values.chunks_mut(step)) {
            context.check()?;
            match &self.form {
                Form::Empty => {}
                Form::Primal(primal) => primal.evaluate(Rows::New(x, rows), out)?,
                Form::Sums(columns) => columns.times(Rows::New(x, rows), &self.beta, out)?,
            }
        }
        if values.iter().all(|value| value.is_finite()) {
            return Ok(values);
        }
        Err(Error::Data("the kernel overflows; scale the rows as in training".into()))
    }
}
