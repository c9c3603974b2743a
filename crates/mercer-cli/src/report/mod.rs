//! Results in words for a person, and in JSON for a program.

pub(crate) mod drift;
pub(crate) mod evaluation;
pub(crate) mod folds;
mod learned;
pub(crate) mod model_json;
mod posterior;
pub(crate) mod search;
pub(crate) mod summary;
