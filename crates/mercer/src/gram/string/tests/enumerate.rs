//! The string kernels straight from their definitions, sharing no code with the fast ones.

use std::collections::BTreeMap;

use crate::kernel::{Family, StringKernel};
use crate::{Alphabet, GapWeights};

/// `None` is an unknown letter.
type Letters = Vec<Option<String>>;
type Ngram = Vec<String>;
type Features = BTreeMap<Ngram, f64>;

pub(super) fn value(kernel: StringKernel, x: &str, z: &str) -> f64 {
    let (x, z) = (letters(kernel.alphabet, x), letters(kernel.alphabet, z));
    let mut sum = one_strand(kernel, &x, &z);
    if kernel.alphabet == Alphabet::DnaBothStrands {
        let complement = |base: &String| "TGCA"["ACGT".find(base).unwrap()..][..1].to_string();
        let other = z.iter().rev().map(|base| base.as_ref().map(complement)).collect();
        sum += one_strand(kernel, &x, &other);
    }
    sum
}

fn standard_letters(alphabet: Alphabet) -> &'static str {
    if alphabet == Alphabet::Protein { "ARNDCQEGHILKMFPSTWYV" } else { "ACGT" }
}

fn letters(alphabet: Alphabet, text: &str) -> Letters {
    let known = |c: char| standard_letters(alphabet).contains(c).then(|| c.to_string());
    match alphabet {
        Alphabet::Text => text.chars().map(|c| Some(c.to_string())).collect(),
        Alphabet::Words => text.split_whitespace().map(|word| Some(word.to_lowercase())).collect(),
        Alphabet::Protein => text.to_uppercase().chars().map(known).collect(),
        _ => text.to_uppercase().replace('U', "T").chars().map(known).collect(),
    }
}

fn ngrams(x: &Letters, k: u32) -> Vec<Ngram> {
    x.windows(k as usize).filter_map(|window| window.iter().cloned().collect()).collect()
}

fn all_ngrams(alphabet: Alphabet, k: u32) -> Vec<Ngram> {
    (0..k).fold(vec![Vec::new()], |shorter, _| {
        let letters = standard_letters(alphabet).chars();
        let longer = |c: char| shorter.iter().map(move |t| [&t[..], &[c.to_string()]].concat());
        letters.flat_map(longer).collect()
    })
}

fn distance(p: &Ngram, q: &Ngram) -> u32 {
    p.iter().zip(q).filter(|(a, b)| a != b).count() as u32
}

fn choose(n: u32, k: u32) -> f64 {
    (0..k).map(|i| f64::from(n.saturating_sub(i)) / f64::from(i + 1)).product::<f64>().round()
}

fn dot(a: &Features, b: &Features) -> f64 {
    a.iter().map(|(ngram, value)| value * b.get(ngram).unwrap_or(&0.0)).sum()
}

fn one_strand(kernel: StringKernel, x: &Letters, z: &Letters) -> f64 {
    let over_pairs = |k: u32, weight: &dyn Fn(u32) -> f64| -> f64 {
        let theirs = ngrams(z, k);
        ngrams(x, k).iter().flat_map(|p| theirs.iter().map(|q| weight(distance(p, q)))).sum()
    };
    match kernel.family {
        Family::Spectrum { min_k, k } => {
            (min_k..=k).map(|k| over_pairs(k, &|m| f64::from(m == 0))).sum()
        }
        Family::Mismatch { k, m } => {
            let (ours, theirs) = (ngrams(x, k), ngrams(z, k));
            let near = |ngrams: &[Ngram], u| ngrams.iter().filter(|p| distance(p, u) <= m).count();
            let all = all_ngrams(kernel.alphabet, k);
            all.iter().map(|u| near(&ours, u) * near(&theirs, u)).sum::<usize>() as f64
        }
        Family::Gapped { length, k, max_mismatches, weights } => {
            let weights: Vec<f64> = match weights {
                GapWeights::Count => (0..=length).map(|m| choose(length - m, k)).collect(),
                GapWeights::Filter => filter_weights(length, k),
            };
            over_pairs(length, &|m| if m <= max_mismatches { weights[m as usize] } else { 0.0 })
        }
        Family::Subsequence { k, decay } => {
            dot(&subsequences(x, k, decay), &subsequences(z, k, decay))
        }
        Family::WeightedDegree { degree } => {
            let shared = |j: u32| {
                let pairs = x.windows(j as usize).zip(z.windows(j as usize));
                pairs.filter(|(p, q)| p == q && !p.contains(&None)).count() as f64
            };
            let weight = |j| f64::from(2 * (degree - j + 1)) / f64::from(degree * (degree + 1));
            (1..=degree).map(|j| weight(j) * shared(j)).sum()
        }
    }
}

fn filter_weights(length: u32, k: u32) -> Vec<f64> {
    let term = |m: u32, n: u32, j: u32| {
        (-1_f64).powi(j as i32)
            * choose(m, j)
            * choose(length - m, n - j)
            * 3_f64.powi((n - j) as i32)
    };
    let sum = |m| (0..=k).flat_map(|n| (0..=n).map(move |j| term(m, n, j))).sum::<f64>();
    let positive = (0..=length).map(sum).take_while(|&g| g > 0.0);
    let mut g: Vec<f64> = positive.map(|g| g / 4_f64.powi(length as i32)).collect();
    g.resize(length as usize + 1, 0.0);
    let with_changes = |m| (0..length).map(|i| if i < m { "C" } else { "A" }.to_string()).collect();
    let (all, p) = (all_ngrams(Alphabet::Dna, length), with_changes(0));
    let overlap = |q: Ngram| {
        all.iter().map(|u| g[distance(u, &p) as usize] * g[distance(u, &q) as usize]).sum()
    };
    (0..=length).map(with_changes).map(overlap).collect()
}

fn subsequences(x: &Letters, k: u32, decay: f64) -> Features {
    let mut features = Features::new();
    for chosen in (0_u32..1 << x.len()).filter(|chosen| chosen.count_ones() == k) {
        let span = 32 - chosen.leading_zeros() - chosen.trailing_zeros();
        let picked = (0..x.len()).filter(|i| chosen >> i & 1 == 1).map(|i| x[i].clone());
        if let Some(ngram) = picked.collect() {
            *features.entry(ngram).or_default() += decay.powi(span as i32);
        }
    }
    features
}
