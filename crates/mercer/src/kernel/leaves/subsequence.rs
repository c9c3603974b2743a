//! The gap-weighted subsequence kernel.

use super::strings::{ALPHABET, LONGEST_NGRAM, REVERSE_COMPLEMENT, check_strands};
use crate::data::TEXT;
use crate::kernel::arguments::Arguments;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::Parameter;
use crate::kernel::string::Family;
use crate::{Alphabet, Error, Kernel, Result};

/// The least that two equal subsequences may score, clear of where numbers underflow.
const SMALLEST_MATCH: f64 = 1e-200;

pub(super) static DEFINITION: Definition = Definition {
    names: &["subsequence"],
    parameters: &[
        Parameter::whole("k", 5, 1, |_| LONGEST_NGRAM),
        Parameter::number("decay", 0.5, require_fraction),
        ALPHABET,
        REVERSE_COMPLEMENT,
    ],
    check,
    reads: Reads::One(&TEXT),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |given| {
        given.on_strings(Family::Subsequence { k: given.whole("k"), decay: given.number("decay") })
    },
    features: |given| {
        given.alphabet().ngrams(given.whole("k"), given.whole("k")).map(Features::Counted)
    },
};

impl Kernel {
    /// Shared subsequences of `k` letters, each occurrence weighed by `decay` to the power of the
    /// letters that it spans (Lodhi et al., 2002).
    pub fn subsequence(k: u32, decay: f64, alphabet: Alphabet) -> Self {
        Self::string_leaf(&DEFINITION, &[("k", k.into()), ("decay", decay.into())], alphabet)
    }
}

fn require_fraction(name: &'static str, value: f64) -> Result<()> {
    let valid = value > 0.0 && value <= 1.0;
    valid.then_some(()).ok_or_else(|| Error::parameter(name, "above 0 and at most 1", value))
}

fn check(given: &Arguments) -> Result<()> {
    let decay = given.number("decay");
    if decay.powi(2 * given.whole("k") as i32) < SMALLEST_MATCH {
        let expected = format!("large enough for decay^(2k) to reach {SMALLEST_MATCH:e}");
        return Err(Error::parameter("decay", &expected, decay));
    }
    check_strands(given)
}
