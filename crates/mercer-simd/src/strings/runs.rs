//! Runs of letters that match at the same positions, for the weighted degree kernel.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::{UNKNOWN, transpose};
use crate::isa::with_simd;
use crate::{Aligned, Isa};

/// Stands for an unknown letter in a lane, so that it differs from [`UNKNOWN`] too.
const PADDING: u32 = UNKNOWN - 1;

/// The vectors across a panel, whose chains of dependent steps overlap.
const VECTORS: usize = 2;

/// Strings, one in each lane.
pub struct RunPanel {
    letters: Aligned<u32>,
}

impl RunPanel {
    /// The strings in a full panel.
    pub fn lanes(isa: Isa) -> usize {
        VECTORS * isa.vector_bytes() / size_of::<u32>()
    }

    /// Packs `strings`.
    pub fn new(isa: Isa, strings: &[&[u32]]) -> Self {
        let convert = |letter: u32| letter.min(PADDING);
        Self { letters: transpose(strings, Self::lanes(isa), PADDING, convert) }
    }

    /// Adds to each lane's `out` a weight of `degree` − j + 1 for every n-gram of j ≤ `degree`
    /// letters that it shares with `string` at the same position. `degree` is at most 1,000.
    pub fn add_matches(&self, isa: Isa, string: &[u32], degree: u32, out: &mut [f64]) {
        with_simd!(isa, simd => self.sweep(simd, string, degree, out));
    }

    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, string: &[u32], degree: u32, out: &mut [f64]) {
        /// The sums of so many positions fit 32 bits.
        const POSITIONS: usize = 4096;
        let lanes = S::u32s::LEN;
        let (zero, full) = (S::u32s::splat(simd, 0), S::u32s::splat(simd, degree));
        // The weight of the n-grams that end here, and that of the next longer n-gram.
        let (mut ending, mut next) = ([zero; VECTORS], [full; VECTORS]);
        let stretches = self.letters.chunks(POSITIONS * VECTORS * lanes);
        for (stretch, string) in stretches.zip(string.chunks(POSITIONS)) {
            let mut sums = [zero; VECTORS];
            for (letters, &letter) in stretch.chunks_exact(VECTORS * lanes).zip(string) {
                for v in 0..VECTORS {
                    let same =
                        S::u32s::from_slice(simd, &letters[v * lanes..][..lanes]).simd_eq(letter);
                    ending[v] = same.select(ending[v] + next[v], zero);
                    next[v] = same.select(next[v].max(1) - 1, full);
                    sums[v] += ending[v];
                }
            }
            for (out, sums) in out.chunks_mut(lanes).zip(sums) {
                for (value, &sum) in out.iter_mut().zip(sums.as_slice()) {
                    *value += f64::from(sum);
                }
            }
        }
    }
}
