//! Sums over all the products of some number of a row's columns, which are the features of a
//! polynomial kernel. Each lane holds one row, and lanes never mix in a row's own sum.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::isa::with_simd;
use crate::lanes::{lanes, load, splat, store};
use crate::{Isa, LINE};

/// The most vectors that a line takes, on any instruction set.
const MOST_VECTORS: usize = LINE / 2;

/// The products of `degree` columns, each with its factors in rising order, sorted as words are.
///
/// Some rows come to its methods as `lines`: the first column of [`LINE`] rows, then the second.
#[derive(Clone, Copy, Debug)]
pub struct Monomials {
    pub isa: Isa,
    pub columns: usize,
    /// From 1 to [`Monomials::HIGHEST_DEGREE`].
    pub degree: usize,
}

/// All the factors of a monomial but the last, and the rows' products of the first so many.
struct Stem {
    factors: [usize; Monomials::HIGHEST_DEGREE],
    products: [[f64; LINE]; Monomials::HIGHEST_DEGREE],
    /// How many of the factors the last stem had too.
    unchanged: usize,
    length: usize,
}

impl Monomials {
    pub const HIGHEST_DEGREE: usize = 8;

    /// Their number, which may be huge.
    pub fn count(self) -> f64 {
        (0..self.degree).fold(1.0, |count, k| count * (self.columns + k) as f64 / (k + 1) as f64)
    }

    /// Each row's sum of its monomials times their `weights`.
    pub fn weighted_sums(self, lines: &[f64], mut weights: &[f64]) -> [f64; LINE] {
        let lines = &lines.as_chunks::<LINE>().0[..self.columns];
        let (mut stem, mut totals) = (Stem::first(self.degree, [1.0; LINE]), [0.0; LINE]);
        with_simd!(self.isa, simd => loop {
            let lasts = &lines[stem.least_last()..];
            let (own, rest) = weights.split_at(lasts.len());
            weights = rest;
            add_stem(simd, stem.product(lines), lasts, own, &mut totals);
            if !stem.advance(self.columns) {
                break totals;
            }
        })
    }

    /// Adds each monomial of all the rows, times the rows' `weights`, to its place in `totals`.
    pub fn add_rows(self, lines: &[f64], weights: [f64; LINE], totals: &mut [f64]) {
        let lines = &lines.as_chunks::<LINE>().0[..self.columns];
        let (mut stem, mut totals) = (Stem::first(self.degree, weights), totals.iter_mut());
        with_simd!(self.isa, simd => loop {
            let (lasts, product) = (&lines[stem.least_last()..], stem.product(lines));
            for (last, total) in lasts.iter().zip(&mut totals) {
                *total += dot(simd, product, last);
            }
            if !stem.advance(self.columns) {
                break;
            }
        })
    }
}

impl Stem {
    #[inline(always)]
    fn first(degree: usize, start: [f64; LINE]) -> Self {
        Self {
            factors: [0; Monomials::HIGHEST_DEGREE],
            products: [start; Monomials::HIGHEST_DEGREE],
            unchanged: 0,
            length: degree - 1,
        }
    }

    /// The first column that can end a monomial with this stem.
    #[inline(always)]
    fn least_last(&self) -> usize {
        self.factors[self.length.saturating_sub(1)]
    }

    /// Moves on to the next stem, if there is one.
    #[inline(always)]
    fn advance(&mut self, columns: usize) -> bool {
        let factors = &mut self.factors[..self.length];
        let Some(at) = factors.iter().rposition(|&factor| factor + 1 < columns) else {
            return false;
        };
        let next = factors[at] + 1;
        factors[at..].fill(next);
        self.unchanged = at;
        true
    }

    /// Each row's product of the factors. It is to be asked for at every stem.
    #[inline(always)]
    fn product(&mut self, lines: &[[f64; LINE]]) -> &[f64; LINE] {
        for at in self.unchanged..self.length {
            let (before, line) = (self.products[at], &lines[self.factors[at]]);
            for (lane, product) in self.products[at + 1].iter_mut().enumerate() {
                *product = before[lane] * line[lane];
            }
        }
        &self.products[self.length]
    }
}

/// Adds `stem` × Σ `weights[k]` × `lasts[k]` to `totals`.
#[inline(always)]
fn add_stem<S: Simd>(
    simd: S,
    stem: &[f64; LINE],
    lasts: &[[f64; LINE]],
    weights: &[f64],
    totals: &mut [f64; LINE],
) {
    let mut sums = [splat(simd, 0.0f64); MOST_VECTORS];
    let sums = &mut sums[..LINE / lanes::<S, f64>()];
    for (last, &weight) in lasts.iter().zip(weights) {
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum = splat(simd, weight).mul_add(load::<S, f64>(simd, last, at), *sum);
        }
    }
    for (at, sum) in sums.iter().enumerate() {
        let total = sum.mul_add(load::<S, f64>(simd, stem, at), load::<S, f64>(simd, totals, at));
        store::<S, f64>(total, totals, at);
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, x: &[f64; LINE], z: &[f64; LINE]) -> f64 {
    let mut sums = [splat(simd, 0.0f64); 2];
    for at in 0..LINE / lanes::<S, f64>() {
        sums[at % 2] =
            load::<S, f64>(simd, x, at).mul_add(load::<S, f64>(simd, z, at), sums[at % 2]);
    }
    (sums[0] + sums[1]).reduce_sum()
}
