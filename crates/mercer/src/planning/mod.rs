//! Deciding how a table is prepared for a kernel.
//!
//! A [`Recipe`] holds the user's wishes. On a table it gives a [`Plan`], which says what each
//! column is. On the training rows the plan gives a [`Preparation`](crate::Preparation), which the
//! model keeps.

mod kernel_needs;
mod learn;
mod molecules;
mod plan;
mod recognise;
mod role;

pub use plan::{Plan, Recipe};
pub(crate) use recognise::string_kernel;
pub use role::Role;
