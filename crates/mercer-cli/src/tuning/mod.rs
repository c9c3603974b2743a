//! The flags and the reports of cross-validation and of a search.

pub(crate) mod folds;
mod grid;
pub(crate) mod results;

pub(crate) use grid::GridAxis;
