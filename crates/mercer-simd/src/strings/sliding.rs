//! The distances between the windows of one string and those of many, a byte for each pair.
//!
//! Moving both windows on by one letter changes their distance only by the pair of letters that
//! enters and the pair that leaves. So a step costs the same for windows of any length.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, u8x16};

use super::transpose;
use crate::isa::with_simd;
use crate::{Aligned, Isa};

/// Fills a lane after its string has ended.
const PADDING: u8 = 255;

/// Two tallies share a byte, so each is emptied before it passes this.
const FULL_NIBBLE: usize = 15;

/// Short strings of byte-sized letters, one in each lane.
pub struct WindowPanel {
    letters: Aligned<u8>,
    /// The number of windows in each lane.
    windows: Vec<u8>,
}

impl WindowPanel {
    /// Letters are below this. In the string that meets the panels, it is a letter that none has.
    pub const ABSENT: u8 = 254;
    /// The most windows in a string, so that a count of pairs fits 16 bits.
    pub const MOST_WINDOWS: usize = 255;
    /// The most distances that can be told apart.
    pub const MOST_DISTANCES: usize = 8;

    /// The strings in a full panel.
    pub fn lanes(isa: Isa) -> usize {
        isa.vector_bytes()
    }

    /// Packs `strings`, each of which has from 1 to [`Self::MOST_WINDOWS`] windows of `length`.
    pub fn new(isa: Isa, strings: &[&[u8]], length: usize) -> Self {
        let mut windows = vec![0; Self::lanes(isa)];
        for (count, string) in windows.iter_mut().zip(strings) {
            *count = u8::try_from(string.len() + 1 - length).expect("too many windows");
        }
        Self { letters: transpose(strings, windows.len(), PADDING, |letter| letter), windows }
    }

    /// Runs `string` against each of `panels`. `visit` receives the panel's number and, at
    /// m × lanes + lane for each m below `distances`, the pairs of windows that differ in m places.
    pub fn count_distances(
        isa: Isa,
        string: &[u8],
        (length, distances): (usize, usize),
        panels: &mut dyn Iterator<Item = (usize, &Self)>,
        visit: &mut dyn FnMut(usize, &[u16]),
    ) {
        assert!((length..length + Self::MOST_WINDOWS).contains(&string.len()));
        assert!(distances <= Self::MOST_DISTANCES);
        let row = Row::new(string, length);
        with_simd!(isa, simd => match distances.div_ceil(2) {
            0 | 1 => row.sweep::<_, 1>(simd, panels, visit),
            2 => row.sweep::<_, 2>(simd, panels, visit),
            3 => row.sweep::<_, 3>(simd, panels, visit),
            _ => row.sweep::<_, 4>(simd, panels, visit),
        });
    }
}

struct Row {
    length: usize,
    /// The letters that enter and leave the window at each position.
    steps: Vec<[u8; 2]>,
    alphabet: Vec<u8>,
}

impl Row {
    fn new(string: &[u8], length: usize) -> Self {
        let leaving = std::iter::repeat_n(&WindowPanel::ABSENT, length).chain(string);
        let steps = string.iter().zip(leaving).map(|(&enters, &leaves)| [enters, leaves]).collect();
        let mut present = [false; 256];
        string.iter().for_each(|&letter| present[usize::from(letter)] = true);
        let alphabet = (0..WindowPanel::ABSENT).filter(|&c| present[usize::from(c)]).collect();
        Self { length, steps, alphabet }
    }

