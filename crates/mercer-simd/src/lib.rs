//! Internal to mercer: vectorised tiles, chosen at run time.

mod formula;

pub use formula::{Function, Measure};
