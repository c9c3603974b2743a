//! What learners take in: numbers, strings, both at once, and labels.

#[cfg(feature = "ndarray")]
mod arrays;
mod buffer;
mod column;
mod labels;
mod matrix;
mod preparation;
mod row;
mod samples;
mod strings;
mod table;

pub use buffer::Buffer;
pub use column::{ColumnType, Declared, TableColumn, Values, iso_date};
pub use labels::{Label, Labels};
pub use matrix::Matrix;
pub use preparation::{Affine, Indexed, Input, InputColumn, Preparation, Reason, Scaling, Step};
pub use preparation::{Findings, MissingSpellings, Reading, Vocabulary};
pub(crate) use preparation::{Spread, listed};
pub(crate) use row::Entries;
pub use row::Row;
pub use samples::{Field, Place, Samples};
pub use strings::Strings;
pub use table::{Origin, Table, choose_column, loose_key, numbers_of};

/// The row numbers `0..count`, in the form that Gram matrices take.
pub(crate) fn all_rows(count: usize) -> Vec<u32> {
    (0..count as u32).collect()
}
