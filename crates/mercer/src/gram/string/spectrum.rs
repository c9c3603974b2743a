//! The spectrum kernel: the dot product of explicit counts of n-grams.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use mercer_simd::Isa;

use super::index::{Count, Index};
use super::method::{MOST_WEIGHTS, Method, Packed, Strand, Terms, Weights};
use crate::kernel::letters::{Corpus, for_each_ngram};
use crate::{Error, Result, cancel, memory};

/// The features lie in this many hash tables. One table of millions would take seconds to grow,
/// and could not be interrupted meanwhile.
const TABLES: usize = 64;
/// How many new features are found between two checks for cancellation and for memory.
const FEATURES_BETWEEN_CHECKS: usize = 1 << 16;

const REMEDY: &str = "use fewer or shorter strings, or a min_k nearer to k";

/// An n-gram, by the place in the corpus where it first occurs. N-grams are numbered in that order.
struct Feature {
    start: usize,
    length: u32,
    number: u32,
}

/// The samples' n-grams, and how often each sample has them.
struct Counts {
    isa: Isa,
    corpus: Arc<Corpus>,
    lengths: (usize, usize),
    hasher: DefaultHashBuilder,
    tables: [HashTable<Feature>; TABLES],
    features: usize,
    counts: Vec<Count>,
    starts: Vec<usize>,
    cost: f64,
}

#[derive(Clone)]
pub(super) struct Spectrum(Arc<Counts>);

impl Spectrum {
    pub(super) fn new(isa: Isa, corpus: Arc<Corpus>, min_k: u32, k: u32) -> Result<Self> {
        let lengths = (min_k as usize, k as usize);
        check_size(&corpus, lengths)?;
        let hasher = DefaultHashBuilder::default();
        let mut tables: [HashTable<Feature>; TABLES] = std::array::from_fn(|_| HashTable::new());
        let (mut counts, mut starts) = (Vec::<Count>::new(), vec![0]);
        // For each feature, its latest place in `counts` and the number of samples that have it.
        let mut seen: Vec<(u32, u32)> = Vec::new();
        let letters_of = |f: &Feature| &corpus.letters[f.start..][..f.length as usize];
        for row in 0..corpus.rows() as u32 {
            let (first, mut going) = (counts.len(), cancel::check());
            for_each_ngram(corpus.row(row), lengths, |position, ngram| {
                if going.is_err() {
                    return;
                }
                let hash = hasher.hash_one(ngram);
                let same = |feature: &Feature| equal(letters_of(feature), ngram);
                let rehash = |feature: &Feature| hasher.hash_one(letters_of(feature));
                let entry = tables[table_of(hash)].entry(hash, same, rehash).or_insert_with(|| {
                    let (start, number) = (corpus.start(row) + position, seen.len() as u32);
                    seen.push((0, 0));
                    if seen.len().is_multiple_of(FEATURES_BETWEEN_CHECKS) {
                        going = check_growth(seen.len(), counts.len());
                    }
                    Feature { start, length: ngram.len() as u32, number }
                });
                let feature = entry.get().number;
                let (place, samples) = &mut seen[feature as usize];
                if *samples > 0 && *place as usize >= first {
                    counts[*place as usize].count += 1;
                } else {
                    (*place, *samples) = (counts.len() as u32, *samples + 1);
                    counts.push(Count { feature, count: 1 });
                }
            });
            going?;
            starts.push(counts.len());
        }
        counts.shrink_to_fit();
        let cost = Index::cost(seen.iter().map(|&(_, samples)| samples), corpus.rows());
        let features = seen.len();
        Ok(Self(Arc::new(Counts {
            isa,
            corpus,
            lengths,
            hasher,
            tables,
            features,
            counts,
            starts,
            cost,
        })))
    }
}

/// A table itself reads the lowest and the highest bits of a hash, so this takes others.
fn table_of(hash: u64) -> usize {
    (hash >> 40) as usize % TABLES
}

/// Fails if the job is cancelled, or if what has been counted so far has no room to double.
fn check_growth(features: usize, counts: usize) -> Result<()> {
    let bytes = features * 3 * size_of::<Feature>() + counts * size_of::<Count>();
    memory::reserve(bytes as f64, "counting the n-grams", REMEDY)?;
    cancel::check()
}

