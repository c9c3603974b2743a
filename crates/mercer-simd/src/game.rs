//! Shapley values of product games, for a strip of support vectors at a time.
//!
//! Player j brings the factor aⱼ to a coalition, and leaves bⱼ if absent. Its Shapley value is
//! (aⱼ − bⱼ) ∫₀¹ Πₗ≠ⱼ (t aₗ + (1 − t) bₗ) dt (Owen, 1972).

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::isa::with_simd;
use crate::lanes::{Decay, lanes, load, splat, store};
use crate::quadrature::{GROUP, rule_for};
use crate::{Isa, Measure};

/// The support vectors in a strip.
pub const STRIP: usize = 32;

/// One number for each support vector of a strip.
pub type Strip = [f64; STRIP];

/// Adds `rate` × the measure's term between each of `column` and `value` to `sums`.
pub fn add_terms(
    isa: Isa,
    (measure, rate): (Measure, f64),
    column: &Strip,
    value: f64,
    sums: &mut Strip,
) {
    #[inline(always)]
    fn add(measure: Measure, rate: f64, column: &Strip, value: f64, sums: &mut Strip) {
        for (sum, &x) in sums.iter_mut().zip(column) {
            *sum += rate * measure.term(x, value);
        }
    }
    // Each arm makes its measure a constant, which lets the loop be vectorised.
    with_simd!(isa, _simd => match measure {
        Measure::SquaredDistance => add(Measure::SquaredDistance, rate, column, value, sums),
        Measure::Manhattan => add(Measure::Manhattan, rate, column, value, sums),
        other => add(other, rate, column, value, sums),
    });
}

/// Replaces each x, which is 0 or more, with exp(−x).
pub fn decay(isa: Isa, strips: &mut [Strip]) {
    with_simd!(isa, simd => decay_with(simd, strips.as_flattened_mut()));
}

#[inline(always)]
fn decay_with<S: Simd>(simd: S, values: &mut [f64]) {
    let decay = Decay::<f64>::new(1.0);
    for chunk in values.chunks_exact_mut(lanes::<S, f64>()) {
        store::<S, f64>(decay.at(simd, load(simd, chunk, 0)), chunk, 0);
    }
}

/// One game for each support vector of a strip, over the same players.
#[derive(Default)]
pub struct Games {
    /// aⱼ for each player, from 0 to 1.
    pub present: Vec<Strip>,
    /// bⱼ for each player, from 0 to 1.
    pub absent: Vec<Strip>,
    scratch: Vec<f64>,
}

impl Games {
    /// Sets `shares` to the players' Shapley values, summed over the games with these `weights`.
    pub fn play(&mut self, isa: Isa, weights: &Strip, shares: &mut [f64]) {
        with_simd!(isa, simd => self.play_with(simd, weights, shares));
    }

    #[inline(always)]
    fn play_with<S: Simd>(&mut self, simd: S, weights: &Strip, shares: &mut [f64]) {
        // For each player: b, a − b, the sum of its shares, and the product before it at each node.
        let (width, players) = (lanes::<S, f64>(), shares.len());
        let size = (3 + GROUP) * width;
        self.scratch.resize(players * size + STRIP, 0.0);
        let start = self.scratch.as_ptr().align_offset(64).min(STRIP);
        let scratch = &mut self.scratch[start..][..players * size];
        let zero = splat(simd, 0.0f64);
        for own in scratch.chunks_exact_mut(size) {
            store::<S, f64>(zero, own, 2);
        }
        for vector in 0..STRIP / width {
            let mut slopes = zero;
            let factors = self.present.iter().zip(&self.absent);
            for (own, (a, b)) in scratch.chunks_exact_mut(size).zip(factors) {
                let (a, b) = (load(simd, a, vector), load(simd, b, vector));
                store::<S, f64>(b, own, 0);
                store::<S, f64>(a - b, own, 1);
                slopes += (a - b).abs();
            }
            let rule = rule_for(players, slopes.reduce_max());
            for nodes in rule.nodes.as_chunks().0 {
                integrate(simd, nodes, load(simd, weights, vector), scratch);
            }
        }
        for (share, own) in shares.iter_mut().zip(scratch.chunks_exact(size)) {
            *share = load::<S, f64>(simd, own, 2).reduce_sum();
        }
    }
}

