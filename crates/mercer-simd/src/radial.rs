//! Kernels of a distance and their derivatives, in f64 and one row of the matrix at a time, for
//! learning their lengths.

use std::f64::consts::PI;

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::formula::WHOLE_TURNS;
use crate::function::sin_pi;
use crate::isa::with_simd;
use crate::lanes::{lanes, ln_1p, load, splat, store};
use crate::{Function, Isa, PADDING};

/// Points that are stored column after column.
#[derive(Clone, Copy)]
pub struct Points<'a> {
    pub values: &'a [f64],
    /// The length of a column, which is a multiple of [`PADDING`].
    pub stride: usize,
    /// Whether a column adds its squared difference to a distance, and not the absolute one.
    pub is_squared: bool,
}

impl Points<'_> {
    /// Sets `out` to the distances from point `row` to the last `out.len()` points.
    pub fn distances(self, isa: Isa, row: usize, out: &mut [f64]) {
        assert_eq!(out.len() % PADDING, 0);
        with_simd!(isa, simd => match self.is_squared {
            true => self.sum_over_columns::<_, true>(simd, row, out),
            false => self.sum_over_columns::<_, false>(simd, row, out),
        });
    }

    /// Adds to `sums[c]` what column c adds to those distances, each times its weight.
    pub fn add_weighted_terms(self, isa: Isa, row: usize, weights: &[f64], sums: &mut [f64]) {
        assert_eq!(weights.len() % PADDING, 0);
        with_simd!(isa, simd => match self.is_squared {
            true => self.sum_over_points::<_, true>(simd, row, weights, sums),
            false => self.sum_over_points::<_, false>(simd, row, weights, sums),
        });
    }

    #[inline(always)]
    fn sum_over_columns<S: Simd, const SQUARED: bool>(self, simd: S, row: usize, out: &mut [f64]) {
        let (first, step) = (self.stride - out.len(), lanes::<S, f64>());
        out.fill(0.0);
        for column in self.values.chunks_exact(self.stride) {
            let own = splat(simd, column[row]);
            for (sums, others) in out.chunks_exact_mut(step).zip(column[first..].chunks_exact(step))
            {
                let (gap, sum) = (load(simd, others, 0) - own, load(simd, sums, 0));
                store::<S, f64>(
                    if SQUARED { gap.mul_add(gap, sum) } else { sum + gap.abs() },
                    sums,
                    0,
                );
            }
        }
    }

    #[inline(always)]
    fn sum_over_points<S: Simd, const SQUARED: bool>(
        self,
        simd: S,
        row: usize,
        weights: &[f64],
        sums: &mut [f64],
    ) {
        let (first, step) = (self.stride - weights.len(), lanes::<S, f64>());
        for (column, total) in self.values.chunks_exact(self.stride).zip(sums) {
            // Two sums hide the latency of an addition.
            let (own, mut halves) = (splat(simd, column[row]), [splat(simd, 0.0f64); 2]);
            for (weights, others) in
                weights.chunks_exact(step).zip(column[first..].chunks_exact(step))
            {
                let gap = load(simd, others, 0) - own;
                let term = if SQUARED { gap * gap } else { gap.abs() };
                halves = [halves[1], term.mul_add(load(simd, weights, 0), halves[0])];
            }
            *total += (halves[0] + halves[1]).reduce_sum();
        }
    }
}

/// Multiplies each of `weights` by ∂k/∂m, given the distances m and the `values` k of `function`.
/// At m = 0, where a slope can be infinite and no length has any effect, it may give any number.
///
/// Returns the weighted sums of m ∂k/∂m and of ∂k/∂log s. Here s is the function's shape: the γ of a
/// periodic kernel, or the α of a rational quadratic one whose αγ is held. The others have none.
///
/// Panics unless the function is one of a distance.
pub fn weigh_by_slopes(
    isa: Isa,
    function: Function,
    distances: &[f64],
    values: &[f64],
    weights: &mut [f64],
) -> [f64; 2] {
    assert_eq!(weights.len() % PADDING, 0);
    with_simd!(isa, simd => slopes(simd, function, distances, values, weights))
}