    #[inline(always)]
    fn sweep<S: Simd, const PAIRS: usize>(
        &self,
        simd: S,
        panels: &mut dyn Iterator<Item = (usize, &WindowPanel)>,
        visit: &mut dyn FnMut(usize, &[u16]),
    ) {
        let (lanes, length) = (S::u8s::LEN, self.length);
        let (zero, one) = (S::u8s::splat(simd, 0), S::u8s::splat(simd, 1));
        // For each letter, 1 in the lanes where it enters the window, and where it leaves.
        let mut matches = [[zero; 256]; 2];
        let mut diagonals = Vec::new();
        let mut counts = vec![0; 2 * PAIRS * lanes];
        for (number, panel) in panels {
            let positions = panel.letters.len() / lanes;
            let windows = S::u8s::from_slice(simd, &panel.windows);
            diagonals.clear();
            diagonals.resize(positions + self.steps.len(), S::u8s::splat(simd, length as u8));
            let mut totals = [[[S::u16s::splat(simd, 0); 2]; 2]; PAIRS];
            for j in 0..positions {
                for (table, position) in matches.iter_mut().zip([Some(j), j.checked_sub(length)]) {
                    let letters = match position {
                        Some(j) => S::u8s::from_slice(simd, &panel.letters[j * lanes..][..lanes]),
                        None => S::u8s::splat(simd, PADDING),
                    };
                    for &letter in &self.alphabet {
                        table[usize::from(letter)] = letters.simd_eq(letter).select(one, zero);
                    }
                }
                let diagonals = &mut diagonals[positions - j..][..self.steps.len()];
                let filling = if j + 1 < length { self.steps.len() } else { length - 1 };
                for (distance, &step) in diagonals.iter_mut().zip(&self.steps[..filling]) {
                    slide::<S>(distance, step, &matches);
                }
                if j + 1 >= length {
                    let (diagonals, steps) = (&mut diagonals[filling..], &self.steps[filling..]);
                    let found = slide_and_tally::<S, PAIRS>(simd, diagonals, steps, &matches);
                    let within = windows.simd_gt((j + 1 - length) as u8);
                    for (total, &count) in
                        totals.as_flattened_mut().iter_mut().zip(found.as_flattened())
                    {
                        let (low, high) = within.select(count, zero).widen();
                        *total = [total[0] + low, total[1] + high];
                    }
                }
            }
            let halves = totals.as_flattened().as_flattened();
            for (half, slots) in halves.iter().zip(counts.chunks_exact_mut(lanes / 2)) {
                half.store_slice(slots);
            }
            visit(number, &counts);
        }
    }
}

#[inline(always)]
fn slide<S: Simd>(distance: &mut S::u8s, step: [u8; 2], matches: &[[S::u8s; 256]; 2]) {
    *distance = *distance - matches[0][usize::from(step[0])] + matches[1][usize::from(step[1])];
}

/// Moves every diagonal on, and counts how many of them now have each distance.
#[inline(always)]
fn slide_and_tally<S: Simd, const PAIRS: usize>(
    simd: S,
    diagonals: &mut [S::u8s],
    steps: &[[u8; 2]],
    matches: &[[S::u8s; 256]; 2],
) -> [[S::u8s; 2]; PAIRS] {
    let zero = S::u8s::splat(simd, 0);
    // Table p turns distance 2p into a 1 in the low nibble, and 2p + 1 into a 1 in the high one.
    let mut tables = [zero; PAIRS];
    for (pair, table) in tables.iter_mut().enumerate() {
        let bytes = (0x1001_u128 << (16 * pair)).to_le_bytes();
        *table = S::u8s::block_splat(u8x16::from_slice(simd, &bytes));
    }
    let mut found = [[zero; 2]; PAIRS];
    for (diagonals, steps) in diagonals.chunks_mut(FULL_NIBBLE).zip(steps.chunks(FULL_NIBBLE)) {
        let mut nibbles = [zero; PAIRS];
        for (distance, &step) in diagonals.iter_mut().zip(steps) {
            slide::<S>(distance, step, matches);
            let index = distance.min(15);
            for (tally, table) in nibbles.iter_mut().zip(tables) {
                *tally += table.swizzle_dyn_within_blocks(index);
            }
        }
        for ([even, odd], tally) in found.iter_mut().zip(nibbles) {
            *even += tally & 15;
            *odd += tally >> 4;
        }
    }
    found
}
