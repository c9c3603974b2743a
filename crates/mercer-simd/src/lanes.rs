//! The vector type of each float, with its exponential and logarithm.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, SimdFloatElement};

use crate::Real;

/// A float with vectors at every instruction set.
pub(crate) trait Lanes: Real + SimdFloatElement {
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;

    /// Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: Self;
    /// 2⁻ˣ counts as 0 from here on, so that its products stay clear of slow subnormal numbers.
    const VANISHING_POWER: f64;
    /// The polynomial for 2ʳ on [−½, ½], highest power first.
    const EXP2: &'static [Self];
    const SMALLEST: Self;
    /// The terms of the series of atanh that [`ln_1p`] needs for full precision.
    const ATANH_TERMS: usize;

    /// The f in [√½, √2) and the whole n for which `y`, which is 1 or more, is f × 2ⁿ.
    fn split<S: Simd>(simd: S, y: Self::Vector<S>) -> (Self::Vector<S>, Self::Vector<S>);

    /// `value` × 2ⁿ, where `rounded` is n + `ROUNDER`.
    fn scale<S: Simd>(value: Self::Vector<S>, rounded: Self::Vector<S>) -> Self::Vector<S>;
}

impl Lanes for f32 {
    type Vector<S: Simd> = S::f32s;

    const ROUNDER: f32 = 12_582_912.0;
    const VANISHING_POWER: f64 = 64.0;
    // Fitted at Chebyshev points, and exact at 0. One term fewer would triple the error of a sum.
    const EXP2: &'static [f32] = &[
        0.00015370705,
        0.0013399848,
        0.009618374,
        0.05550329,
        0.24022648,
        std::f32::consts::LN_2,
        1.0,
    ];
    const SMALLEST: f32 = f32::MIN_POSITIVE;
    const ATANH_TERMS: usize = 5;

    #[inline(always)]
    fn split<S: Simd>(simd: S, y: S::f32s) -> (S::f32s, S::f32s) {
        let one = 1f32.to_bits();
        let biased = (y.to_bits() + (one - std::f32::consts::FRAC_1_SQRT_2.to_bits())) >> 23;
        let exponent = S::f32s::from_bits(biased + Self::ROUNDER.to_bits());
        let fraction = S::f32s::from_bits(y.to_bits() + one - (biased << 23));
        (fraction, exponent - splat(simd, Self::ROUNDER + 127.0))
    }

    #[inline(always)]
    fn scale<S: Simd>(value: S::f32s, rounded: S::f32s) -> S::f32s {
        S::f32s::from_bits(value.to_bits() + (rounded.to_bits() << 23))
    }
}

impl Lanes for f64 {
    type Vector<S: Simd> = S::f64s;

    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const VANISHING_POWER: f64 = 900.0;
    const EXP2: &'static [f64] = &taylor_series_of_exp2();
    const SMALLEST: f64 = f64::MIN_POSITIVE;
    const ATANH_TERMS: usize = 10;

    #[inline(always)]
    fn split<S: Simd>(simd: S, y: S::f64s) -> (S::f64s, S::f64s) {
        let one = 1f64.to_bits();
        let biased = (y.to_bits() + (one - std::f64::consts::FRAC_1_SQRT_2.to_bits())) >> 52;
        let exponent = S::f64s::from_bits(biased + Self::ROUNDER.to_bits());
        let fraction = S::f64s::from_bits(y.to_bits() + one - (biased << 52));
        (fraction, exponent - splat(simd, Self::ROUNDER + 1023.0))
    }

    #[inline(always)]
    fn scale<S: Simd>(value: S::f64s, rounded: S::f64s) -> S::f64s {
        S::f64s::from_bits(value.to_bits() + (rounded.to_bits() << 52))
    }
}

const fn taylor_series_of_exp2() -> [f64; 13] {
    let (mut terms, mut power) = ([1.0; 13], 1);
    while power < 13 {
        terms[12 - power] = terms[13 - power] * std::f64::consts::LN_2 / power as f64;
        power += 1;
    }
    terms
}

/// exp(−rate·x), for x of 0 or more.
#[derive(Clone, Copy)]
pub(crate) struct Decay<T> {
    slope: T,
    limit: T,
}

impl<T: Lanes> Decay<T> {
    #[inline(always)]
    pub(crate) fn new(rate: f64) -> Self {
        let slope = rate * std::f64::consts::LOG2_E;
        Self { slope: T::of(-slope), limit: T::of(T::VANISHING_POWER / slope) }
    }

    /// A negative x, which is a rounding error, counts as 0. NaN comes of overflow, and gives 0.
    #[inline(always)]
    pub(crate) fn at<S: Simd>(self, simd: S, x: T::Vector<S>) -> T::Vector<S> {
        let zero = splat(simd, T::of(0.0));
        let (rounder, slope) = (splat(simd, T::ROUNDER), splat(simd, self.slope));
        let clamped = x.max(zero);
        let rounded = clamped.mul_add(slope, rounder);
        let rest = clamped.mul_add(slope, rounder - rounded);
        let mut value = splat(simd, T::EXP2[0]);
        for &term in &T::EXP2[1..] {
            value = value.mul_add(rest, splat(simd, term));
        }
        x.simd_lt(splat(simd, self.limit)).select(T::scale::<S>(value, rounded), zero)
    }
}

/// ln(1 + x), for x of 0 or more. Infinity counts as the largest finite number.
///
/// With 1 + x = f × 2ⁿ, it is n ln 2 + 2 atanh((f − 1) / (f + 1)), whose argument is under 0.18.
#[inline(always)]
pub(crate) fn ln_1p<S: Simd, T: Lanes>(simd: S, x: T::Vector<S>) -> T::Vector<S> {
    let (one, two) = (splat(simd, T::of(1.0)), splat(simd, T::of(2.0)));
    let (fraction, exponent) = T::split(simd, x + one);
    // Where n is 0, f − 1 is x itself, with the digits that adding 1 has rounded away.
    let rest = exponent.simd_lt(one).select(x, fraction - one);
    let ratio = rest / (rest + two);
    let (square, mut sum) = (ratio * ratio, splat(simd, T::of(0.0)));
    for term in (0..T::ATANH_TERMS).rev() {
        sum = sum.mul_add(square, splat(simd, T::of(2.0 / (2 * term + 1) as f64)));
    }
    exponent.mul_add(splat(simd, T::of(std::f64::consts::LN_2)), sum * ratio)
}

#[inline(always)]
pub(crate) fn splat<S: Simd, T: Lanes>(simd: S, value: T) -> T::Vector<S> {
    T::Vector::<S>::splat(simd, value)
}

/// The numbers in one vector.
#[inline(always)]
pub(crate) const fn lanes<S: Simd, T: Lanes>() -> usize {
    T::Vector::<S>::LEN
}

/// Vector number `index` of `values`.
#[inline(always)]
pub(crate) fn load<S: Simd, T: Lanes>(simd: S, values: &[T], index: usize) -> T::Vector<S> {
    T::Vector::<S>::from_slice(simd, &values[index * lanes::<S, T>()..][..lanes::<S, T>()])
}

#[inline(always)]
pub(crate) fn store<S: Simd, T: Lanes>(vector: T::Vector<S>, values: &mut [T], index: usize) {
    vector.store_slice(&mut values[index * lanes::<S, T>()..][..lanes::<S, T>()]);
}
