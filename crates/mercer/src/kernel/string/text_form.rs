//! String kernels in the expression language, such as `spectrum(k=4, alphabet=dna)`.

use std::fmt;
use std::str::FromStr;

use super::{Alphabet, Family, GapWeights, StringKernel};
use crate::{Error, Result};

impl StringKernel {
    /// The names of the string kernels.
    pub(crate) const NAMES: [&str; 5] =
        ["spectrum", "mismatch", "gapped", "subsequence", "weighted_degree"];

    /// The parameters of the kernel called `name`, in order, or `None` if it is no string kernel.
    pub(crate) fn parameters(name: &str) -> Option<&'static [&'static str]> {
        Some(match name {
            "spectrum" => &["k", "min_k", "alphabet", "reverse_complement"],
            "mismatch" => &["k", "m", "alphabet", "reverse_complement"],
            "gapped" => {
                &["length", "k", "max_mismatches", "weights", "alphabet", "reverse_complement"]
            }
            "subsequence" => &["k", "decay", "alphabet", "reverse_complement"],
            "weighted_degree" => &["degree", "alphabet", "reverse_complement"],
            _ => return None,
        })
    }

    /// The checked kernel called `name`. Each argument is a name and a value as it was typed,
    /// without quotes: `("k", "4")`, `("alphabet", "dna")`.
    pub(crate) fn from_arguments(name: &str, arguments: &[(&str, &str)]) -> Result<Self> {
        let known = Self::parameters(name)
            .ok_or_else(|| Error::Kernel(format!("there is no string kernel called {name:?}")))?;
        if let Some((odd, _)) = arguments.iter().find(|(given, _)| !known.contains(given)) {
            let known = known.join(", ");
            return Err(Error::Kernel(format!("{name} has no parameter {odd:?}; it has {known}")));
        }
        let given = Arguments(arguments);
        let family = match name {
            "spectrum" => {
                let k = given.whole("k", 3)?;
                Family::Spectrum { min_k: given.whole("min_k", k)?, k }
            }
            "mismatch" => Family::Mismatch { k: given.whole("k", 5)?, m: given.whole("m", 1)? },
            "gapped" => {
                let (length, k) = (given.whole("length", 10)?, given.whole("k", 6)?);
                let max_mismatches = given.whole("max_mismatches", length.saturating_sub(k))?;
                Family::Gapped { length, k, max_mismatches, weights: given.weights()? }
            }
            "subsequence" => {
                let decay = given.parsed("decay", "a number", 0.5)?;
                Family::Subsequence { k: given.whole("k", 5)?, decay }
            }
            _ => Family::WeightedDegree { degree: given.whole("degree", 8)? },
        };
        let kernel = Self { family, alphabet: given.alphabet()? };
        kernel.check().map(|()| kernel)
    }
}

struct Arguments<'a>(&'a [(&'a str, &'a str)]);

impl Arguments<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| *given == name).map(|(_, value)| *value)
    }

    fn parsed<T: FromStr>(&self, name: &'static str, expected: &str, default: T) -> Result<T> {
        let parse = |text: &str| {
            text.to_ascii_lowercase().parse().map_err(|_| Error::parameter(name, expected, text))
        };
        self.get(name).map_or(Ok(default), parse)
    }

    fn whole(&self, name: &'static str, default: u32) -> Result<u32> {
        self.parsed(name, "a whole number, 0 or more", default)
    }

    fn weights(&self) -> Result<GapWeights> {
        match self.get("weights") {
            None | Some("count") => Ok(GapWeights::Count),
            Some("filter") => Ok(GapWeights::Filter),
            Some(other) => Err(Error::parameter("weights", "count or filter", other)),
        }
    }

    fn alphabet(&self) -> Result<Alphabet> {
        let alphabet = match self.get("alphabet") {
            None | Some("text") => Alphabet::Text,
            Some("words") => Alphabet::Words,
            Some("dna") => Alphabet::Dna,
            Some("protein") => Alphabet::Protein,
            Some(other) => {
                return Err(Error::parameter("alphabet", "text, words, dna or protein", other));
            }
        };
        match (self.parsed("reverse_complement", "true or false", false)?, alphabet) {
            (false, _) => Ok(alphabet),
            (true, Alphabet::Dna) => Ok(Alphabet::DnaBothStrands),
            (true, _) => {
                Err(Error::parameter("alphabet", "dna for reverse_complement", alphabet.name()))
            }
        }
    }
}

/// Prints an expression that parses back to the same kernel.
impl fmt::Display for StringKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.family {
            Family::Spectrum { min_k, k } if min_k == k => write!(f, "spectrum(k={k}")?,
            Family::Spectrum { min_k, k } => write!(f, "spectrum(k={k}, min_k={min_k}")?,
            Family::Mismatch { k, m } => write!(f, "mismatch(k={k}, m={m}")?,
            Family::Gapped { length, k, max_mismatches, weights } => {
                write!(f, "gapped(length={length}, k={k}")?;
                if max_mismatches != length.saturating_sub(k) {
                    write!(f, ", max_mismatches={max_mismatches}")?;
                }
                if weights == GapWeights::Filter {
                    f.write_str(", weights=filter")?;
                }
            }
            Family::Subsequence { k, decay } => write!(f, "subsequence(k={k}, decay={decay}")?,
            Family::WeightedDegree { degree } => write!(f, "weighted_degree(degree={degree}")?,
        }
        if self.alphabet != Alphabet::Text {
            write!(f, ", alphabet={}", self.alphabet.name())?;
        }
        if self.alphabet == Alphabet::DnaBothStrands {
            f.write_str(", reverse_complement=true")?;
        }
        f.write_str(")")
    }
}
