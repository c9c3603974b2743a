//! A text's whole words, and what each adds to the value.

use std::collections::BTreeMap;
use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::explanation::largest_first;
use super::{Explanation, TextExplanation};
use crate::sorting::Sort;
use crate::{Alphabet, Strings};

/// What one word of a text, or one run of punctuation, adds to a decision value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WordShare {
    /// The word as the text writes it.
    pub word: String,
    /// How many characters of [`TextExplanation::text`] come before it.
    pub start: usize,
    /// Its part of the shares of the n-grams that overlap it. For a kernel that is no sum over
    /// n-grams, it is how far the value falls without the word.
    pub share: f64,
}

/// Whether `strings` are made of words, as sequences and codes are not.
pub(super) fn are_prose(alphabet: Alphabet, strings: &Strings) -> bool {
    let spaced = || strings.iter().filter(|text| text.trim().contains(char::is_whitespace)).count();
    alphabet == Alphabet::Words || (alphabet == Alphabet::Text && 4 * spaced() > strings.rows())
}

/// The words of one text, whose shares are being added up.
#[derive(Default)]
pub(super) struct Words {
    characters: Vec<char>,
    spans: Vec<Range<usize>>,
    shares: Vec<f64>,
}

impl Words {
    /// `text` is in composed form, as the kernels read it.
    pub(super) fn new(text: &str) -> Self {
        let characters: Vec<char> = text.chars().collect();
        let is_in_word = |at: usize| {
            let is_between = || {
                let beside = [characters.get(at.wrapping_sub(1)), characters.get(at + 1)];
                beside.iter().all(|letter| letter.is_some_and(|&letter| is_letter(letter)))
            };
            is_letter(characters[at]) || (matches!(characters[at], '\'' | '’') && is_between())
        };
        // Chinese and Japanese put no spaces between words, so each character is taken for one.
        let stands_alone = |at: usize| ('\u{3040}'..='\u{9fff}').contains(&characters[at]);
        let spans =
            runs((0..characters.len()).filter(|&at| !characters[at].is_whitespace()), |at| {
                is_in_word(at - 1) == is_in_word(at) && !stands_alone(at - 1) && !stands_alone(at)
            });
        Self { shares: vec![0.0; spans.len()], characters, spans }
    }

    /// The characters of each letter of the text, as `alphabet` reads it.
    fn letters(&self, alphabet: Alphabet) -> Vec<Range<usize>> {
        let (by_word, all) = (alphabet == Alphabet::Words, 0..self.characters.len());
        runs(all.filter(|&at| !by_word || is_letter(self.characters[at])), |_| by_word)
    }

    /// For each word, the letters of `alphabet` that it overlaps.
    pub(super) fn letters_of_each(&self, alphabet: Alphabet) -> Vec<Range<usize>> {
        let letters = self.letters(alphabet);
        self.spans.iter().map(|span| overlapping(&letters, span)).collect()
    }

    /// Divides the share of each window of letters among its words, by their characters in it.
    pub(super) fn spread(
        &mut self,
        alphabet: Alphabet,
        windows: impl Iterator<Item = (Range<usize>, f64)>,
    ) {
        let letters = self.letters(alphabet);
        for (window, share) in windows {
            let Some([first, .., last] | [first @ last]) = letters.get(window) else { continue };
            let span = first.start..last.end;
            let words = overlapping(&self.spans, &span);
            // A window of whole words has no punctuation in it.
            let is_read =
                |&at: &usize| alphabet != Alphabet::Words || is_letter(self.characters[at]);
            let count = |word: &Range<usize>| {
                (word.start.max(span.start)..word.end.min(span.end)).filter(is_read).count() as f64
            };
            let total: f64 = self.spans[words.clone()].iter().map(count).sum();
            for word in words.clone() {
                self.shares[word] += share * count(&self.spans[word]) / total;
            }
            // Spaces alone go with the word before them.
            if words.is_empty()
                && let Some(before) = self.shares.get_mut(words.start.saturating_sub(1))
            {
                *before += share;
            }
        }
    }

    pub(super) fn with_shares(self, shares: Vec<f64>) -> Self {
        Self { shares, ..self }
    }

    pub(super) fn finish(self) -> Vec<WordShare> {
        let word = |(span, share): (Range<usize>, f64)| WordShare {
            start: span.start,
            word: self.characters[span].iter().collect(),
            share,
        };
        self.spans.iter().cloned().zip(self.shares.iter().copied()).map(word).collect()
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || is_combining_mark(character)
}

/// Rising `positions` in runs of neighbours, where each one `joins` the one before it.
fn runs(
    positions: impl Iterator<Item = usize>,
    joins: impl Fn(usize) -> bool,
) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in positions {
        match runs.last_mut() {
            Some(run) if run.end == at && joins(at) => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// Which of the rising `spans` overlap `span`.
fn overlapping(spans: &[Range<usize>], span: &Range<usize>) -> Range<usize> {
    let first = spans.partition_point(|own| own.end <= span.start);
    first..spans.partition_point(|own| own.start < span.end)
}

impl TextExplanation {
    /// Each different word with the sum of its shares, the largest either way first.
    pub fn word_totals(&self) -> Vec<(String, f64)> {
        totals(self.words.iter().map(|word| (word.word.clone(), word.share)))
    }

    /// The text, with the `count` words that push most written as `[+word]` or `[-word]`.
    pub fn marked(&self, count: usize) -> String {
        let mut words = Vec::from_iter(self.words.iter().filter(|word| word.share != 0.0));
        words.sort_falling(|word| word.share.abs());
        words.truncate(count);
        words.sort_rising(|word| word.start);
        let (mut marked, mut characters, mut passed) = (String::new(), self.text.chars(), 0);
        for WordShare { word, start, share } in words {
            marked.extend(characters.by_ref().take(start.saturating_sub(passed)));
            marked.push_str(if *share > 0.0 { "[+" } else { "[-" });
            marked.extend(characters.by_ref().take(word.chars().count()).chain([']']));
            passed = start + word.chars().count();
        }
        marked + characters.as_str()
    }
}

impl Explanation {
    /// Each word in lower case, with what it adds to a row's value on average over all the rows,
    /// the largest either way first.
    pub fn word_importance(explanations: &[Self]) -> Vec<(String, f64)> {
        let words = explanations.iter().flat_map(|each| &each.texts).flat_map(|text| &text.words);
        totals(words.map(|word| (word.word.to_lowercase(), word.share / explanations.len() as f64)))
    }
}

fn totals(shares: impl Iterator<Item = (String, f64)>) -> Vec<(String, f64)> {
    let mut totals = BTreeMap::new();
    shares.for_each(|(word, share)| *totals.entry(word).or_default() += share);
    largest_first(totals)
}
