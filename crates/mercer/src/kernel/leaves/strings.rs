//! The parameters and checks that the kernels on strings share.

use std::fmt;

use crate::kernel::arguments::Arguments;
use crate::kernel::definition::Definition;
use crate::kernel::parameter::{Parameter, Value};
use crate::kernel::{Family, Routine, StringKernel};
use crate::{Alphabet, Error, Kernel, Result};

/// The longest n-gram that a kernel may look at.
pub(super) const LONGEST_NGRAM: u32 = 1000;

/// The longest n-gram whose letters may differ, which has to fit a 64-bit mask.
pub(super) const LONGEST_INEXACT_NGRAM: u32 = 32;

/// With [`REVERSE_COMPLEMENT`], the last parameters of every kernel on strings.
pub(super) const ALPHABET: Parameter =
    Parameter::word("alphabet", &["text", "words", "dna", "protein"]);
pub(super) const REVERSE_COMPLEMENT: Parameter = Parameter::switch("reverse_complement");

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

impl Arguments {
    pub(in crate::kernel) fn alphabet(&self) -> Alphabet {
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
pub(super) fn check_strands(given: &Arguments) -> Result<()> {
    let suits = given.is(REVERSE_COMPLEMENT.name, false) || given.alphabet().is_dna();
    require_alphabet(given, suits, "dna for reverse_complement")
}

pub(super) fn require_alphabet(given: &Arguments, suits: bool, expected: &str) -> Result<()> {
    let refusal = || Error::parameter(ALPHABET.name, expected, given.alphabet().name());
    suits.then_some(()).ok_or_else(refusal)
}
