//! Optimisers. They see the data only through a [`Gram`](crate::gram::Gram).

mod control;
mod report;

pub(crate) use control::Control;
pub use report::{Report, Status};
