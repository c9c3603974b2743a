//! Kernels on strings: what each one is, and which parameters it accepts.

mod text_form;

use super::{Kernel, Node};
use crate::{Error, Result};

/// The longest tuple that a kernel may look at.
const LONGEST_TUPLE: u32 = 1000;

/// The longest tuple whose letters may differ, which has to fit a 64-bit mask.
const LONGEST_INEXACT_TUPLE: u32 = 32;

/// The least that two equal tuples may score, clear of where numbers underflow.
const SMALLEST_MATCH: f64 = 1e-200;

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

/// How [`Kernel::gapped`] weighs two tuples that differ in m places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GapWeights {
    /// By the number of gapped k-mers that they share, C(length − m, k).
    #[default]
    Count,
    /// By the truncated filter of Ghandi et al. (2014), which estimates tuple counts. DNA only.
    Filter,
}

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

impl Kernel {
    /// Σ over the tuples of `k` letters of their count in x × their count in z.
    pub fn spectrum(k: u32, alphabet: Alphabet) -> Self {
        Self::spectrum_range(k, k, alphabet)
    }

    /// The sum of the [`Kernel::spectrum`] kernels from `min_k` to `k`.
    pub fn spectrum_range(min_k: u32, k: u32, alphabet: Alphabet) -> Self {
        Self::string(Family::Spectrum { min_k, k }, alphabet)
    }

    /// As [`Kernel::spectrum`], with each tuple also counting for all those within `m` letters of
    /// it. For DNA and proteins.
    pub fn mismatch(k: u32, m: u32, alphabet: Alphabet) -> Self {
        Self::string(Family::Mismatch { k, m }, alphabet)
    }

    /// Gapped k-mers: a weight for each pair of tuples of `length` letters that differ in at most
    /// `max_mismatches` places. Below `length - k`, that limit can make the kernel slightly invalid.
    pub fn gapped(
        length: u32,
        k: u32,
        max_mismatches: u32,
        weights: GapWeights,
        alphabet: Alphabet,
    ) -> Self {
        Self::string(Family::Gapped { length, k, max_mismatches, weights }, alphabet)
    }

    /// Shared subsequences of `k` letters, each occurrence weighed by `decay` to the power of the
    /// letters that it spans (Lodhi et al., 2002).
    pub fn subsequence(k: u32, decay: f64, alphabet: Alphabet) -> Self {
        Self::string(Family::Subsequence { k, decay }, alphabet)
    }

    /// Tuples of 1 to `degree` letters that match at the same position, for strings of one length.
    pub fn weighted_degree(degree: u32, alphabet: Alphabet) -> Self {
        Self::string(Family::WeightedDegree { degree }, alphabet)
    }

    fn string(family: Family, alphabet: Alphabet) -> Self {
        Self(Node::String(StringKernel { family, alphabet }))
    }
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

    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Words => "words",
            Self::Dna | Self::DnaBothStrands => "dna",
            Self::Protein => "protein",
        }
    }
}

impl StringKernel {
    /// Checks every parameter.
    pub(crate) fn check(&self) -> Result<()> {
        let alphabet = self.alphabet;
        match self.family {
            Family::Spectrum { min_k, k } => {
                require_within("k", k, 1, LONGEST_TUPLE)?;
                require_within("min_k", min_k, 1, k)
            }
            Family::Mismatch { k, m } => {
                require_within("k", k, 1, LONGEST_INEXACT_TUPLE)?;
                require_within("m", m, 0, k)?;
                require_alphabet(alphabet.size().is_some(), "dna or protein for mismatch", alphabet)
            }
            Family::Gapped { length, k, max_mismatches, weights } => {
                require_within("length", length, 1, LONGEST_INEXACT_TUPLE)?;
                require_within("k", k, 1, length)?;
                require_within("max_mismatches", max_mismatches, 0, length)?;
                let suits = weights == GapWeights::Count || alphabet.is_dna();
                require_alphabet(suits, "dna for weights=filter", alphabet)
            }
            Family::Subsequence { k, decay } => {
                require_within("k", k, 1, LONGEST_TUPLE)?;
                if !(decay > 0.0 && decay <= 1.0) {
                    return Err(Error::parameter("decay", "above 0 and at most 1", decay));
                }
                let representable = decay.powi(2 * k as i32) >= SMALLEST_MATCH;
                let expected = format!("large enough for decay^(2k) to reach {SMALLEST_MATCH:e}");
                representable
                    .then_some(())
                    .ok_or_else(|| Error::parameter("decay", &expected, decay))
            }
            Family::WeightedDegree { degree } => require_within("degree", degree, 1, LONGEST_TUPLE),
        }
    }

    /// Whether every Gram matrix of this kernel is positive semi-definite.
    pub(crate) fn is_always_valid(&self) -> bool {
        match self.family {
            Family::Gapped { length, k, max_mismatches, weights } => {
                let reach =
                    if weights == GapWeights::Count { length - k.min(length) } else { length };
                max_mismatches >= reach
            }
            _ => true,
        }
    }
}

fn require_within(name: &'static str, value: u32, least: u32, most: u32) -> Result<()> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(Error::parameter(name, &format!("a whole number from {least} to {most}"), value))
}

fn require_alphabet(suits: bool, expected: &str, found: Alphabet) -> Result<()> {
    suits.then_some(()).ok_or_else(|| Error::parameter("alphabet", expected, found.name()))
}
