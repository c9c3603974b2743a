//! The five kernel SVMs: how each describes itself, and how users build it.

use super::{Formulation, Svm};
use crate::context::Context;
use crate::learner::methods::{fits_classes, fits_numbers, setters};
use crate::learner::spec::{C, CLASS_WEIGHT, LANDMARKS, number, optional, positive, switch};
use crate::learner::{
    About, BasisKind, Domain, Fitted, KernelSource, Learn, Settings, Sharing, Spec, Training,
};
use crate::learner::{Scale, SearchRange};
use crate::model::Task;
use crate::{Kernel, Learner, LearnerKind, Model, Result, Samples, Target};

/// Infinity asks for a hard margin, or for a tube that holds every row.
const C_OR_HARD: Spec = C.within(Domain::PositiveOrInfinite);
const NU: Spec = number("nu", Domain::Share, 0.5);
const NU_RANGE: SearchRange = SearchRange { scale: Scale::Odds, start: -4..=2, limits: -10..=6 };
const EPSILON: Spec = number("epsilon", Domain::NonNegative, 0.1).listed();
const TOL: Spec = positive("tol", 1e-3);
const MAX_ITER: Spec = optional("max_iter", Domain::Count(0));
/// A model's head shows whether it has probabilities.
const PROBABILITY: Spec = switch("probability", false).unrecorded();

/// The support vector classifier. More than two classes are trained one against one.
///
/// ```
/// use mercer::{Kernel, Matrix, Svc};
///
/// let x = Matrix::from_rows(&[[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]])?;
/// let model = Svc::new(Kernel::rbf(0.5)).c(10.0).fit(&x, &["same", "same", "odd", "odd"])?;
/// assert_eq!(model.predict(&x)?, ["same", "same", "odd", "odd"]);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Svc(pub(in crate::learner) Settings);

/// The ν support vector classifier, whose parameter bounds the share of margin errors.
#[derive(Clone, Debug)]
#[must_use]
pub struct NuSvc(pub(in crate::learner) Settings);

/// Support vector regression, in which errors up to ε cost nothing.
#[derive(Clone, Debug)]
#[must_use]
pub struct Svr(pub(in crate::learner) Settings);

/// Support vector regression that finds its own ε, given the share of rows outside the tube.
#[derive(Clone, Debug)]
#[must_use]
pub struct NuSvr(pub(in crate::learner) Settings);

/// The one-class SVM, which learns where rows are ordinary and flags the rest as outliers.
#[derive(Clone, Debug)]
#[must_use]
pub struct OneClass(pub(in crate::learner) Settings);

/// Describes an SVM by its task and parameters, and says which of them make its [`Formulation`].
macro_rules! svm {
    ($name:ident { $($field:ident: $parameter:literal),* }, $task:expr, $parameters:expr) => {
        impl Learn for $name {
            const ABOUT: About = About {
                kind: LearnerKind::$name,
                task: $task,
                kernel: KernelSource::Given,
                basis: BasisKind::SupportVectors,
                has_margin: matches!($task, Task::Classify),
                always_has_probabilities: false,
                takes_several_targets: false,
                fits_pairs: matches!($task, Task::Classify),
                parameters: &$parameters,
            };

            fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
                self.svm().fit(data, context)
            }

            fn sharing(&self) -> Option<Sharing> {
                self.svm().sharing(&self.0.kernel)
            }
        }

        impl $name {
            /// The learner with this kernel and its default parameters.
            pub fn new(kernel: Kernel) -> Self {
                Self(Settings::new(&Self::ABOUT, kernel))
            }

            setters! {
                /// The violation of the optimality conditions at which to stop. The default is
                /// 0.001. Where the function's values are small, the fit stops at less.
                tol(tol: f64) => "tol";
                /// The most updates of two variables for each decision function. The default is
                /// 2,000 for each row, and at least ten million. On landmarks it is the most steps,
                /// by default 1,000.
                max_iter(max_iter: u64) => "max_iter";
            }

            /// Starts from an earlier model of the same rows. That changes the time, not the answer.
            pub fn warm_start(mut self, earlier: &Model) -> Self {
                self.0.start = Some(earlier.clone());
                self
            }

            fn svm(&self) -> Svm {
                Svm::new(Formulation::$name { $($field: self.0.number($parameter)),* }, &self.0)
            }
        }
    };
}

