//! Weighted sums of kernel values. Short runs are summed in their own precision, long ones in f64.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::isa::with_simd;
use crate::lanes::{Lanes, lanes, load, splat, store};
use crate::{Isa, PADDING};

/// Sets `out[i]` to the dot product of row i of `strip` with `coefficients`.
#[inline(always)]
pub(crate) fn row_sums<S: Simd, T: Lanes>(
    simd: S,
    strip: &[T],
    coefficients: &[T],
    out: &mut [f64],
) {
    let step = lanes::<S, T>();
    assert_eq!(coefficients.len() % step, 0);
    for (row, total) in strip.chunks_exact(coefficients.len()).zip(out) {
        let mut sums = [splat(simd, T::of(0.0)); 2];
        for (k, c) in row.chunks_exact(step).zip(coefficients.chunks_exact(step)) {
            sums = [sums[1], load(simd, k, 0).mul_add(load(simd, c, 0), sums[0])];
        }
        *total = (sums[0] + sums[1]).reduce_sum().into();
    }
}

/// Adds Σᵢ `weights[i]` × row i of `strip` to `out`, which is as long as a row.
#[inline(always)]
pub(crate) fn add_column_sums<S: Simd, T: Lanes>(
    simd: S,
    strip: &[T],
    weights: &[T],
    out: &mut [f64],
) {
    assert_eq!(out.len() % PADDING, 0);
    let (stride, wide) = (out.len(), 4 * lanes::<S, T>());
    let (most, rest) = out.split_at_mut(stride / wide * wide);
    let done = most.len();
    add_columns::<S, T, 4>(simd, strip, stride, weights, most);
    add_columns::<S, T, 1>(simd, &strip[done..], stride, weights, rest);
}

#[inline(always)]
fn add_columns<S: Simd, T: Lanes, const VECTORS: usize>(
    simd: S,
    strip: &[T],
    stride: usize,
    weights: &[T],
    out: &mut [f64],
) {
    let width = VECTORS * lanes::<S, T>();
    for (index, totals) in out.chunks_exact_mut(width).enumerate() {
        let mut sums = [splat(simd, T::of(0.0)); VECTORS];
        for (row, &weight) in weights.iter().enumerate() {
            let values = &strip[row * stride + index * width..][..width];
            for (vector, sum) in sums.iter_mut().enumerate() {
                *sum = splat(simd, weight).mul_add(load(simd, values, vector), *sum);
            }
        }
        let mut spilled = [T::of(0.0); 4 * PADDING];
        for (vector, sum) in sums.into_iter().enumerate() {
            store::<S, T>(sum, &mut spilled, vector);
        }
        for (total, &sum) in totals.iter_mut().zip(&spilled) {
            *total += sum.into();
        }
    }
}

/// Adds `weight` × `values` to `out`.
#[inline(always)]
pub(crate) fn add_scaled<T: Lanes>(weight: f64, values: &[T], out: &mut [f64]) {
    for (total, &value) in out.iter_mut().zip(values) {
        *total += weight * value.into();
    }
}

/// Σ `values[k]` × `block[columns[k]]`, where each line of `block` holds a value for 16 rows.
///
/// The lanes never mix, so a row's sum does not depend on the rows beside it.
pub fn add_sparse_columns(
    isa: Isa,
    block: &[[f64; PADDING]],
    columns: &[u32],
    values: &[f64],
) -> [f64; PADDING] {
    with_simd!(isa, _simd => {
        let mut sums = [0.0; PADDING];
        for (&column, &value) in columns.iter().zip(values) {
            for (sum, k) in sums.iter_mut().zip(&block[column as usize]) {
                *sum += value * k;
            }
        }
        sums
    })
}
