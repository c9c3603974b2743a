//! What learners take in: numbers, columns of other kinds beside them, and targets.

mod adjacency;
#[cfg(feature = "ndarray")]
mod arrays;
mod block;
#[cfg(test)]
mod block_tests;
mod buffer;
mod column;
mod graphs;
mod labels;
mod matrix;
mod molecule;
mod objects;
mod preparation;
mod row;
mod samples;
mod series;
mod shape;
mod strings;
mod table;
mod target;

pub(crate) use adjacency::Adjacency;
pub use block::{AnyBlock, Kind};
pub(crate) use block::{Block, KINDS};
pub use buffer::Buffer;
pub use column::{ColumnType, Declared, TableColumn, Values, iso_date};
pub(crate) use graphs::GRAPHS;
pub use graphs::{Graph, Graphs};
pub use labels::{Label, Labels};
pub use matrix::Matrix;
pub(crate) use molecule::Molecule;
pub use objects::Objects;
pub use preparation::{Added, Curve, Cycle, Scaler, Wave};
pub use preparation::{Affine, Indexed, Input, InputColumn, Preparation, Reason, Scaling, Step};
pub use preparation::{Findings, MissingSpellings, Reading, Vocabulary};
pub(crate) use preparation::{Spread, distinct_ranks, weighted};
pub(crate) use row::Entries;
pub use row::Row;
pub use samples::{Field, Place, Samples};
pub(crate) use series::SERIES;
pub use series::Series;
pub use shape::Shape;
pub use strings::Strings;
pub(crate) use strings::TEXT;
pub use table::{Origin, Table, choose_column, loose_key, numbers_of};
pub use target::Target;

/// The row numbers `0..count`, in the form that Gram matrices take.
pub(crate) fn all_rows(count: usize) -> Vec<u32> {
    (0..count as u32).collect()
}

/// The items of `all` at `positions`, in that order.
pub(crate) fn pick<T: Copy>(all: &[T], positions: &[u32]) -> Vec<T> {
    positions.iter().map(|&at| all[at as usize]).collect()
}
