//! A model's sums Σ βᵢ k(xᵢ, x), over support vectors that are packed in one precision.

use mercer_linalg::{View, product};
use mercer_simd::{Isa, LINE, PADDING, Real};

use crate::gram::{Columns, Gram, Precision, Rows};
use crate::parallel::*;
use crate::{Matrix, Result};

/// Kernel values that one thread holds at a time for a model of several functions.
const VALUES_PER_TASK: usize = 1 << 20;
/// From this many functions on, dense coefficients are quicker as a product of matrices.
const FEWEST_FOR_PRODUCT: usize = 16;
/// A sum goes over to f64 after this many terms. A longer one in f32 would round by more than its
/// kernel values do, and could rule out single precision for a large model.
const TERMS_PER_RUN: usize = 64;

pub(super) enum Sums {
    /// One function, summed as its kernel values are made.
    Fused(Box<dyn Columns>, Vec<f64>),
    Shared(Shared),
    /// So many functions with dense coefficients, one function after another.
    Product(Box<dyn Columns>, Vec<f64>, usize),
}

/// Several functions, which share one pass over the kernel values.
pub(super) struct Shared {
    columns: Box<dyn Columns>,
    /// Sparse.
    beta: Matrix,
    precision: Precision,
    isa: Isa,
}

type Fill<T> = fn(&dyn Columns, Rows, &mut [T]) -> Result<()>;

impl Sums {
    /// `beta` has a row for each function, and a column for each sample of `gram` in `basis`.
    pub(super) fn new(
        gram: &dyn Gram,
        basis: &[u32],
        beta: &Matrix,
        precision: Precision,
    ) -> Result<Self> {
        Ok(Self::over(gram.columns(basis, precision)?, beta, precision, gram.hints().isa))
    }

    /// As [`Sums::new`], if `gram` has [rough values](Gram::rough_columns).
    pub(super) fn rough(gram: &dyn Gram, basis: &[u32], beta: &Matrix) -> Result<Option<Self>> {
        let columns = gram.rough_columns(basis)?;
        Ok(columns.map(|columns| Self::over(columns, beta, Precision::Single, gram.hints().isa)))
    }

    fn over(columns: Box<dyn Columns>, beta: &Matrix, precision: Precision, isa: Isa) -> Self {
        let beta = match beta.rows() {
            1 => return Self::Fused(columns, beta.to_vec()),
            _ if beta.is_sparse() => beta.clone(),
            count if count >= FEWEST_FOR_PRODUCT && beta.columns() > 0 => {
                return Self::Product(columns, beta.to_vec(), count);
            }
            count => {
                let rows = (0..count).map(|function| beta.row(function).non_zeros());
                Matrix::from_entries(beta.columns(), rows)
            }
        };
        Self::Shared(Shared { columns, beta, precision, isa })
    }

    /// Writes the sum of every function, for one row after another.
    pub(super) fn evaluate(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        match self {
            Self::Fused(columns, beta) => columns.times(rows, beta, out),
            Self::Shared(shared) if shared.precision == Precision::Single => shared
                .evaluate::<f32>(rows, |columns, rows, out| columns.fill_single(rows, out), out),
            Self::Shared(shared) => {
                shared.evaluate::<f64>(rows, |columns, rows, out| columns.fill(rows, out), out)
            }
            Self::Product(columns, beta, functions) => {
                let (size, width) = (rows_per_task(columns.width()), columns.width());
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

fn rows_per_task(width: usize) -> usize {
    (VALUES_PER_TASK / width).clamp(1, 3 * LINE).next_multiple_of(LINE)
}

impl Shared {
    fn evaluate<T: Real>(&self, rows: Rows, fill: Fill<T>, out: &mut [f64]) -> Result<()> {
        let (width, functions) = (self.columns.width(), self.beta.rows());
        let Some((offsets, indices, values)) = self.beta.sparse_parts().filter(|_| width > 0)
        else {
            out.fill(0.0);
            return Ok(());
        };
        let size = rows_per_task(width);
        let buffers = || (Vec::new(), vec![[T::of(0.0); LINE]; width]);
        let tasks = out.par_chunks_mut(size * functions).enumerate();
        tasks.try_for_each_init(buffers, |(by_row, by_column), (task, out)| {
            let rows = rows.slice(task * size..rows.len().min((task + 1) * size));
            by_row.resize(rows.len() * width, T::of(0.0));
            fill(self.columns.as_ref(), rows, by_row)?;
            for (block, out) in by_row.chunks(LINE * width).zip(out.chunks_mut(LINE * functions)) {
                transpose(block, by_column);
                for (function, span) in offsets.windows(2).map(|span| span[0]..span[1]).enumerate()
                {
                    let (columns, values) = (&indices[span.clone()], &values[span]);
                    let mut totals = [0.0; LINE];
                    for (columns, values) in
                        columns.chunks(TERMS_PER_RUN).zip(values.chunks(TERMS_PER_RUN))
                    {
                        let sums = T::add_sparse_columns(self.isa, by_column, columns, values);
                        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum.into());
                    }
                    for (row, total) in out.chunks_mut(functions).zip(totals) {
                        row[function] = total;
                    }
                }
            }
            Ok(())
        })
    }
}

/// Puts each row of `block` in one lane of `lines`.
fn transpose<T: Copy>(block: &[T], lines: &mut [[T; LINE]]) {
    // In runs of a cache line or two, since the rows may all fall in one cache set.
    const RUN: usize = 16;
    let width = lines.len();
    let (runs, rest) = lines.as_chunks_mut::<RUN>();
    for (run, lines) in runs.iter_mut().enumerate() {
        for (lane, row) in (0..LINE).zip(block.chunks_exact(width)) {
            let values = &row[RUN * run..][..RUN];
            lines.iter_mut().zip(values).for_each(|(line, &value)| line[lane] = value);
        }
    }
    for (lane, row) in (0..LINE).zip(block.chunks_exact(width)) {
        let values = &row[width - rest.len()..];
        rest.iter_mut().zip(values).for_each(|(line, &value)| line[lane] = value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::all_rows;
    use crate::{Kernel, Samples, gram, with_threads};

    #[test]
    fn a_long_sum_in_single_precision_keeps_its_digits() {
        // Every kernel value is 1, and each sum climbs to 2,000 times its terms.
        let (x, all) =
            (Samples::from(Matrix::from_finite(4000, 1, vec![1.0; 4000])), all_rows(4000));
        let term = |at: u32| (at, if at < 2000 { 0.1 } else { -0.05 });
        let beta = Matrix::from_entries(4000, [(0..4000).map(term), (0..3000).map(term)]);
        let (gram, mut found) = (gram::build(&Kernel::linear(), &x).unwrap(), [0.0; 2]);
        with_threads(1, || {
            Sums::new(&*gram, &all, &beta, Precision::Single)?.evaluate(Rows::Own(&[0]), &mut found)
        })
        .unwrap();
        assert!((found[0] - 100.0).abs() < 3e-4 && (found[1] - 150.0).abs() < 3e-4, "{found:?}");
    }
}
