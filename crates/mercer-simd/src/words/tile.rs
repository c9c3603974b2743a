//! Register tiles of bits and of 16-bit numbers, for any instruction set.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::{WordMeasure, WordRows};
use crate::Panels;
use crate::panels::dense_vectors;

/// Rows of words, and how their dot products become measures.
pub(super) trait Queries: Copy {
    /// The lines at the top of a panel that hold no words of the rows.
    const HEADER_LINES: usize;

    fn count(&self) -> usize;

    fn words(&self) -> &[u32];

    /// The measures of `row` against some packed rows, given their first and last header lines.
    fn measure<S: Simd>(&self, simd: S, row: usize, header: [S::u32s; 2], dot: S::i32s) -> S::f32s;
}

impl Queries for (WordMeasure, WordRows<'_>) {
    const HEADER_LINES: usize = 1;

    #[inline(always)]
    fn count(&self) -> usize {
        self.1.offsets.len()
    }

    #[inline(always)]
    fn words(&self) -> &[u32] {
        self.1.words
    }

    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, row: usize, header: [S::u32s; 2], dot: S::i32s) -> S::f32s {
        let (WordMeasure { factor, scale, .. }, (whole, real)) = (self.0, self.1.offsets[row]);
        let offsets: S::i32s = (header[0] + whole).bitcast();
        let sum: S::f32s = (dot * factor + offsets).to_float();
        sum.mul_add(S::f32s::splat(simd, scale), S::f32s::splat(simd, real))
    }
}

/// Sets `out[i][j]` to the measure between row i and packed row `first + j`, `ROWS` rows at a time.
#[inline(always)]
pub(super) fn strip<S: Simd, Q: Queries, const ROWS: usize, const BITS: bool>(
    simd: S,
    rows: Q,
    panels: &Panels<u32>,
    first: usize,
    out: &mut [f32],
) {
    let stride = out.len() / rows.count();
    for (index, panel) in panels.span(first, stride).enumerate() {
        let mut row = 0;
        while row < rows.count() {
            let out = (&mut out[row * stride + index * panels.width..], stride);
            let is_whole = rows.count() - row >= ROWS;
            row += match (const { dense_vectors(S::u8s::LEN) == 4 }, is_whole) {
                (true, true) => tile::<S, Q, ROWS, 4, BITS>(simd, rows, row, panel, out),
                (true, false) => tile::<S, Q, 1, 4, BITS>(simd, rows, row, panel, out),
                (false, true) => tile::<S, Q, ROWS, 2, BITS>(simd, rows, row, panel, out),
                (false, false) => tile::<S, Q, 1, 2, BITS>(simd, rows, row, panel, out),
            };
        }
    }
}

/// One tile of `ROWS` rows from row `top` on. It returns their number.
#[inline(always)]
fn tile<S: Simd, Q: Queries, const ROWS: usize, const VECTORS: usize, const BITS: bool>(
    simd: S,
    rows: Q,
    top: usize,
    panel: &[u32],
    (out, stride): (&mut [f32], usize),
) -> usize {
    let measures = measures::<S, Q, ROWS, VECTORS, BITS>(simd, rows, top, panel);
    let lanes = S::u32s::LEN;
    for row in 0..ROWS {
        let out = &mut out[row * stride..][..VECTORS * lanes];
        for vector in 0..VECTORS {
            measures[vector][row].store_slice(&mut out[vector * lanes..][..lanes]);
        }
    }
    ROWS
}

/// The measures of `ROWS` rows from row `top` on, for one vector of the panel after another.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "constant bounds keep the sums in registers")]
pub(super) fn measures<
    S: Simd,
    Q: Queries,
    const ROWS: usize,
    const VECTORS: usize,
    const BITS: bool,
>(
    simd: S,
    rows: Q,
    top: usize,
    panel: &[u32],
) -> [[S::f32s; ROWS]; VECTORS] {
    let (lanes, width) = (S::u32s::LEN, VECTORS * S::u32s::LEN);
    let (header, lines) = panel.split_at(Q::HEADER_LINES * width);
    let depth = lines.len() / width;
    let words = &rows.words()[top * depth..][..ROWS * depth];
    let mut sums = [[S::i32s::splat(simd, 0); VECTORS]; ROWS];
    for (column, line) in lines.chunks_exact(width).enumerate() {
        for row in 0..ROWS {
            // SAFETY: row < ROWS and column < depth, and `words` has ROWS × depth elements. The
            // compiler does not see this, and would check every load in the hottest loop.
            let x = S::u32s::splat(simd, unsafe { *words.get_unchecked(row * depth + column) });
            for vector in 0..VECTORS {
                let z = S::u32s::from_slice(simd, &line[vector * lanes..][..lanes]);
                sums[row][vector] += if BITS {
                    (x & z).count_ones().bitcast::<S::i32s>()
                } else {
                    x.bitcast::<S::i16s>().pairwise_dot_product(z.bitcast::<S::i16s>())
                };
            }
        }
    }
    let last = &header[header.len() - width..];
    let mut measures = [[S::f32s::splat(simd, 0.0); ROWS]; VECTORS];
    for vector in 0..VECTORS {
        let span = vector * lanes..(vector + 1) * lanes;
        let own = [
            S::u32s::from_slice(simd, &header[span.clone()]),
            S::u32s::from_slice(simd, &last[span]),
        ];
        for row in 0..ROWS {
            measures[vector][row] = rows.measure(simd, top + row, own, sums[row][vector]);
        }
    }
    measures
}
