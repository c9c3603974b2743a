//! Every tile, at every instruction set that the processor has, against a plain loop.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::*;
use crate::Isa;

struct Source(ChaCha8Rng);

impl Source {
    fn new() -> Self {
        Self(ChaCha8Rng::seed_from_u64(5))
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    /// A string of `least` to `least + spread` letters; one in 30 is unknown if `gaps`.
    fn string(&mut self, least: usize, spread: usize, letters: usize, gaps: bool) -> Vec<u32> {
        let length = least + self.below(spread + 1);
        let letter =
            |_| if gaps && self.below(30) == 0 { UNKNOWN } else { self.below(letters) as u32 };
        (0..length).map(letter).collect()
    }
}

fn slices<T>(strings: &[Vec<T>]) -> Vec<&[T]> {
    strings.iter().map(Vec::as_slice).collect()
}

fn plain_distances(x: &[u32], z: &[u32], length: usize, distances: usize) -> Vec<u64> {
    let mut pairs = vec![0; distances];
    let known = |window: &&[u32]| !window.contains(&UNKNOWN);
    for p in x.windows(length).filter(known) {
        for q in z.windows(length).filter(known) {
            if let Some(count) = pairs.get_mut(p.iter().zip(q).filter(|(a, b)| a != b).count()) {
                *count += 1;
            }
        }
    }
    pairs
}

#[test]
fn packed_ngrams_count_every_near_pair() {
    let mut source = Source::new();
    for isa in Isa::available() {
        for (length, bits, distances) in [(1, 1, 2), (5, 2, 3), (4, 5, 5), (32, 1, 17), (3, 7, 4)] {
            let [x, z] = [(); 2].map(|()| source.string(0, 150, 1 << bits, true));
            let mut pairs = vec![0; distances];
            let pack = |string| PackedNgrams::new(string, length, bits);
            pack(&x).count_distances(isa, &pack(&z), &mut pairs);
            assert_eq!(pairs, plain_distances(&x, &z, length, distances), "{}", isa.name());
        }
    }
}

#[test]
fn sliding_windows_count_every_near_pair() {
    let mut source = Source::new();
    let bytes = |string: &Vec<u32>| string.iter().map(|&letter| letter as u8).collect::<Vec<_>>();
    // The last case fills every counter: all 255 × 255 pairs of windows are equal.
    let cases = [(1, 4, 2, 0), (6, 4, 3, 0), (4, 20, 5, 0), (20, 2, 8, 0), (3, 1, 1, 254)];
    for isa in Isa::available() {
        for (length, letters, distances, extra) in cases {
            let lanes = WindowPanel::lanes(isa);
            let spread = if extra == 0 { 60 } else { 0 };
            let mut string = || source.string(length + extra, spread, letters, false);
            let (x, strings) = (string(), (1..lanes).map(|_| string()).collect::<Vec<_>>());
            let packed: Vec<_> = strings.iter().map(bytes).collect();
            let panel = WindowPanel::new(isa, &slices(&packed), length);
            let mut found = Vec::new();
            let (panels, shape) = (&mut [(0, &panel); 2].into_iter(), (length, distances));
            WindowPanel::count_distances(isa, &bytes(&x), shape, panels, &mut |_, counts| {
                found = counts.to_vec();
            });
            for (lane, z) in strings.iter().enumerate() {
                let pairs: Vec<u64> =
                    (0..distances).map(|m| found[m * lanes + lane].into()).collect();
                assert_eq!(pairs, plain_distances(&x, z, length, distances), "{}", isa.name());
            }
        }
    }
}

#[test]
fn runs_weigh_every_shared_ngram() {
    let mut source = Source::new();
    for isa in Isa::available() {
        for (length, letters, degree) in [(0, 2, 1), (50, 2, 4), (9000, 1, 1000)] {
            let mut string = || source.string(length, 0, letters, letters > 1);
            let x = string();
            let strings: Vec<_> = (1..RunPanel::lanes(isa)).map(|_| string()).collect();
            let mut out = vec![0.0; strings.len()];
            RunPanel::new(isa, &slices(&strings)).add_matches(isa, &x, degree, &mut out);
            for (z, value) in strings.iter().zip(out) {
                let from = |start: usize| {
                    let pairs = x[start..].iter().zip(&z[start..]).zip((1..=degree).rev());
                    let shared = pairs.take_while(|((a, b), _)| a == b && **a != UNKNOWN);
                    shared.map(|(_, weight)| u64::from(weight)).sum::<u64>()
                };
                assert_eq!(value, (0..length).map(from).sum::<u64>() as f64, "{}", isa.name());
            }
        }
    }
}

/// The recurrence with whole tables.
fn plain_subsequence(x: &[u32], z: &[u32], k: usize, decay: f64) -> f64 {
    let mut shorter = vec![vec![1.0; z.len() + 1]; x.len() + 1];
    let mut sum = 0.0;
    for _ in 0..k {
        let mut b = vec![vec![0.0; z.len() + 1]; x.len() + 1];
        sum = 0.0;
        for i in 0..x.len() {
            let mut a = 0.0;
            for j in 0..z.len() {
                let term = if x[i] == z[j] && x[i] != UNKNOWN { shorter[i][j] } else { 0.0 };
                (a, sum) = (decay * a + term, sum + term);
                b[i + 1][j + 1] = decay * b[i][j + 1] + a;
            }
        }
        shorter = b;
    }
    sum
}

#[test]
fn subsequences_follow_the_recurrence_across_strips() {
    let mut source = Source::new();
    for isa in Isa::available() {
        for (k, decay) in (1..=9).flat_map(|k| [1.0, 0.7, 0.02, 1e-7].map(|decay| (k, decay))) {
            let x = source.string(6, 30, 5, true);
            let mut strings: Vec<_> =
                [700, 3, 40, 300, 40, 100].map(|most| source.string(0, most, 5, true)).into();
            strings.extend([vec![], vec![9; 20], x.clone()]);
            let tape = SubsequenceTape::new(isa, &slices(&strings), k, decay);
            let mut out = vec![0.0; strings.len()];
            tape.add_values(&x, &|_| true, &mut out);
            for (z, value) in strings.iter().zip(out) {
                let expected = plain_subsequence(&x, z, k, decay) * decay.powi(k as i32 - 1);
                let allowed = 1e-12 * expected + if expected > 0.0 { 1e-198 } else { 0.0 };
                assert!((value - expected).abs() <= allowed, "{} {k} {decay}", isa.name());
            }
        }
    }
}

#[test]
fn a_subsequence_value_does_not_depend_on_its_neighbours() {
    let mut source = Source::new();
    for isa in Isa::available() {
        let x = source.string(50, 90, 5, true);
        let strings: Vec<_> = (0..12).map(|_| source.string(0, 500, 5, true)).collect();
        let tape = SubsequenceTape::new(isa, &slices(&strings), 4, 0.9);
        for (at, z) in strings.iter().enumerate() {
            let (mut alone, mut among) = ([0.0], vec![0.0; strings.len()]);
            SubsequenceTape::new(isa, &[z], 4, 0.9).add_values(&x, &|_| true, &mut alone);
            tape.add_values(&x, &|other| other == 0 || other == at, &mut among);
            assert_eq!(among[at], alone[0], "{}", isa.name());
        }
    }
}

#[test]
fn counts_are_multiplied_exactly() {
    let mut source = Source::new();
    let rows: Vec<u8> = (0..3 * 77).map(|_| 255 - source.below(9) as u8).collect();
    let terms: Vec<_> = (0..70_001).map(|_| (source.below(3) as u32, 255)).collect();
    for isa in Isa::available() {
        let mut out = vec![1.0; 77];
        add_counts(isa, &rows, &terms, &mut out);
        for (j, value) in out.into_iter().enumerate() {
            let product = |&(row, count): &(u32, u8)| {
                f64::from(count) * f64::from(rows[row as usize * 77 + j])
            };
            assert_eq!(value, 1.0 + terms.iter().map(product).sum::<f64>(), "{}", isa.name());
        }
    }
}
