//! The spectrum kernel, which compares counts of n-grams.

use crate::data::TEXT;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::Parameter;
use crate::kernel::string::{ALPHABET, Family, LONGEST_NGRAM, REVERSE_COMPLEMENT, check_strands};
use crate::{Alphabet, Kernel};

pub(super) static DEFINITION: Definition = Definition {
    names: &["spectrum"],
    parameters: &[
        Parameter::whole("k", 3, 1, |_| LONGEST_NGRAM),
        Parameter::following("min_k", |leaf| leaf.whole("k"), 1, |leaf| leaf.whole("k")),
        ALPHABET,
        REVERSE_COMPLEMENT,
    ],
    check: check_strands,
    reads: Reads::One(&TEXT),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |leaf| {
        leaf.on_strings(Family::Spectrum { min_k: leaf.whole("min_k"), k: leaf.whole("k") })
    },
    features: |leaf| {
        leaf.alphabet().ngrams(leaf.whole("min_k"), leaf.whole("k")).map(Features::NgramCounts)
    },
};

impl Kernel {
    /// Σ over the tuples of `k` letters of their count in x × their count in z.
    pub fn spectrum(k: u32, alphabet: Alphabet) -> Self {
        Self::spectrum_range(k, k, alphabet)
    }

    /// The sum of the [`Kernel::spectrum`] kernels from `min_k` to `k`.
    pub fn spectrum_range(min_k: u32, k: u32, alphabet: Alphabet) -> Self {
        Self::string_leaf(&DEFINITION, &[("k", k.into()), ("min_k", min_k.into())], alphabet)
    }
}
