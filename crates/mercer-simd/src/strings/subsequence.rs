//! The recurrence of the subsequence kernel (Lodhi et al., 2002), of one string against many.
//!
//! Let Bₚ(i, j) weigh the common subsequences of p letters of x[..i] and z[..j] by λ for each
//! letter skipped, up to i and j. With B₀ = 1 and e = 1 where xᵢ = zⱼ:
//!
//! ```text
//! Aₚ(i, j) = λ Aₚ(i, j − 1) + e Bₚ₋₁(i − 1, j − 1)
//! Bₚ(i, j) = λ Bₚ(i − 1, j) + Aₚ(i, j)
//! ```
//!
//! The kernel is λ²ᵏ Σ e Bₖ₋₁(i − 1, j − 1).
//!
//! The strings z lie end to end on a tape of short strips, so that no lane waits for a longer
//! string. Each lane has one strip. It runs a step of x behind the strip before it, whose last A it
//! takes over. With j counted from the start of a strip, A and B are held times λ^(p − 1 − j),
//! which leaves a bare addition for A, and a factor λᵏ⁺¹ for the caller.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::UNKNOWN;
use crate::isa::with_simd;
use crate::{Aligned, Isa};

/// The least A, so that no value decays into the slow subnormal numbers.
const FLOOR: f64 = 1e-270;
/// A result below this is made of [`FLOOR`]s, and is 0.
const NEGLIGIBLE: f64 = 1e-200;
/// Longer strips have more padding, and shorter ones more edges.
const LONGEST_STRIP: usize = 32;
/// Under a steep decay strips are shorter, to keep λ⁻ʲ within so many powers of ten.
const MOST_DIGITS: f64 = 30.0;
/// The letters of x in a step. They share each load and store of B.
const STEP: usize = 2;

/// Strings, ready to meet any other under one kernel.
pub struct SubsequenceTape {
    isa: Isa,
    levels: usize,
    decay: f64,
    /// λ⁻ʲ and λʲ for each position of a strip.
    powers: Vec<[f64; 2]>,
    /// The string of each strip.
    owners: Vec<usize>,
    /// Groups of strips, by position and then by lane. A group's first strip has the last lane.
    letters: Aligned<f64>,
    /// For each lane of each group, what its incoming A is multiplied by: 0 where a string starts.
    carries: Vec<f64>,
}

impl SubsequenceTape {
    /// About how many cycles two strings of `length` letters take, with their lag and padding.
    pub fn cycles(isa: Isa, k: usize, length: f64) -> f64 {
        let cells = (length + (STEP * lanes(isa)) as f64) * (length + LONGEST_STRIP as f64 / 2.0);
        0.8 * cells * k.max(3) as f64 / lanes(isa) as f64
    }

    /// Packs `strings` for subsequences of `k` letters.
    pub fn new(isa: Isa, strings: &[&[u32]], k: usize, decay: f64) -> Self {
        let length = ((MOST_DIGITS / decay.log10().abs()) as usize).clamp(1, LONGEST_STRIP);
        let powers = (0..length as i32).map(|j| [decay.powi(-j), decay.powi(j)]).collect();
        let strips = strings.iter().enumerate().flat_map(|(owner, string)| {
            string.chunks(length).enumerate().map(move |(index, strip)| (owner, index, strip))
        });
        let lanes = lanes(isa);
        let mut carries = vec![0.0; strips.clone().count().next_multiple_of(lanes)];
        let (mut owners, mut letters) = (Vec::new(), Aligned::zeros(carries.len() * length));
        letters.fill(-1.0);
        for (place, (owner, index, strip)) in strips.enumerate() {
            let (start, lane) = (place / lanes * lanes, lanes - 1 - place % lanes);
            for (j, &letter) in strip.iter().enumerate().filter(|entry| *entry.1 != UNKNOWN) {
                letters[start * length + j * lanes + lane] = f64::from(letter);
            }
            carries[start + lane] = if index == 0 { 0.0 } else { decay.powi(length as i32) };
            owners.push(owner);
        }
        Self { isa, levels: k - 1, decay, powers, owners, letters, carries }
    }

    /// Adds to `out` the kernel value of `x` with each string that is `wanted`, divided by λᵏ⁺¹.
    pub fn add_values(&self, x: &[u32], wanted: &dyn Fn(usize) -> bool, out: &mut [f64]) {
        with_simd!(self.isa, simd => match self.levels {
            // With a constant number of levels, A stays in registers.
            1 => self.sweep::<_, 1>(simd, x, wanted, out),
            2 => self.sweep::<_, 2>(simd, x, wanted, out),
            3 => self.sweep::<_, 3>(simd, x, wanted, out),
            4 => self.sweep::<_, 4>(simd, x, wanted, out),
            5 => self.sweep::<_, 5>(simd, x, wanted, out),
            6 => self.sweep::<_, 6>(simd, x, wanted, out),
            _ => self.sweep::<_, 0>(simd, x, wanted, out),
        });
    }

