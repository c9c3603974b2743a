//! The weighted degree kernel, which compares aligned sequences position by position.

use super::strings::{ALPHABET, LONGEST_NGRAM, REVERSE_COMPLEMENT, check_strands};
use crate::data::TEXT;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::Parameter;
use crate::kernel::string::Family;
use crate::{Alphabet, Kernel};

pub(super) static DEFINITION: Definition = Definition {
    names: &["weighted_degree"],
    parameters: &[
        Parameter::whole("degree", 8, 1, |_| LONGEST_NGRAM),
        ALPHABET,
        REVERSE_COMPLEMENT,
    ],
    check: check_strands,
    reads: Reads::One(&TEXT),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |given| given.on_strings(Family::WeightedDegree { degree: given.whole("degree") }),
    features: |_| Ok(Features::Unknown),
};

impl Kernel {
    /// N-grams of 1 to `degree` letters that match at the same position, for strings of one length.
    pub fn weighted_degree(degree: u32, alphabet: Alphabet) -> Self {
        Self::string_leaf(&DEFINITION, &[("degree", degree.into())], alphabet)
    }
}
