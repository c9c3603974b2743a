//! Turns measures into kernel values.

use std::f64::consts::PI;

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::formula::WHOLE_TURNS;
use crate::isa::with_simd;
use crate::lanes::{Decay, Lanes, lanes, ln_1p, load, splat, store};
use crate::{Function, Isa, Real};

/// Replaces each vector `$x` of `$values` by `$body`. A closure might not be inlined.
macro_rules! map_vectors {
    ($simd:ident, $values:ident, $x:ident => $body:expr) => {
        for chunk in $values.chunks_exact_mut(lanes::<S, T>()) {
            let $x = load($simd, chunk, 0);
            store::<S, T>($body, chunk, 0);
        }
    };
}

/// The vectors that share one loop over the bits of a degree.
const IN_STEP: usize = 4;

#[inline(always)]
pub(crate) fn apply<S: Simd, T: Lanes>(simd: S, function: Function, values: &mut [T]) {
    assert_eq!(values.len() % lanes::<S, T>(), 0);
    let (zero, one) = (splat(simd, T::of(0.0)), splat(simd, T::of(1.0)));
    match function {
        Function::Identity => {}
        Function::Decay { gamma } => {
            let decay = Decay::<T>::new(gamma);
            map_vectors!(simd, values, m => decay.at(simd, m));
        }
        Function::Polynomial { gamma, coef0, degree } => {
            let (gamma, coef0) = (splat(simd, T::of(gamma)), splat(simd, T::of(coef0)));
            let mut chunks = values.chunks_exact_mut(IN_STEP * lanes::<S, T>());
            for chunk in &mut chunks {
                put::<S, T>(&raised::<S, T, IN_STEP>(simd, [gamma, coef0], degree, chunk), chunk);
            }
            for chunk in chunks.into_remainder().chunks_exact_mut(lanes::<S, T>()) {
                put::<S, T>(&raised::<S, T, 1>(simd, [gamma, coef0], degree, chunk), chunk);
            }
        }
        Function::Tanh { gamma, coef0 } => {
            let (gamma, coef0) = (splat(simd, T::of(gamma)), splat(simd, T::of(coef0)));
            let decay = Decay::<T>::new(2.0);
            map_vectors!(simd, values, m => {
                let x = m.mul_add(gamma, coef0);
                let small = decay.at(simd, x.abs());
                ((one - small) / (one + small)).copysign(x)
            });
        }
        Function::Matern { gamma, linear, quadratic } => {
            let (linear, quadratic) = (splat(simd, T::of(linear)), splat(simd, T::of(quadratic)));
            let (gamma, far) = (splat(simd, T::of(gamma)), splat(simd, T::of(1e6)));
            let decay = Decay::<T>::new(1.0);
            map_vectors!(simd, values, m => {
                let r = (m * gamma).max(zero).sqrt().min(far);
                quadratic.mul_add(r, linear).mul_add(r, one) * decay.at(simd, r)
            });
        }
        Function::Periodic { period, gamma } => {
            let (period, far) = (splat(simd, T::of(period)), splat(simd, T::of(WHOLE_TURNS)));
            let decay = Decay::<T>::new(gamma);
            map_vectors!(simd, values, m => {
                let turns = (m.max(zero).sqrt() / period).min(far);
                let sine = sin_pi::<S, T>(simd, turns - turns.round_ties_even());
                decay.at(simd, sine * sine)
            });
        }
        Function::RationalQuadratic { gamma, alpha } => {
            let (gamma, decay) = (splat(simd, T::of(gamma)), Decay::<T>::new(alpha));
            map_vectors!(simd, values, m => decay.at(simd, ln_1p::<S, T>(simd, m.max(zero) * gamma)));
        }
    }
}

/// Fills `out` with the kernel values of the first of `measures`, and spoils those.
///
/// Where `out` is not in cache, this is quicker than a copy, since its stores wait for memory while
/// the next values are computed.
pub fn apply_into(isa: Isa, function: Function, measures: &mut [f32], out: &mut [f32]) {
    let done = with_simd!(isa, simd => apply_to_most(simd, function, measures, out));
    if done < out.len() {
        let (rest, out) = (&mut measures[done..], &mut out[done..]);
        f32::apply(isa, function, rest);
        out.copy_from_slice(&rest[..out.len()]);
    }
}

/// Does whole vectors of the commonest functions, and returns how many values that is.
#[inline(always)]
fn apply_to_most<S: Simd>(simd: S, function: Function, measures: &[f32], out: &mut [f32]) -> usize {
    let step = IN_STEP * lanes::<S, f32>();
    let done = out.len() / step * step;
    let chunks = measures[..done].chunks_exact(step).zip(out.chunks_exact_mut(step));
    match function {
        Function::Decay { gamma } => {
            let decay = Decay::<f32>::new(gamma);
            for (measures, out) in chunks {
                for at in 0..IN_STEP {
                    store::<S, f32>(decay.at(simd, load(simd, measures, at)), out, at);
                }
            }
        }
        Function::Polynomial { gamma, coef0, degree } => {
            let terms = [splat(simd, gamma as f32), splat(simd, coef0 as f32)];
            for (measures, out) in chunks {
                put::<S, f32>(&raised::<S, f32, IN_STEP>(simd, terms, degree, measures), out);
            }
        }
        _ => return 0,
    }
    done
}

#[inline(always)]
fn put<S: Simd, T: Lanes>(vectors: &[T::Vector<S>], out: &mut [T]) {
    for (at, &vector) in vectors.iter().enumerate() {
        store::<S, T>(vector, out, at);
    }
}

/// (γm + c)^`degree` for each m in `N` vectors.
#[inline(always)]
fn raised<S: Simd, T: Lanes, const N: usize>(
    simd: S,
    [gamma, coef0]: [T::Vector<S>; 2],
    mut degree: u32,
    values: &[T],
) -> [T::Vector<S>; N] {
    let (mut bases, mut powers) = ([gamma; N], [splat(simd, T::of(1.0)); N]);
    for (at, base) in bases.iter_mut().enumerate() {
        *base = load(simd, values, at).mul_add(gamma, coef0);
    }
    while degree > 0 {
        for (base, power) in bases.iter_mut().zip(&mut powers) {
            if degree & 1 == 1 {
                *power *= *base;
            }
            *base *= *base;
        }
        degree >>= 1;
    }
    powers
}

/// sin(πx) for x in [−½, ½], by its Taylor series, whose first omitted term is near 1e-18.
#[inline(always)]
pub(crate) fn sin_pi<S: Simd, T: Lanes>(simd: S, x: T::Vector<S>) -> T::Vector<S> {
    const TERMS: [f64; 11] = {
        let (mut terms, mut at) = ([PI; 11], 1);
        while at < terms.len() {
            terms[at] = -terms[at - 1] * PI * PI / (2 * at * (2 * at + 1)) as f64;
            at += 1;
        }
        terms
    };
    let (square, mut sum) = (x * x, splat(simd, T::of(0.0)));
    for &term in TERMS.iter().rev() {
        sum = sum.mul_add(square, splat(simd, T::of(term)));
    }
    sum * x
}
