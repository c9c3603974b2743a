//! Any learner as one type, for programs that choose among them at run time.

use super::svm::Svm;
use super::{
    LinearSvc, LinearSvr, NuSvc, NuSvr, OneClass, Perceptron, Ridge, RidgeClassifier, Svc, Svr,
};
use crate::{Model, Result, Samples, Target};

macro_rules! learners {
    ($($name:ident),*) => {
        /// Any of the learners, each of which converts into it.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum Learner {
            $(
                #[doc = concat!("See [`", stringify!($name), "`].")]
                $name($name),
            )*
        }

        $(
            impl From<$name> for Learner {
                fn from(learner: $name) -> Self {
                    Self::$name(learner)
                }
            }
        )*

        impl Learner {
            /// Learns `y` from the rows `x`, each counting as many times as its weight.
            pub fn fit(
                &self,
                x: impl Into<Samples>,
                y: &Target,
                weights: Option<&[f64]>,
            ) -> Result<Model> {
                match self {
                    $(Self::$name(learner) => learner.train(x.into(), y, weights),)*
                }
            }
        }
    };
}

learners!(
    Svc,
    NuSvc,
    Svr,
    NuSvr,
    OneClass,
    Ridge,
    RidgeClassifier,
    Perceptron,
    LinearSvc,
    LinearSvr
);

impl Learner {
    /// Starts a kernel SVM from an earlier model of the same rows. Other learners start afresh.
    #[must_use]
    pub fn warm_start(mut self, earlier: &Model) -> Self {
        if let Some(svm) = self.svm_mut() {
            svm.start = Some(earlier.clone());
        }
        self
    }

    /// The settings of a kernel SVM.
    pub(crate) fn svm_mut(&mut self) -> Option<&mut Svm> {
        match self {
            Self::Svc(Svc(svm))
            | Self::NuSvc(NuSvc(svm))
            | Self::Svr(Svr(svm))
            | Self::NuSvr(NuSvr(svm))
            | Self::OneClass(OneClass(svm)) => Some(svm),
            _ => None,
        }
    }
}
