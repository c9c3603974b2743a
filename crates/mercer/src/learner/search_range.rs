//! Whether a search may vary a parameter, and over which values.

use std::ops::RangeInclusive;

/// How a search treats a parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Search {
    /// It leaves the parameter alone.
    Never,
    /// It tries the values that the user lists.
    Listed,
    /// As `Listed`, and without a list it tries this range. A learner has at most one such.
    Automatic(SearchRange),
}

/// Values that double from one step to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchRange {
    /// What step 0 is, and what it is that doubles.
    pub scale: Scale,
    /// The steps of the first round, of which every second one is taken.
    pub start: RangeInclusive<i32>,
    /// The steps that the search may widen to.
    pub limits: RangeInclusive<i32>,
}

/// How a parameter's best value follows the size of the kernel's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Doubling the kernel is the same as doubling the parameter, so step 0 is 1 / k(x, x).
    AgainstKernel,
    /// Doubling the kernel is the same as halving the parameter, so step 0 is k(x, x).
    WithKernel,
    /// A share, which has to stay under 1. Its odds double, and are 1 to 4 at step 0.
    Odds,
}

impl SearchRange {
    /// The exponent at step 0, where k(x, x) is about 2 to the power `kernel_exponent`.
    pub fn centre(&self, kernel_exponent: i32) -> i32 {
        match self.scale {
            Scale::AgainstKernel => -kernel_exponent,
            Scale::WithKernel => kernel_exponent,
            Scale::Odds => -2,
        }
    }

    /// The parameter's value at this exponent, which is the centre's plus the step.
    pub fn value(&self, exponent: i32) -> f64 {
        let power = 2f64.powi(exponent);
        match self.scale {
            Scale::AgainstKernel | Scale::WithKernel => power,
            Scale::Odds => (1e4 * power / (1.0 + power)).round() / 1e4,
        }
    }
}
