//! The quickest safe way to compute a model's sums Σ βᵢ k(xᵢ, x).

use mercer_simd::{Isa, PADDING, add_sparse_columns};
use rayon::prelude::*;

use super::Expansion;
use crate::data::all_rows;
use crate::gram::{self, Columns, Folded, Gram, Precision, Rows};
use crate::{Matrix, Result};

/// Smaller models are quick enough in f64.
const FEWEST_VECTORS_FOR_SINGLE: usize = 1000;
/// Support vectors on which f32 is compared with f64.
const PROBES: usize = 32;
/// The error that f32 may show on the probes, as a share of the expansion's tolerance.
const SHARE_OF_TOL: f64 = 0.25;
/// Kernel values that one thread holds at a time for a model of several functions.
const VALUES_PER_TASK: usize = 1 << 20;

pub(super) enum Evaluator {
    Folded(Box<dyn Folded>),
    /// One function, summed as its kernel values are made.
    Fused(Box<dyn Columns>, Vec<f64>),
    /// Several functions with sparse coefficients, which share one pass over the kernel values.
    Shared(Box<dyn Columns>, Matrix),
}

impl Evaluator {
    pub(super) fn new(expansion: &Expansion) -> Result<Self> {
        let gram = gram::build(&expansion.kernel, &expansion.basis)?;
        if let Some(folded) = gram.fold(&expansion.coefficients)? {
            return Ok(Self::Folded(folded));
        }
        if let Some(allowed) = allowed_error(expansion) {
            let single = Self::with_precision(gram.as_ref(), expansion, Precision::Single)?;
            if single.largest_error(gram.as_ref(), &expansion.coefficients)? <= allowed {
                return Ok(single);
            }
        }
        Self::with_precision(gram.as_ref(), expansion, Precision::Double)
    }

    fn with_precision(
        gram: &dyn Gram,
        expansion: &Expansion,
        precision: Precision,
    ) -> Result<Self> {
        let (columns, beta) =
            (gram.columns(&all_rows(expansion.basis.rows()), precision)?, &expansion.coefficients);
        Ok(match beta.rows() {
            1 => Self::Fused(columns, beta.to_vec()),
            _ if beta.is_sparse() => Self::Shared(columns, beta.clone()),
            count => {
                let rows = (0..count).map(|function| beta.row(function).non_zeros());
                Self::Shared(columns, Matrix::from_entries(beta.columns(), rows))
            }
        })
    }

    /// How far the sums are from those of f64, on a few support vectors.
    fn largest_error(&self, gram: &dyn Gram, beta: &Matrix) -> Result<f64> {
        let basis = all_rows(beta.columns());
        let probes: Vec<u32> =
            basis.iter().copied().step_by(basis.len().div_ceil(PROBES)).collect();
        let mut exact = vec![0.0; basis.len() * probes.len()];
        gram.columns(&probes, Precision::Double)?.fill(Rows::Own(&basis), &mut exact)?;
        let mut errors = vec![0.0; probes.len() * beta.rows()];
        self.evaluate(Rows::Own(&probes), &mut errors)?;
        for (probe, errors) in errors.chunks_mut(beta.rows()).enumerate() {
            for (function, error) in errors.iter_mut().enumerate() {
                beta.row(function)
                    .for_each(|row, c| *error -= c * exact[row * probes.len() + probe]);
            }
        }
        Ok(errors.iter().map(|error| error.abs()).max_by(f64::total_cmp).unwrap_or(0.0))
    }

    /// Writes the sum of every function, for one row after another.
    pub(super) fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        match self {
            Self::Folded(folded) => folded.evaluate(rows, out),
            Self::Fused(columns, beta) => columns.times(rows, beta, out),
            Self::Shared(columns, beta) => {
                let size = (VALUES_PER_TASK / columns.width().max(1))
                    .clamp(1, 96)
                    .next_multiple_of(PADDING);
                let tasks = out.par_chunks_mut(size * beta.rows()).enumerate();
                tasks.try_for_each_init(Buffers::default, |buffers, (task, out)| {
                    let span = task * size..rows.len().min((task + 1) * size);
                    buffers.share(columns.as_ref(), beta, rows.slice(span), out)
                })
            }
        }
    }
}

/// The error that single precision may make, if it may be used at all.
fn allowed_error(expansion: &Expansion) -> Option<f64> {
    (expansion.tolerance > 0.0 && expansion.basis.rows() >= FEWEST_VECTORS_FOR_SINGLE)
        .then_some(SHARE_OF_TOL * expansion.tolerance)
}

#[derive(Default)]
struct Buffers {
    by_row: Vec<f64>,
    by_column: Vec<[f64; PADDING]>,
}

impl Buffers {
    fn share(
        &mut self,
        columns: &dyn Columns,
        beta: &Matrix,
        rows: Rows,
        out: &mut [f64],
    ) -> Result<()> {
        let (width, functions, isa) = (columns.width(), beta.rows(), Isa::current());
        let Some((offsets, indices, values)) = beta.sparse_parts().filter(|_| width > 0) else {
            out.fill(0.0);
            return Ok(());
        };
        self.by_row.resize(rows.len().next_multiple_of(PADDING) * width, 0.0);
        self.by_column.resize(width, [0.0; PADDING]);
        columns.fill(rows, &mut self.by_row[..rows.len() * width])?;
        for (block, out) in
            self.by_row.chunks(PADDING * width).zip(out.chunks_mut(PADDING * functions))
        {
            // In runs of one cache line, since the rows may all fall in one cache set.
            for (run, lines) in self.by_column.chunks_mut(8).enumerate() {
                for (lane, row) in block.chunks(width).enumerate().take(PADDING) {
                    lines
                        .iter_mut()
                        .zip(&row[8 * run..])
                        .for_each(|(line, &value)| line[lane] = value);
                }
            }
            for (function, span) in offsets.windows(2).enumerate() {
                let span = span[0]..span[1];
                let sums =
                    add_sparse_columns(isa, &self.by_column, &indices[span.clone()], &values[span]);
                out.chunks_mut(functions).zip(sums).for_each(|(row, sum)| row[function] = sum);
            }
        }
        Ok(())
    }
}
