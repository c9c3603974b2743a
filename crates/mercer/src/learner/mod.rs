//! Each learner states its problem to a solver, and makes a model of the answer.

mod any;
mod by_name;
mod kind;
mod landmarks;
mod linear;
mod linear_svc;
mod linear_svr;
mod perceptron;
mod probability;
pub(crate) mod remote;
mod ridge;
mod ridge_classifier;
mod scale_notice;
mod sharing;
pub(crate) mod svm;
mod training;

pub use any::Learner;
pub use by_name::learner;
pub use kind::{LearnerKind, Target};
pub use linear_svc::LinearSvc;
pub use linear_svr::LinearSvr;
pub use perceptron::Perceptron;
pub use ridge::Ridge;
pub use ridge_classifier::RidgeClassifier;
pub(crate) use sharing::{Loan, Sharing};
pub use svm::{NuSvc, NuSvr, OneClass, Svc, Svr};
pub use training::ClassWeights;
pub(crate) use training::Training;
