//! The quickest safe way to compute a model's sums Σ βᵢ k(xᵢ, x), chosen row by row.

use std::sync::{Arc, OnceLock};

use super::Expansion;
use super::bounded::Bounded;
use super::contests::{Ballot, Contests};
use super::sums::Sums;
use crate::data::all_rows;
use crate::gram::{self, Gram, Precision, Primal, Rows};
use crate::threads::get_or_build;
use crate::{Matrix, Result, cancel, memory};

/// Smaller models are quick enough in f64.
const FEWEST_VECTORS_FOR_SINGLE: usize = 1000;
/// Terms whose rounding is within this are far from overflowing f32.
const LARGEST_TOLERANCE: f64 = 1e20;
/// Fewer rows than this do not repay packing the support vectors once more, for rough sums.
const FEWEST_ROWS_FOR_ROUGH: usize = 256;
/// Nor do fewer than this repay packing them for each class.
const FEWEST_ROWS_FOR_CONTESTS: usize = 2000;
/// Those copies may take this share of a fit's default memory budget.
const SHARE_FOR_CONTESTS: f64 = 0.25;
/// A number is packed in f32 at most, and once more in f64 if a new row needs that.
const BYTES_PER_PACKED_NUMBER: f64 = 12.0;

pub(super) enum Evaluator {
    Primal(Box<dyn Primal>),
    Double(Sums),
    Mixed(Box<Mixed>),
    /// One for each summand of the expansion.
    Sum(Vec<Evaluator>),
}

/// Single precision for the rows whose error bound is within the tolerance, and double for the rest.
pub(super) struct Mixed {
    gram: Arc<dyn Gram>,
    single: Bounded,
    /// Packed when a row first needs it.
    double: OnceLock<Sums>,
    /// Likewise, if they are of use.
    rough: OnceLock<Option<Bounded>>,
    contests: OnceLock<Option<Contests>>,
    numbers_per_vector: f64,
    coefficients: Matrix,
    tolerance: f64,
}

impl Evaluator {
    pub(super) fn new(expansion: &Expansion) -> Result<Self> {
        if let Some(summands) = expansion.summands() {
            return summands
                .iter()
                .map(|(_, each)| Self::new(each))
                .collect::<Result<_>>()
                .map(Self::Sum);
        }
        if let Some(bands) = expansion.bands() {
            return bands.iter().map(Self::new).collect::<Result<_>>().map(Self::Sum);
        }
        let Expansion { kernel, basis, coefficients, tolerance, .. } = expansion;
        let gram = gram::build(kernel, basis)?;
        if let Some(primal) = gram.primal(coefficients)? {
            return Ok(Self::Primal(primal));
        }
        let all = all_rows(basis.rows());
        let is_large = basis.rows() >= FEWEST_VECTORS_FOR_SINGLE;
        let has_room = *tolerance > 0.0 && *tolerance <= LARGEST_TOLERANCE;
        if has_room && is_large && gram.hints().gains_from_single {
            let single = Bounded::single(gram.as_ref(), &all, coefficients)?;
            if single.bound.least() <= *tolerance {
                return Ok(Self::Mixed(Box::new(Mixed {
                    gram,
                    single,
                    double: OnceLock::new(),
                    rough: OnceLock::new(),
                    contests: OnceLock::new(),
                    numbers_per_vector: basis.numbers().stored_per_row(),
                    coefficients: coefficients.clone(),
                    tolerance: *tolerance,
                })));
            }
        }
        Sums::new(gram.as_ref(), &all, coefficients, Precision::Double).map(Self::Double)
    }

    /// As [`Evaluator::evaluate`], but with any sums that vote as those do.
    pub(super) fn estimate(&self, rows: Rows, ballot: Ballot, out: &mut [f64]) -> Result<()> {
        match self {
            Self::Mixed(mixed) if rows.len() >= FEWEST_ROWS_FOR_ROUGH => {
                mixed.estimate(rows, ballot, out)
            }
            _ => self.evaluate(rows, out),
        }
    }

    /// Writes the sum of every function, for one row after another.
    pub(super) fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        match self {
            Self::Primal(primal) => primal.evaluate(rows, out),
            Self::Double(sums) => sums.evaluate(rows, out),
            Self::Mixed(mixed) => mixed.evaluate(rows, out),
            Self::Sum(summands) => {
                let mut part = vec![0.0; out.len()];
                out.fill(0.0);
                summands.iter().try_for_each(|summand| {
                    summand.evaluate(rows, &mut part)?;
                    out.iter_mut().zip(&part).for_each(|(sum, more)| *sum += more);
                    Ok(())
                })
            }
        }
    }
}

impl Mixed {
    fn estimate(&self, rows: Rows, ballot: Ballot, out: &mut [f64]) -> Result<()> {
        let is_repaid = rows.len() >= FEWEST_ROWS_FOR_CONTESTS || self.contests.get().is_some();
        let (gram, functions) = (self.gram.as_ref(), (&self.coefficients, &self.single.sums));
        let build = || {
            let bytes = SHARE_FOR_CONTESTS * memory::budget(None) as f64;
            let room = (bytes / (BYTES_PER_PACKED_NUMBER * self.numbers_per_vector)) as usize;
            // Whatever stops them, the other ways may still work.
            let built = Contests::new(gram, functions, ballot.vote, self.tolerance, room);
            cancel::check().map(|()| built.ok().flatten())
        };
        if is_repaid && let Some(contests) = get_or_build(&self.contests, build)? {
            let open = contests.settle((rows, &gram.scales(rows)?), ballot, out)?;
            let out = (out, self.coefficients.rows());
            return rows.write_some(&open, out, |rows, out| self.evaluate(rows, out));
        }
        self.estimate_roughly(rows, ballot, out)
    }

    fn estimate_roughly(&self, rows: Rows, ballot: Ballot, out: &mut [f64]) -> Result<()> {
        let (gram, beta) = (self.gram.as_ref(), &self.coefficients);
        let pack = || Bounded::rough(gram, &all_rows(beta.columns()), beta, self.tolerance);
        let Some(Bounded { sums, bound }) = get_or_build(&self.rough, pack)? else {
            return self.evaluate(rows, out);
        };
        sums.evaluate(rows, out)?;
        let (scales, functions) = (gram.scales(rows)?, beta.rows());
        let is_open = |&at: &usize| {
            // With the tolerance added, the answer is also that of the sums that `evaluate` gives.
            let error = bound.at(scales[at]) + self.tolerance;
            !ballot.vote.is_settled(&out[at * functions..][..functions], ballot.intercepts, error)
        };
        let open: Vec<usize> = (0..rows.len()).filter(is_open).collect();
        rows.write_some(&open, (out, functions), |rows, out| self.evaluate(rows, out))
    }

    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let (gram, beta) = (self.gram.as_ref(), &self.coefficients);
        let (Bounded { sums, bound }, scales) = (&self.single, gram.scales(rows)?);
        let (coarse, fine): (Vec<usize>, Vec<usize>) =
            (0..rows.len()).partition(|&at| bound.at(scales[at]) <= self.tolerance);
        rows.write_some(&coarse, (out, beta.rows()), |rows, out| sums.evaluate(rows, out))?;
        rows.write_some(&fine, (out, beta.rows()), |rows, out| {
            let pack = || Sums::new(gram, &all_rows(beta.columns()), beta, Precision::Double);
            get_or_build(&self.double, pack)?.evaluate(rows, out)
        })
    }
}
