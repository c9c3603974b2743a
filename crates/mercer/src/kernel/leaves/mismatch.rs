//! The mismatch kernel, which lets k-mers differ in a few letters.

use super::strings::{
    ALPHABET, LONGEST_INEXACT_NGRAM, REVERSE_COMPLEMENT, check_strands, require_alphabet,
};
use crate::data::TEXT;
use crate::kernel::arguments::Arguments;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::Parameter;
use crate::kernel::string::Family;
use crate::{Alphabet, Kernel, Result};

pub(super) static DEFINITION: Definition = Definition {
    names: &["mismatch"],
    parameters: &[
        Parameter::whole("k", 5, 1, |_| LONGEST_INEXACT_NGRAM),
        Parameter::whole("m", 1, 0, |whole| whole("k")),
        ALPHABET,
        REVERSE_COMPLEMENT,
    ],
    check,
    reads: Reads::One(&TEXT),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |given| {
        given.on_strings(Family::Mismatch { k: given.whole("k"), m: given.whole("m") })
    },
    features: |given| {
        given.alphabet().ngrams(given.whole("k"), given.whole("k")).map(Features::Counted)
    },
};

impl Kernel {
    /// As [`Kernel::spectrum`], with each k-mer also counting for all those within `m` letters of
    /// it. For DNA and proteins.
    pub fn mismatch(k: u32, m: u32, alphabet: Alphabet) -> Self {
        Self::string_leaf(&DEFINITION, &[("k", k.into()), ("m", m.into())], alphabet)
    }
}

fn check(given: &Arguments) -> Result<()> {
    check_strands(given)?;
    require_alphabet(given, given.alphabet().size().is_some(), "dna or protein for mismatch")
}
