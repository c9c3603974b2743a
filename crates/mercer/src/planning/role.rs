//! The uses that a column can have.

use crate::data::{Kind, Reason};

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A number.
    Number,
    /// A point in time, which is used as a number.
    Date,
    /// A category: one of a few values that have no order.
    Category,
    /// Free text or a sequence.
    Text,
    /// Structured data of this kind.
    Block(&'static Kind),
    /// Nothing that the kernel sees.
    LeftOut(Reason),
}
