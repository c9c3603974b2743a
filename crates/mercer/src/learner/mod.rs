//! Each learner states its problem to a solver, and makes a model of the answer.

mod any;
mod by_name;
mod class_weights;
mod fit_methods;
mod kind;
mod landmarks;
mod linear;
mod linear_svc;
mod linear_svr;
mod one_against_one;
mod perceptron;
mod probability;
pub(crate) mod remote;
mod ridge;
mod ridge_classifier;
mod scale_notice;
mod sharing;
mod svm;
mod target;
mod training;

pub use any::Learner;
pub use by_name::learner;
pub use class_weights::ClassWeights;
pub use kind::LearnerKind;
pub use linear_svc::LinearSvc;
pub use linear_svr::LinearSvr;
pub(crate) use one_against_one::pairs_of;
pub use perceptron::Perceptron;
pub use ridge::Ridge;
pub use ridge_classifier::RidgeClassifier;
pub(crate) use sharing::{Loan, Sharing};
pub use svm::{NuSvc, NuSvr, OneClass, Svc, Svr};
pub use target::Target;
pub(crate) use training::Training;
