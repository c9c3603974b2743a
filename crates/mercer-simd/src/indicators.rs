//! Columns that are either set or not, such as a category's indicators, packed two values to a byte.
//!
//! A row meets them by adding up the lines of the columns that it has set. That counts the columns
//! that it shares with each packed row, in an eighth of the reads that lines of floats would take.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, u8x64};

use crate::Aligned;
use crate::lanes::Lanes;

const WIDTH: usize = Indicators::WIDTH;
/// A line has the first half of a panel's rows in the low halves of its bytes.
const LINE_BYTES: usize = WIDTH / 2;
/// Half a byte counts no further than this.
const LINES_AT_A_TIME: usize = 15;

/// Rows, transposed in panels. Each panel has a line for each column.
pub struct Indicators {
    values: Aligned<u8>,
    depth: usize,
}

impl Indicators {
    /// The rows in a panel.
    pub const WIDTH: usize = 128;
    /// A byte counts no further than this.
    pub const LONGEST_RUN: usize = 255;

    /// So many rows of `depth` columns, none of which is set.
    pub fn new(rows: usize, depth: usize) -> Self {
        Self { values: Aligned::zeros(rows.div_ceil(WIDTH) * depth * LINE_BYTES), depth }
    }

    #[inline]
    pub fn set(&mut self, row: usize, column: usize) {
        let at = (row / WIDTH * self.depth + column) * LINE_BYTES + row % LINE_BYTES;
        self.values[at] |= if row % WIDTH < LINE_BYTES { 0x01 } else { 0x10 };
    }
}

/// Some columns of a row, each of which adds `weight` for a packed row that has it set.
#[derive(Clone, Debug)]
pub struct Run<T> {
    /// Where they are in [`IndicatorRows::columns`].
    pub span: Range<usize>,
    pub weight: T,
}

/// Row `i` has the runs `runs[bounds[i]..bounds[i + 1]]`.
#[derive(Clone, Copy)]
pub struct IndicatorRows<'a, T> {
    pub columns: &'a [u32],
    pub runs: &'a [Run<T>],
    pub bounds: &'a [usize],
}

/// Adds to `out[i][j]` what row i shares with packed row `first + j`.
#[inline(always)]
pub(crate) fn add<S: Simd, T: Lanes + From<u8>>(
    simd: S,
    packed: &Indicators,
    first: usize,
    rows: IndicatorRows<T>,
    out: &mut [T],
) {
    let (stride, depth) = (out.len() / (rows.bounds.len() - 1), packed.depth);
    assert!(first.is_multiple_of(WIDTH) && stride.is_multiple_of(WIDTH));
    let lines = &packed.values.as_chunks::<LINE_BYTES>().0[first / WIDTH * depth..]
        [..stride / WIDTH * depth];
    for (index, panel) in lines.chunks_exact(depth).enumerate() {
        for (row, bounds) in rows.bounds.windows(2).enumerate() {
            let out = &mut out[row * stride + index * WIDTH..][..WIDTH];
            for run in &rows.runs[bounds[0]..bounds[1]] {
                let mut sums = [u8x64::splat(simd, 0); 2];
                for columns in rows.columns[run.span.clone()].chunks(LINES_AT_A_TIME) {
                    let mut both = u8x64::splat(simd, 0);
                    for &column in columns {
                        both += u8x64::from_slice(simd, &panel[column as usize]);
                    }
                    sums = [sums[0] + (both & 15), sums[1] + (both >> 4)];
                }
                let mut counts = [0; WIDTH];
                sums[0].store_slice(&mut counts[..64]);
                sums[1].store_slice(&mut counts[64..]);
                for (sum, &count) in out.iter_mut().zip(std::hint::black_box(&counts)) {
                    *sum += run.weight * T::from(count);
                }
            }
        }
    }
}
