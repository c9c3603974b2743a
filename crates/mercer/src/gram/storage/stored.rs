//! A whole Gram matrix in double precision, for the many fits of a search or a calibration, or for
//! one fit of a very expensive kernel.

use std::sync::Arc;

use mercer_linalg::mirror_upper;
use mercer_simd::{Function, Isa, PADDING, Real};

use crate::Result;
use crate::context::Context;
use crate::gram::rounding::scales_of_valid;
use crate::gram::{Columns, Gram, Hints, Precision, Rows};
use crate::parallel::*;

/// The columns that are computed at a time.
const BAND: usize = 512;
/// The cycles that it takes to read a value, and to apply a function to it.
const READING: f64 = 2.0;
const APPLYING: f64 = 3.0;

/// The values of a kernel, or of the measure that several kernels are functions of.
pub(super) struct Values {
    rows: usize,
    values: Vec<f64>,
    /// That of the Gram matrix which computed them.
    pub(super) isa: Isa,
}

/// A Gram matrix that finds its own rows among stored values.
#[derive(Clone)]
pub(super) struct Stored {
    values: Arc<Values>,
    /// What turns a stored value into the kernel's.
    function: Function,
    /// The same matrix, unstored, for new rows.
    inner: Arc<dyn Gram>,
}

impl Values {
    /// Computes one triangle of `gram` among the rows `all`, and mirrors it. The values go by the
    /// positions of their rows in that list.
    pub(super) fn compute(
        gram: &dyn Gram,
        all: &[u32],
        precision: Precision,
        context: &Context,
    ) -> Result<Self> {
        let (rows, mut values) = (all.len(), vec![0.0; all.len() * all.len()]);
        let step = rows_at_a_time(gram, BAND);
        let mut tile = vec![0.0; step.min(rows) * BAND.min(rows)];
        for left in (0..rows).step_by(BAND) {
            let right = rows.min(left + BAND);
            let columns = gram.columns(&all[left..right], precision)?;
            for (some, out) in all[..right].chunks(step).zip(values.chunks_mut(step * rows)) {
                context.check()?;
                let tile = &mut tile[..some.len() * (right - left)];
                columns.fill(Rows::Own(some), tile)?;
                let lines = out.par_chunks_mut(rows).zip(tile.par_chunks(right - left));
                lines.with_min_len(64).for_each(|(row, new)| row[left..right].copy_from_slice(new));
            }
            context.progress("computing the kernel", (right as f64 / rows as f64).powi(2), None);
        }
        mirror_upper(&mut values, rows);
        Ok(Self { rows, values, isa: gram.hints().isa })
    }

    /// As [`Values::compute`], in narrow bands of rows that are neighbours in `order`.
    pub(super) fn compute_in_order(
        gram: &dyn Gram,
        order: &[u32],
        band: usize,
        context: &Context,
    ) -> Result<Self> {
        let rows = order.len();
        let step = rows_at_a_time(gram, band);
        let (mut values, mut tile) = (vec![0.0; rows * rows], vec![0.0; step * band]);
        for (left, chosen) in (0..).step_by(band).zip(order.chunks(band)) {
            let (columns, right) = (gram.columns(chosen, Precision::Double)?, left + chosen.len());
            for some in order[..right].chunks(step) {
                context.check()?;
                let tile = &mut tile[..some.len() * chosen.len()];
                columns.fill(Rows::Own(some), tile)?;
                for (&i, line) in some.iter().zip(tile.chunks(chosen.len())) {
                    for (&j, &value) in chosen.iter().zip(line) {
                        values[i as usize * rows + j as usize] = value;
                        values[j as usize * rows + i as usize] = value;
                    }
                }
            }
            context.progress("computing the kernel", (right as f64 / rows as f64).powi(2), None);
        }
        Ok(Self { rows, values, isa: gram.hints().isa })
    }

    fn row(&self, row: u32) -> &[f64] {
        &self.values[row as usize * self.rows..][..self.rows]
    }
}

