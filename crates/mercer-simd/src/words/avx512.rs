//! Bits and bytes with the instructions that AVX-512 has for them.

use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Avx512, f32x16, u32x16};

use super::{WordMeasure, WordRows};
use crate::Panels;

const LANES: usize = 16;
const VECTORS: usize = 4;
const WIDTH: usize = VECTORS * LANES;

pub(super) fn strip<const BITS: bool>(
    simd: Avx512,
    measure: WordMeasure,
    panels: &Panels<u32>,
    first: usize,
    rows: WordRows,
    out: &mut [f32],
) {
    assert_eq!(panels.width, WIDTH);
    let count = rows.offsets.len();
    let stride = out.len() / count;
    for (index, panel) in panels.span(first, stride).enumerate() {
        let mut row = 0;
        while row < count {
            let (words, offsets) = (&rows.words[row * panels.depth..], &rows.offsets[row..]);
            let (rest, out) =
                (WordRows { words, offsets }, &mut out[row * stride + index * WIDTH..]);
            // Counting bits needs spare registers, which six rows would not leave.
            row += match count - row {
                6.. if !BITS => tile::<6, BITS>(simd, measure, panel, rest, out, stride),
                4.. => tile::<4, BITS>(simd, measure, panel, rest, out, stride),
                _ => tile::<1, BITS>(simd, measure, panel, rest, out, stride),
            };
        }
    }
}

fearless_simd::kernel!(
    /// One tile of the first `ROWS` rows, whose number it returns.
    fn tile<const ROWS: usize, const BITS: bool>(
        simd: Avx512,
        measure: WordMeasure,
        panel: &[u32],
        rows: WordRows<'_>,
        out: &mut [f32],
        stride: usize,
    ) -> usize {
        let load = |line: &[u32; WIDTH], vector: usize| -> __m512i {
            u32x16::from_slice(simd, &line[vector * LANES..][..LANES]).into()
        };
        let (offsets, lines) = panel.as_chunks::<WIDTH>().0.split_first().expect("offsets");
        let depth = lines.len();
        let words = &rows.words[..ROWS * depth];
        let mut sums = [[_mm512_setzero_si512(); VECTORS]; ROWS];
        for (column, line) in lines.iter().enumerate() {
            for (row, sums) in sums.iter_mut().enumerate() {
                // SAFETY: row < ROWS and column < depth, and `words` has ROWS × depth elements.
                // The compiler does not see this, and would check every load.
                let x =
                    _mm512_set1_epi32(unsafe { *words.get_unchecked(row * depth + column) } as i32);
                for (vector, sum) in sums.iter_mut().enumerate() {
                    let z = load(line, vector);
                    *sum = if BITS {
                        _mm512_add_epi32(*sum, _mm512_popcnt_epi32(_mm512_and_si512(x, z)))
                    } else {
                        _mm512_dpbusd_epi32(*sum, x, z)
                    };
                }
            }
        }
        let (factor, scale) = (_mm512_set1_epi32(measure.factor), _mm512_set1_ps(measure.scale));
        let (own, out) = (&rows.offsets[..ROWS], &mut out[..(ROWS - 1) * stride + WIDTH]);
        for (row, sums) in sums.into_iter().enumerate() {
            let (whole, real) = (_mm512_set1_epi32(own[row].0 as i32), _mm512_set1_ps(own[row].1));
            let out = &mut out[row * stride..][..WIDTH];
            for (vector, sum) in sums.into_iter().enumerate() {
                let offsets = _mm512_add_epi32(whole, load(offsets, vector));
                let sum = _mm512_add_epi32(_mm512_mullo_epi32(sum, factor), offsets);
                let value: f32x16<Avx512> =
                    _mm512_fmadd_ps(_mm512_cvtepi32_ps(sum), scale, real).simd_into(simd);
                value.store_slice(&mut out[vector * LANES..][..LANES]);
            }
        }
        ROWS
    }
);
