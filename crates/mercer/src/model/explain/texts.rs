//! Which parts of a string move its decision value, found by changing letters and predicting again.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::TextExplanation;
use super::explanation::largest_first;
use super::function::Function;
use super::kernel_sum::KernelSum;
use super::ngrams::{Windows, joined};
use super::players::Players;
use super::terms::{Leaf, Term};
use super::words::{Words, are_prose};
use crate::context::Context;
use crate::kernel::letters_of;
use crate::kernel::{Family, StringKernel};
use crate::{Alphabet, Result, Samples, Strings};

/// The processor cycles, about a minute's, that one kind of score may take for one string.
const BUDGET: f64 = 2e11;
/// About the cycles to build and read one letter of a changed string.
const LETTER_COST: f64 = 40.0;
const LETTERS_AT_A_TIME: usize = 1 << 22;
/// How many of a text's letters are tried at each position.
const COMMONEST_LETTERS: usize = 30;

/// Which parts of strings, molecules and graphs are scored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Detail {
    None,
    /// The words and n-grams of prose, where that takes little more than a prediction.
    Words,
    All,
}

pub(super) struct Texts<'a> {
    columns: Vec<Column>,
    detail: Detail,
    context: &'a Context,
}

/// A column of text, and the part of the function that reads it.
struct Column {
    index: usize,
    /// The first string kernel on it, which says what a letter is.
    leaf: StringKernel,
    substitutes: Vec<String>,
    is_prose: bool,
    /// Whether some kernel on it takes only strings of one length.
    is_aligned: bool,
    kernel_sum: KernelSum,
    /// The terms, if all are sums over windows.
    windows: Option<Vec<Windows>>,
}

impl<'a> Texts<'a> {
    /// `basis` is that of the whole model. It says what the texts are like, so that every summand
    /// finds the same words and tries the same letters.
    pub(super) fn new(
        function: &Function,
        basis: &Samples,
        detail: Detail,
        context: &'a Context,
    ) -> Result<Self> {
        let mut columns = Vec::new();
        for (index, block) in basis.blocks().iter().enumerate() {
            let Some(strings) = block.get::<Strings>() else { continue };
            let reads = |leaf: &&Leaf| leaf.reads_block(index, block.kind());
            let mut terms = Term::all(function)?;
            // SMILES with a letter changed is seldom valid.
            terms.retain(|term| {
                let readers = || term.leaves.iter().filter(reads);
                readers().next().is_some() && !readers().any(|leaf| leaf.node.reads_molecules())
            });
            let readers = terms.iter().flat_map(|term| &term.leaves).filter(reads);
            let leaf = readers.filter_map(|leaf| leaf.node.string_kernel()).next();
            let sum = terms.iter().map(|term| term.kernel.clone()).reduce(|a, b| a + b);
            let Some((leaf, sum)) = leaf.zip(sum) else { continue };
            let windows = terms.iter().map(|term| Windows::new(term, function));
            columns.push(Column {
                index,
                leaf,
                substitutes: substitutes(leaf.alphabet, strings),
                is_prose: are_prose(leaf.alphabet, strings),
                is_aligned: sum
                    .any(&|node| node.string_kernel().is_some_and(|leaf| leaf.family.is_aligned())),
                kernel_sum: function.sum_with(&sum)?,
                windows: windows.collect::<Result<_>>()?,
            });
        }
        columns.retain(|own| detail == Detail::All || (own.is_prose && own.windows.is_some()));
        Ok(Self { columns, detail, context })
    }

    pub(super) fn explain(&self, x: &Samples, players: &Players) -> Result<Vec<TextExplanation>> {
        let explain = |column: &Column| {
            let text = x.blocks()[column.index].expect::<Strings>().row(0);
            let value = column.kernel_sum.values(x, self.context)?[0];
            let letters = letters_of(column.leaf.alphabet, text);
            let name = players.name(players.of_block(column.index));
            let editor = Editor { column, x, value, letters, context: self.context };
            let mut explanation = editor.by_words(name, text.nfc().collect())?;
            if self.detail == Detail::All {
                editor.add_letters(&mut explanation)?;
            }
            Ok(explanation)
        };
        self.columns.iter().map(explain).collect()
    }
}

/// One row, whose string is changed in various ways.
struct Editor<'a> {
    column: &'a Column,
    x: &'a Samples,
    value: f64,
    letters: Vec<String>,
    context: &'a Context,
}

