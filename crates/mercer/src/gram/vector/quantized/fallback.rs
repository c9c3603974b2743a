//! Sends each new row that has a value at no level to the ordinary buckets, in double precision.

use std::sync::OnceLock;

use super::{QuantizedBuckets, ROWS_PER_TASK};
use crate::Result;
use crate::gram::vector::Plan;
use crate::gram::vector::packed::Packed;
use crate::gram::{Columns, Precision, Rows};
use crate::parallel::*;
use crate::threads::get_or_build;

pub(super) struct QuantizedColumns {
    on_levels: Packed<QuantizedBuckets, f32>,
    /// Packed by `plan` when first needed.
    fallback: OnceLock<Box<dyn Columns>>,
    plan: Plan,
    columns: Vec<u32>,
}

impl QuantizedColumns {
    pub(super) fn new(
        on_levels: Packed<QuantizedBuckets, f32>,
        plan: Plan,
        columns: &[u32],
    ) -> Self {
        Self { on_levels, fallback: OnceLock::new(), plan, columns: columns.to_vec() }
    }

    /// Calls `work` with the quantized columns and the positions in `rows` of those that they can
    /// serve. Then calls it with the fallback and the other positions, if there are any.
    fn partition(
        &self,
        rows: Rows,
        mut work: impl FnMut(&dyn Columns, &[usize]) -> Result<()>,
    ) -> Result<()> {
        let coder = &self.on_levels.buckets().plan.coder;
        let scratch = || (Vec::new(), vec![0; coder.depth]);
        let fits: Vec<bool> = match rows {
            Rows::Own(_) => vec![true; rows.len()],
            Rows::New(samples, indices) => (indices.par_iter().with_min_len(ROWS_PER_TASK))
                .map_init(scratch, |(bytes, words), &row| {
                    coder.code(samples.numbers(), row, bytes, words).is_some()
                })
                .collect(),
        };
        let (on, off): (Vec<usize>, Vec<usize>) = (0..fits.len()).partition(|&at| fits[at]);
        work(&self.on_levels, &on)?;
        if off.is_empty() {
            return Ok(());
        }
        let pack = || Ok(self.plan.pack(&self.columns, Precision::Double));
        work(get_or_build(&self.fallback, pack)?.as_ref(), &off)
    }

    /// Has `work` write `per_row` values for each row.
    fn write<T: Copy + Default>(
        &self,
        rows: Rows,
        (out, per_row): (&mut [T], usize),
        work: impl Fn(&dyn Columns, Rows, &mut [T]) -> Result<()>,
    ) -> Result<()> {
        self.partition(rows, |columns, positions| {
            rows.write_some(positions, (out, per_row), |rows, out| work(columns, rows, out))
        })
    }
}

impl Columns for QuantizedColumns {
    fn width(&self) -> usize {
        self.columns.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.write(rows, (out, self.width()), |columns, rows, out| columns.fill(rows, out))
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        self.write(rows, (out, self.width()), |columns, rows, out| columns.fill_single(rows, out))
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        self.write(rows, (out, 1), |columns, rows, out| columns.times(rows, coefficients, out))
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        self.partition(rows, |columns, positions| {
            let (indices, weights): (Vec<u32>, Vec<f64>) =
                positions.iter().map(|&at| (rows.indices()[at], weights[at])).unzip();
            columns.add_weighted_rows(rows.with_indices(&indices), &weights, out)
        })
    }
}
