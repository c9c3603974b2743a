//! Keeping kernel values, so that they need not be computed again.
//!
//! There are three forms: a cache of rows in single precision, the blocks of small classes likewise,
//! and a whole matrix in double. Callers say what they are going to do, and the [`planner`] alone
//! decides which form, if any, they get.

mod blocks;
mod cached;
mod kept;
pub(crate) mod planner;
mod shared;
mod stored;

pub(crate) use blocks::ClassBlocks;
pub(crate) use cached::Cached;
pub(crate) use shared::SharedGrams;
