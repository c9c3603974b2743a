//! k₁ + k₂ + …

use std::sync::Arc;

use super::fill_merged;
use crate::data::all_rows;
use crate::gram::{Columns, Gram, Hints, Precision, Primal, Rows, for_each_block};
use crate::{Matrix, Result};

/// A sum of one or more Gram matrices, of their columns or of their primal forms.
pub(in crate::gram) struct Sum<T> {
    terms: Vec<T>,
}

impl<T> Sum<T> {
    pub(in crate::gram) fn new(terms: Vec<T>) -> Self {
        Self { terms }
    }

    /// Sets `out` to the sum of what `write` gives for each term.
    fn total(&self, out: &mut [f64], write: impl Fn(&T, &mut [f64]) -> Result<()>) -> Result<()> {
        let mut part = vec![0.0; out.len()];
        out.fill(0.0);
        for term in &self.terms {
            write(term, &mut part)?;
            out.iter_mut().zip(&part).for_each(|(sum, value)| *sum += value);
        }
        Ok(())
    }
}

impl Gram for Sum<Arc<dyn Gram>> {
    fn hints(&self) -> Hints<'_> {
        let terms: Vec<_> = self.terms.iter().map(|term| term.hints()).collect();
        let any = |has: fn(&Hints) -> bool| terms.iter().any(has);
        Hints {
            isa: self.terms[0].hints().isa,
            cost: terms.iter().map(|term| term.cost).sum(),
            keeps_rows: false,
            sums_quickly: any(|term| term.sums_quickly)
                && !any(|term| !term.sums_quickly && term.is_expensive()),
            gains_from_single: any(|term| term.gains_from_single),
            // A narrow term skips more in this order, whatever the other terms are.
            ranks: terms.iter().find_map(|term| term.ranks),
        }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let mut diagonal = vec![0.0; rows.len()];
        self.total(&mut diagonal, |term, out| {
            term.diagonal(rows).map(|d| out.copy_from_slice(&d))
        })?;
        Ok(diagonal)
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        // Σₜ sₜ(x) sₜ(z) ≤ √(Σₜ sₜ(x)²) √(Σₜ sₜ(z)²), by the Cauchy–Schwarz inequality.
        let mut squares = vec![0.0; rows.len()];
        for term in &self.terms {
            squares.iter_mut().zip(term.scales(rows)?).for_each(|(sum, s)| *sum += s * s);
        }
        Ok(squares.into_iter().map(f64::sqrt).collect())
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        let terms = self.terms.iter().map(|term| term.columns(columns, precision));
        Ok(Box::new(Sum::new(terms.collect::<Result<_>>()?)))
    }

    /// Takes the primal form of each term that has one, so that a table's text costs little beside
    /// its numbers.
    fn primal(&self, coefficients: &Matrix) -> Result<Option<Box<dyn Primal>>> {
        let primals = self.terms.iter().map(|term| term.primal(coefficients));
        let primals = primals.collect::<Result<Vec<_>>>()?;
        let cost = |has_primal: bool| -> f64 {
            let terms = self.terms.iter().zip(&primals).filter(|t| t.1.is_some() == has_primal);
            terms.map(|(term, _)| term.hints().cost).sum()
        };
        // The other terms lose single precision, which doubles their cost.
        if cost(true) < cost(false) || primals.iter().all(Option::is_none) {
            return Ok(None);
        }
        let terms = primals.into_iter().zip(&self.terms).map(|(primal, term)| match primal {
            Some(primal) => Ok(primal),
            None => Dual::boxed(term.as_ref(), coefficients),
        });
        Ok(Some(Box::new(Sum::new(terms.collect::<Result<_>>()?))))
    }
}

impl Columns for Sum<Box<dyn Columns>> {
    fn width(&self) -> usize {
        self.terms[0].width()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        fill_merged(&self.terms, (rows, out), |term, rows, out| term.fill(rows, out), |a, b| a + b)
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        fill_merged(
            &self.terms,
            (rows, out),
            |term, rows, out| term.fill_single(rows, out),
            |a, b| a + b,
        )
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        self.total(out, |term, out| term.times(rows, coefficients, out))
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        self.terms.iter().try_for_each(|term| term.add_weighted_rows(rows, weights, out))
    }
}

impl Primal for Sum<Box<dyn Primal>> {
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.total(out, |term, out| term.evaluate(rows, out))
    }
}

/// A term that has no primal form, and so is summed over its columns.
struct Dual {
    columns: Box<dyn Columns>,
    coefficients: Matrix,
}

impl Dual {
    fn boxed(gram: &dyn Gram, coefficients: &Matrix) -> Result<Box<dyn Primal>> {
        let columns = gram.columns(&all_rows(coefficients.columns()), Precision::Double)?;
        Ok(Box::new(Self { columns, coefficients: coefficients.clone() }))
    }
}

impl Primal for Dual {
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let functions = self.coefficients.rows();
        if functions == 1 {
            return self.columns.times(rows, &self.coefficients.to_vec(), out);
        }
        out.fill(0.0);
        for_each_block(self.columns.as_ref(), rows, |span, block| {
            for (row, values) in span.zip(block.chunks(self.columns.width())) {
                for (function, sum) in out[row * functions..][..functions].iter_mut().enumerate() {
                    self.coefficients.row(function).for_each(|j, c| *sum += c * values[j]);
                }
            }
        })
    }
}
