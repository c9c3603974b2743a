//! The weighted sums that a bucket's kernel values go into, in either direction.

use mercer_simd::{RbfBlock, Real};

use super::Formula;
use super::strip::Strip;

/// The most queries in a strip or a block.
pub(super) const MOST_QUERIES: usize = 96;

pub(super) enum Sums<'a, T> {
    /// One total for each query, with a coefficient for each of the bucket's rows and its padding.
    ByQuery { coefficients: &'a [T], totals: &'a mut [f64] },
    /// One total for each of the bucket's `rows`, with a weight for each query. The totals are made
    /// when a query first reaches the bucket, on the thread that adds to them.
    ByRow { weights: &'a [f64], rows: usize, totals: &'a mut Vec<f64> },
}

impl<T: Real> Sums<'_, T> {
    /// Adds the values of a strip of measures.
    pub(super) fn add_strip(
        &mut self,
        formula: Formula,
        Strip { queries, span, values }: Strip<T>,
    ) {
        let Formula { isa, function, .. } = formula;
        T::apply(isa, function, values);
        self.add(
            queries,
            |coefficients, out| T::row_sums(isa, values, &coefficients[span.clone()], out),
            |weights, out| T::add_column_sums(isa, values, weights, &mut out[span.clone()]),
        );
    }

    /// Adds the values of `queries`, which are the rows of `block`, against the whole bucket.
    pub(super) fn add_rbf(&mut self, queries: &[u32], block: RbfBlock<T>) {
        self.add(
            queries,
            |coefficients, out| T::add_rbf_row_sums(block, coefficients, out),
            |weights, out| T::add_rbf_column_sums(block, weights, out),
        );
    }

    fn add(
        &mut self,
        queries: &[u32],
        across: impl FnOnce(&[T], &mut [f64]),
        down: impl FnOnce(&[T], &mut [f64]),
    ) {
        match self {
            Self::ByQuery { coefficients, totals } => {
                let mut sums = [0.0; MOST_QUERIES];
                across(coefficients, &mut sums[..queries.len()]);
                queries.iter().zip(&sums).for_each(|(&at, sum)| totals[at as usize] += sum);
            }
            Self::ByRow { weights, rows, totals } => {
                let mut chosen = [T::of(0.0); MOST_QUERIES];
                let each = chosen.iter_mut().zip(queries);
                each.for_each(|(slot, &at)| *slot = T::of(weights[at as usize]));
                totals.resize(*rows, 0.0);
                down(&chosen[..queries.len()], totals);
            }
        }
    }
}
