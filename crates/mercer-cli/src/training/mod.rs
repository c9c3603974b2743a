//! The flags that `train` and `tune` share: the data, and what is to be learned from it.

mod columns;
mod decisions;
mod load;
mod settings;

pub(crate) use columns::{Scale, parse_type, set_role};
pub(crate) use decisions::DecisionArgs;
pub(crate) use load::DataArgs;
pub(crate) use settings::{LearnerArgs, class_weights, parse_kernel};