#[inline(always)]
fn slopes<S: Simd>(
    simd: S,
    function: Function,
    distances: &[f64],
    values: &[f64],
    weights: &mut [f64],
) -> [f64; 2] {
    let (zero, one, step) = (splat(simd, 0.0f64), splat(simd, 1.0f64), lanes::<S, f64>());
    let (mut by_distance, mut by_shape) = (zero, zero);
    // The body gives the derivatives of log k. A closure might not be inlined.
    macro_rules! weigh {
        ($m:ident => $body:expr) => {
            let given = distances.chunks_exact(step).zip(values.chunks_exact(step));
            for (weights, (distances, values)) in weights.chunks_exact_mut(step).zip(given) {
                let ($m, weighted) =
                    (load(simd, distances, 0), load(simd, weights, 0) * load(simd, values, 0));
                let (slope, shape_slope) = $body;
                by_distance = (weighted * slope).mul_add($m, by_distance);
                by_shape = weighted.mul_add(shape_slope, by_shape);
                store::<S, f64>(weighted * slope, weights, 0);
            }
        };
    }
    match function {
        Function::Decay { gamma } => {
            weigh!(m => (splat(simd, -gamma), zero));
        }
        Function::Matern { gamma, linear, quadratic } => {
            // k is P(r) exp(−r), so the slope of its logarithm is (P′ − P) / P × γ / 2r.
            let (constant, middle) =
                (splat(simd, linear - 1.0), splat(simd, 2.0 * quadratic - linear));
            let (linear, quadratic) = (splat(simd, linear), splat(simd, quadratic));
            let (half, gamma) = (splat(simd, gamma / 2.0), splat(simd, gamma));
            weigh!(m => {
                let r = (m * gamma).sqrt().min(splat(simd, 1e6f64));
                let rise = (middle - quadratic * r).mul_add(r, constant);
                let slope = half * rise / (quadratic.mul_add(r, linear).mul_add(r, one) * r);
                (zero.simd_lt(r).select(slope, zero), zero)
            });
        }
        Function::RationalQuadratic { gamma, alpha } => {
            let (alpha, gamma) = (splat(simd, alpha), splat(simd, gamma));
            weigh!(m => {
                let scaled = m * gamma;
                let share = alpha / (one + scaled);
                (zero - share * gamma, share * scaled - alpha * ln_1p::<S, f64>(simd, scaled))
            });
        }
        Function::Periodic { period, gamma } => {
            let (rate, factor) = (splat(simd, -gamma * PI / period), splat(simd, -gamma));
            let (period, far) = (splat(simd, period), splat(simd, WHOLE_TURNS));
            weigh!(m => {
                let root = m.sqrt();
                let turns = (root / period).min(far);
                let phase = turns - turns.round_ties_even();
                let sine = sin_pi::<S, f64>(simd, phase);
                let cosine = sin_pi::<S, f64>(simd, splat(simd, 0.5f64) - phase.abs());
                (zero.simd_lt(root).select(rate * sine * cosine / root, zero), factor * sine * sine)
            });
        }
        _ => panic!("{function:?} is no function of a distance"),
    }
    [by_distance.reduce_sum(), by_shape.reduce_sum()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_and_their_terms_match_the_definitions() {
        // Quarters keep every sum exact.
        let quarters = |at: usize| ((at * at * 7 + at) % 11) as f64 / 4.0 - 1.0;
        let [values, weights] = [0..3 * 48, 5..37].map(|span| Vec::from_iter(span.map(quarters)));
        for (isa, power) in Isa::available().into_iter().flat_map(|isa| [(isa, 1), (isa, 2)]) {
            let points = Points { values: &values, stride: 48, is_squared: power == 2 };
            let term = |j: usize, c: usize| {
                (values[48 * c + 20] - values[48 * c + 16 + j]).abs().powi(power)
            };
            let (mut distances, mut sums) = ([9.0; 32], [0.0; 3]);
            points.distances(isa, 20, &mut distances);
            points.add_weighted_terms(isa, 20, &weights, &mut sums);
            assert_eq!(distances, std::array::from_fn(|j| (0..3).map(|c| term(j, c)).sum::<f64>()));
            assert_eq!(
                sums,
                [0, 1, 2].map(|c| (0..32).map(|j| weights[j] * term(j, c)).sum::<f64>())
            );
        }
    }

    #[test]
    fn slopes_match_differences_of_the_plain_functions() {
        let shapes: [fn(f64) -> Function; 6] = [
            |_| Function::Decay { gamma: 0.7 },
            |_| Function::Matern { gamma: 1.0, linear: 0.0, quadratic: 0.0 },
            |_| Function::Matern { gamma: 3.0, linear: 1.0, quadratic: 0.0 },
            |_| Function::Matern { gamma: 5.0, linear: 1.0, quadratic: 1.0 / 3.0 },
            |s| Function::RationalQuadratic { gamma: 0.4 / s, alpha: 1.5 * s },
            |s| Function::Periodic { period: 0.9, gamma: 1.3 * s },
        ];
        let distances: [f64; 16] = std::array::from_fn(|at| 0.31 * at as f64);
        let by_log = |f: &dyn Fn(f64) -> f64| (f(1e-6f64.exp()) - f((-1e-6f64).exp())) / 2e-6;
        for (isa, shape) in Isa::available().into_iter().flat_map(|isa| shapes.map(|s| (isa, s))) {
            let (values, mut weights) = (distances.map(|m| shape(1.0).value(m)), [2.0; 16]);
            let found = weigh_by_slopes(isa, shape(1.0), &distances, &values, &mut weights);
            let by_distance = distances.map(|m| 2.0 * by_log(&|s| shape(1.0).value(s * m)));
            let by_shape = distances.map(|m| 2.0 * by_log(&|s| shape(s).value(m)));
            assert!((0..16).all(|at| (weights[at] * distances[at] - by_distance[at]).abs() < 1e-7));
            assert!((found[0] - by_distance.iter().sum::<f64>()).abs() < 1e-7);
            assert!((found[1] - by_shape.iter().sum::<f64>()).abs() < 1e-7);
        }
    }
}
