//! f(x) k(x, z) f(z), where the factor f(x) = 1 / √k(x, x), or 0 where k(x, x) is 0.
//!
//! The factors go into the coefficients and the results, so a sum over a row costs no more than it
//! does for k.

use std::sync::Arc;

use super::VALUES_PER_TASK;
use crate::data::all_rows;
use crate::gram::{Columns, Gram, Hints, Precision, Primal, Rows};
use crate::parallel::*;
use crate::{Error, Matrix, Result};

#[derive(Clone)]
pub(in crate::gram) struct Normalized {
    inner: Arc<dyn Gram>,
    own_factors: Arc<[f64]>,
}

impl Normalized {
    pub(in crate::gram) fn new(inner: Arc<dyn Gram>, rows: usize) -> Result<Self> {
        let own_factors = factors_of(inner.diagonal(Rows::Own(&all_rows(rows)))?)?.into();
        Ok(Self { inner, own_factors })
    }

    fn factors(&self, rows: Rows) -> Result<Vec<f64>> {
        match rows {
            Rows::Own(rows) => Ok(rows.iter().map(|&row| self.own_factors[row as usize]).collect()),
            Rows::New(..) => factors_of(self.inner.diagonal(rows)?),
        }
    }
}

fn factors_of(diagonal: Vec<f64>) -> Result<Vec<f64>> {
    let factor = |k: f64| match k {
        0.0 => Ok(0.0),
        _ if k > 0.0 && k.is_finite() => Ok(1.0 / k.sqrt()),
        _ if k < 0.0 => Err(Error::Kernel(format!(
            "normalized(...) divides by √k(x, x), and k(x, x) is {k} for some row; the kernel \
             inside it is not valid"
        ))),
        _ => Err(Error::Data("the kernel inside normalized(...) overflows; scale it".into())),
    };
    diagonal.into_iter().map(factor).collect()
}

fn product(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

impl Gram for Normalized {
    fn hints(&self) -> Hints<'_> {
        Hints { gains_from_single: false, ..self.inner.hints() }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        Ok(self.factors(rows)?.iter().map(|&factor| f64::from(factor > 0.0)).collect())
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        Ok(vec![1.0; rows.len()])
    }

    /// Always in f64: the factors would magnify what a very short row loses to underflow in f32.
    fn columns(&self, columns: &[u32], _: Precision) -> Result<Box<dyn Columns>> {
        let inner = self.inner.columns(columns, Precision::Double)?;
        Ok(Box::new(Chosen {
            gram: self.clone(),
            inner,
            factors: self.factors(Rows::Own(columns))?,
        }))
    }

    fn primal(&self, coefficients: &Matrix) -> Result<Option<Box<dyn Primal>>> {
        let scaled = (0..coefficients.rows()).map(|function| {
            let entries = coefficients.row(function).non_zeros().into_iter();
            entries.map(|(j, c)| (j, c * self.own_factors[j as usize]))
        });
        let primal = self.inner.primal(&Matrix::from_entries(coefficients.columns(), scaled))?;
        let functions = coefficients.rows();
        Ok(primal.map(|inner| Box::new(Expansions { gram: self.clone(), inner, functions }) as _))
    }
}

struct Chosen {
    gram: Normalized,
    inner: Box<dyn Columns>,
    factors: Vec<f64>,
}

impl Columns for Chosen {
    fn width(&self) -> usize {
        self.factors.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.inner.fill(rows, out)?;
        let width = self.width().max(1);
        let lines = out.par_chunks_mut(width).zip(self.gram.factors(rows)?);
        lines.with_min_len(VALUES_PER_TASK / width).for_each(|(values, row)| {
            values.iter_mut().zip(&self.factors).for_each(|(k, column)| *k *= row * column);
        });
        Ok(())
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        self.inner.times(rows, &product(coefficients, &self.factors), out)?;
        out.iter_mut().zip(self.gram.factors(rows)?).for_each(|(sum, factor)| *sum *= factor);
        Ok(())
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        let mut raw = vec![0.0; self.width()];
        self.inner.add_weighted_rows(
            rows,
            &product(weights, &self.gram.factors(rows)?),
            &mut raw,
        )?;
        out.iter_mut().zip(product(&raw, &self.factors)).for_each(|(sum, more)| *sum += more);
        Ok(())
    }
}

struct Expansions {
    gram: Normalized,
    inner: Box<dyn Primal>,
    functions: usize,
}

impl Primal for Expansions {
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.inner.evaluate(rows, out)?;
        for (values, factor) in out.chunks_mut(self.functions).zip(self.gram.factors(rows)?) {
            values.iter_mut().for_each(|value| *value *= factor);
        }
        Ok(())
    }
}
