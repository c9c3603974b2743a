//! The mismatch kernel, which lets k-mers differ in a few letters.

use crate::data::TEXT;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::leaf::Leaf;
use crate::kernel::parameter::Parameter;
use crate::kernel::string::{
    ALPHABET, Family, LONGEST_INEXACT_NGRAM, REVERSE_COMPLEMENT, check_strands, require_alphabet,
};
use crate::{Alphabet, Kernel, Result};

pub(super) static DEFINITION: Definition = Definition {
    names: &["mismatch"],
    parameters: &[
        Parameter::whole("k", 5, 1, |_| LONGEST_INEXACT_NGRAM),
        Parameter::whole("m", 1, 0, |leaf| leaf.whole("k")),
        ALPHABET,
        REVERSE_COMPLEMENT,
    ],
    check,
    reads: Reads::One(&TEXT),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |leaf| leaf.on_strings(Family::Mismatch { k: leaf.whole("k"), m: leaf.whole("m") }),
    features: |leaf| {
        leaf.alphabet().ngrams(leaf.whole("k"), leaf.whole("k")).map(Features::Counted)
    },
};

impl Kernel {
    /// As [`Kernel::spectrum`], with each tuple also counting for all those within `m` letters of
    /// it. For DNA and proteins.
    pub fn mismatch(k: u32, m: u32, alphabet: Alphabet) -> Self {
        Self::string_leaf(&DEFINITION, &[("k", k.into()), ("m", m.into())], alphabet)
    }
}

fn check(leaf: &Leaf) -> Result<()> {
    check_strands(leaf)?;
    require_alphabet(leaf, leaf.alphabet().size().is_some(), "dna or protein for mismatch")
}
