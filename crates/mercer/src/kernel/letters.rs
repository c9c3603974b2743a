//! Strings as numbered letters.

use std::borrow::Cow;

use hashbrown::HashMap;
pub(crate) use mercer_simd::strings::UNKNOWN;
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::{Alphabet, Strings, cancel};

/// In this order, the complement of base b is 3 − b.
const BASES: &[u8] = b"ACGT";
const AMINO_ACIDS: &[u8] = b"ACDEFGHIKLMNPQRSTVWY";

const BASE_CODES: [u32; 128] = {
    let mut codes = codes_of(BASES);
    (codes[b'U' as usize], codes[b'u' as usize]) = (3, 3);
    codes
};
const AMINO_ACID_CODES: [u32; 128] = codes_of(AMINO_ACIDS);

const fn codes_of(letters: &[u8]) -> [u32; 128] {
    let (mut codes, mut index) = ([UNKNOWN; 128], 0);
    while index < letters.len() {
        codes[letters[index] as usize] = index as u32;
        codes[letters[index].to_ascii_lowercase() as usize] = index as u32;
        index += 1;
    }
    codes
}

type Words = HashMap<String, u32>;

/// The samples' strings, one after another.
pub(crate) struct Corpus {
    pub(crate) alphabet: Alphabet,
    pub(crate) letters: Vec<u32>,
    starts: Vec<usize>,
    words: Words,
}

impl Corpus {
    /// Once the job is cancelled, the strings after the first are left empty.
    pub(crate) fn new(alphabet: Alphabet, strings: &Strings) -> Self {
        let (mut letters, mut starts, mut words) = (Vec::new(), vec![0], Words::new());
        for text in strings.iter() {
            if starts.len() == 1 || !cancel::requested() {
                append(alphabet, text, &mut letters, |word| number_of(word, &mut words));
            }
            starts.push(letters.len());
        }
        letters.shrink_to_fit();
        Self { alphabet, letters, starts, words }
    }

    pub(crate) fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn start(&self, row: u32) -> usize {
        self.starts[row as usize]
    }

    pub(crate) fn row(&self, row: u32) -> &[u32] {
        &self.letters[self.start(row)..self.start(row + 1)]
    }

    pub(crate) fn mean_length(&self) -> f64 {
        self.letters.len() as f64 / self.rows().max(1) as f64
    }

    /// The letters of any text. Words that the samples lack get numbers of their own.
    pub(crate) fn encode(&self, text: &str) -> Vec<u32> {
        let (mut letters, mut unseen) = (Vec::new(), Words::new());
        append(self.alphabet, text, &mut letters, |word| match self.words.get(word) {
            Some(&number) => number,
            None => self.words.len() as u32 + number_of(word, &mut unseen),
        });
        letters
    }

    /// A function that writes out an n-gram of the samples' letters.
    pub(crate) fn speller(&self) -> impl Fn(&[u32]) -> String {
        let mut words = vec![""; self.words.len()];
        self.words.iter().for_each(|(word, &number)| words[number as usize] = word);
        move |ngram| {
            let from =
                |names: &[u8]| ngram.iter().map(|&c| char::from(names[c as usize])).collect();
            match self.alphabet {
                Alphabet::Text => ngram.iter().filter_map(|&c| char::from_u32(c)).collect(),
                Alphabet::Words => {
                    ngram.iter().map(|&c| words[c as usize]).collect::<Vec<_>>().join(" ")
                }
                Alphabet::Dna | Alphabet::DnaBothStrands => from(BASES),
                Alphabet::Protein => from(AMINO_ACIDS),
            }
        }
    }
}

fn number_of(word: &str, words: &mut Words) -> u32 {
    let next = words.len() as u32;
    *words.entry_ref(word).or_insert(next)
}

fn append(alphabet: Alphabet, text: &str, out: &mut Vec<u32>, number: impl FnMut(&str) -> u32) {
    let text: Cow<str> =
        if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() };
    let mut look_up = |codes: &[u32; 128]| {
        out.extend(text.chars().map(|c| codes.get(c as usize).copied().unwrap_or(UNKNOWN)));
    };
    match alphabet {
        Alphabet::Dna | Alphabet::DnaBothStrands => look_up(&BASE_CODES),
        Alphabet::Protein => look_up(&AMINO_ACID_CODES),
        Alphabet::Text if text.is_ascii() => out.extend(text.bytes().map(u32::from)),
        Alphabet::Text => out.extend(text.chars().map(u32::from)),
        Alphabet::Words => {
            let lower = text.to_lowercase();
            let words = lower.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
            out.extend(words.filter(|word| !word.is_empty()).map(number));
        }
    }
}

pub(crate) fn reverse_complement(bases: &[u32]) -> Vec<u32> {
    bases.iter().rev().map(|&base| if base == UNKNOWN { base } else { 3 - base }).collect()
}

/// The stretches between unknown letters.
pub(crate) fn known_runs(letters: &[u32]) -> impl Iterator<Item = &[u32]> {
    letters.split(|&letter| letter == UNKNOWN)
}

/// Calls `visit(position, ngram)` on every n-gram of `min_k` to `k` known letters.
pub(crate) fn for_each_ngram<'a>(
    letters: &'a [u32],
    (min_k, k): (usize, usize),
    mut visit: impl FnMut(usize, &'a [u32]),
) {
    let mut start = 0;
    for run in known_runs(letters) {
        for length in min_k..=k.min(run.len()) {
            run.windows(length).enumerate().for_each(|(at, ngram)| visit(start + at, ngram));
        }
        start += run.len() + 1;
    }
}

/// The letters or words of `text` as a kernel reads them, with N or X for an unknown one.
pub(crate) fn letters_of(alphabet: Alphabet, text: &str) -> Vec<String> {
    let corpus = Corpus::new(alphabet, &Strings::new([text]));
    let (spell, unknown) = (corpus.speller(), if alphabet.is_dna() { "N" } else { "X" });
    let letter = |&letter: &u32| if letter == UNKNOWN { unknown.into() } else { spell(&[letter]) };
    corpus.row(0).iter().map(letter).collect()
}