fn rows_at_a_time(gram: &dyn Gram, columns: usize) -> usize {
    Context::between_checks(gram.cost() * columns as f64).clamp(16, 2048)
}

impl Stored {
    pub(super) fn new(values: Arc<Values>, function: Function, inner: Arc<dyn Gram>) -> Self {
        Self { values, function, inner }
    }

    /// Whether the stored values are the kernel's own.
    fn is_verbatim(&self) -> bool {
        self.function == Function::Identity
    }
}

impl Gram for Stored {
    fn hints(&self) -> Hints<'_> {
        let keeps_rows = self.is_verbatim();
        let cost = if keeps_rows { READING } else { READING + APPLYING };
        Hints { keeps_rows, ..Hints::plain(self.values.isa, cost) }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let Rows::Own(rows) = rows else { return self.inner.diagonal(rows) };
        Ok(rows.iter().map(|&i| self.function.value(self.values.row(i)[i as usize])).collect())
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        match rows {
            Rows::Own(_) => self.diagonal(rows).map(scales_of_valid),
            Rows::New(..) => self.inner.scales(rows),
        }
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        Ok(Box::new(Chosen { gram: self.clone(), columns: columns.to_vec(), precision }))
    }
}

struct Chosen {
    gram: Stored,
    columns: Vec<u32>,
    precision: Precision,
}

impl Chosen {
    fn gather<T: Real>(&self, rows: &[u32], out: &mut [T]) {
        let (width, Stored { values, function, .. }) = (self.columns.len(), &self.gram);
        let lines =
            out.par_chunks_mut(width.max(1)).zip(rows).with_min_len(1 + (1 << 15) / width.max(1));
        if self.gram.is_verbatim() {
            return lines.for_each(|(out, &row)| {
                let stored = values.row(row);
                out.iter_mut()
                    .zip(&self.columns)
                    .for_each(|(slot, &j)| *slot = T::of(stored[j as usize]));
            });
        }
        let scratch = || vec![0.0; width.next_multiple_of(PADDING)];
        lines.for_each_init(scratch, |line, (out, &row)| {
            let stored = values.row(row);
            line.iter_mut().zip(&self.columns).for_each(|(value, &j)| *value = stored[j as usize]);
            f64::apply(values.isa, *function, line);
            out.iter_mut().zip(&*line).for_each(|(slot, &value)| *slot = T::of(value));
        });
    }

    fn unstored(&self) -> Result<Box<dyn Columns>> {
        self.gram.inner.columns(&self.columns, self.precision)
    }
}

impl Columns for Chosen {
    fn width(&self) -> usize {
        self.columns.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let Rows::Own(rows) = rows else { return self.unstored()?.fill(rows, out) };
        self.gather(rows, out);
        Ok(())
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        let Rows::Own(rows) = rows else { return self.unstored()?.fill_single(rows, out) };
        self.gather(rows, out);
        Ok(())
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        let Rows::Own(own) = rows else {
            return self.unstored()?.add_weighted_rows(rows, weights, out);
        };
        let (isa, Stored { values, function, .. }) = (self.gram.values.isa, &self.gram);
        // Picking a fifth of a row touches all of its memory anyway.
        if self.gram.is_verbatim() && 5 * self.columns.len() > values.rows {
            let mut sums = vec![0.0; values.rows];
            own.iter()
                .zip(weights)
                .for_each(|(&i, &w)| f64::add_scaled(isa, w, values.row(i), &mut sums));
            out.iter_mut().zip(&self.columns).for_each(|(sum, &j)| *sum += sums[j as usize]);
            return Ok(());
        }
        let mut line = vec![0.0; self.columns.len().next_multiple_of(PADDING)];
        for (&row, &weight) in own.iter().zip(weights) {
            let stored = values.row(row);
            line.iter_mut().zip(&self.columns).for_each(|(value, &j)| *value = stored[j as usize]);
            f64::apply(isa, *function, &mut line);
            f64::add_scaled(isa, weight, &line[..out.len()], out);
        }
        Ok(())
    }
}
