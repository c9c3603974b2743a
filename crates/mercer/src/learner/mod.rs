//! Each learner states its problem to a solver, and makes a model of the answer.

mod kind;
mod landmarks;
mod linear;
mod linear_svc;
mod linear_svr;
mod perceptron;
pub(crate) mod remote;
mod ridge;
mod ridge_classifier;
mod training;

pub use kind::{LearnerKind, Target};
pub use linear_svc::LinearSvc;
pub use linear_svr::LinearSvr;
pub use perceptron::Perceptron;
pub use ridge::Ridge;
pub use ridge_classifier::RidgeClassifier;
pub use training::ClassWeights;
pub(crate) use training::Training;
