//! Turns a matrix's rows into columns.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x4};

use crate::Isa;
use crate::isa::with_simd;

/// This many rows fill a cache line of each column.
const BAND: usize = 16;

/// The transpose of a matrix that has rows of this `length`.
pub fn transposed(isa: Isa, values: &[f32], length: usize) -> Vec<f32> {
    let mut out = vec![0.0; values.len()];
    transpose(isa, values, length, &mut out);
    out
}

/// As [`transposed`], into `out`.
pub fn transpose(isa: Isa, values: &[f32], length: usize, out: &mut [f32]) {
    let rows = values.len() / length.max(1);
    let (most_rows, most_columns) = (rows / BAND * BAND, length / 4 * 4);
    with_simd!(isa, simd => {
        for top in (0..most_rows).step_by(BAND) {
            let band = &values[top * length..][..BAND * length];
            for (left, out) in (0..).step_by(4).zip(out.chunks_exact_mut(4 * rows)) {
                for row in [0, 4, 8, 12] {
                    turn(simd, (&band[row * length + left..], length), (&mut out[top + row..], rows));
                }
            }
        }
    });
    for column in 0..length {
        for row in if column < most_columns { most_rows } else { 0 }..rows {
            out[column * rows + row] = values[row * length + column];
        }
    }
}

/// Transposes four rows of four values. Each matrix comes with the length of its rows.
#[inline(always)]
fn turn<S: Simd>(simd: S, (values, length): (&[f32], usize), (out, stride): (&mut [f32], usize)) {
    let mut rows = [f32x4::splat(simd, 0.0); 4];
    for (at, row) in rows.iter_mut().enumerate() {
        *row = f32x4::from_slice(simd, &values[at * length..][..4]);
    }
    let ((a, b), (c, d)) = (rows[0].interleave(rows[2]), rows[1].interleave(rows[3]));
    let ((first, second), (third, fourth)) = (a.interleave(c), b.interleave(d));
    for (at, column) in [first, second, third, fourth].into_iter().enumerate() {
        column.store_slice(&mut out[at * stride..][..4]);
    }
}
