//! c · (k₁ + k₂ + …)

use std::sync::Arc;

use super::fill_merged;
use crate::data::all_rows;
use crate::gram::{Columns, Folded, Gram, Hints, Precision, Rows, for_each_block};
use crate::{Matrix, Result};

/// A sum of one or more Gram matrices, of their columns or of their folded forms.
pub(in crate::gram) struct Sum<T> {
    factor: f64,
    terms: Vec<T>,
}

impl<T> Sum<T> {
    pub(in crate::gram) fn new(factor: f64, terms: Vec<T>) -> Self {
        Self { factor, terms }
    }

    /// Adds to `out` what `write` gives for each term.
    fn add(&self, out: &mut [f64], write: impl Fn(&T, &mut [f64]) -> Result<()>) -> Result<()> {
        let mut part = vec![0.0; out.len()];
        for term in &self.terms {
            part.fill(0.0);
            write(term, &mut part)?;
            out.iter_mut().zip(&part).for_each(|(sum, value)| *sum += self.factor * value);
        }
        Ok(())
    }
}

impl Gram for Sum<Arc<dyn Gram>> {
    fn hints(&self) -> Hints<'_> {
        let terms: Vec<_> = self.terms.iter().map(|term| term.hints()).collect();
        let any = |has: fn(&Hints) -> bool| terms.iter().any(has);
        let all_are_sorted = terms.iter().all(|term| term.ranks.is_some());
        Hints {
            cost: terms.iter().map(|term| term.cost).sum(),
            keeps_rows: matches!(terms[..], [only] if only.keeps_rows),
            sums_quickly: any(|term| term.sums_quickly)
                && !any(|term| !term.sums_quickly && term.is_expensive()),
            gains_from_single: any(|term| term.gains_from_single),
            // One wide term makes all rows interact.
            ranks: terms[0].ranks.filter(|_| all_are_sorted),
        }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let mut diagonal = vec![0.0; rows.len()];
        self.add(&mut diagonal, |term, out| term.diagonal(rows).map(|d| out.copy_from_slice(&d)))?;
        Ok(diagonal)
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        // Σₜ sₜ(x) sₜ(z) ≤ √(Σₜ sₜ(x)²) √(Σₜ sₜ(z)²), by the Cauchy–Schwarz inequality.
        let mut squares = vec![0.0; rows.len()];
        for term in &self.terms {
            squares.iter_mut().zip(term.scales(rows)?).for_each(|(sum, s)| *sum += s * s);
        }
        Ok(squares.into_iter().map(|sum| (self.factor.abs() * sum).sqrt()).collect())
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        let terms = self.terms.iter().map(|term| term.columns(columns, precision));
        Ok(Box::new(Sum::new(self.factor, terms.collect::<Result<_>>()?)))
    }

    /// Folds the terms that can be folded, so that a table's text costs little beside its numbers.
    fn fold(&self, coefficients: &Matrix) -> Result<Option<Box<dyn Folded>>> {
        let folds = self.terms.iter().map(|term| term.fold(coefficients));
        let folds = folds.collect::<Result<Vec<_>>>()?;
        if folds.iter().all(Option::is_none) {
            return Ok(None);
        }
        let terms = folds.into_iter().zip(&self.terms).map(|(folded, term)| match folded {
            Some(folded) => Ok(folded),
            None => Unfolded::boxed(term.as_ref(), coefficients),
        });
        Ok(Some(Box::new(Sum::new(self.factor, terms.collect::<Result<_>>()?))))
    }
}

impl Columns for Sum<Box<dyn Columns>> {
    fn width(&self) -> usize {
        self.terms[0].width()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        fill_merged(&self.terms, rows, out, |a, b| a + b)?;
        if self.factor != 1.0 {
            out.iter_mut().for_each(|value| *value *= self.factor);
        }
        Ok(())
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        out.fill(0.0);
        self.add(out, |term, out| term.times(rows, coefficients, out))
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        self.add(out, |term, out| term.add_weighted_rows(rows, weights, out))
    }
}

impl Folded for Sum<Box<dyn Folded>> {
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        out.fill(0.0);
        self.add(out, |term, out| term.evaluate(rows, out))
    }
}

/// A term that does not fold, and so is summed over its columns.
struct Unfolded {
    columns: Box<dyn Columns>,
    coefficients: Matrix,
}

impl Unfolded {
    fn boxed(gram: &dyn Gram, coefficients: &Matrix) -> Result<Box<dyn Folded>> {
        let columns = gram.columns(&all_rows(coefficients.columns()), Precision::Double)?;
        Ok(Box::new(Self { columns, coefficients: coefficients.clone() }))
    }
}

impl Folded for Unfolded {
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
