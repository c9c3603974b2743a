//! Works through a wide block in tiles that stay in cache, on all threads.
//!
//! A product has to store its factors' values before it can sum them. Its columns are therefore
//! packed in narrow bands, and a few rows at a time meet one band.

use mercer_simd::{Isa, PADDING, Real};

use crate::Result;
use crate::data::all_rows;
use crate::gram::{Columns, Hints, Rows};
use crate::parallel::*;
use crate::sorting::Sort;

/// Two tiles of this size fit in the second-level cache. A band is one bucket of a factor.
const BAND_COLUMNS: usize = 512;
const TILE_ROWS: usize = 48;

pub(super) struct Banded {
    bands: Vec<Band>,
    width: usize,
    isa: Isa,
}

struct Band {
    /// The position of each of its columns among all.
    positions: Vec<u32>,
    /// Padded to whole vectors, by repeating the last.
    columns: Box<dyn Columns>,
}

impl Banded {
    /// Has `pack` make each band. With `ranks`, near samples share one.
    pub(super) fn new(
        columns: &[u32],
        Hints { isa, ranks, .. }: Hints,
        pack: impl Fn(&[u32]) -> Result<Box<dyn Columns>> + Sync,
    ) -> Result<Self> {
        let mut order = all_rows(columns.len());
        if let Some(ranks) = ranks {
            order.sort_rising(|&at| ranks[columns[at as usize] as usize]);
        }
        let band = |positions: &[u32]| {
            let mut samples: Vec<u32> = positions.iter().map(|&at| columns[at as usize]).collect();
            samples.resize(samples.len().next_multiple_of(PADDING), samples[samples.len() - 1]);
            Ok(Band { positions: positions.to_vec(), columns: pack(&samples)? })
        };
        // The first band goes alone, or each would build what the factors make on first use.
        let (first, rest) = order.split_at(order.len().min(BAND_COLUMNS));
        let mut bands = first.chunks(BAND_COLUMNS).map(band).collect::<Result<Vec<_>>>()?;
        bands.extend(rest.par_chunks(BAND_COLUMNS).map(band).collect::<Result<Vec<_>>>()?);
        Ok(Self { bands, width: columns.len(), isa })
    }

    /// Calls `visit(band, a row's values against it, the row's places in out)` for all rows and
    /// bands. Each row has `per_row` places, and meets the bands in order.
    fn for_each_row<T: Send>(
        &self,
        rows: Rows,
        (out, per_row): (&mut [T], usize),
        visit: impl Fn(usize, &[f64], &mut [T]) + Sync,
    ) -> Result<()> {
        let tasks = out[..rows.len() * per_row].par_chunks_mut(TILE_ROWS * per_row.max(1));
        tasks.enumerate().try_for_each_init(Vec::new, |tile, (task, out)| {
            let rows = rows.slice(task * TILE_ROWS..task * TILE_ROWS + out.len() / per_row);
            self.bands.iter().enumerate().try_for_each(|(index, band)| {
                let lines = band.tile(rows, tile)?.zip(out.chunks_mut(per_row));
                lines.for_each(|(values, out)| visit(index, values, out));
                Ok(())
            })
        })
    }

    fn store<T: Real>(&self, rows: Rows, out: &mut [T]) -> Result<()> {
        self.for_each_row(rows, (out, self.width), |band, values, out| {
            let places = self.bands[band].positions.iter().zip(values);
            places.for_each(|(&at, &value)| out[at as usize] = T::of(value));
        })
    }
}

impl Band {
    /// The values of each of `rows`, written in `buffer`.
    fn tile<'a>(
        &self,
        rows: Rows,
        buffer: &'a mut Vec<f64>,
    ) -> Result<impl Iterator<Item = &'a [f64]> + use<'a>> {
        buffer.resize(rows.len() * self.columns.width(), 0.0);
        self.columns.fill(rows, buffer)?;
        Ok(buffer.chunks(self.columns.width()))
    }
}

impl Columns for Banded {
    fn width(&self) -> usize {
        self.width
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.store(rows, out)
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        self.store(rows, out)
    }

    fn times(&self, rows: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        let of_band = |band: &Band| -> Vec<f64> {
            let own = band.positions.iter().map(|&at| coefficients[at as usize]);
            own.chain(std::iter::repeat(0.0)).take(band.columns.width()).collect()
        };
        let (isa, coefficients) = (self.isa, Vec::from_iter(self.bands.iter().map(of_band)));
        out.fill(0.0);
        self.for_each_row(rows, (out, 1), |band, values, sum| {
            let mut part = [0.0];
            f64::row_sums(isa, values, &coefficients[band], &mut part);
            sum[0] += part[0];
        })
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        let totals_of = |tile: &mut Vec<f64>, band: &Band| {
            let mut totals = vec![0.0; band.positions.len()];
            for first in (0..rows.len()).step_by(TILE_ROWS) {
                let span = first..rows.len().min(first + TILE_ROWS);
                for (values, &weight) in band.tile(rows.slice(span), tile)?.zip(&weights[first..]) {
                    f64::add_scaled(self.isa, weight, values, &mut totals);
                }
            }
            Ok(totals)
        };
        let totals: Result<Vec<_>> = self.bands.par_iter().map_init(Vec::new, totals_of).collect();
        for (band, totals) in self.bands.iter().zip(totals?) {
            band.positions.iter().zip(totals).for_each(|(&at, sum)| out[at as usize] += sum);
        }
        Ok(())
    }
}
