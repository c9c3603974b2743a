//! Gram matrices of strings.
//!
//! Each family has its own [`Method`]. This module adds what they share: the second strand of DNA,
//! and the threads.

mod block;
mod index;
mod inexact;
mod inexact_kernel;
mod inexact_tables;
mod inexact_weights;
mod method;
mod order;
mod short;
mod spectrum;
mod subsequence;
#[cfg(test)]
mod tests;
mod weighted_degree;

use std::borrow::Cow;
use std::sync::Arc;

use mercer_simd::Isa;

use self::method::{Method, Strand, Terms, Weights};
pub(super) use self::order::by_length;
pub use self::short::ShortStrings;
use super::rounding::scales_of_valid;
use super::{Columns, Gram, Hints, Precision, Primal, Rows};
use crate::kernel::letters::{Corpus, reverse_complement};
use crate::kernel::{Family, StringKernel};
use crate::parallel::*;
use crate::{Alphabet, Error, Matrix, Result, Samples, Strings, cancel, memory};

/// A model is put in primal form if that pays for itself within this many predictions.
const EXPECTED_PREDICTIONS: f64 = 5000.0;

/// With a cache, a round of the solver computes about this many new rows on average.
const ROWS_WORTH_A_PASS: usize = 64;

/// A string kernel bound to a column of strings.
pub(crate) struct StringGram(Arc<Bound>);

struct Bound {
    isa: Isa,
    kernel: StringKernel,
    corpus: Arc<Corpus>,
    method: Box<dyn Method>,
}

/// A row of a block, as letters.
struct Query<'a> {
    letters: Cow<'a, [u32]>,
    own: Option<u32>,
    other_strand: Option<Vec<u32>>,
}

impl Query<'_> {
    fn forward(&self) -> Strand<'_> {
        Strand { letters: &self.letters, own: self.own }
    }

    fn strands(&self) -> impl Iterator<Item = Strand<'_>> {
        let reverse = self.other_strand.as_deref().map(|letters| Strand { letters, own: None });
        std::iter::once(self.forward()).chain(reverse)
    }
}

impl StringGram {
    pub(crate) fn new(isa: Isa, kernel: StringKernel, samples: &Samples) -> Result<Self> {
        let strings = only_text(kernel, samples)?;
        let letters: usize = strings.iter().map(str::len).sum();
        memory::reserve(8.0 * letters as f64, "numbering the letters", "use fewer strings")?;
        let corpus = Arc::new(Corpus::new(kernel.alphabet, strings));
        cancel::check()?;
        let shared = Arc::clone(&corpus);
        let method: Box<dyn Method> = match kernel.family {
            Family::Spectrum { min_k, k } => {
                Box::new(spectrum::Spectrum::new(isa, shared, min_k, k)?)
            }
            Family::Mismatch { k, m } => {
                Box::new(inexact_kernel::Inexact::mismatch(isa, shared, k, m))
            }
            Family::Gapped { length, k, max_mismatches, weights } => Box::new(
                inexact_kernel::Inexact::gapped(isa, shared, length, k, max_mismatches, weights),
            ),
            Family::Subsequence { k, decay } => {
                Box::new(subsequence::Subsequence::new(isa, shared, k, decay))
            }
            Family::WeightedDegree { degree } => {
                Box::new(weighted_degree::WeightedDegree::new(isa, shared, degree)?)
            }
        };
        Ok(Self(Arc::new(Bound { isa, kernel, corpus, method })))
    }
}

fn only_text(kernel: StringKernel, samples: &Samples) -> Result<&Strings> {
    match samples.texts() {
        [text] => Ok(text),
        texts => Err(Error::Kernel(format!(
            "{kernel} needs one column of strings, and the rows have {}",
            texts.len()
        ))),
    }
}

