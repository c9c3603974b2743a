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
        let mut sums = [splat(simd, T::of(0.0)); 4];
        let (rows, weights) = (row.chunks_exact(4 * step), coefficients.chunks_exact(4 * step));
        let rest = rows.remainder().chunks_exact(step).zip(weights.remainder().chunks_exact(step));
        for (k, c) in rows.zip(weights) {
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = load(simd, k, at).mul_add(load(simd, c, at), *sum);
            }
        }
        for (k, c) in rest {
            sums[0] = load(simd, k, 0).mul_add(load(simd, c, 0), sums[0]);
        }
        // The last additions have the largest terms, and would make most of the error.
        let mut spilled = [T::of(0.0); PADDING];
        store::<S, T>((sums[0] + sums[1]) + (sums[2] + sums[3]), &mut spilled, 0);
        let (low, high) = spilled[..step].split_at(step / 2);
        *total = low.iter().zip(high).map(|(&low, &high)| low.into() + high.into()).sum();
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

/// Adds Σᵢ `weights[i]` × `rows[i][first..]` to `out`.
pub fn add_scaled_rows(isa: Isa, weights: &[f64], rows: &[&[f32]], first: usize, out: &mut [f64]) {
    let (span, (fours, rest)) = (first..first + out.len(), rows.as_chunks::<4>());
    with_simd!(isa, _simd => {
        // Rows come from memory, and several at once hide each other's waits.
        for ([a, b, c, d], w) in fours.iter().zip(weights.as_chunks::<4>().0) {
            let pairs = [(a, b), (c, d)].map(|(x, z)| x[span.clone()].iter().zip(&z[span.clone()]));
            let [low, high] = pairs;
            for ((total, (&a, &b)), (&c, &d)) in out.iter_mut().zip(low).zip(high) {
                let low = *total + w[0] * f64::from(a) + w[1] * f64::from(b);
                *total = low + w[2] * f64::from(c) + w[3] * f64::from(d);
            }
        }
        for (row, &weight) in rest.iter().zip(&weights[4 * fours.len()..]) {
            add_scaled(weight, &row[span.clone()], out);
        }
    });
}

/// The rows that a line of [`Real::add_sparse_columns`](crate::Real::add_sparse_columns) holds.
pub const LINE: usize = 32;

/// Σ `values[k]` × `block[columns[k]]`. The lanes never mix, so a row's sum does not depend on the
/// rows beside it.
#[inline(always)]
pub(crate) fn add_sparse_columns<T: Lanes>(
    block: &[[T; LINE]],
    columns: &[u32],
    values: &[f64],
) -> [T; LINE] {
    let mut sums = [T::of(0.0); LINE];
    for (&column, &value) in columns.iter().zip(values) {
        for (sum, &k) in sums.iter_mut().zip(&block[column as usize]) {
            *sum += T::of(value) * k;
        }
    }
    sums
}
