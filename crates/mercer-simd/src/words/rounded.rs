//! Rows of floats rounded to 16 bits, with a scale for each row. Their products take half the time
//! of those in f32, and are off by about 1e-5 of the product of the rows' lengths.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::tile::{self, Queries};
use crate::isa::with_simd;
use crate::lanes::{Lanes, load};
use crate::rbf::{Tiles, add_row_sums, exp2};
use crate::tile::TILE_ROWS;
use crate::{Isa, Panels, statistics};

/// The length of a rounded row. Two of them have a dot product under 2³¹, and so the sum of its
/// terms is right even if it wraps round on the way.
const LENGTH: f64 = 46_000.0;
/// The polynomial for 2ʳ on [−½, ½], highest power first. It is off by under 3e-6 of the value.
const ROUGH_EXP2: [f32; 5] = [0.009570102, 0.055917863, 0.24024744, 0.6931218, 0.9999993];

/// What a rounded row stands for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rounded {
    /// The size of one step.
    pub scale: f32,
    /// What the row adds to a measure on its own. [`Rounded::new`] sets it to its squared length.
    pub offset: f32,
}

impl Rounded {
    /// Up to this many columns, rounding cannot lengthen a row enough to overflow a product.
    pub const MOST_COLUMNS: usize = 1 << 18;

    /// The root mean square of one number's rounding error, as a share of its row's length.
    pub const ERROR: f64 = 0.3 / LENGTH;

    /// Rounds `row` − `centre` into `words`, two columns to each. `scratch` is working space.
    pub fn new(
        isa: Isa,
        (row, centre): (&[f64], &[f64]),
        scratch: &mut Vec<f32>,
        words: &mut [u32],
    ) -> Self {
        scratch.resize(2 * words.len(), 0.0);
        with_simd!(isa, simd => {
            let length = statistics::centre(simd, row, centre, 1.0, scratch).sqrt();
            let largest = scratch.iter().fold(0, |most, value| most.max(value.abs().to_bits()));
            let scale = ((length / LENGTH) as f32).max(f32::from_bits(largest) / 32_767.0).max(1e-18);
            let (factor, mut squares) = (1.0 / scale, 0i32);
            for (word, pair) in words.iter_mut().zip(scratch.as_chunks::<2>().0) {
                let [low, high] = [pair[0] * factor + f32::ROUNDER, pair[1] * factor + f32::ROUNDER];
                let (low, high) = (low.to_bits() as i16, high.to_bits() as i16);
                let square = i32::from(low).pow(2).wrapping_add(i32::from(high).pow(2));
                squares = squares.wrapping_add(square);
                *word = u32::from(low as u16) | u32::from(high as u16) << 16;
            }
            Self { scale, offset: squares as f32 * scale * scale }
        })
    }

    /// Panels for `rows` rows of so many `words`.
    pub fn panels(isa: Isa, rows: usize, words: usize) -> Panels<u32> {
        Panels::for_dense(isa, rows, words + 1)
    }

    /// Puts a rounded row in its place in `panels`.
    pub fn pack(self, words: &[u32], panels: &mut Panels<u32>, row: usize) {
        let lines = [self.scale.to_bits()].into_iter().chain(words.iter().copied());
        panels.set(row, self.offset.to_bits(), lines.enumerate());
    }
}

/// Rounded rows of as many words as the panels that they meet.
#[derive(Clone, Copy)]
pub struct RoundedRows<'a> {
    pub words: &'a [u32],
    pub rows: &'a [Rounded],
}

impl RoundedRows<'_> {
    /// Writes the numbers that the rows stand for, one row after another.
    pub fn unround(self, isa: Isa, out: &mut [f32]) {
        let depth = self.words.len() / self.rows.len();
        let rows = self.words.chunks(depth).zip(self.rows);
        with_simd!(isa, _simd => {
            for ((words, row), out) in rows.zip(out.as_chunks_mut::<2>().0.chunks_mut(depth)) {
                for (pair, &word) in out.iter_mut().zip(words) {
                    *pair = [word as i16, (word >> 16) as i16].map(|level| f32::from(level) * row.scale);
                }
            }
        });
    }

    /// Sets `strip[i][j]` to the product of row i and packed row `first + j`, plus both offsets.
    pub fn strip(self, panels: &Panels<u32>, first: usize, strip: &mut [f32]) {
        with_simd!(panels.isa, simd => tile::strip::<_, _, TILE_ROWS, false>(simd, self, panels, first, strip));
    }

    /// Adds to `out[i]` the sum of row i's RBF values times the `coefficients` of the packed rows,
    /// without storing any. The measures are squared distances.
    pub fn add_rbf_sums(
        self,
        panels: &Panels<u32>,
        gamma: f64,
        coefficients: &[f32],
        out: &mut [f64],
    ) {
        let (block, out) = (RoundedRbf { gamma, panels, rows: self }, &mut out[..self.rows.len()]);
        with_simd!(panels.isa, simd => add_row_sums(simd, block, coefficients, out));
    }
}

#[derive(Clone, Copy)]
struct RoundedRbf<'a> {
    gamma: f64,
    panels: &'a Panels<u32>,
    rows: RoundedRows<'a>,
}

impl Tiles<f32> for RoundedRbf<'_> {
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "constant bounds keep the sums in registers")]
    fn across<S: Simd, const ROWS: usize, const VECTORS: usize>(
        self,
        simd: S,
        top: usize,
        (first, coefficients): (usize, &[f32]),
        out: &mut [f64],
    ) -> usize {
        let Self { gamma, panels, rows } = self;
        let slope = S::f32s::splat(simd, (-gamma * std::f64::consts::LOG2_E) as f32);
        let mut sums = [S::f32s::splat(simd, 0.0); ROWS];
        let each = coefficients.chunks_exact(VECTORS * S::f32s::LEN);
        for (panel, coefficients) in panels.span(first, coefficients.len()).zip(each) {
            let mut powers = tile::measures::<S, _, ROWS, VECTORS, false>(simd, rows, top, panel);
            for vector in 0..VECTORS {
                for row in 0..ROWS {
                    powers[vector][row] *= slope;
                }
                let values = exp2::<S, f32, ROWS>(simd, &ROUGH_EXP2, powers[vector]);
                for row in 0..ROWS {
                    sums[row] = values[row].mul_add(load(simd, coefficients, vector), sums[row]);
                }
            }
        }
        for row in 0..ROWS {
            out[row] += f64::from(sums[row].reduce_sum());
        }
        ROWS
    }
}

impl Queries for RoundedRows<'_> {
    const HEADER_LINES: usize = 2;

    #[inline(always)]
    fn count(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    fn words(&self) -> &[u32] {
        self.words
    }

    #[inline(always)]
    fn measure<S: Simd>(&self, _: S, row: usize, header: [S::u32s; 2], dot: S::i32s) -> S::f32s {
        let (offsets, scales) = (S::f32s::from_bits(header[0]), S::f32s::from_bits(header[1]));
        let own = self.rows[row];
        dot.to_float::<S::f32s>().mul_add(scales * own.scale, offsets + own.offset)
    }
}
