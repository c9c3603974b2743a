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

/// How a column is used, whatever it looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColumnRole {
    /// As a number. A target is then one for regression.
    Number,
    /// As days since 1970.
    Date,
    /// As one of several kinds, in no order. A target then holds classes.
    Category,
    /// As free text or a sequence, which a string kernel compares.
    Text,
}

impl ColumnRole {
    pub(crate) fn in_recipe(self) -> Role {
        match self {
            Self::Number => Role::Number,
            Self::Date => Role::Date,
            Self::Category => Role::Category,
            Self::Text => Role::Text,
        }
    }
}
