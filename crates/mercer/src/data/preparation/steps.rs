//! What a preparation does to each column, as plain data.

use super::{Added, Scaler};
use crate::data::{Kind, TEXT};

/// The kind of data that a model was trained on.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// A table.
    Table {
        /// Every column of the file in order, the target among them. The samples have the numbers
        /// and indicators in this order, and then the other columns.
        columns: Vec<InputColumn>,
        /// Whether the names are the file's own.
        has_header: bool,
    },
    /// A LIBSVM file.
    Indexed(Indexed),
}

/// What is known of the LIBSVM file that a model was trained on.
#[derive(Clone, Debug, PartialEq)]
pub struct Indexed {
    /// The index, 0 or 1, that the file gave to column 0.
    pub base: u32,
    /// The number of columns.
    pub width: usize,
    /// The scaling of the columns that varied, in order, the others becoming 0. `None` leaves the
    /// rows as they are.
    pub scales: Option<Vec<(u32, Scaler)>>,
}

/// A column of the training table.
#[derive(Clone, Debug, PartialEq)]
pub struct InputColumn {
    /// Its name in the file.
    pub name: String,
    /// What becomes of it.
    pub step: Step,
}

/// What becomes of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// A column of numbers, and then any that are added to it.
    Number {
        /// The value that a missing value takes before it is scaled. Without one, a missing value
        /// is an error.
        fill: Option<f64>,
        /// The scaling.
        scaler: Scaler,
        /// Whether the numbers are dates, as days since 1970.
        is_date: bool,
        /// The columns that are derived from the raw value.
        added: Vec<Added>,
    },
    /// A column of 0 and 1 for each of these categories. A missing value or a new category has only
    /// 0s.
    Category(Vec<String>),
    /// A column of strings, in which a missing value is the empty string.
    Text,
    /// A column of structured data, as it is.
    Block(&'static Kind),
    /// Nothing: the kernel does not see it, and later files need not have it.
    LeftOut(Reason),
}

/// Why a column is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It is what the model predicts.
    Target,
    /// It holds the weights of the rows.
    Weights,
    /// The user said so.
    Dropped,
    /// It names or counts the rows.
    Identifier,
    /// It has one value, or none.
    Constant,
    /// The kernel has no use for it.
    Unused,
}

impl Input {
    /// The scaling of column `index` of the prepared numbers.
    pub(super) fn scaler(&self, index: usize) -> Scaler {
        let columns = match self {
            Self::Indexed(indexed) => return indexed.scaler(index),
            Self::Table { columns, .. } => columns,
        };
        let mut end = 0;
        let holder = columns.iter().find(|column| {
            end += column.step.width();
            index < end
        });
        match holder.map(|column| &column.step) {
            Some(Step::Number { scaler, added, .. }) if end - index > added.len() => scaler.clone(),
            _ => Scaler::IDENTITY,
        }
    }
}

impl Step {
    /// How many columns of numbers it makes.
    pub fn width(&self) -> usize {
        match self {
            Self::Number { added, .. } => 1 + added.len(),
            Self::Category(levels) => levels.len(),
            Self::Text | Self::Block(_) | Self::LeftOut(_) => 0,
        }
    }

    /// The kind of the column that it makes, if that is not numbers.
    pub fn kind(&self) -> Option<&'static Kind> {
        match self {
            Self::Text => Some(&TEXT),
            Self::Block(kind) => Some(kind),
            Self::Number { .. } | Self::Category(_) | Self::LeftOut(_) => None,
        }
    }

    /// Whether the kernel sees the column.
    pub fn is_used(&self) -> bool {
        !matches!(self, Self::LeftOut(_))
    }
}
