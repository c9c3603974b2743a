//! What `train`, `tune` and `auto` share: the data, what is to be learned from it, and the fit.

mod columns;
mod decisions;
mod grid;
mod job;
mod load;
mod settings;

pub(crate) use columns::{Scale, parse_type, set_role};
pub(crate) use grid::GridAxis;
pub(crate) use job::{Addition, JobArgs, Request};
pub(crate) use settings::{LearnerArgs, class_weights, parse_kernel};
