//! The recurrence of the subsequence kernel (Lodhi et al., 2002), on several pairs at once.
//!
//! Let Bₚ(i, j) weigh the common subsequences of p letters of x[..i] and z[..j] by λ for each
//! letter skipped, up to i and j. With B₀ = 1 and e = 1 where xᵢ = zⱼ:
//!
//! ```text
//! Aₚ(i, j) = λ Aₚ(i, j − 1) + e Bₚ₋₁(i − 1, j − 1)
//! Bₚ(i, j) = λ Bₚ(i − 1, j) + Aₚ(i, j)
//! ```
//!
//! The kernel is λ²ᵏ Σ e Bₖ₋₁(i − 1, j − 1). The factor λ²ᵏ is left to the caller.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::{UNKNOWN, transpose};
use crate::isa::with_simd;
use crate::{Aligned, Isa};

/// Stands in for e B = 0, so that no value decays into the slow subnormal numbers.
const FLOOR: f64 = 1e-290;

/// A result below this is made of [`FLOOR`]s, and is 0.
const NEGLIGIBLE: f64 = 1e-200;

/// The bytes of B that are worked on at a time, which stay in the first-level cache.
const STRIP_BYTES: usize = 16 << 10;

/// Strings, one in each lane.
pub struct SubsequencePanel {
    letters: Aligned<f64>,
}

impl SubsequencePanel {
    /// The strings in a full panel.
    pub fn lanes(isa: Isa) -> usize {
        isa.vector_bytes() / size_of::<f64>()
    }

    /// Packs `strings`.
    pub fn new(isa: Isa, strings: &[&[u32]]) -> Self {
        let convert = |letter: u32| if letter == UNKNOWN { -1.0 } else { f64::from(letter) };
        Self { letters: transpose(strings, Self::lanes(isa), -1.0, convert) }
    }

    /// Adds to each lane's `out` its kernel value with `string`, divided by λ²ᵏ.
    pub fn add_values(&self, isa: Isa, string: &[u32], k: usize, decay: f64, out: &mut [f64]) {
        with_simd!(isa, simd => match k {
            // With a constant number of levels, A stays in registers.
            2 => self.sweep::<_, 1>(simd, string, 1, decay, out),
            3 => self.sweep::<_, 2>(simd, string, 2, decay, out),
            4 => self.sweep::<_, 3>(simd, string, 3, decay, out),
            5 => self.sweep::<_, 4>(simd, string, 4, decay, out),
            6 => self.sweep::<_, 5>(simd, string, 5, decay, out),
            7 => self.sweep::<_, 6>(simd, string, 6, decay, out),
            _ => self.sweep::<_, 0>(simd, string, k - 1, decay, out),
        });
    }

    /// `FIXED` is `levels`, or 0 if that is not a constant.
    #[inline(always)]
    fn sweep<S: Simd, const FIXED: usize>(
        &self,
        simd: S,
        string: &[u32],
        levels: usize,
        decay: f64,
        out: &mut [f64],
    ) {
        let lanes = S::f64s::LEN;
        let zero = S::f64s::splat(simd, 0.0);
        let positions = (STRIP_BYTES / (size_of::<S::f64s>() * levels.max(1))).max(8);
        // A at the edge of the last strip, for each i.
        let mut edges = vec![zero; string.len() * levels];
        let mut b = vec![zero; positions * levels];
        let mut total = zero;
        for strip in self.letters.chunks(positions * lanes) {
            b.fill(zero);
            for (i, &letter) in string.iter().enumerate() {
                let (edge, letter) = (&mut edges[i * levels..][..levels], f64::from(letter));
                if FIXED == 0 {
                    total += advance(simd, strip, letter, decay, edge, &mut b);
                } else {
                    let mut a = [zero; FIXED];
                    a.copy_from_slice(edge);
                    total += advance(simd, strip, letter, decay, &mut a, &mut b);
                    edge.copy_from_slice(&a);
                }
            }
        }
        for (value, &sum) in out.iter_mut().zip(total.as_slice()) {
            *value += if sum < NEGLIGIBLE { 0.0 } else { sum };
        }
    }
}

/// Takes one `letter` of x across a `strip` of z. Position j of `b` holds B(·, j − 1).
#[inline(always)]
fn advance<S: Simd>(
    simd: S,
    strip: &[f64],
    letter: f64,
    decay: f64,
    a: &mut [S::f64s],
    b: &mut [S::f64s],
) -> S::f64s {
    let (floor, decay) = (S::f64s::splat(simd, FLOOR), S::f64s::splat(simd, decay));
    let (levels, mut sum) = (a.len(), S::f64s::splat(simd, 0.0));
    let b = &mut b[..strip.len() / S::f64s::LEN * levels];
    for (j, letters) in strip.chunks_exact(S::f64s::LEN).enumerate() {
        let same = S::f64s::from_slice(simd, letters).simd_eq(letter);
        let mut shorter = S::f64s::splat(simd, 1.0);
        for (a, b) in a.iter_mut().zip(&mut b[j * levels..][..levels]) {
            let diagonal = *b;
            *b = diagonal.mul_add(decay, *a);
            *a = a.mul_add(decay, same.select(shorter, floor));
            shorter = diagonal;
        }
        sum += same.select(shorter, floor);
    }
    sum
}