    /// `FIXED` is the number of levels, or 0 if that is not a constant.
    #[inline(always)]
    fn sweep<S: Simd, const FIXED: usize>(
        &self,
        simd: S,
        x: &[u32],
        wanted: &dyn Fn(usize) -> bool,
        out: &mut [f64],
    ) {
        let (lanes, levels) = (S::f64s::LEN, if FIXED == 0 { self.levels } else { FIXED });
        let (zero, floor) = (S::f64s::splat(simd, 0.0), S::f64s::splat(simd, FLOOR));
        let (lag, steps) = (lanes - 1, x.len().div_ceil(STEP) + lanes - 1);
        let mut staggered = [(); STEP].map(|()| vec![f64::from(UNKNOWN); steps + lag]);
        for (i, &letter) in x.iter().enumerate() {
            staggered[i % STEP][lag + i / STEP] = f64::from(letter);
        }
        // The A that left the group before, at each of its steps.
        let mut edges = vec![[0.0; STEP]; (steps + lag) * levels];
        let mut b = vec![zero; self.powers.len() * levels];
        let mut in_memory = vec![[zero; STEP]; levels];
        let groups = self.letters.chunks(self.powers.len() * lanes).zip(self.carries.chunks(lanes));
        for ((strips, carries), owners) in groups.zip(self.owners.chunks(lanes)) {
            if !owners.iter().any(|&owner| wanted(owner)) {
                continue;
            }
            let (mut in_registers, mut sums) = ([[zero; STEP]; FIXED], [zero; STEP]);
            let a = if FIXED == 0 { &mut in_memory[..] } else { &mut in_registers[..] };
            a.fill([zero; STEP]);
            b.fill(zero);
            let carry = S::f64s::from_slice(simd, carries);
            for step in 0..steps {
                let mut letters = [zero; STEP];
                for i in 0..STEP {
                    letters[i] = S::f64s::from_slice(simd, &staggered[i][step..][..lanes]);
                    for (a, edge) in a.iter_mut().zip(&edges[(step + lag) * levels..][..levels]) {
                        a[i] = a[i].shift_elements_left::<1>(edge[i]).mul_add(carry, floor);
                    }
                }
                self.advance(simd, strips, letters, a, &mut b, &mut sums);
                for (a, edge) in a.iter().zip(&mut edges[step * levels..][..levels]) {
                    for i in 0..STEP {
                        edge[i] = a[i].as_slice()[0];
                    }
                }
            }
            let totals = sums[0] + sums[1];
            for (&owner, &total) in owners.iter().zip(totals.as_slice().iter().rev()) {
                out[owner] += if total < NEGLIGIBLE { 0.0 } else { total };
            }
        }
    }

    /// Takes a step's `letters` of x across a group of strips. Position j of `b` holds B(·, j − 1).
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        strips: &[f64],
        letters: [S::f64s; STEP],
        a: &mut [[S::f64s; STEP]],
        b: &mut [S::f64s],
        sums: &mut [S::f64s; STEP],
    ) {
        let (levels, decay) = (a.len(), S::f64s::splat(simd, self.decay));
        let (zero, has_masks) = (S::f64s::splat(simd, 0.0), S::f64s::LEN == 8);
        let positions = strips.chunks_exact(S::f64s::LEN).zip(&self.powers);
        for (j, (others, &[growth, weight])) in positions.enumerate() {
            let others = S::f64s::from_slice(simd, others);
            let same = [others.simd_eq(letters[0]), others.simd_eq(letters[1])];
            let mut shorter = [S::f64s::splat(simd, growth); STEP];
            for (a, b) in a.iter_mut().zip(&mut b[j * levels..][..levels]) {
                for i in 0..STEP {
                    let diagonal = *b;
                    *b = diagonal.mul_add(decay, a[i]);
                    // The same sum. With mask registers the first is one instruction.
                    a[i] = if has_masks {
                        same[i].select(a[i] + shorter[i], a[i])
                    } else {
                        a[i] + same[i].select(shorter[i], zero)
                    };
                    shorter[i] = diagonal;
                }
            }
            for i in 0..STEP {
                sums[i] = if has_masks {
                    same[i].select(shorter[i].mul_add(weight, sums[i]), sums[i])
                } else {
                    same[i].select(shorter[i], zero).mul_add(weight, sums[i])
                };
            }
        }
    }
}

fn lanes(isa: Isa) -> usize {
    isa.vector_bytes() / size_of::<f64>()
}
