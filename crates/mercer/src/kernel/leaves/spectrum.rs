//! The spectrum kernel, which compares counts of n-grams.

use super::strings::{ALPHABET, LONGEST_NGRAM, REVERSE_COMPLEMENT, check_strands};
use crate::data::TEXT;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::Parameter;
use crate::kernel::string::Family;
use crate::{Alphabet, Kernel};

pub(super) static DEFINITION: Definition = Definition {
    names: &["spectrum"],
    parameters: &[
        Parameter::whole("k", 3, 1, |_| LONGEST_NGRAM),
        Parameter::following("min_k", |whole| whole("k"), 1, |whole| whole("k")),
        ALPHABET,
        REVERSE_COMPLEMENT,
    ],
    check: check_strands,
    reads: Reads::One(&TEXT),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |given| {
        given.on_strings(Family::Spectrum { min_k: given.whole("min_k"), k: given.whole("k") })
    },
    features: |given| {
        given.alphabet().ngrams(given.whole("min_k"), given.whole("k")).map(Features::NgramCounts)
    },
};

impl Kernel {
    /// Σ over the n-grams of `k` letters of their count in x × their count in z.
    pub fn spectrum(k: u32, alphabet: Alphabet) -> Self {
        Self::spectrum_range(k, k, alphabet)
    }

    /// The sum of the [`Kernel::spectrum`] kernels from `min_k` to `k`.
    pub fn spectrum_range(min_k: u32, k: u32, alphabet: Alphabet) -> Self {
        Self::string_leaf(&DEFINITION, &[("k", k.into()), ("min_k", min_k.into())], alphabet)
    }
}
