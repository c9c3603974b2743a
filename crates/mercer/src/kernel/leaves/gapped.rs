//! The gapped k-mer kernel (Ghandi et al., 2014).

use crate::data::TEXT;
use crate::kernel::definition::{Definiteness, Definition, Reads, Routine};
use crate::kernel::features::{Dimension, Features, binomial};
use crate::kernel::leaf::Leaf;
use crate::kernel::parameter::{Parameter, Value};
use crate::kernel::string::{
    ALPHABET, Family, LONGEST_INEXACT_NGRAM, REVERSE_COMPLEMENT, check_strands, require_alphabet,
};
use crate::{Alphabet, GapWeights, Kernel, Result};

pub(super) static DEFINITION: Definition = Definition {
    names: &["gapped"],
    parameters: &[
        Parameter::whole("length", 10, 1, |_| LONGEST_INEXACT_NGRAM),
        Parameter::whole("k", 6, 1, |leaf| leaf.whole("length")),
        Parameter::following("max_mismatches", gaps, 0, |leaf| leaf.whole("length")),
        Parameter::word("weights", &["count", "filter"]),
        ALPHABET,
        REVERSE_COMPLEMENT,
    ],
    check,
    reads: Reads::One(&TEXT),
    unit_length: None,
    definiteness,
    routine,
    features,
};

impl Kernel {
    /// Gapped k-mers: a weight for each pair of tuples of `length` letters that differ in at most
    /// `max_mismatches` places. Below `length - k`, that limit can make the kernel slightly invalid.
    pub fn gapped(
        length: u32,
        k: u32,
        max_mismatches: u32,
        weights: GapWeights,
        alphabet: Alphabet,
    ) -> Self {
        let weights = match weights {
            GapWeights::Count => "count",
            GapWeights::Filter => "filter",
        };
        let given = [
            ("length", length.into()),
            ("k", k.into()),
            ("max_mismatches", max_mismatches.into()),
            ("weights", Value::Word(weights)),
        ];
        Self::string_leaf(&DEFINITION, &given, alphabet)
    }
}

/// The places of a window that need not match.
fn gaps(leaf: &Leaf) -> u32 {
    leaf.whole("length").saturating_sub(leaf.whole("k"))
}

fn filters(leaf: &Leaf) -> bool {
    leaf.is("weights", Value::Word("filter"))
}

fn check(leaf: &Leaf) -> Result<()> {
    check_strands(leaf)?;
    require_alphabet(leaf, !filters(leaf) || leaf.alphabet().is_dna(), "dna for weights=filter")
}

/// The kernel is a dot product only if `max_mismatches` cuts off no pair that has a weight.
fn definiteness(leaf: &Leaf) -> Definiteness {
    let reach = if filters(leaf) { leaf.whole("length") } else { gaps(leaf) };
    if leaf.whole("max_mismatches") >= reach {
        Definiteness::Semi
    } else {
        Definiteness::Indefinite
    }
}

fn routine(leaf: &Leaf) -> Routine {
    leaf.on_strings(Family::Gapped {
        length: leaf.whole("length"),
        k: leaf.whole("k"),
        max_mismatches: leaf.whole("max_mismatches"),
        weights: if filters(leaf) { GapWeights::Filter } else { GapWeights::Count },
    })
}

fn features(leaf: &Leaf) -> Result<Features> {
    let (length, k) = (leaf.whole("length"), leaf.whole("k"));
    let patterns = Dimension::of(binomial(length, k) as usize);
    leaf.alphabet().ngrams(k, k)?.times(patterns).map(Features::Counted)
}
