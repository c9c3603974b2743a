//! Each learner describes itself, states its problem to a solver, and returns the functions found.

// What a learner is.
mod about;
mod advice;
mod any;
mod checks;
mod constant;
mod fitted;
mod methods;
mod search_range;
mod settings;
mod sharing;
mod spec;
mod training;

// What several learners use.
mod class_weights;
mod held_out;
mod landmarks;
mod linear;
mod one_vs_one;
mod probability;
pub(crate) mod remote;
mod scale_notice;

// The learners.
mod auto;
mod gaussian_process;
mod kernel_pca;
mod linear_svc;
mod linear_svr;
mod nystroem;
mod perceptron;
mod ridge;
mod ridge_classifier;
mod svm;

pub use about::{About, BasisKind, KernelSource};
pub use any::{Learner, builders, learner};
pub use checks::check_weights;
pub use class_weights::ClassWeights;
use fitted::Fitted;
pub use gaussian_process::Prior;
pub use held_out::HeldOut;
pub(crate) use one_vs_one::pairs_of;
pub use search_range::{Scale, Search, SearchRange};
use settings::Settings;
pub(crate) use sharing::SharedWork;
use sharing::Sharing;
pub use spec::{Domain, Spec};
use training::Training;

use crate::Result;
use crate::context::Context;

/// All that a learner has to state. It is a struct around [`Settings`], with a line in the list in
/// `learner_kind.rs`.
trait Learn {
    /// What the command, the searches, the model's record and Python know of it.
    const ABOUT: About;

    /// Fits the functions. The parameters and the target have been checked against `ABOUT`, and
    /// this runs inside the thread pool.
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted>;

    /// What it can take over from the other fits of a search. With `None`, which is always right,
    /// each fit gets a copy of its own rows and works alone.
    fn sharing(&self) -> Option<Sharing> {
        None
    }
}
