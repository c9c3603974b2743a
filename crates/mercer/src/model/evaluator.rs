//! The quickest safe way to compute a model's sums Σ βᵢ k(xᵢ, x), chosen row by row.

use std::sync::{Arc, OnceLock};

use super::Expansion;
use super::sums::Sums;
use crate::data::all_rows;
use crate::gram::rounding::{ErrorBound, ROUGH_EPSILON, SINGLE_EPSILON, probes};
use crate::gram::{self, Gram, Precision, Primal, Rows};
use crate::threads::get_or_build;
use crate::{Matrix, Result};

/// Smaller models are quick enough in f64.
const FEWEST_VECTORS_FOR_SINGLE: usize = 1000;
/// The support vectors on which the error of f32 is measured. They fill one panel.
const PROBES: usize = 32;
/// Terms whose rounding is within this are far from overflowing f32.
const LARGEST_TOLERANCE: f64 = 1e20;
/// Fewer rows than this do not repay packing the support vectors once more, for rough sums.
const FEWEST_ROWS_FOR_ROUGH: usize = 256;
/// With errors beyond this many tolerances, rough sums would settle too few rows.
const LARGEST_ROUGH_ERROR: f64 = 100.0;

/// Whether a row's sums, were each off by up to some error, would still serve the caller.
pub(super) type Suffices<'a> = &'a (dyn Fn(&[f64], f64) -> bool + Sync);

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
    single: Sums,
    /// Packed when a row first needs it.
    double: OnceLock<Sums>,
    /// Likewise, if the kernel has rough values that are of use.
    rough: OnceLock<Option<(Sums, ErrorBound)>>,
    coefficients: Matrix,
    bound: ErrorBound,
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
        let is_large = basis.rows() >= FEWEST_VECTORS_FOR_SINGLE;
        let has_room = *tolerance > 0.0 && *tolerance <= LARGEST_TOLERANCE;
        if has_room && is_large && gram.hints().gains_from_single {
            let single = Sums::new(gram.as_ref(), coefficients, Precision::Single)?;
            let bound = error_bound(gram.as_ref(), coefficients, &single, SINGLE_EPSILON)?;
            if bound.least() <= *tolerance {
                return Ok(Self::Mixed(Box::new(Mixed {
                    gram,
                    single,
                    double: OnceLock::new(),
                    rough: OnceLock::new(),
                    coefficients: coefficients.clone(),
                    bound,
                    tolerance: *tolerance,
                })));
            }
        }
        Sums::new(gram.as_ref(), coefficients, Precision::Double).map(Self::Double)
    }

    /// As [`Evaluator::evaluate`], but with rough sums for the rows where they suffice.
    pub(super) fn estimate(&self, rows: Rows, suffices: Suffices, out: &mut [f64]) -> Result<()> {
        match self {
            Self::Mixed(mixed) if rows.len() >= FEWEST_ROWS_FOR_ROUGH => {
                mixed.estimate(rows, suffices, out)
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
    fn estimate(&self, rows: Rows, suffices: Suffices, out: &mut [f64]) -> Result<()> {
        let Some((rough, bound)) = get_or_build(&self.rough, || self.pack_rough())? else {
            return self.evaluate(rows, out);
        };
        rough.evaluate(rows, out)?;
        let (scales, functions) = (self.gram.scales(rows)?, self.coefficients.rows());
        // With the tolerance added, the answer is also that of the sums that `evaluate` gives.
        let is_open = |&at: &usize| {
            !suffices(&out[at * functions..][..functions], bound.at(scales[at]) + self.tolerance)
        };
        let open: Vec<usize> = (0..rows.len()).filter(is_open).collect();
        rows.write_some(&open, (out, functions), |rows, out| self.evaluate(rows, out))
    }

    fn pack_rough(&self) -> Result<Option<(Sums, ErrorBound)>> {
        let (gram, beta) = (self.gram.as_ref(), &self.coefficients);
        let Some(rough) = Sums::rough(gram, beta)? else { return Ok(None) };
        let bound = error_bound(gram, beta, &rough, ROUGH_EPSILON)?;
        Ok((bound.least() <= LARGEST_ROUGH_ERROR * self.tolerance).then_some((rough, bound)))
    }

    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let (scales, functions) = (self.gram.scales(rows)?, self.coefficients.rows());
        let (coarse, fine): (Vec<usize>, Vec<usize>) =
            (0..rows.len()).partition(|&at| self.bound.at(scales[at]) <= self.tolerance);
        rows.write_some(&coarse, (out, functions), |rows, out| self.single.evaluate(rows, out))?;
        rows.write_some(&fine, (out, functions), |rows, out| {
            let pack = || Sums::new(self.gram.as_ref(), &self.coefficients, Precision::Double);
            get_or_build(&self.double, pack)?.evaluate(rows, out)
        })
    }
}

/// The bound on the error of `sums`, for all functions at once, given the `epsilon` of one value.
fn error_bound(gram: &dyn Gram, beta: &Matrix, sums: &Sums, epsilon: f64) -> Result<ErrorBound> {
    let (basis, functions) = (all_rows(beta.columns()), beta.rows());
    let (scales, mut largest) = (gram.scales(Rows::Own(&basis))?, vec![0.0; basis.len()]);
    for function in 0..functions {
        beta.row(function).for_each(|row, c| largest[row] = c.abs().max(largest[row]));
    }
    let probes = probes(&basis, &scales, &largest, PROBES);
    let mut exact = vec![0.0; basis.len() * probes.len()];
    gram.columns(&probes, Precision::Double)?.fill(Rows::Own(&basis), &mut exact)?;
    let mut errors = vec![0.0; probes.len() * functions];
    sums.evaluate(Rows::Own(&probes), &mut errors)?;
    for (probe, errors) in errors.chunks_mut(functions).enumerate() {
        for (function, error) in errors.iter_mut().enumerate() {
            beta.row(function).for_each(|row, c| *error -= c * exact[row * probes.len() + probe]);
        }
    }
    let errors = errors.iter().enumerate().map(|(at, &error)| (probes[at / functions], error));
    Ok(ErrorBound::measured(epsilon, &scales, &largest, errors))
}
