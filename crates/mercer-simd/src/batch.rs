//! Distances among a few hundred points, and their gradients, for learning a metric.
//!
//! The points are stored column after column, and a matrix over them row after row.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::Isa;
use crate::isa::with_simd;

/// Columns that are summed before the running distances are stored again.
const COLUMNS_AT_A_TIME: usize = 4;

/// Sets `out` to the sums of absolute differences among `count` points.
pub fn manhattan_distances(isa: Isa, points: &[f32], count: usize, out: &mut [f32]) {
    with_simd!(isa, _simd => distances::<false>(points, count, out));
}

/// Sets `out` to the squared Euclidean distances among `count` points.
pub fn squared_distances(isa: Isa, points: &[f32], count: usize, out: &mut [f32]) {
    with_simd!(isa, _simd => distances::<true>(points, count, out));
}

/// For each point i and column j, Σₖ `weights`(i, k) sign(zᵢⱼ − zₖⱼ), laid out as the points are.
pub fn signed_sums(isa: Isa, points: &[f32], count: usize, weights: &[f32]) -> Vec<f32> {
    let mut out = vec![0.0; points.len()];
    with_simd!(isa, simd => {
        for (i, weights) in weights.chunks_exact(count).take(count).enumerate() {
            for (j, column) in points.chunks_exact(count).enumerate() {
                out[j * count + i] = signed_sum(simd, column[i], column, weights);
            }
        }
    });
    out
}

#[inline(always)]
fn distances<const SQUARED: bool>(points: &[f32], count: usize, out: &mut [f32]) {
    #[inline(always)]
    fn term<const SQUARED: bool>(difference: f32) -> f32 {
        if SQUARED { difference * difference } else { difference.abs() }
    }
    for (i, row) in out.chunks_exact_mut(count).take(count).enumerate() {
        row.fill(0.0);
        let mut groups = points.chunks_exact(COLUMNS_AT_A_TIME * count);
        for group in &mut groups {
            let (a, b) = (&group[..count], &group[count..][..count]);
            let (c, d) = (&group[2 * count..][..count], &group[3 * count..][..count]);
            let own = [a[i], b[i], c[i], d[i]];
            for ((((sum, a), b), c), d) in row.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                *sum += (term::<SQUARED>(own[0] - a) + term::<SQUARED>(own[1] - b))
                    + (term::<SQUARED>(own[2] - c) + term::<SQUARED>(own[3] - d));
            }
        }
        for column in groups.remainder().chunks_exact(count) {
            let own = column[i];
            for (sum, other) in row.iter_mut().zip(column) {
                *sum += term::<SQUARED>(own - other);
            }
        }
    }
}

#[inline(always)]
fn signed_sum<S: Simd>(simd: S, own: f32, column: &[f32], weights: &[f32]) -> f32 {
    let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
    let (values, weights) = (column.chunks_exact(2 * lanes), weights.chunks_exact(2 * lanes));
    let rest = values.remainder().iter().zip(weights.remainder());
    let rest: f32 = rest.map(|(&z, w)| w * f32::from(i8::from(z < own) - i8::from(z > own))).sum();
    // Two sums hide the latency of an addition.
    let (own, mut sums) = (S::f32s::splat(simd, own), [zero; 2]);
    for (values, weights) in values.zip(weights) {
        for (half, sum) in sums.iter_mut().enumerate() {
            let z = S::f32s::from_slice(simd, &values[half * lanes..][..lanes]);
            let w = S::f32s::from_slice(simd, &weights[half * lanes..][..lanes]);
            *sum += z.simd_lt(own).select(w, zero) - z.simd_gt(own).select(w, zero);
        }
    }
    (sums[0] + sums[1]).reduce_sum() + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_matches_the_definitions() {
        let (count, columns) = (37, 7);
        // Quarters make ties, and keep every sum exact.
        let quarters = |at: usize| ((at * at * 7 + at) % 11) as f32 / 4.0 - 1.0;
        let points: Vec<f32> = (0..count * columns).map(quarters).collect();
        let weights: Vec<f32> = (5..5 + count * count).map(quarters).collect();
        let gap = |i: usize, k: usize, j: usize| points[j * count + i] - points[j * count + k];
        for isa in Isa::available() {
            let (mut absolute, mut squared) = (weights.clone(), weights.clone());
            manhattan_distances(isa, &points, count, &mut absolute);
            squared_distances(isa, &points, count, &mut squared);
            for (at, (i, k)) in (0..count * count).map(|at| (at / count, at % count)).enumerate() {
                assert_eq!(absolute[at], (0..columns).map(|j| gap(i, k, j).abs()).sum());
                assert_eq!(squared[at], (0..columns).map(|j| gap(i, k, j).powi(2)).sum());
            }
            for (at, sum) in signed_sums(isa, &points, count, &weights).into_iter().enumerate() {
                let (i, j) = (at % count, at / count);
                let apart = (0..count).filter(|&k| gap(i, k, j) != 0.0);
                assert_eq!(
                    sum,
                    apart.map(|k| weights[i * count + k] * gap(i, k, j).signum()).sum()
                );
            }
        }
    }
}