impl Editor<'_> {
    /// The shares of the words and n-grams of the string, which is `text` in composed form.
    fn by_words(&self, name: String, text: String) -> Result<TextExplanation> {
        let mut words = if self.column.is_prose { Words::new(&text) } else { Words::default() };
        let mut shares = BTreeMap::new();
        if let Some(terms) = &self.column.windows {
            for term in terms {
                term.add_shares(&text, &mut shares, &mut words, self.context)?;
            }
        } else {
            shares = self.falls_without_ngrams()?;
            words = self.falls_without_words(words)?;
        }
        Ok(TextExplanation {
            name,
            text,
            words: words.finish(),
            letters: self.letters.clone(),
            positions: Vec::new(),
            alphabet: Vec::new(),
            changes: Vec::new(),
            tuples: largest_first(shares),
        })
    }

    fn add_letters(&self, explanation: &mut TextExplanation) -> Result<()> {
        let mut alphabet = self.column.substitutes.clone();
        if !self.affords(alphabet.len() as f64) {
            alphabet.clear();
        }
        let changes = self.changes(&alphabet)?;
        let positions = if self.column.leaf.alphabet.size().is_some() && !alphabet.is_empty() {
            let fall = |(own, rises): (&String, &Vec<f64>)| {
                -rises.iter().sum::<f64>() / alphabet.iter().filter(|&l| l != own).count() as f64
            };
            self.letters.iter().zip(&changes).map(fall).collect()
        } else {
            self.falls_without(1)?
        };
        explanation.positions = positions;
        (explanation.alphabet, explanation.changes) = (alphabet, changes);
        Ok(())
    }

    /// Whether there is time for this many changed strings at each position.
    fn affords(&self, each: f64) -> bool {
        let length = self.letters.len() as f64;
        each * length * (self.column.kernel_sum.cost() + LETTER_COST * length) <= BUDGET
    }

    fn changes(&self, alphabet: &[String]) -> Result<Vec<Vec<f64>>> {
        if alphabet.is_empty() {
            return Ok(Vec::new());
        }
        let places =
            || (0..self.letters.len()).flat_map(|at| alphabet.iter().map(move |l| (at, l)));
        let differs = |(at, letter): &(usize, &String)| self.letters[*at] != **letter;
        let edits: Vec<_> = places().filter(differs).map(|(at, l)| (at..at + 1, &**l)).collect();
        let mut rises = self.rises(&edits)?.into_iter();
        let rise = |place| if differs(&place) { rises.next().unwrap_or(0.0) } else { 0.0 };
        Ok(places().map(rise).collect::<Vec<_>>().chunks(alphabet.len()).map(Vec::from).collect())
    }

    /// How far the value falls when each window of `length` letters in turn is made unknown.
    fn falls_without(&self, length: usize) -> Result<Vec<f64>> {
        let unknown = unknown_letter(self.column.leaf.alphabet);
        let windows = if self.affords(1.0) { self.letters.windows(length).len() } else { 0 };
        let edits: Vec<_> = (0..windows).map(|at| (at..at + length, unknown)).collect();
        Ok(self.rises(&edits)?.into_iter().map(|rise| -rise).collect())
    }

    fn falls_without_ngrams(&self) -> Result<BTreeMap<String, f64>> {
        let length = match self.column.leaf.family {
            Family::Spectrum { k, .. } | Family::Mismatch { k, .. } => k,
            Family::Subsequence { k, .. } | Family::WeightedDegree { degree: k } => k,
            Family::Gapped { length, .. } => length,
        } as usize;
        let mut shares = BTreeMap::new();
        for (ngram, fall) in self.letters.windows(length).zip(self.falls_without(length)?) {
            *shares.entry(joined(self.column.leaf.alphabet, ngram)).or_default() += fall;
        }
        Ok(shares)
    }

    fn falls_without_words(&self, words: Words) -> Result<Words> {
        let alphabet = self.column.leaf.alphabet;
        let spans = words.letters_of_each(alphabet);
        if !self.affords(spans.len() as f64 / self.letters.len().max(1) as f64) {
            return Ok(Words::default());
        }
        let is_read = |span: &&Range<usize>| !span.is_empty();
        let edit = |span: &Range<usize>| (span.clone(), unknown_letter(alphabet));
        let mut rises =
            self.rises(&Vec::from_iter(spans.iter().filter(is_read).map(edit)))?.into_iter();
        let fall = |span| if is_read(&span) { -rises.next().unwrap_or(0.0) } else { 0.0 };
        Ok(words.with_shares(spans.iter().map(fall).collect()))
    }

    /// How far the value rises when, for each edit in turn, its letter is put all over its span.
    fn rises(&self, edits: &[(Range<usize>, &str)]) -> Result<Vec<f64>> {
        let alphabet = self.column.leaf.alphabet;
        let edited = |(span, letter): &(Range<usize>, &str)| {
            let mut letters: Vec<&str> = self.letters.iter().map(String::as_str).collect();
            letters[span.clone()].fill(letter);
            let text = joined(alphabet, &letters);
            if !self.column.is_aligned || is_nfc(&text) {
                return text;
            }
            // The letter would fuse with an accent beside it, and so shorten the string.
            letters[span.clone()].fill(unknown_letter(alphabet));
            joined(alphabet, &letters)
        };
        let mut rises = Vec::with_capacity(edits.len());
        for some in edits.chunks((LETTERS_AT_A_TIME / self.letters.len().max(1)).max(1)) {
            let copies = self.x.select(&vec![0; some.len()]);
            let mut blocks = copies.blocks().to_vec();
            blocks[self.column.index] = Arc::new(Strings::new(some.iter().map(edited)));
            let rows = copies.with_values(copies.numbers().clone(), blocks)?;
            let values = self.column.kernel_sum.values(&rows, self.context)?;
            rises.extend(values.iter().map(|value| value - self.value));
        }
        Ok(rises)
    }
}

fn unknown_letter(alphabet: Alphabet) -> &'static str {
    match alphabet {
        Alphabet::Protein => "X",
        Alphabet::Dna | Alphabet::DnaBothStrands => "N",
        // A letter of a script that nobody writes any more, and so a word too.
        _ => "\u{10600}",
    }
}

/// The letters to try at each position.
fn substitutes(alphabet: Alphabet, support_vectors: &Strings) -> Vec<String> {
    match alphabet {
        Alphabet::Dna | Alphabet::DnaBothStrands => letters_of(alphabet, "ACGT"),
        Alphabet::Protein => letters_of(alphabet, "ACDEFGHIKLMNPQRSTVWY"),
        _ => {
            let mut counts = BTreeMap::<String, f64>::new();
            let letters = support_vectors.iter().take(1000).flat_map(|t| letters_of(alphabet, t));
            letters.for_each(|letter| *counts.entry(letter).or_default() += 1.0);
            let commonest = largest_first(counts).into_iter().take(COMMONEST_LETTERS);
            commonest.map(|(letter, _)| letter).collect()
        }
    }
}