/// Quicker than a call to `memcmp`, for the few letters that an n-gram has.
fn equal(a: &[u32], b: &[u32]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

fn check_size(corpus: &Corpus, (min_k, k): (usize, usize)) -> Result<()> {
    let in_row = |row| {
        let length = corpus.row(row).len();
        (min_k..=k.min(length)).map(|k| length - k + 1).sum::<usize>()
    };
    let ngrams = (0..corpus.rows() as u32).map(in_row).sum::<usize>();
    if ngrams > u32::MAX as usize {
        return Err(Error::TooLarge(format!("{ngrams} n-grams are too many to count; {REMEDY}")));
    }
    memory::reserve((2 * ngrams * size_of::<Count>()) as f64, "counting the n-grams", REMEDY)
}

impl Counts {
    fn own(&self, row: u32) -> &[Count] {
        &self.counts[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    /// Calls `visit` with the number of each n-gram of `letters` that some sample has too.
    fn for_each_feature(&self, letters: &[u32], mut visit: impl FnMut(u32)) {
        for_each_ngram(letters, self.lengths, |_, ngram| {
            let same =
                |f: &Feature| equal(&self.corpus.letters[f.start..][..f.length as usize], ngram);
            let hash = self.hasher.hash_one(ngram);
            if let Some(feature) = self.tables[table_of(hash)].find(hash, same) {
                visit(feature.number);
            }
        });
    }

    fn of(&self, row: Strand) -> Cow<'_, [Count]> {
        if let Some(own) = row.own {
            return self.own(own).into();
        }
        let mut found = Vec::new();
        self.for_each_feature(row.letters, |feature| found.push(feature));
        found.sort_unstable();
        let count = |same: &[u32]| Count { feature: same[0], count: same.len() as u32 };
        found.chunk_by(|a, b| a == b).map(count).collect()
    }
}

impl Method for Spectrum {
    fn cost(&self) -> f64 {
        self.0.cost
    }

    fn between(&self, x: Strand, other: Option<&[u32]>) -> f64 {
        if let (Some(row), None) = (x.own, other) {
            return self.0.own(row).iter().map(|c| f64::from(c.count).powi(2)).sum::<f64>() + 0.0;
        }
        // N-grams that no sample has count here too.
        let mut counts = HashMap::<&[u32], f64>::with_capacity(x.letters.len());
        for_each_ngram(x.letters, self.0.lengths, |_, ngram| {
            *counts.entry(ngram).or_default() += 1.0
        });
        let mut sum = 0.0;
        match other {
            None => counts.values().for_each(|count| sum += count * count),
            Some(z) => for_each_ngram(z, self.0.lengths, |_, ngram| {
                sum += counts.get(ngram).unwrap_or(&0.0)
            }),
        }
        sum
    }

    fn pack(&self, columns: &[u32]) -> Result<Box<dyn Packed>> {
        let counts: Vec<_> = columns.iter().map(|&column| self.0.own(column)).collect();
        Ok(Box::new((self.clone(), Index::new(&counts, self.0.features)?)))
    }

    fn primal_cost(&self, functions: usize, terms: usize) -> Option<(f64, f64)> {
        let weights = (functions * self.0.features) as f64;
        let each = 2.0 * self.0.counts.len() as f64 / self.0.corpus.rows().max(1) as f64;
        (functions == 1 || weights <= MOST_WEIGHTS).then_some((weights + terms as f64 * each, each))
    }

    fn primal(&self, functions: &[Terms]) -> Option<Box<dyn Weights>> {
        let mut weights = vec![0.0; self.0.features * functions.len()];
        for (function, terms) in functions.iter().enumerate() {
            for &(row, coefficient) in terms {
                cancel::check().ok()?;
                for &Count { feature, count } in self.0.own(row) {
                    let place = feature as usize * functions.len() + function;
                    weights[place] += coefficient * f64::from(count);
                }
            }
        }
        Some(Box::new(NgramWeights { counts: Arc::clone(&self.0), weights }))
    }
}

impl Packed for (Spectrum, Index) {
    fn add_row(&self, row: Strand, _wanted: &dyn Fn(usize) -> bool, out: &mut [f64]) {
        let (Spectrum(counts), index) = self;
        index.add_products(counts.isa, &counts.of(row), out);
    }
}

struct NgramWeights {
    counts: Arc<Counts>,
    /// For each feature, its weight in each function.
    weights: Vec<f64>,
}

impl Weights for NgramWeights {
    fn add_values(&self, row: Strand, out: &mut [f64]) {
        let functions = out.len();
        let Some(own) = row.own else {
            return self.counts.for_each_feature(row.letters, |feature| {
                let weights = &self.weights[feature as usize * functions..][..functions];
                out.iter_mut().zip(weights).for_each(|(value, weight)| *value += weight);
            });
        };
        for (function, value) in out.iter_mut().enumerate() {
            let weight = |c: &Count| self.weights[c.feature as usize * functions + function];
            *value +=
                self.counts.own(own).iter().map(|c| weight(c) * f64::from(c.count)).sum::<f64>();
        }
    }
}
