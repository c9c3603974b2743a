//! A model's sums Σ βᵢ k(xᵢ, x), over support vectors that are packed in one precision.

use mercer_linalg::{View, product};
use mercer_simd::{Isa, PADDING, add_sparse_columns};
use rayon::prelude::*;

use crate::data::all_rows;
use crate::gram::{Columns, Gram, Precision, Rows};
use crate::{Matrix, Result};

/// Kernel values that one thread holds at a time for a model of several functions.
const VALUES_PER_TASK: usize = 1 << 20;
/// From this many functions on, dense coefficients are quicker as a product of matrices.
const FEWEST_FOR_PRODUCT: usize = 16;

pub(super) enum Sums {
    /// One function, summed as its kernel values are made.
    Fused(Box<dyn Columns>, Vec<f64>),
    /// Several functions with sparse coefficients, which share one pass over the kernel values.
    Shared(Box<dyn Columns>, Matrix, Isa),
    /// So many functions with dense coefficients, one function after another.
    Product(Box<dyn Columns>, Vec<f64>, usize),
}

impl Sums {
    /// `beta` has a row for each function, and a column for each sample of `gram`.
    pub(super) fn new(gram: &dyn Gram, beta: &Matrix, precision: Precision) -> Result<Self> {
        let columns = gram.columns(&all_rows(beta.columns()), precision)?;
        Ok(match beta.rows() {
            1 => Self::Fused(columns, beta.to_vec()),
            _ if beta.is_sparse() => Self::Shared(columns, beta.clone(), gram.hints().isa),
            count if count >= FEWEST_FOR_PRODUCT && beta.columns() > 0 => {
                Self::Product(columns, beta.to_vec(), count)
            }
            count => {
                let rows = (0..count).map(|function| beta.row(function).non_zeros());
                Self::Shared(columns, Matrix::from_entries(beta.columns(), rows), gram.hints().isa)
            }
        })
    }

    /// Writes the sum of every function, for one row after another.
    pub(super) fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        match self {
            Self::Fused(columns, beta) => columns.times(rows, beta, out),
            Self::Shared(columns, beta, isa) => {
                let size = rows_per_task(columns.as_ref());
                let tasks = out.par_chunks_mut(size * beta.rows()).enumerate();
                tasks.try_for_each_init(Buffers::default, |buffers, (task, out)| {
                    let span = task * size..rows.len().min((task + 1) * size);
                    buffers.share(*isa, columns.as_ref(), beta, rows.slice(span), out)
                })
            }
            Self::Product(columns, beta, functions) => {
                let (size, width) = (rows_per_task(columns.as_ref()), columns.width());
                let tasks = out.par_chunks_mut(size * functions).enumerate();
                tasks.try_for_each_init(Vec::new, |block, (task, out)| {
                    let rows = rows.slice(task * size..rows.len().min((task + 1) * size));
                    // A few rows would be summed in another order than many, and round otherwise.
                    let padded = rows.len().next_multiple_of(PADDING);
                    block.resize(padded * width, 0.0);
                    columns.fill(rows, &mut block[..rows.len() * width])?;
                    let beta = View::new(beta, *functions, width).transposed();
                    out.copy_from_slice(
                        &product(View::new(block, padded, width), beta)[..out.len()],
                    );
                    Ok(())
                })
            }
        }
    }
}

fn rows_per_task(columns: &dyn Columns) -> usize {
    (VALUES_PER_TASK / columns.width().max(1)).clamp(1, 96).next_multiple_of(PADDING)
}

#[derive(Default)]
struct Buffers {
    by_row: Vec<f64>,
    by_column: Vec<[f64; PADDING]>,
}

impl Buffers {
    fn share(
        &mut self,
        isa: Isa,
        columns: &dyn Columns,
        beta: &Matrix,
        rows: Rows,
        out: &mut [f64],
    ) -> Result<()> {
        let (width, functions) = (columns.width(), beta.rows());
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
