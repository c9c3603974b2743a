//! Each learner states its problem to a solver, and makes a model of the answer.

mod kind;
mod training;

pub use kind::{LearnerKind, Target};
pub use training::ClassWeights;
pub(crate) use training::Training;
