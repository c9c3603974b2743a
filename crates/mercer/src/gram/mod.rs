//! Kernel values in blocks. Nothing above this module knows what kind of data it has.
//!
//! A [`Gram`] is a kernel bound to some samples. Choosing [`Columns`] of it packs those samples
//! once; any [`Rows`], its own or new ones, can then be run against them.

mod alignment;
mod build;
mod composite;
mod hints;
mod matrices;
mod metered;
mod precomputed;
pub(crate) mod rounding;
mod rows;
mod simplify;
mod storage;
mod string;
mod substructures;
mod tanimoto;
#[cfg(test)]
mod tests;
mod triangle;
mod user;
mod validity;
mod vector;

use std::ops::Range;

pub(crate) use build::build;
pub(crate) use hints::Hints;
pub(crate) use matrices::{measures, require_alike, squared_distances};
pub(crate) use metered::Metered;
pub(crate) use rows::Rows;
pub(crate) use storage::{Cached, ClassBlocks, SharedGrams, planner};
pub use string::ShortStrings;
pub(crate) use substructures::Substructures;
pub(crate) use triangle::{Tile, Triangle};
pub use validity::Validity;

use crate::{Matrix, Result, cancel};

/// The kernel values that a block holds at a time, when a larger one is worked through in parts.
const BLOCK_VALUES: usize = 1 << 20;

/// The matrix K of k(xᵢ, xⱼ) over some samples. It need not be stored.
///
/// Its methods run inside the thread pool and use all of it. A value depends on its two rows and
/// on the chosen columns alone, never on the other rows asked for or on the number of threads.
/// Whatever computes values calls [`cancel::check`] many times a second, so its callers need not.
pub(crate) trait Gram: Send + Sync {
    fn hints(&self) -> Hints<'_>;

    /// k(x, x) for each of `rows`.
    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>>;

    /// The scale s(x) of each of `rows`, which bounds its values and their errors in single
    /// precision as [`rounding`] says. It is not finite for a row that needs double precision.
    fn scales(&self, rows: Rows) -> Result<Vec<f64>>;

    /// Packs the given samples, in that order, as the columns of a block.
    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>>;

    /// Writes the values among some of its own `rows`, in single precision. A row that `is_on_trial`
    /// may well not be asked for again.
    fn fill_square(&self, rows: &[u32], _is_on_trial: &[bool], out: &mut [f32]) -> Result<()> {
        self.columns(rows, Precision::Single)?.fill_single(Rows::Own(rows), out)
    }

    /// As [`Gram::columns`] with errors of about [`rounding::ROUGH_EPSILON`], if that is quicker
    /// than single precision.
    fn rough_columns(&self, _columns: &[u32]) -> Result<Option<Box<dyn Columns>>> {
        Ok(None)
    }

    /// The expansions Σⱼ cⱼ k(xⱼ, ·), one for each row c of `coefficients`, as explicit weights in
    /// feature space, if the kernel has a form that is quicker to evaluate than the sums.
    fn primal(&self, _coefficients: &Matrix) -> Result<Option<Box<dyn Primal>>> {
        Ok(None)
    }
}

impl dyn Gram + '_ {
    /// See [`Hints::cost`].
    pub(crate) fn cost(&self) -> f64 {
        self.hints().cost
    }
}

/// Some columns of a Gram matrix, packed and ready to meet rows.
pub(crate) trait Columns: Send + Sync {
    /// The number of columns.
    fn width(&self) -> usize;

    /// Writes the block, one row after another.
    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()>;

    /// As [`Columns::fill`], rounded to single precision.
    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        fill_single_by_rounding(self, rows, out)
    }

    /// Sets `out[i]` to Σⱼ K(i, j) `coefficients[j]`, for each of `rows`.
    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        out.fill(0.0);
        for_each_block(self, rows, |span, block| {
            for (sum, values) in out[span].iter_mut().zip(block.chunks(self.width())) {
                *sum = values.iter().zip(coefficients).map(|(k, c)| k * c).sum();
            }
        })
    }

    /// Adds Σᵢ `weights[i]` K(i, j) to `out[j]`, for each column.
    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        for_each_block(self, rows, |span, block| {
            for (weight, values) in weights[span].iter().zip(block.chunks(self.width())) {
                out.iter_mut().zip(values).for_each(|(sum, k)| *sum += weight * k);
            }
        })
    }
}

/// Expansions in primal form, whose cost does not depend on the number of support vectors.
pub(crate) trait Primal: Send + Sync {
    /// Writes the value of every expansion, for one row after another.
    fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()>;
}

/// The arithmetic that the caller can live with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    /// Errors within the bound of [`rounding`] are acceptable. A Gram matrix may do better.
    Single,
    Double,
}

/// Fills a block in double precision, and rounds it.
fn fill_single_by_rounding<C: Columns + ?Sized>(
    columns: &C,
    rows: Rows,
    out: &mut [f32],
) -> Result<()> {
    for_each_block(columns, rows, |span, block| {
        let out = &mut out[span.start * columns.width()..];
        out.iter_mut().zip(block).for_each(|(slot, &value)| *slot = value as f32);
    })
}

/// Calls `visit(span of rows, their values)` on one part of a block after another.
pub(crate) fn for_each_block<C: Columns + ?Sized>(
    columns: &C,
    rows: Rows,
    mut visit: impl FnMut(Range<usize>, &[f64]),
) -> Result<()> {
    if columns.width() == 0 {
        return Ok(());
    }
    let step = (BLOCK_VALUES / columns.width()).max(16);
    let mut block = vec![0.0; step.min(rows.len()) * columns.width()];
    for start in (0..rows.len()).step_by(step) {
        cancel::check()?;
        let span = start..rows.len().min(start + step);
        let block = &mut block[..span.len() * columns.width()];
        columns.fill(rows.slice(span.clone()), block)?;
        visit(span, block);
    }
    Ok(())
}
