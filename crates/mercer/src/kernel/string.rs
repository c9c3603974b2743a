//! What the kernels on strings have in common: an alphabet, and the form in which `gram` takes them.

use std::fmt;

use super::definition::{Definition, Routine};
use super::parameter::{Parameter, Value};
use super::{Dimension, Kernel, Leaf};
use crate::{Error, Result};

/// The longest n-gram that a kernel may look at.
pub(super) const LONGEST_NGRAM: u32 = 1000;

/// The longest n-gram whose letters may differ, which has to fit a 64-bit mask.
pub(super) const LONGEST_INEXACT_NGRAM: u32 = 32;

/// With [`REVERSE_COMPLEMENT`], the last parameters of every kernel on strings.
pub(super) const ALPHABET: Parameter =
    Parameter::word("alphabet", &["text", "words", "dna", "protein"]);
pub(super) const REVERSE_COMPLEMENT: Parameter = Parameter::switch("reverse_complement");

/// What a string kernel takes for a letter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alphabet {
    /// Unicode characters, in their composed form (NFC). Case, spaces and punctuation count.
    #[default]
    Text,
    /// Words: runs of letters and digits, in lower case.
    Words,
    /// A, C, G and T or U, in either case. Anything else is an unknown letter.
    Dna,
    /// As [`Alphabet::Dna`], and one string's reverse complement counts too.
    DnaBothStrands,
    /// The 20 standard amino acids, in either case. Anything else is an unknown letter.
    Protein,
}

/// How [`Kernel::gapped`] weighs two tuples that differ in m places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GapWeights {
    /// By the number of gapped k-mers that they share, C(length − m, k).
    #[default]
    Count,
    /// By the truncated filter of Ghandi et al. (2014), which estimates tuple counts. DNA only.
    Filter,
}

/// A kernel on strings, as `gram::string` takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StringKernel {
    pub(crate) family: Family,
    pub(crate) alphabet: Alphabet,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Family {
    Spectrum { min_k: u32, k: u32 },
    Mismatch { k: u32, m: u32 },
    Gapped { length: u32, k: u32, max_mismatches: u32, weights: GapWeights },
    Subsequence { k: u32, decay: f64 },
    WeightedDegree { degree: u32 },
}

impl Kernel {
    /// As [`Kernel::leaf`], with the two parameters that spell `alphabet`.
    pub(super) fn string_leaf(
        definition: &'static Definition,
        given: &[(&str, Value)],
        alphabet: Alphabet,
    ) -> Self {
        let letters = [
            (ALPHABET.name, Value::Word(alphabet.name())),
            (REVERSE_COMPLEMENT.name, (alphabet == Alphabet::DnaBothStrands).into()),
        ];
        Self::leaf(definition, &[given, &letters].concat())
    }
}

impl Leaf {
    pub(super) fn alphabet(&self) -> Alphabet {
        let is_named = |known: &Alphabet| self.is(ALPHABET.name, Value::Word(known.name()));
        match [Alphabet::Words, Alphabet::Dna, Alphabet::Protein].into_iter().find(is_named) {
            Some(Alphabet::Dna) if self.is(REVERSE_COMPLEMENT.name, true) => {
                Alphabet::DnaBothStrands
            }
            named => named.unwrap_or_default(),
        }
    }

    pub(super) fn on_strings(&self, family: Family) -> Routine {
        Routine::Strings(StringKernel { family, alphabet: self.alphabet() })
    }
}

impl Alphabet {
    pub(crate) fn is_dna(self) -> bool {
        matches!(self, Self::Dna | Self::DnaBothStrands)
    }

    /// The number of letters, if it is fixed.
    pub(crate) fn size(self) -> Option<u32> {
        match self {
            Self::Text | Self::Words => None,
            Self::Dna | Self::DnaBothStrands => Some(4),
            Self::Protein => Some(20),
        }
    }

    /// How many n-grams of `least` to `most` letters there are.
    pub(super) fn ngrams(self, least: u32, most: u32) -> Result<Dimension> {
        let letters = self.size().map_or(Dimension::INFINITE, |n| Dimension::of(n as usize));
        letters.tuples(least, most, true)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Words => "words",
            Self::Dna | Self::DnaBothStrands => "dna",
            Self::Protein => "protein",
        }
    }
}

impl Family {
    /// Whether it compares strings position by position, so that they must keep their length.
    pub(crate) fn is_aligned(self) -> bool {
        match self {
            Self::WeightedDegree { .. } => true,
            Self::Spectrum { .. } | Self::Mismatch { .. } => false,
            Self::Gapped { .. } | Self::Subsequence { .. } => false,
        }
    }
}

impl StringKernel {
    /// Checks every parameter.
    pub(crate) fn check(&self) -> Result<()> {
        Kernel::from(*self).check_root()
    }
}

impl From<StringKernel> for Kernel {
    fn from(StringKernel { family, alphabet }: StringKernel) -> Self {
        match family {
            Family::Spectrum { min_k, k } => Self::spectrum_range(min_k, k, alphabet),
            Family::Mismatch { k, m } => Self::mismatch(k, m, alphabet),
            Family::Gapped { length, k, max_mismatches, weights } => {
                Self::gapped(length, k, max_mismatches, weights, alphabet)
            }
            Family::Subsequence { k, decay } => Self::subsequence(k, decay, alphabet),
            Family::WeightedDegree { degree } => Self::weighted_degree(degree, alphabet),
        }
    }
}

impl fmt::Display for StringKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Kernel::from(*self))
    }
}

/// Only DNA has another strand.
pub(super) fn check_strands(leaf: &Leaf) -> Result<()> {
    let suits = leaf.is(REVERSE_COMPLEMENT.name, false) || leaf.alphabet().is_dna();
    require_alphabet(leaf, suits, "dna for reverse_complement")
}

pub(super) fn require_alphabet(leaf: &Leaf, suits: bool, expected: &str) -> Result<()> {
    let refusal = || Error::parameter(ALPHABET.name, expected, leaf.alphabet().name());
    suits.then_some(()).ok_or_else(refusal)
}