impl Bound {
    fn query_of<'a>(&self, letters: Cow<'a, [u32]>, own: Option<u32>) -> Query<'a> {
        let both = self.kernel.alphabet == Alphabet::DnaBothStrands;
        Query { other_strand: both.then(|| reverse_complement(&letters)), letters, own }
    }

    fn query(&self, rows: Rows, position: usize) -> Result<Query<'_>> {
        let row = rows.indices()[position];
        let Rows::New(samples, _) = rows else {
            return Ok(self.query_of(self.corpus.row(row).into(), Some(row)));
        };
        let letters = self.corpus.encode(only_text(self.kernel, samples)?.row(row as usize));
        self.method.check(row, &letters)?;
        Ok(self.query_of(letters.into(), None))
    }

    /// Calls `write(position, row, its values)` on each of `rows` in parallel, with `width` zeros
    /// to add the method's values to. The error is that of the first row that fails, whatever the
    /// threads.
    fn for_each_row(
        &self,
        rows: Rows,
        width: usize,
        out: &mut [f64],
        write: impl Fn(usize, &Query, &mut [f64]) + Sync,
    ) -> Result<()> {
        let lines = out[..rows.len() * width].par_chunks_mut(width.max(1)).enumerate();
        let failure = lines.find_map_first(|(position, line)| {
            line.fill(0.0);
            let query = cancel::check().and_then(|()| self.query(rows, position));
            let written = query.map(|query| write(position, &query, line));
            written.and_then(|()| self.finish(line)).err()
        });
        cancel::check().and(failure.map_or(Ok(()), Err))
    }

    fn cost(&self) -> f64 {
        let strands = if self.kernel.alphabet == Alphabet::DnaBothStrands { 2.0 } else { 1.0 };
        strands * self.method.cost()
    }

    /// Turns the method's values into the kernel's.
    fn finish(&self, values: &mut [f64]) -> Result<()> {
        let factor = self.method.factor();
        values.iter_mut().for_each(|value| *value *= factor);
        if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Ok(());
        }
        Err(Error::Kernel(format!("{} overflows on these strings; lower k or decay", self.kernel)))
    }

    /// The primal form, if making it and evaluating `rows` rows takes fewer cycles than `limit`.
    fn primal(
        self: &Arc<Self>,
        functions: &[Terms],
        rows: f64,
        limit: f64,
    ) -> Result<Option<Explicit>> {
        let cost = self.method.primal_cost(functions.len(), functions.iter().map(Vec::len).sum());
        let pays = cost.is_some_and(|(once, each)| once + rows * each <= limit);
        let weights = pays.then(|| self.method.primal(functions)).flatten();
        cancel::check()?;
        Ok(weights.map(|weights| Explicit {
            bound: Arc::clone(self),
            weights,
            functions: functions.len(),
        }))
    }
}

impl Gram for StringGram {
    fn hints(&self) -> Hints<'_> {
        let (rows, cost) = (self.0.corpus.rows() as f64, self.0.cost());
        let sums_quickly =
            self.0.method.primal_cost(1, ROWS_WORTH_A_PASS).is_some_and(|(once, each)| {
                once + rows * each < ROWS_WORTH_A_PASS as f64 * rows * cost
            });
        Hints { sums_quickly, ..Hints::plain(self.0.isa, cost) }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let (bound, mut values) = (&self.0, vec![0.0; rows.len()]);
        bound.for_each_row(rows, 1, &mut values, |_, query, value| {
            let with = |other| bound.method.between(query.forward(), other);
            value[0] = with(None) + query.other_strand.as_deref().map_or(0.0, |z| with(Some(z)));
        })?;
        Ok(values)
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        self.diagonal(rows).map(scales_of_valid)
    }

    fn columns(&self, columns: &[u32], _precision: Precision) -> Result<Box<dyn Columns>> {
        Ok(Box::new(block::Block::new(Arc::clone(&self.0), columns)))
    }

    fn primal(&self, coefficients: &Matrix) -> Result<Option<Box<dyn Primal>>> {
        let functions: Vec<_> =
            (0..coefficients.rows()).map(|f| coefficients.row(f).non_zeros()).collect();
        let sums = EXPECTED_PREDICTIONS * coefficients.columns() as f64 * self.0.cost();
        Ok(self.0.primal(&functions, 0.0, sums)?.map(|primal| Box::new(primal) as _))
    }
}

struct Explicit {
    bound: Arc<Bound>,
    weights: Box<dyn Weights>,
    functions: usize,
}

impl Primal for Explicit {
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.bound.for_each_row(rows, self.functions, out, |_, query, values| {
            query.strands().for_each(|strand| self.weights.add_values(strand, values));
        })
    }
}