svm!(
    Svc { c: "C" },
    Task::Classify,
    [C_OR_HARD, TOL, MAX_ITER, CLASS_WEIGHT, PROBABILITY, LANDMARKS]
);
svm!(
    NuSvc { nu: "nu" },
    Task::Classify,
    [NU.searched(NU_RANGE), TOL, MAX_ITER, CLASS_WEIGHT, PROBABILITY]
);
svm!(
    Svr { c: "C", epsilon: "epsilon" },
    Task::Regress,
    [C_OR_HARD, EPSILON, TOL, MAX_ITER, PROBABILITY, LANDMARKS]
);
svm!(NuSvr { c: "C", nu: "nu" }, Task::Regress, [C, NU.listed(), TOL, MAX_ITER, PROBABILITY]);
svm!(OneClass { nu: "nu" }, Task::Detect, [NU, TOL, MAX_ITER, PROBABILITY, LANDMARKS]);

macro_rules! classifier {
    () => {
        setters! {
            /// Whether to learn [probabilities](Model::probabilities) too, by Platt's method on
            /// four folds. The model then predicts the most probable class.
            probability(probability: bool) => "probability";
        }

        fits_classes!(
            class_weights: "How much an error on each class counts.",
            fit_weighted: "As `fit`, with a row of weight 3 counting as three rows."
        );
    };
}

macro_rules! regressor {
    () => {
        setters! {
            /// Whether to cross-validate the scale of the errors, which LIBSVM's model files hold.
            #[doc(hidden)]
            probability(probability: bool) => "probability";
        }

        fits_numbers!(fit_weighted: "As `fit`, with a row of weight 3 counting as three rows.");
    };
}

impl Svc {
    setters! {
        /// The cost of a margin error. The default is 1, and infinity asks for a hard margin.
        c(c: f64) => "C";
        /// Fits an approximate model on this many of the rows, drawn at random, in time that grows
        /// with rows × landmarks. The hinge loss is then squared, and C has to be finite.
        landmarks(count: usize) => "landmarks";
    }

    classifier!();
}

impl NuSvc {
    setters! {
        /// The largest share of margin errors, and the least of support vectors. The default is 0.5.
        nu(nu: f64) => "nu";
    }

    classifier!();
}

impl Svr {
    setters! {
        /// The cost of each unit of error beyond ε. The default is 1.
        c(c: f64) => "C";
        /// The half-width of the tube. The default is 0.1.
        epsilon(epsilon: f64) => "epsilon";
        /// Fits an approximate model on this many of the rows, drawn at random, in time that grows
        /// with rows × landmarks. The ε-insensitive loss is then squared, and C has to be finite.
        landmarks(count: usize) => "landmarks";
    }

    regressor!();
}

impl NuSvr {
    setters! {
        /// The cost of each unit of error beyond the tube. The default is 1.
        c(c: f64) => "C";
        /// The largest share of rows outside the tube. The default is 0.5.
        nu(nu: f64) => "nu";
    }

    regressor!();
}

impl OneClass {
    setters! {
        /// The largest share of training rows that are outliers. The default is 0.5.
        nu(nu: f64) => "nu";
        /// Whether to learn [probabilities](Model::probabilities) too, which rank a row among the
        /// training rows in steps of a tenth. Predictions stay as they are.
        probability(probability: bool) => "probability";
        /// Fits an approximate model on this many of the rows, drawn at random, in time that grows
        /// with rows × landmarks. The hinge loss is then rounded at its corner.
        landmarks(count: usize) => "landmarks";
    }

    /// Learns where the rows `x` lie.
    pub fn fit(&self, x: impl Into<Samples>) -> Result<Model> {
        Learner::from(self.clone()).fit(x, &Target::None, None)
    }

    /// As `fit`, with a row of weight 3 counting as three rows.
    pub fn fit_weighted(&self, x: impl Into<Samples>, weights: &[f64]) -> Result<Model> {
        Learner::from(self.clone()).fit(x, &Target::None, Some(weights))
    }
}
