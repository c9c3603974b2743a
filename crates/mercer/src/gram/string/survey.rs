//! What a string kernel sees in a string: its tuples, or nothing at all.

use hashbrown::HashMap;

use super::letters::{Corpus, UNKNOWN, for_each_tuple, known_runs, reverse_complement};
use super::only_text;
use crate::data::all_rows;
use crate::kernel::{Family, Node, Projection, StringKernel};
use crate::{Alphabet, Error, Kernel, Result, Samples, Strings};

impl Kernel {
    /// The explicit features of a [`Kernel::spectrum`]: each tuple of `text` and how often it
    /// occurs, in order of the tuples. With [`Alphabet::DnaBothStrands`], both strands are counted.
    ///
    /// ```
    /// use mercer::{Alphabet, Kernel};
    ///
    /// let counts = Kernel::spectrum(4, Alphabet::Dna).counts("GATTACATTAG")?;
    /// assert!(counts.contains(&("ATTA".to_string(), 2)));
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn counts(&self, text: &str) -> Result<Vec<(String, u64)>> {
        let Node::String(kernel @ StringKernel { family: Family::Spectrum { min_k, k }, alphabet }) =
            self.0
        else {
            return Err(Error::Unsupported("only a spectrum kernel has counts".into()));
        };
        kernel.check()?;
        let corpus = Corpus::new(alphabet, &Strings::new([text]));
        let other =
            (alphabet == Alphabet::DnaBothStrands).then(|| reverse_complement(corpus.row(0)));
        let mut counts = HashMap::new();
        for strand in std::iter::once(corpus.row(0)).chain(other.as_deref()) {
            let lengths = (min_k as usize, k as usize);
            for_each_tuple(strand, lengths, |_, tuple| *counts.entry(tuple).or_default() += 1);
        }
        let spell = corpus.speller();
        let mut counts: Vec<_> = counts.into_iter().map(|(tuple, n)| (spell(tuple), n)).collect();
        counts.sort_unstable();
        Ok(counts)
    }

    /// Warnings about the strings that this resolved kernel can make nothing of.
    pub(crate) fn string_notices(&self, samples: &Samples) -> Result<Vec<String>> {
        Ok(match &self.0 {
            _ if samples.texts().is_empty() => Vec::new(),
            Node::String(leaf) => {
                Vec::from_iter(featureless_notice(*leaf, only_text(*leaf, samples)?))
            }
            Node::On(inner, columns) => {
                let rows = all_rows(if inner.any(&Node::reads_text) { samples.rows() } else { 0 });
                inner.string_notices(&Projection::new(columns, samples)?.apply(samples, &rows))?
            }
            _ => {
                let parts = self.children().iter().map(|part| part.string_notices(samples));
                parts.collect::<Result<Vec<_>>>()?.concat()
            }
        })
    }
}

/// The letters or words of `text` as a kernel reads them, with N or X for an unknown one.
pub(crate) fn letters_of(alphabet: Alphabet, text: &str) -> Vec<String> {
    let corpus = Corpus::new(alphabet, &Strings::new([text]));
    let (spell, unknown) = (corpus.speller(), if alphabet.is_dna() { "N" } else { "X" });
    let letter = |&letter: &u32| if letter == UNKNOWN { unknown.into() } else { spell(&[letter]) };
    corpus.row(0).iter().map(letter).collect()
}

/// One notice about all the `strings` in which `kernel` finds no features, if there are any.
fn featureless_notice(kernel: StringKernel, strings: &Strings) -> Option<String> {
    let least = match kernel.family {
        Family::Spectrum { min_k, .. } => min_k,
        Family::Mismatch { k, .. } | Family::Subsequence { k, .. } => k,
        Family::Gapped { length, .. } => length,
        Family::WeightedDegree { .. } => 1,
    } as usize;
    let needs_a_run = !matches!(kernel.family, Family::Subsequence { .. });
    let corpus = Corpus::new(kernel.alphabet, strings);
    let mut bare = (0..corpus.rows() as u32).filter(|&row| match corpus.row(row) {
        letters if needs_a_run => known_runs(letters).all(|run| run.len() < least),
        letters => letters.iter().filter(|&&letter| letter != UNKNOWN).count() < least,
    });
    let first = bare.next()?;
    let which = match 1 + bare.count() {
        1 => format!("the string in row {first} (counting from 0) is"),
        count => format!("{count} strings, the first in row {first} (counting from 0), are"),
    };
    let unit = match kernel.alphabet {
        Alphabet::Text => "character",
        Alphabet::Words => "word",
        _ => "known letter",
    };
    let plural = if least == 1 { "" } else { "s" };
    let run =
        if needs_a_run && least > 1 && kernel.alphabet.size().is_some() { " in a row" } else { "" };
    Some(format!(
        "{which} too short for {kernel}, which needs {least} {unit}{plural}{run}; such a string has \
         no features, so this kernel adds nothing to its prediction"
    ))
}
