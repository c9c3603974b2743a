//! Register tiles: the measure between a few rows and a panel of packed ones.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::lanes::{Lanes, lanes, load, splat, store};
use crate::panels::{SPARSE_VECTORS, dense_vectors};
use crate::{Measure, Panels};

pub(crate) const TILE_ROWS: usize = 6;

/// Rows of as many columns as the panels that they meet, and the offset of each.
#[derive(Clone, Copy)]
pub struct DenseRows<'a, T> {
    pub values: &'a [T],
    pub offsets: &'a [T],
}

/// Row `i` has the columns and values `entries[bounds[i]..bounds[i + 1]]`, and `offsets[i]`.
#[derive(Clone, Copy)]
pub struct SparseRows<'a, T> {
    pub entries: &'a [(u32, T)],
    pub bounds: &'a [usize],
    pub offsets: &'a [T],
}

/// Sets `out[i][j]` to the two offsets plus the measure between row i and packed row `first + j`.
#[inline(always)]
pub(crate) fn dense<S: Simd, T: Lanes>(
    simd: S,
    measure: Measure,
    panels: &Panels<T>,
    first: usize,
    rows: DenseRows<T>,
    out: &mut [T],
) {
    macro_rules! run {
        ($($measure:ident),*) => {
            match measure {
                $(Measure::$measure => if const { dense_vectors(S::u8s::LEN) == 4 } {
                    dense_strip::<S, T, 4>(simd, Measure::$measure, panels, first, rows, out)
                } else {
                    dense_strip::<S, T, 2>(simd, Measure::$measure, panels, first, rows, out)
                },)*
            }
        };
    }
    // Each arm passes a constant, so that the tile's inner loop has no branch.
    run!(Dot, SquaredDistance, Manhattan, ChiSquared, Minimum);
}

#[inline(always)]
fn dense_strip<S: Simd, T: Lanes, const VECTORS: usize>(
    simd: S,
    measure: Measure,
    panels: &Panels<T>,
    first: usize,
    rows: DenseRows<T>,
    out: &mut [T],
) {
    let (count, width) = (rows.offsets.len(), VECTORS * lanes::<S, T>());
    assert_eq!(panels.width, width);
    let stride = out.len() / count;
    for (index, panel) in panels.span(first, stride).enumerate() {
        let mut row = 0;
        while row < count {
            let (values, offsets) = (&rows.values[row * panels.depth..], &rows.offsets[row..]);
            let (rest, out) =
                (DenseRows { values, offsets }, &mut out[row * stride + index * width..]);
            row += match count - row {
                TILE_ROWS.. => {
                    tile::<S, T, TILE_ROWS, VECTORS>(simd, measure, panel, rest, out, stride)
                }
                2.. => tile::<S, T, 2, VECTORS>(simd, measure, panel, rest, out, stride),
                _ => tile::<S, T, 1, VECTORS>(simd, measure, panel, rest, out, stride),
            };
        }
    }
}

/// One tile of the first `ROWS` rows, whose number it returns.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "constant bounds keep the sums in registers")]
fn tile<S: Simd, T: Lanes, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    measure: Measure,
    panel: &[T],
    rows: DenseRows<T>,
    out: &mut [T],
    stride: usize,
) -> usize {
    let width = VECTORS * lanes::<S, T>();
    let (offsets, lines) = panel.split_at(width);
    let sums = measures::<S, T, ROWS, VECTORS>(simd, measure, lines, rows.values);
    for row in 0..ROWS {
        let (offset, out) = (splat(simd, rows.offsets[row]), &mut out[row * stride..][..width]);
        for vector in 0..VECTORS {
            store::<S, T>(sums[row][vector] + (offset + load(simd, offsets, vector)), out, vector);
        }
    }
    ROWS
}

/// The measures, without offsets, of the first `ROWS` rows in `values` against a panel's `lines`.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "constant bounds keep the sums in registers")]
pub(crate) fn measures<S: Simd, T: Lanes, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    measure: Measure,
    lines: &[T],
    values: &[T],
) -> [[T::Vector<S>; VECTORS]; ROWS] {
    let width = VECTORS * lanes::<S, T>();
    let depth = lines.len() / width;
    let values = &values[..ROWS * depth];
    let mut sums = [[splat(simd, T::of(0.0)); VECTORS]; ROWS];
    for (column, line) in lines.chunks_exact(width).enumerate() {
        for row in 0..ROWS {
            // SAFETY: row < ROWS and column < depth, and `values` has ROWS × depth elements. The
            // compiler does not see this, and would check every load in the hottest loop.
            let x = splat(simd, unsafe { *values.get_unchecked(row * depth + column) });
            for vector in 0..VECTORS {
                let z = load(simd, line, vector);
                sums[row][vector] = add_term::<S, T>(simd, measure, sums[row][vector], x, z);
            }
        }
    }
    sums
}

#[inline(always)]
fn add_term<S: Simd, T: Lanes>(
    simd: S,
    measure: Measure,
    sum: T::Vector<S>,
    x: T::Vector<S>,
    z: T::Vector<S>,
) -> T::Vector<S> {
    match measure {
        Measure::Dot => x.mul_add(z, sum),
        Measure::SquaredDistance => (x - z).mul_add(x - z, sum),
        Measure::Manhattan => sum + (x - z).abs(),
        Measure::ChiSquared => sum + (x - z) * (x - z) / (x + z).max(splat(simd, T::SMALLEST)),
        Measure::Minimum => sum + x.min(z),
    }
}

/// As [`dense`] with dot products, in time proportional to the rows' entries.
#[inline(always)]
pub(crate) fn sparse<S: Simd, T: Lanes>(
    simd: S,
    panels: &Panels<T>,
    first: usize,
    rows: SparseRows<T>,
    out: &mut [T],
) {
    let width = SPARSE_VECTORS * lanes::<S, T>();
    assert_eq!(panels.width, width);
    let stride = out.len() / rows.offsets.len();
    for (index, panel) in panels.span(first, stride).enumerate() {
        let (offsets, lines) = panel.split_at(width);
        for (row, (bounds, &offset)) in rows.bounds.windows(2).zip(rows.offsets).enumerate() {
            let mut sums = [splat(simd, offset); SPARSE_VECTORS];
            for (vector, sum) in sums.iter_mut().enumerate() {
                *sum += load(simd, offsets, vector);
            }
            for &(column, value) in &rows.entries[bounds[0]..bounds[1]] {
                let (x, line) = (splat(simd, value), &lines[column as usize * width..][..width]);
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = x.mul_add(load(simd, line, vector), *sum);
                }
            }
            let out = &mut out[row * stride + index * width..][..width];
            for (vector, sum) in sums.into_iter().enumerate() {
                store::<S, T>(sum, out, vector);
            }
        }
    }
}
