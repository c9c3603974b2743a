//! The list of learners, and their names. It lies below `model`, whose record names its learner.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// Hands the list of learners to the macro `$then`.
///
/// A line has a kind, the name that model files and `--learner` know it by, and one builder for each
/// of its tasks, as `module::Type` inside `learner`.
macro_rules! with_every_learner {
    ($then:ident) => {
        $then! {
            /// The support vector classifier, with a soft or a hard margin.
            Svc "svc" => svm::Svc;
            /// The ν support vector classifier.
            NuSvc "nu-svc" => svm::NuSvc;
            /// ε support vector regression.
            Svr "svr" => svm::Svr;
            /// ν support vector regression.
            NuSvr "nu-svr" => svm::NuSvr;
            /// The one-class SVM.
            OneClass "one-class" => svm::OneClass;
            /// Kernel least squares, for regression or classification.
            Ridge "ridge" => ridge::Ridge, ridge_classifier::RidgeClassifier;
            /// The kernel perceptron.
            Perceptron "perceptron" => perceptron::Perceptron;
            /// The linear classifier that keeps w itself.
            LinearSvc "linear-svc" => linear_svc::LinearSvc;
            /// The linear regressor that keeps w itself.
            LinearSvr "linear-svr" => linear_svr::LinearSvr;
            /// The learners that learn their own kernel.
            Auto "auto" => auto::AutoClassifier, auto::AutoRegressor;
            /// Kernel principal component analysis.
            Pca "pca" => kernel_pca::KernelPca;
            /// Nyström features.
            Nystroem "nystroem" => nystroem::Nystroem;
            /// The Gaussian processes.
            GaussianProcess "gp" => gaussian_process::GaussianProcessRegressor,
                gaussian_process::GaussianProcessClassifier;
        }
    };
}
pub(crate) use with_every_learner;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $name:literal => $($builder:path),+;)*) => {
        /// Which learner made a model.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum LearnerKind {
            $($(#[$doc])* $kind,)*
        }

        impl LearnerKind {
            /// Every kind.
            #[doc(hidden)]
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The name of each of [`LearnerKind::ALL`].
            #[doc(hidden)]
            pub const NAMES: &[&str] = &[$($name),*];
        }
    };
}
with_every_learner!(kinds);

impl LearnerKind {
    /// The name, as it is displayed.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// The name that `--learner` takes, such as `nu-svc`.
impl fmt::Display for LearnerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for LearnerKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name).ok_or_else(|| {
            let expected = format!("one of {}", Self::NAMES.join(", "));
            Error::parameter("learner", &expected, format!("{name:?}"))
        })
    }
}
