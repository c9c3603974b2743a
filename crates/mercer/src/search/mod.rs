//! Cross-validation, and searches over a learner's settings.

mod folds;

pub use folds::{Folds, Split};
