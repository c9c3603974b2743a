//! Sends each new row that is off the grid to the ordinary leaves, in double precision.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::{GridLeaves, ROWS_PER_TASK};
use crate::Result;
use crate::gram::vector::Plan;
use crate::gram::vector::packed::Packed;
use crate::gram::{Columns, Precision, Rows};
use crate::threads::get_or_build;

pub(super) struct GridColumns {
    on_grid: Packed<GridLeaves, f32>,
    /// Packed by `plan` when first needed.
    off_grid: OnceLock<Box<dyn Columns>>,
    plan: Plan,
    columns: Vec<u32>,
}

impl GridColumns {
    pub(super) fn new(on_grid: Packed<GridLeaves, f32>, plan: Plan, columns: &[u32]) -> Self {
        Self { on_grid, off_grid: OnceLock::new(), plan, columns: columns.to_vec() }
    }

    /// Calls `work` on the rows that are on the grid and on those that are not, each time with the
    /// columns that serve them. Where they are not all of `rows`, it is told their places there.
    fn sort_out(
        &self,
        rows: Rows,
        mut work: impl FnMut(&dyn Columns, Rows, Option<&[usize]>) -> Result<()>,
    ) -> Result<()> {
        let Rows::New(samples, indices) = rows else { return work(&self.on_grid, rows, None) };
        let coder = &self.on_grid.leaves().plan.coder;
        let scratch = || (Vec::new(), vec![0; coder.depth]);
        let fits: Vec<bool> = (indices.par_iter().with_min_len(ROWS_PER_TASK))
            .map_init(scratch, |(bytes, words), &row| {
                coder.code(samples.numbers(), row, bytes, words).is_some()
            })
            .collect();
        let (on, off): (Vec<usize>, Vec<usize>) = (0..fits.len()).partition(|&at| fits[at]);
        if off.is_empty() {
            return work(&self.on_grid, rows, None);
        }
        let pack = || Ok(self.plan.pack(&self.columns, Precision::Double));
        let off_grid = get_or_build(&self.off_grid, pack)?.as_ref();
        [(&self.on_grid as &dyn Columns, on), (off_grid, off)].iter().try_for_each(
            |(columns, places)| {
                let indices: Vec<u32> = places.iter().map(|&at| indices[at]).collect();
                work(*columns, Rows::New(samples, &indices), Some(places))
            },
        )
    }

    /// Has `work` write `per_row` values for each row.
    fn write<T: Copy + Default>(
        &self,
        rows: Rows,
        (out, per_row): (&mut [T], usize),
        work: impl Fn(&dyn Columns, Rows, &mut [T]) -> Result<()>,
    ) -> Result<()> {
        self.sort_out(rows, |columns, rows, places| {
            let Some(places) = places else { return work(columns, rows, out) };
            let mut part = vec![T::default(); places.len() * per_row];
            work(columns, rows, &mut part)?;
            for (index, &at) in places.iter().enumerate() {
                out[at * per_row..][..per_row].copy_from_slice(&part[index * per_row..][..per_row]);
            }
            Ok(())
        })
    }
}

impl Columns for GridColumns {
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
        self.sort_out(rows, |columns, rows, places| {
            let Some(places) = places else { return columns.add_weighted_rows(rows, weights, out) };
            let weights: Vec<f64> = places.iter().map(|&at| weights[at]).collect();
            columns.add_weighted_rows(rows, &weights, out)
        })
    }
}
