//! Sums in reduced precision, with the bound on their errors.

use super::sums::Sums;
use crate::data::all_rows;
use crate::gram::rounding::{ErrorBound, ROUGH_EPSILON, SINGLE_EPSILON, probes};
use crate::gram::{Gram, Precision, Rows};
use crate::{Matrix, Result};

/// The support vectors on which the error is measured. They fill one panel.
const PROBES: usize = 32;
/// With errors beyond this many tolerances, rough sums would settle too few rows.
const LARGEST_ROUGH_ERROR: f64 = 100.0;

pub(super) struct Bounded {
    pub(super) sums: Sums,
    /// For all functions at once.
    pub(super) bound: ErrorBound,
}

impl Bounded {
    /// As [`Sums::new`], in single precision.
    pub(super) fn single(gram: &dyn Gram, basis: &[u32], beta: &Matrix) -> Result<Self> {
        let sums = Sums::new(gram, basis, beta, Precision::Single)?;
        Self::measure(gram, (basis, beta), sums, SINGLE_EPSILON)
    }

    /// As [`Sums::rough`], if those are of use to a model of this `tolerance`.
    pub(super) fn rough(
        gram: &dyn Gram,
        basis: &[u32],
        beta: &Matrix,
        tolerance: f64,
    ) -> Result<Option<Self>> {
        let Some(sums) = Sums::rough(gram, basis, beta)? else { return Ok(None) };
        let rough = Self::measure(gram, (basis, beta), sums, ROUGH_EPSILON)?;
        Ok((rough.bound.least() <= LARGEST_ROUGH_ERROR * tolerance).then_some(rough))
    }

    /// `epsilon` is the error of one value.
    fn measure(
        gram: &dyn Gram,
        (basis, beta): (&[u32], &Matrix),
        sums: Sums,
        epsilon: f64,
    ) -> Result<Self> {
        let functions = beta.rows();
        let (scales, mut largest) = (gram.scales(Rows::Own(basis))?, vec![0.0; basis.len()]);
        for function in 0..functions {
            beta.row(function).for_each(|row, c| largest[row] = c.abs().max(largest[row]));
        }
        let places = probes(&all_rows(basis.len()), &scales, &largest, PROBES);
        let probes: Vec<u32> = places.iter().map(|&at| basis[at as usize]).collect();
        let mut exact = vec![0.0; basis.len() * probes.len()];
        gram.columns(&probes, Precision::Double)?.fill(Rows::Own(basis), &mut exact)?;
        let mut errors = vec![0.0; probes.len() * functions];
        sums.evaluate(Rows::Own(&probes), &mut errors)?;
        for (probe, errors) in errors.chunks_mut(functions).enumerate() {
            for (function, error) in errors.iter_mut().enumerate() {
                let exact = |row: usize| exact[row * probes.len() + probe];
                beta.row(function).for_each(|row, c| *error -= c * exact(row));
            }
        }
        let errors = errors.iter().enumerate().map(|(at, &error)| (places[at / functions], error));
        Ok(Self { sums, bound: ErrorBound::measured(epsilon, &scales, &largest, errors) })
    }
}
