//! Weighted sums of RBF values that never leave the registers. On few columns, storing a tile and
//! reading it back for its exponentials and their sum takes a fifth of the time.

#![expect(clippy::needless_range_loop, reason = "constant bounds keep the values in registers")]

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::lanes::{Lanes, lanes, load, splat, store};
use crate::panels::dense_vectors;
use crate::tile::{TILE_ROWS, measures};
use crate::{DenseRows, Measure, PADDING, Panels};

/// A row's sum goes over to f64 after this many packed rows, which stay in the first-level cache.
const RUN: usize = 256;

/// Some rows and packed rows, whose squared distances are their dot products plus both offsets.
///
/// No sum may overflow. A value that all but vanishes counts as a tiny one, and not as 0.
#[derive(Clone, Copy)]
pub struct RbfBlock<'a, T> {
    pub gamma: f64,
    pub panels: &'a Panels<T>,
    pub rows: DenseRows<'a, T>,
}

/// Rows whose values against packed rows are made a tile at a time.
pub(crate) trait Tiles<T>: Copy {
    /// Adds to `out[i]` the sum of row `top + i` for `ROWS` rows, and returns their number. The
    /// `run` is the first of some packed rows, and their coefficients.
    fn across<S: Simd, const ROWS: usize, const VECTORS: usize>(
        self,
        simd: S,
        top: usize,
        run: (usize, &[T]),
        out: &mut [f64],
    ) -> usize;
}

/// Adds to `out[i]` the sum of row i's values times the `coefficients` of the packed rows.
#[inline(always)]
pub(crate) fn add_row_sums<S: Simd, T>(
    simd: S,
    rows: impl Tiles<T>,
    coefficients: &[T],
    out: &mut [f64],
) {
    for run in (0..).step_by(RUN).zip(coefficients.chunks(RUN)) {
        let mut top = 0;
        while top < out.len() {
            let out = &mut out[top..];
            top += match (const { dense_vectors(S::u8s::LEN) == 4 }, out.len() >= TILE_ROWS) {
                (true, true) => rows.across::<S, TILE_ROWS, 4>(simd, top, run, out),
                (true, false) => rows.across::<S, 1, 4>(simd, top, run, out),
                (false, true) => rows.across::<S, TILE_ROWS, 2>(simd, top, run, out),
                (false, false) => rows.across::<S, 1, 2>(simd, top, run, out),
            };
        }
    }
}

impl<T: Lanes> Tiles<T> for RbfBlock<'_, T> {
    #[inline(always)]
    fn across<S: Simd, const ROWS: usize, const VECTORS: usize>(
        self,
        simd: S,
        top: usize,
        (first, coefficients): (usize, &[T]),
        out: &mut [f64],
    ) -> usize {
        let (step, zero) = (lanes::<S, T>(), splat(simd, T::of(0.0)));
        let mut sums = [[zero; VECTORS]; ROWS];
        let panels = self.panels.span(first, coefficients.len());
        for (panel, coefficients) in panels.zip(coefficients.chunks_exact(VECTORS * step)) {
            let powers = powers::<S, T, ROWS, VECTORS>(simd, self, top, panel);
            for vector in 0..VECTORS {
                let values = exp2::<S, T, ROWS>(simd, T::EXP2, powers[vector]);
                for row in 0..ROWS {
                    let coefficient = load(simd, coefficients, vector);
                    sums[row][vector] = values[row].mul_add(coefficient, sums[row][vector]);
                }
            }
        }
        for row in 0..ROWS {
            let mut spilled = [T::of(0.0); 4 * PADDING];
            for vector in 0..VECTORS {
                store::<S, T>(sums[row][vector], &mut spilled, vector);
            }
            let mut totals = [0.0; 4];
            for (at, &sum) in spilled[..VECTORS * step].iter().enumerate() {
                totals[at % 4] += sum.into();
            }
            out[row] += (totals[0] + totals[2]) + (totals[1] + totals[3]);
        }
        ROWS
    }
}

/// Adds to `out[j]` the sum of packed row j's values times the `weights` of the rows.
#[inline(always)]
pub(crate) fn add_column_sums<S: Simd, T: Lanes>(
    simd: S,
    block: RbfBlock<T>,
    weights: &[T],
    out: &mut [f64],
) {
    if const { dense_vectors(S::u8s::LEN) == 4 } {
        add_panels::<S, T, 4>(simd, block, weights, out);
    } else {
        add_panels::<S, T, 2>(simd, block, weights, out);
    }
}

