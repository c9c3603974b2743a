//! Every way to a string kernel's values, against enumeration.

mod enumerate;

use mercer_simd::Isa;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::data::all_rows;
use crate::random::Random;
use crate::{GapWeights, Kernel};

const ALPHABETS: [Alphabet; 5] =
    [Alphabet::Dna, Alphabet::DnaBothStrands, Alphabet::Protein, Alphabet::Text, Alphabet::Words];

fn random_string(random: &mut Random, alphabet: Alphabet, length: usize) -> String {
    let letters: &[&str] = match alphabet {
        Alphabet::Text => &["a", "a", "b", "A", " ", "é", "è", "語", "🙂"],
        Alphabet::Words => &["the ", "The ", "cat ", "sat  ", "naïve\n", "42 "],
        Alphabet::Protein => &["A", "A", "a", "Y", "Y", "y", "W", "C", "N", "T", "X"],
        _ => &["A", "C", "G", "T", "A", "C", "G", "T", "a", "c", "g", "t", "U", "N"],
    };
    (0..length).map(|_| letters[random.below(letters.len())]).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], scale: f64, what: &str) {
    assert_eq!(found.len(), expected.len());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= 1e-11 * scale, "{what}, value {index}: {a} is not {b}");
    }
}

/// Checks blocks, diagonals, sums and primal forms, for the samples' own rows and for new ones.
fn check(kernel: Kernel, own: &[String], new: &[String]) {
    let kernel = kernel.string_kernel().unwrap();
    let gram = StringGram::new(Isa::current(), kernel, &Strings::new(own).into()).unwrap();
    let (all, width) = (all_rows(own.len()), own.len());
    let columns = gram.columns(&all, Precision::Double).unwrap();
    let (samples, new_rows) = (Strings::new(new).into(), all_rows(new.len()));
    let mut random = Random::new(0);
    let mut numbers = |count| (0..count).map(|_| random.normal()).collect::<Vec<_>>();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for (rows, strings) in [(Rows::Own(&all), own), (Rows::New(&samples, &new_rows), new)] {
        let pairs = strings.iter().flat_map(|x| own.iter().map(move |z| (x, z)));
        let expected: Vec<f64> = pairs.map(|(x, z)| enumerate::value(kernel, x, z)).collect();
        let squares: Vec<f64> = strings.iter().map(|x| enumerate::value(kernel, x, x)).collect();
        let scale = expected.iter().chain(&squares).copied().fold(1.0, f64::max);
        let close = |found: &[f64], expected: &[f64], what: &str| {
            assert_close(found, expected, scale, &format!("{what} of {kernel}"));
        };
        close(&gram.diagonal(rows).unwrap(), &squares, "diagonal");

        let mut block = vec![f64::NAN; expected.len()];
        columns.fill(rows, &mut block).unwrap();
        close(&block, &expected, "block");
        assert!(block.iter().zip(&expected).all(|(a, b)| (*a == 0.0) == (*b == 0.0)));

        let (weights, mut sums) = (numbers(strings.len()), vec![1.0; width]);
        columns.add_weighted_rows(rows, &weights, &mut sums).unwrap();
        let column = |j| expected.iter().copied().skip(j).step_by(width).collect::<Vec<_>>();
        let totals: Vec<f64> = (0..width).map(|j| 1.0 + dot(&column(j), &weights)).collect();
        close(&sums, &totals, "weighted rows");

        let coefficients = [numbers(width), numbers(width)];
        let values = |line| coefficients.iter().map(move |c| dot(line, c));
        let products: Vec<f64> = expected.chunks(width).flat_map(values).collect();
        let mut sums = vec![f64::NAN; strings.len()];
        columns.times(rows, &coefficients[0], &mut sums).unwrap();
        close(&sums, &products.iter().copied().step_by(2).collect::<Vec<_>>(), "product");

        let functions = coefficients.map(|c| (0..).zip(c).collect());
        if let Some(primal) = gram.0.primal(&functions, 0.0, f64::INFINITY).unwrap() {
            let mut values = vec![f64::NAN; products.len()];
            primal.evaluate(rows, &mut values).unwrap();
            close(&values, &products, "primal");
        }
    }
}

