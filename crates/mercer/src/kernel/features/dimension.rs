//! Counting features exactly.

use std::fmt;

use num_bigint::BigUint;

use crate::{Error, Result};

/// Beyond this a count would take minutes to work out: it has over 300,000 digits.
const MOST_BITS: u64 = 1 << 20;

/// The number of features in a feature space: a whole number of any size, or infinity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dimension(Option<BigUint>);

impl Dimension {
    pub(in crate::kernel) const INFINITE: Self = Self(None);

    pub(in crate::kernel) fn of(count: usize) -> Self {
        Self(Some(count.into()))
    }

    /// Whether there are finitely many features.
    pub fn is_finite(&self) -> bool {
        self.0.is_some()
    }

    /// The number, if it fits. Printing gives it in full, and `{:#}` sets its thousands apart.
    pub fn as_u64(&self) -> Option<u64> {
        self.0.as_ref()?.try_into().ok()
    }

    /// The nearest floating-point number, which may be infinity.
    pub fn as_f64(&self) -> f64 {
        let Some(count) = &self.0 else { return f64::INFINITY };
        count.iter_u32_digits().rev().fold(0.0, |high, low| high * 2f64.powi(32) + f64::from(low))
    }

    /// The number's bytes, lowest first.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        self.0.as_ref().map(BigUint::to_bytes_le)
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self(self.0.zip(other.0).map(|(a, b)| a + b))
    }

    pub(in crate::kernel) fn times(self, other: Self) -> Result<Self> {
        Ok(Self(self.0.zip(other.0).map(|(a, b)| limited(a * b)).transpose()?))
    }

    /// How many tuples of `least` to `most` of these features there are.
    pub(in crate::kernel) fn tuples(&self, least: u32, most: u32, ordered: bool) -> Result<Self> {
        let Some(n) = &self.0 else {
            return Ok(if most == 0 { Self::of(1) } else { self.clone() });
        };
        let up_to = |length: u32| match u8::try_from(n) {
            Ok(0) => Ok(BigUint::from(1u8)),
            Ok(1) => Ok(BigUint::from(length) + 1u8),
            _ if !ordered => multisets(n, length),
            _ if (n.bits() - 1) * u64::from(length) > MOST_BITS => Err(too_many()),
            _ => Ok((n.pow(length + 1) - 1u8) / (n - 1u8)),
        };
        let shorter = least.checked_sub(1).map_or(Ok(BigUint::ZERO), up_to)?;
        Ok(Self(Some(up_to(most)? - shorter)))
    }
}

/// C(n + length, length): the monomials in n variables of degree `length` or less.
fn multisets(n: &BigUint, length: u32) -> Result<BigUint> {
    let (steps, base) = match u32::try_from(n) {
        Ok(n) if n < length => (n, length.into()),
        _ => (length, n.clone()),
    };
    if u64::from(steps) > MOST_BITS / 4 {
        return Err(too_many());
    }
    (1..=steps).try_fold(BigUint::from(1u8), |count, step| limited(count * (&base + step) / step))
}

fn limited(count: BigUint) -> Result<BigUint> {
    if count.bits() > MOST_BITS { Err(too_many()) } else { Ok(count) }
}

fn too_many() -> Error {
    Error::TooLarge("the number of features has too many digits to work out".into())
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(count) = &self.0 else { return f.pad("infinite") };
        let digits: Vec<char> = count.to_string().chars().collect();
        let groups: Vec<_> = digits.rchunks(3).rev().map(String::from_iter).collect();
        f.pad(&groups.join(if f.alternate() { "," } else { "" }))
    }
}
