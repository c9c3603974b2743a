//! Which instruction set to use: the widest that the processor has, unless `MERCER_SIMD` says.

use std::sync::OnceLock;

use fearless_simd::Level;

const SWITCH: &str = "MERCER_SIMD";

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Portable(fearless_simd::Fallback),
}

/// Runs `$body` with `$simd` as the token of `$isa`, compiled for that instruction set.
///
/// Whatever the body calls must be `#[inline(always)]`, or it is compiled for the baseline.
macro_rules! with_simd {
    ($isa:expr, $simd:ident => $body:expr) => {
        match $isa {
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx512($simd) => $crate::isa::with_simd!(@run $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx2($simd) => $crate::isa::with_simd!(@run $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Isa::Neon($simd) => $crate::isa::with_simd!(@run $simd, $body),
            $crate::Isa::Portable($simd) => $crate::isa::with_simd!(@run $simd, $body),
        }
    };
    (@run $simd:ident, $body:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
    };
}
pub(crate) use with_simd;

impl PartialEq for Isa {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Isa {
    /// Those that this processor has, the widest first.
    pub fn available() -> Vec<Self> {
        let mut sets = Vec::new();
        #[cfg(target_arch = "x86_64")]
        sets.extend(Level::new().as_avx512().map(Self::Avx512));
        #[cfg(target_arch = "x86_64")]
        sets.extend(Level::new().as_avx2().map(Self::Avx2));
        #[cfg(target_arch = "aarch64")]
        sets.extend(Level::new().as_neon().map(Self::Neon));
        sets.push(Self::Portable(fearless_simd::Fallback::new()));
        sets
    }

    /// The one to use, or what is wrong with `MERCER_SIMD`.
    pub fn chosen() -> Result<Self, &'static str> {
        static CHOSEN: OnceLock<Result<Isa, String>> = OnceLock::new();
        let choose = || Self::named(&std::env::var(SWITCH).unwrap_or_default());
        CHOSEN.get_or_init(choose).as_ref().copied().map_err(String::as_str)
    }

    /// As [`Isa::chosen`], with the portable set if `MERCER_SIMD` is wrong.
    pub fn current() -> Self {
        Self::chosen().unwrap_or(Self::Portable(fearless_simd::Fallback::new()))
    }

    fn named(name: &str) -> Result<Self, String> {
        let sets = Self::available();
        let found =
            sets.iter().find(|set| name.is_empty() || set.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = sets.iter().map(|set| set.name()).collect();
            format!(
                "must be unset or, on this processor, one of {}, not {name:?}",
                names.join(", ")
            )
        })
    }

    /// The name that `MERCER_SIMD` takes.
    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            Self::Portable(_) => "portable",
        }
    }

    /// The bytes in one vector.
    pub(crate) fn vector_bytes(self) -> usize {
        fn bytes<S: fearless_simd::Simd>(_: S) -> usize {
            <S::u8s as fearless_simd::SimdBase<S>>::LEN
        }
        with_simd!(self, simd => bytes(simd))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_switch_picks_a_set_or_lists_them() {
        assert_eq!(Isa::named("").unwrap().name(), Isa::available()[0].name());
        assert_eq!(Isa::named("Portable").unwrap().name(), "portable");
        assert!(Isa::named("mmx").unwrap_err().contains("portable, not \"mmx\""));
    }
}
