//! The gapped k-mer kernel (Ghandi et al., 2014).

use super::strings::{
    ALPHABET, LONGEST_INEXACT_NGRAM, REVERSE_COMPLEMENT, check_strands, require_alphabet,
};
use crate::data::TEXT;
use crate::kernel::arguments::Arguments;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::{Dimension, Features, binomial};
use crate::kernel::parameter::{Parameter, Value};
use crate::kernel::routine::Routine;
use crate::kernel::string::Family;
use crate::{Alphabet, GapWeights, Kernel, Result};

pub(super) static DEFINITION: Definition = Definition {
    names: &["gapped"],
    parameters: &[
        Parameter::whole("length", 10, 1, |_| LONGEST_INEXACT_NGRAM),
        Parameter::whole("k", 6, 1, |whole| whole("length")),
        Parameter::following("max_mismatches", gaps, 0, |whole| whole("length")),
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
    /// Gapped k-mers: a weight for each pair of windows of `length` letters that differ in at most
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
fn gaps(whole: &dyn Fn(&str) -> u32) -> u32 {
    whole("length").saturating_sub(whole("k"))
}

fn filters(given: &Arguments) -> bool {
    given.is("weights", Value::Word("filter"))
}

fn check(given: &Arguments) -> Result<()> {
    check_strands(given)?;
    require_alphabet(given, !filters(given) || given.alphabet().is_dna(), "dna for weights=filter")
}

/// The kernel is a dot product only if `max_mismatches` cuts off no pair that has a weight.
fn definiteness(given: &Arguments) -> Definiteness {
    let reach =
        if filters(given) { given.whole("length") } else { gaps(&|name| given.whole(name)) };
    if given.whole("max_mismatches") >= reach {
        Definiteness::Semi
    } else {
        Definiteness::Indefinite
    }
}

fn routine(given: &Arguments) -> Routine {
    given.on_strings(Family::Gapped {
        length: given.whole("length"),
        k: given.whole("k"),
        max_mismatches: given.whole("max_mismatches"),
        weights: if filters(given) { GapWeights::Filter } else { GapWeights::Count },
    })
}

fn features(given: &Arguments) -> Result<Features> {
    let (length, k) = (given.whole("length"), given.whole("k"));
    let patterns = Dimension::of(binomial(length, k) as usize);
    given.alphabet().ngrams(k, k)?.times(patterns).map(Features::Counted)
}
