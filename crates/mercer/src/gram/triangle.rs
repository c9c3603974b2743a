//! The kernel values above the diagonal of a Gram matrix, a tile at a time.
//!
//! A sum over all pairs of rows needs each value once, and none for longer than its tile is in
//! cache. With U for these values and D for the diagonal, the whole matrix is U + D + Uᵀ.

use std::ops::Range;
use std::sync::OnceLock;

use mercer_linalg::View;

use super::{Columns, Gram, Precision, Rows, planner};
use crate::Result;
use crate::context::Context;
use crate::parallel::*;
use crate::threads::get_or_build;

/// A tile of this size stays in the second-level cache.
const TILE_ROWS: usize = 192;
const TILE_COLUMNS: usize = 384;
/// Smaller tiles compute fewer values below the diagonal, which matters if those are expensive.
const SIDE_IF_EXPENSIVE: usize = 128;
/// The tiles whose results are held at a time.
const TILES_PER_WAVE: usize = 128;

pub(crate) struct Triangle<'a> {
    rows: &'a [u32],
    /// The packed columns of each band of tiles.
    panels: Vec<Box<dyn Columns>>,
    tile_rows: usize,
    tile_columns: usize,
    /// A place for each tile, if they are kept from one pass to the next.
    kept: Vec<OnceLock<Vec<f64>>>,
    is_expensive: bool,
}

/// Part of the matrix, with 0 on and below the diagonal. Positions count among the chosen rows.
pub(crate) struct Tile<'a> {
    pub(crate) rows: Range<usize>,
    pub(crate) columns: Range<usize>,
    pub(crate) values: View<'a>,
}

impl<'a> Triangle<'a> {
    /// The triangle among `rows` of `gram`, in double precision.
    pub(crate) fn new(gram: &dyn Gram, rows: &'a [u32]) -> Result<Self> {
        let is_expensive = planner::mirrors(gram.cost());
        let (tile_rows, tile_columns) = match is_expensive {
            true => (SIDE_IF_EXPENSIVE, SIDE_IF_EXPENSIVE),
            false => (TILE_ROWS, TILE_COLUMNS),
        };
        let panels = rows.chunks(tile_columns).map(|some| gram.columns(some, Precision::Double));
        let panels = panels.collect::<Result<_>>()?;
        Ok(Self { rows, panels, tile_rows, tile_columns, kept: Vec::new(), is_expensive })
    }

    /// Keeps the values for later passes, if they are expensive and fit in `budget` bytes.
    pub(crate) fn kept_within(mut self, budget: usize) -> Self {
        let bytes = planner::whole_bytes(self.rows.len() + self.tile_columns) / 2;
        if self.is_expensive && bytes <= budget {
            self.kept = self.places().map(|_| OnceLock::new()).collect();
        }
        self
    }

    /// Has `work` make something of each tile, side by side, and hands the results to `gather` in an
    /// order that does not depend on the threads. `gather` is also told the share that is done.
    pub(crate) fn pass<T: Send>(
        &self,
        context: &Context,
        work: impl Fn(Tile) -> T + Sync,
        mut gather: impl FnMut(T, f64),
    ) -> Result<()> {
        let (count, mut places) = (self.places().count(), self.places().enumerate());
        for first in (0..count).step_by(TILES_PER_WAVE) {
            let wave: Vec<_> = places.by_ref().take(TILES_PER_WAVE).collect();
            let results =
                wave.into_par_iter().map_init(Vec::new, |buffer, (at, (rows, columns))| {
                    context.check()?;
                    let values = match self.kept.get(at) {
                        Some(place) => get_or_build(place, || {
                            self.fill(&rows, &columns, buffer).map(|()| std::mem::take(buffer))
                        })?,
                        None => self.fill(&rows, &columns, buffer).map(|()| &*buffer)?,
                    };
                    let values = View::new(values, rows.len(), columns.len());
                    Ok(work(Tile { rows, columns, values }))
                });
            for (done, result) in (first + 1..).zip(results.collect::<Result<Vec<_>>>()?) {
                gather(result, done as f64 / count as f64);
            }
        }
        Ok(())
    }

    /// The rows and the columns of each tile.
    fn places(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + use<> {
        let (size, height, width) = (self.rows.len(), self.tile_rows, self.tile_columns);
        (0..size).step_by(width).flat_map(move |left| {
            let right = size.min(left + width);
            (0..right).step_by(height).map(move |top| (top..right.min(top + height), left..right))
        })
    }

    fn fill(&self, rows: &Range<usize>, columns: &Range<usize>, out: &mut Vec<f64>) -> Result<()> {
        out.resize(rows.len() * columns.len(), 0.0);
        let panel = &self.panels[columns.start / self.tile_columns];
        panel.fill(Rows::Own(&self.rows[rows.clone()]), out)?;
        for (row, values) in rows.clone().zip(out.chunks_mut(columns.len())) {
            values[..(row + 1).saturating_sub(columns.start)].fill(0.0);
        }
        Ok(())
    }
}
