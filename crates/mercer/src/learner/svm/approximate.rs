//! The SVMs that can be fitted on landmarks, and the loss that each then has.

use super::{Formulation, OneClass, Svc, Svm, Svr};
use crate::learner::Training;
use crate::learner::landmarks::{self, Aim};
use crate::model::{Head, Parameters};
use crate::solver::watch::Limits;
use crate::{Error, Model, Result, Target};

macro_rules! takes_landmarks {
    ($($name:ident: $loss:literal),*) => {$(
        impl $name {
            /// Fits an approximate model on this many of the rows, drawn at random, in time that
            /// grows with rows × landmarks.
            #[doc = $loss]
            pub fn landmarks(mut self, count: usize) -> Self {
                self.0.landmarks = Some(count);
                self
            }
        }
    )*};
}

takes_landmarks!(
    Svc: "The hinge loss is then squared, and C has to be finite.",
    Svr: "The ε-insensitive loss is then squared, and C has to be finite.",
    OneClass: "The hinge loss is then rounded at its corner."
);

impl Svm {
    pub(super) fn fit_on_landmarks(
        &self,
        count: usize,
        training: Training,
        y: &Target,
        head: Head,
        parameters: Parameters,
    ) -> Result<Model> {
        let targets;
        let aim = match self.formulation {
            Formulation::Svc { c: f64::INFINITY } | Formulation::Svr { c: f64::INFINITY, .. } => {
                return Err(Error::parameter("C", "finite for a fit on landmarks", "inf"));
            }
            Formulation::Svc { c } => Aim::Classes { y: y.labels()?, c },
            Formulation::Svr { c, epsilon } => {
                targets = [y.single()?];
                Aim::Values { targets: &targets, costs: vec![c], epsilon, intercept: true }
            }
            Formulation::OneClass { nu } => Aim::Outliers { nu },
            Formulation::NuSvc { .. } | Formulation::NuSvr { .. } => {
                unreachable!("their builders cannot set landmarks")
            }
        };
        let limits = Limits { tol: self.tol, max_iter: self.max_iter.unwrap_or(1000) };
        landmarks::fit(training, (count, aim, limits), (self.formulation.kind(), parameters), head)
    }
}