/// Adds what one group of nodes gives: the product before each player times that after it.
#[inline(always)]
fn integrate<S: Simd>(simd: S, nodes: &[(f64, f64); GROUP], weights: S::f64s, scratch: &mut [f64]) {
    let size = (3 + GROUP) * lanes::<S, f64>();
    let (mut t, mut products) = ([weights; GROUP], [weights; GROUP]);
    for node in 0..GROUP {
        t[node] = splat(simd, nodes[node].0);
        products[node] = weights * splat(simd, nodes[node].1);
    }
    for own in scratch.chunks_exact_mut(size) {
        let (b, slope) = (load::<S, f64>(simd, own, 0), load::<S, f64>(simd, own, 1));
        for node in 0..GROUP {
            store::<S, f64>(products[node], own, 3 + node);
            products[node] *= slope.mul_add(t[node], b);
        }
    }
    products = [splat(simd, 1.0f64); GROUP];
    for own in scratch.chunks_exact_mut(size).rev() {
        let (b, slope) = (load::<S, f64>(simd, own, 0), load::<S, f64>(simd, own, 1));
        let mut integral = splat(simd, 0.0f64);
        for node in 0..GROUP {
            integral = products[node].mul_add(load::<S, f64>(simd, own, 3 + node), integral);
            products[node] *= slope.mul_add(t[node], b);
        }
        store::<S, f64>(slope.mul_add(integral, load::<S, f64>(simd, own, 2)), own, 2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Expands the product in Bernstein form, whose integral is the mean of its coefficients.
    fn plain_share(factors: &[(f64, f64)], player: usize) -> f64 {
        let mut form = vec![1.0];
        for (_, &(a, b)) in factors.iter().enumerate().filter(|(other, _)| *other != player) {
            let n = form.len();
            let at = |k: usize| form.get(k).copied().unwrap_or(0.0);
            let next = |k: usize| k as f64 * a * at(k.wrapping_sub(1)) + (n - k) as f64 * b * at(k);
            form = (0..=n).map(|k| next(k) / n as f64).collect();
        }
        (factors[player].0 - factors[player].1) * form.iter().sum::<f64>() / form.len() as f64
    }

    #[test]
    fn every_instruction_set_matches_the_expanded_product() {
        let cases = [
            (1, 1.0),
            (2, 50.0),
            (11, 9.0),
            (20, 0.5),
            (20, 1.0),
            (60, 0.01),
            (60, 0.4),
            (60, 3.0),
        ];
        for (isa, (players, rate)) in
            Isa::available().into_iter().flat_map(|i| cases.map(|c| (i, c)))
        {
            let wave = |seed: usize| (seed as f64 * 1.7).sin().abs();
            let column = |j: usize| std::array::from_fn(|i| wave(i * 67 + j));
            let measure = |j: usize| {
                [Measure::SquaredDistance, Measure::Manhattan, Measure::ChiSquared][j % 3]
            };
            let mut games = Games::default();
            for (strips, shift) in [(&mut games.present, 5000), (&mut games.absent, 7000)] {
                strips.resize(players, [0.0; STRIP]);
                for (j, sums) in strips.iter_mut().enumerate() {
                    add_terms(isa, (measure(j), rate), &column(j), wave(j + shift), sums);
                }
                decay(isa, strips);
            }
            let (weights, mut shares): (Strip, _) = (column(999), vec![0.0; players]);
            games.play(isa, &weights, &mut shares);
            for player in [0, players / 2, players - 1] {
                let game = |i: usize| {
                    let factor = |j, at| (-rate * measure(j).term(column(j)[i], wave(at))).exp();
                    let factors = (0..players).map(|j| (factor(j, j + 5000), factor(j, j + 7000)));
                    weights[i] * plain_share(&factors.collect::<Vec<_>>(), player)
                };
                let expected: f64 = (0..STRIP).map(game).sum();
                assert!((shares[player] - expected).abs() < 1e-13, "{} {players}", isa.name());
            }
        }
    }
}
