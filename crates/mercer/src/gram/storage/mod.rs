//! Keeping kernel values, so that they need not be computed again.
//!
//! There are two forms: a cache of rows in single precision, and a whole matrix in double. Callers
//! say what they are going to do, and the [`planner`] alone decides which form, if any, they get.

mod cached;
pub(crate) mod planner;
mod shared;
mod stored;

pub(crate) use cached::Cached;
pub(crate) use shared::SharedGrams;
