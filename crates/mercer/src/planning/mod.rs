//! Deciding how a table is prepared for a kernel.
//!
//! A [`Recipe`] holds the user's wishes. On a table it gives a [`Plan`], which says what each
//! column is. On the training rows the plan gives a [`Preparation`](crate::Preparation), which the
//! model keeps.

mod cells;
mod default_kernel;
mod kernel_needs;
mod learn;
mod molecules;
mod notices;
mod plan;
mod recognise;
mod role;

pub(crate) use default_kernel::block_kernel;
pub use plan::{Plan, Recipe};
pub use role::{ColumnRole, Role};