#[inline(always)]
fn add_panels<S: Simd, T: Lanes, const VECTORS: usize>(
    simd: S,
    block: RbfBlock<T>,
    weights: &[T],
    out: &mut [f64],
) {
    let panels = block.panels.span(0, out.len());
    for (panel, totals) in panels.zip(out.chunks_exact_mut(VECTORS * lanes::<S, T>())) {
        let (mut sums, mut top) = ([splat(simd, T::of(0.0)); VECTORS], 0);
        while top < weights.len() {
            let weights = &weights[top..];
            top += if weights.len() >= TILE_ROWS {
                down::<S, T, TILE_ROWS, VECTORS>(simd, block, top, (panel, weights), &mut sums)
            } else {
                down::<S, T, 1, VECTORS>(simd, block, top, (panel, weights), &mut sums)
            };
        }
        let mut spilled = [T::of(0.0); 4 * PADDING];
        for vector in 0..VECTORS {
            store::<S, T>(sums[vector], &mut spilled, vector);
        }
        for (total, &sum) in totals.iter_mut().zip(&spilled) {
            *total += sum.into();
        }
    }
}

/// Adds the weighted values of `ROWS` rows from row `top` on to `sums`, and returns their number.
#[inline(always)]
fn down<S: Simd, T: Lanes, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    block: RbfBlock<T>,
    top: usize,
    (panel, weights): (&[T], &[T]),
    sums: &mut [T::Vector<S>; VECTORS],
) -> usize {
    let (weights, powers) =
        (&weights[..ROWS], powers::<S, T, ROWS, VECTORS>(simd, block, top, panel));
    for vector in 0..VECTORS {
        let values = exp2::<S, T, ROWS>(simd, T::EXP2, powers[vector]);
        for row in 0..ROWS {
            sums[vector] = values[row].mul_add(splat(simd, weights[row]), sums[vector]);
        }
    }
    ROWS
}

/// The logarithms to base 2 of a tile's values, for one vector of the panel after another.
#[inline(always)]
fn powers<S: Simd, T: Lanes, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    RbfBlock { gamma, panels, rows }: RbfBlock<T>,
    top: usize,
    panel: &[T],
) -> [[T::Vector<S>; ROWS]; VECTORS] {
    let (offsets, lines) = panel.split_at(VECTORS * lanes::<S, T>());
    let (values, own) = (&rows.values[top * panels.depth..], &rows.offsets[top..][..ROWS]);
    let products = measures::<S, T, ROWS, VECTORS>(simd, Measure::Dot, lines, values);
    let slope = splat(simd, T::of(-gamma * std::f64::consts::LOG2_E));
    let mut powers = [[slope; ROWS]; VECTORS];
    for vector in 0..VECTORS {
        let packed = load(simd, offsets, vector) * slope;
        for row in 0..ROWS {
            let offset = splat(simd, own[row]) * slope + packed;
            powers[vector][row] = products[row][vector].mul_add(slope, offset);
        }
    }
    powers
}

/// 2ˣ for `N` vectors of x, which go through each step together, as every step waits for the last.
/// `terms` is a polynomial like [`Lanes::EXP2`].
#[inline(always)]
pub(crate) fn exp2<S: Simd, T: Lanes, const N: usize>(
    simd: S,
    terms: &[T],
    mut rests: [T::Vector<S>; N],
) -> [T::Vector<S>; N] {
    let (rounder, floor) = (splat(simd, T::ROUNDER), splat(simd, T::of(-T::VANISHING_POWER)));
    let (mut rounded, mut values) = (rests, [splat(simd, terms[0]); N]);
    for at in 0..N {
        let power = rests[at].max(floor);
        rounded[at] = power + rounder;
        rests[at] = power + (rounder - rounded[at]);
    }
    for &term in &terms[1..] {
        for at in 0..N {
            values[at] = values[at].mul_add(rests[at], splat(simd, term));
        }
    }
    for at in 0..N {
        values[at] = T::scale::<S>(values[at], rounded[at]);
    }
    values
}
