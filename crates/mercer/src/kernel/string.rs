//! The alphabets and the families of the kernels on strings.

use super::Dimension;
use crate::Result;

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

/// How [`Kernel::gapped`] weighs two k-mers that differ in m places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GapWeights {
    /// By the number of gapped k-mers that they share, C(length − m, k).
    #[default]
    Count,
    /// By the truncated filter of Ghandi et al. (2014), which estimates counts of whole k-mers. DNA only.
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

    pub(super) fn name(self) -> &'static str {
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
