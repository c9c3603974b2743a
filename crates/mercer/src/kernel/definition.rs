//! What a named kernel says about itself. Everything else that knows kernels reads this.
//!
//! No field has a default, so a new kernel does not compile until it has answered every question.

use super::arguments::Arguments;
use super::features::Features;
use super::parameter::Parameter;
use super::routine::Routine;
use crate::Result;
use crate::data::Kind;

/// One of the kernels that `leaves` lists.
pub(super) struct Definition {
    /// Its names in an expression. It prints with the first.
    pub(super) names: &'static [&'static str],
    /// In the order in which they print and are checked.
    pub(super) parameters: &'static [Parameter],
    /// Refuses values that are each in range, but do not go together.
    pub(super) check: fn(&Arguments) -> Result<()>,
    pub(super) reads: Reads,
    /// If `length_scale=[…]` may give each column a length, the setting at which that length is 1.
    pub(super) unit_length: Option<(&'static str, f64)>,
    pub(super) definiteness: fn(&Arguments) -> Definiteness,
    /// Only a resolved kernel is asked.
    pub(super) routine: fn(&Arguments) -> Routine,
    /// Only a resolved kernel is asked, and not on rows where it is known to be indefinite.
    pub(super) features: fn(&Arguments) -> Result<Features>,
}

/// What a kernel compares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reads {
    /// All the columns of numbers.
    Numbers,
    /// All the columns of numbers, which must have no negative value and so must not be centred.
    Histograms,
    /// All the columns of numbers, which may have any sign, but whose zeros mean absence and so must
    /// not be centred either.
    Fingerprints,
    /// The one column of this kind.
    One(&'static Kind),
}

/// What is known about a kernel's Gram matrices. A kernel is valid where they are all positive
/// semi-definite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Definiteness {
    /// Positive definite on distinct rows, so it separates any labelling of them.
    Strict,
    /// Positive semi-definite.
    Semi,
    /// Positive semi-definite on one column, and indefinite on more.
    OnOneColumn,
    /// Some rows give a negative eigenvalue.
    Indefinite,
}
