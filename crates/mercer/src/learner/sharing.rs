//! What a learner can take over from the other fits of a search.

use std::sync::Arc;

use super::svm::{Formulation, Svm};
use super::{Learner, NuSvc, NuSvr, OneClass, Ridge, Svc, Svr};
use crate::gram::Gram;
use crate::solver::least_squares::Spectrum;
use crate::{Kernel, Options};

/// What a search lends to one fit.
#[derive(Clone)]
pub(crate) struct Loan {
    /// The learner's kernel on the samples that it is given.
    pub(crate) gram: Arc<dyn Gram>,
    pub(crate) spectrum: Option<Arc<Spectrum>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Sharing<'a> {
    /// Kernel values, and an earlier solution.
    Svm(&'a Svm),
    /// Kernel values, and their eigendecomposition.
    Ridge(&'a Ridge),
    /// The learner has no Gram matrix, or a row of weight 0 is not the same to it as no row.
    Nothing,
}

impl<'a> Sharing<'a> {
    pub(crate) fn kernel(self) -> Option<&'a Kernel> {
        match self {
            Self::Svm(svm) => Some(&svm.kernel),
            Self::Ridge(ridge) => Some(&ridge.kernel),
            Self::Nothing => None,
        }
    }

    /// Whether the two differ only in the strength of their penalty.
    pub(crate) fn is_on_one_path_with(self, other: Self) -> bool {
        use Formulation::{NuSvr, Svr};
        match (self, other) {
            (Self::Svm(a), Self::Svm(b)) => {
                let same_problem = match (a.formulation, b.formulation) {
                    (Svr { epsilon: a, .. }, Svr { epsilon: b, .. }) => a == b,
                    (NuSvr { nu: a, .. }, NuSvr { nu: b, .. }) => a == b,
                    (a, b) => a.kind() == b.kind(),
                };
                // A fit that is cut short, or has several optima, depends on where it starts.
                let ends_alike = |svm: &Svm| {
                    svm.max_iter.is_none() && svm.tol <= 0.01 && svm.kernel.has_one_optimum()
                };
                same_problem
                    && (&a.kernel, &a.class_weights) == (&b.kernel, &b.class_weights)
                    && ends_alike(a)
                    && ends_alike(b)
            }
            (Self::Ridge(a), Self::Ridge(b)) => a.kernel == b.kernel,
            _ => false,
        }
    }

    /// Paths run from the easy end, where the penalty is strong, to the hard one.
    pub(crate) fn place_on_path(self) -> f64 {
        use Formulation::{NuSvc, NuSvr, OneClass, Svc, Svr};
        match self {
            Self::Svm(svm) => match svm.formulation {
                Svc { c } | Svr { c, .. } | NuSvr { c, .. } => c,
                NuSvc { nu } | OneClass { nu } => -nu,
            },
            Self::Ridge(_) | Self::Nothing => 0.0,
        }
    }
}

macro_rules! options_of {
    ($learner:expr, $($borrow:tt)+) => {
        match $learner {
            Self::Svc(learner) => $($borrow)+ learner.0.options,
            Self::NuSvc(learner) => $($borrow)+ learner.0.options,
            Self::Svr(learner) => $($borrow)+ learner.0.options,
            Self::NuSvr(learner) => $($borrow)+ learner.0.options,
            Self::OneClass(learner) => $($borrow)+ learner.0.options,
            Self::Ridge(learner) => $($borrow)+ learner.options,
            Self::RidgeClassifier(learner) => $($borrow)+ learner.ridge.options,
            Self::Perceptron(learner) => $($borrow)+ learner.options,
            Self::LinearSvc(learner) => $($borrow)+ learner.linear.options,
            Self::LinearSvr(learner) => $($borrow)+ learner.linear.options,
        }
    };
}

impl Learner {
    pub(crate) fn sharing(&self) -> Sharing<'_> {
        let sharing = match self {
            Self::Svc(learner) => Sharing::Svm(&learner.0),
            Self::NuSvc(learner) => Sharing::Svm(&learner.0),
            Self::Svr(learner) => Sharing::Svm(&learner.0),
            Self::NuSvr(learner) => Sharing::Svm(&learner.0),
            Self::OneClass(learner) => Sharing::Svm(&learner.0),
            Self::Ridge(learner) => Sharing::Ridge(learner),
            Self::RidgeClassifier(learner) => Sharing::Ridge(&learner.ridge),
            Self::Perceptron(_) | Self::LinearSvc(_) | Self::LinearSvr(_) => Sharing::Nothing,
        };
        match sharing {
            Sharing::Svm(svm) if svm.landmarks.is_some() => Sharing::Nothing,
            Sharing::Ridge(ridge) if ridge.landmarks.is_some() => Sharing::Nothing,
            exact => exact,
        }
    }

    /// Whether the rows have a column for each other, so that none can be taken out of them.
    pub(crate) fn is_precomputed(&self) -> bool {
        let kernel = match self {
            Self::Svc(Svc(svm))
            | Self::NuSvc(NuSvc(svm))
            | Self::Svr(Svr(svm))
            | Self::NuSvr(NuSvr(svm))
            | Self::OneClass(OneClass(svm)) => &svm.kernel,
            Self::Ridge(learner) => &learner.kernel,
            Self::RidgeClassifier(learner) => &learner.ridge.kernel,
            Self::Perceptron(learner) => &learner.kernel,
            Self::LinearSvc(_) | Self::LinearSvr(_) => return false,
        };
        *kernel == Kernel::precomputed()
    }

    pub(crate) fn settings(&self) -> &Options {
        options_of!(self, &)
    }

    pub(crate) fn settings_mut(&mut self) -> &mut Options {
        options_of!(self, &mut)
    }
}
