//! What `train` and `tune` share: the data and what is to be learned from it.

mod columns;
mod dataset;
mod load;
mod settings;
mod target;

pub(crate) use dataset::{Dataset, Prepared};
pub(crate) use load::DataArgs;
pub(crate) use settings::LearnerArgs;