fn check_random(kernel: Kernel, lengths: std::ops::Range<usize>, seed: u64) {
    let Some(StringKernel { alphabet, .. }) = kernel.string_kernel() else {
        panic!("not a string kernel")
    };
    let mut random = Random::new(seed);
    let string = |_| {
        let length = lengths.start + random.below(lengths.len());
        random_string(&mut random, alphabet, length)
    };
    let strings: Vec<String> = (0..6).map(string).collect();
    check(kernel, &strings[..4], &strings[4..]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn spectrum(min_k in 1..4_u32, more in 0..3_u32, alphabet in 0..5_usize, seed: u64) {
        check_random(Kernel::spectrum_range(min_k, min_k + more, ALPHABETS[alphabet]), 0..30, seed);
    }

    #[test]
    fn mismatch(k in 1..5_u32, m in 0..3_u32, alphabet in 0..3_usize, seed: u64) {
        let k = if ALPHABETS[alphabet] == Alphabet::Protein { k.min(2) } else { k };
        check_random(Kernel::mismatch(k, m.min(k), ALPHABETS[alphabet]), 0..20, seed);
    }

    #[test]
    fn gapped_by_count(k in 1..4_u32, gaps in 0..4_u32, d in 0..5_u32, alphabet in 0..5_usize, seed: u64) {
        let (length, alphabet) = (k + gaps, ALPHABETS[alphabet]);
        let length = if alphabet == Alphabet::Protein && length == 5 { 6 } else { length };
        let kernel = Kernel::gapped(length, k, d.min(length), GapWeights::Count, alphabet);
        check_random(kernel, 0..40, seed);
    }

    #[test]
    fn gapped_by_filter(k in 1..3_u32, gaps in 0..3_u32, d in 0..5_u32, alphabet in 0..2_usize, seed: u64) {
        let kernel = Kernel::gapped(k + gaps, k, d.min(k + gaps), GapWeights::Filter, ALPHABETS[alphabet]);
        check_random(kernel, 0..30, seed);
    }

    #[test]
    fn subsequence(k in 1..5_u32, decay in 0.1..=1.0, alphabet in 0..5_usize, seed: u64) {
        check_random(Kernel::subsequence(k, decay, ALPHABETS[alphabet]), 0..10, seed);
    }

    #[test]
    fn weighted_degree(degree in 1..9_u32, length in 0..30_usize, alphabet in 0..5_usize, seed: u64) {
        check_random(Kernel::weighted_degree(degree, ALPHABETS[alphabet]), length..length + 1, seed);
    }
}

#[test]
fn long_strings_are_cut_into_pieces_without_losing_a_ngram() {
    let mut random = Random::new(1);
    let mut dna = |length| random_string(&mut random, Alphabet::Dna, length).replace('N', "A");
    let kernel = Kernel::gapped(5, 3, 2, GapWeights::Count, Alphabet::Dna);
    check(kernel, &[dna(259), dna(260), dna(530)], &[dna(300) + "N" + &dna(20)]);
}

#[test]
fn many_distances_and_many_letters_are_counted_pair_by_pair() {
    check_random(Kernel::gapped(32, 2, 30, GapWeights::Count, Alphabet::Text), 30..60, 2);
    let characters = |from: u32| (from..from + 150).filter_map(char::from_u32).collect::<String>();
    let kernel = Kernel::gapped(3, 2, 1, GapWeights::Count, Alphabet::Text);
    check(kernel, &[characters(0x4e00), characters(0x4e80)], &[characters(0x4e40)]);
}

#[test]
fn columns_fill_more_than_one_panel() {
    let mut random = Random::new(3);
    let strings: Vec<_> =
        (0..70).map(|i| random_string(&mut random, Alphabet::Dna, 3 + i % 4)).collect();
    check(Kernel::gapped(3, 2, 1, GapWeights::Count, Alphabet::Dna), &strings, &strings[..2]);
    check(Kernel::subsequence(2, 0.5, Alphabet::Dna), &strings[..20], &strings[20..22]);
    let aligned: Vec<String> = strings.iter().map(|string| string[..3].to_string()).collect();
    check(Kernel::weighted_degree(2, Alphabet::Dna), &aligned, &aligned[..2]);
}

#[test]
fn an_expensive_square_block_is_mirrored() {
    let mut random = Random::new(4);
    let strings: Vec<_> =
        (0..150).map(|i| random_string(&mut random, Alphabet::Dna, 60 + i * 7 % 40)).collect();
    let kernel = Kernel::mismatch(4, 1, Alphabet::Dna).string_kernel().unwrap();
    let samples = Strings::new(&strings).into();
    let (gram, all) = (StringGram::new(Isa::current(), kernel, &samples).unwrap(), all_rows(150));
    assert!(crate::gram::planner::mirrors(gram.hints().cost));
    let columns = gram.columns(&all, Precision::Double).unwrap();
    let (mut mirrored, mut whole) = (vec![0.0; 150 * 150], vec![0.0; 150 * 150]);
    columns.fill(Rows::Own(&all), &mut mirrored).unwrap();
    columns.fill(Rows::New(&samples, &all), &mut whole).unwrap();
    assert_eq!(mirrored, whole);
}

#[test]
fn frequent_ngrams_are_dense_and_may_have_counts_beyond_a_byte() {
    let mut random = Random::new(5);
    let mut strings: Vec<_> =
        (0..66).map(|_| random_string(&mut random, Alphabet::Text, 6)).collect();
    strings.push("a".repeat(300));
    check(Kernel::spectrum_range(1, 2, Alphabet::Text), &strings, &["ab".repeat(256)]);
}

#[test]
fn ngrams_too_long_for_one_table_are_weighted_by_gapped_k_mers() {
    for (length, k, alphabet) in [(6, 2, Alphabet::Protein), (14, 2, Alphabet::DnaBothStrands)] {
        let kernel = Kernel::gapped(length, k, length - k, GapWeights::Count, alphabet);
        let leaf = kernel.string_kernel().unwrap();
        let gram = StringGram::new(Isa::current(), leaf, &Strings::new(["A"]).into()).unwrap();
        assert!(gram.0.method.primal_cost(2, 1).is_some());
        check_random(kernel, 40..60, 6);
    }
}
