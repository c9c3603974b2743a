//! The distances between the n-grams of two strings, by XOR and popcount.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::UNKNOWN;
use crate::Isa;
use crate::isa::with_simd;

/// The most `u32` lanes that any instruction set has.
const PADDING: usize = 16;

/// A string's n-grams of up to 32 letters, as bit planes: bit i of an n-gram's word in plane b is
/// bit b of one of its letters. Two n-grams differ wherever any of their planes do.
pub struct PackedNgrams {
    planes: Vec<Vec<u32>>,
    count: usize,
}

impl PackedNgrams {
    /// The n-grams of `length` known letters, each of which is below 2^`bits`.
    pub fn new(letters: &[u32], length: usize, bits: u32) -> Self {
        let mask = u32::MAX >> (32 - length);
        let plane = |bit: u32| {
            let mut words = Vec::with_capacity(letters.len() + PADDING);
            let (mut word, mut known) = (0, 0);
            for &letter in letters {
                word = (word << 1 | letter >> bit & 1) & mask;
                known = if letter == UNKNOWN { 0 } else { known + 1 };
                if known >= length {
                    words.push(word);
                }
            }
            words.extend([0; PADDING]);
            words
        };
        let planes: Vec<Vec<u32>> = (0..bits.max(1)).map(plane).collect();
        Self { count: planes[0].len() - PADDING, planes }
    }

    /// Adds to `pairs[m]` the pairs of an n-gram here and one of `other` that differ in m places.
    pub fn count_distances(&self, isa: Isa, other: &Self, pairs: &mut [u64]) {
        assert_eq!(self.planes.len(), other.planes.len());
        with_simd!(isa, simd => match self.planes.len() {
            // With a constant number of planes, DNA's and proteins' loops are unrolled.
            2 => self.compare(simd, other, 2, pairs),
            5 => self.compare(simd, other, 5, pairs),
            planes => self.compare(simd, other, planes, pairs),
        });
    }

    #[inline(always)]
    fn compare<S: Simd>(&self, simd: S, other: &Self, planes: usize, pairs: &mut [u64]) {
        let lanes = S::u32s::LEN;
        let mut theirs = [S::u32s::splat(simd, 0); 32];
        let mut ours: [&[u32]; 32] = [&[]; 32];
        for (slot, plane) in ours.iter_mut().zip(&self.planes[..planes]) {
            *slot = &plane[..self.count];
        }
        for start in (0..other.count).step_by(lanes) {
            for (slot, plane) in theirs.iter_mut().zip(&other.planes[..planes]) {
                *slot = S::u32s::from_slice(simd, &plane[start..start + lanes]);
            }
            let limit = |lane| if start + lane < other.count { pairs.len() as u32 } else { 0 };
            let limits = S::u32s::from_fn(simd, limit);
            for ngram in 0..self.count {
                let mut differences = S::u32s::splat(simd, 0);
                for (&words, plane) in theirs[..planes].iter().zip(&ours) {
                    differences |= words ^ plane[ngram];
                }
                let distances = differences.count_ones();
                let near = distances.simd_lt(limits);
                if near.any_true() {
                    let near = near.to_bitmask();
                    for (distance, count) in pairs.iter_mut().enumerate() {
                        let found = distances.simd_eq(distance as u32).to_bitmask() & near;
                        *count += u64::from(found.count_ones());
                    }
                }
            }
        }
    }
}
