//! The five kernel SVMs as users build them.

use super::{Formulation, Svm};
use crate::learner::ClassWeights;
use crate::learner::fit_methods::{fits_classes, fits_numbers};
use crate::{Kernel, Model, Options, Result, Samples, Target};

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
pub struct Svc(pub(crate) Svm);

/// The ν support vector classifier, whose parameter bounds the share of margin errors.
#[derive(Clone, Debug)]
#[must_use]
pub struct NuSvc(pub(crate) Svm);

/// Support vector regression, in which errors up to ε cost nothing.
#[derive(Clone, Debug)]
#[must_use]
pub struct Svr(pub(crate) Svm);

/// Support vector regression that finds its own ε, given the share of rows outside the tube.
#[derive(Clone, Debug)]
#[must_use]
pub struct NuSvr(pub(crate) Svm);

/// The one-class SVM, which learns where rows are ordinary and flags the rest as outliers.
#[derive(Clone, Debug)]
#[must_use]
pub struct OneClass(pub(crate) Svm);

macro_rules! common {
    ($name:ident { $($(#[$doc:meta])* $field:ident: $default:expr),* }) => {
        impl $name {
            /// The learner with this kernel and its default parameters.
            pub fn new(kernel: Kernel) -> Self {
                Self(Svm::new(Formulation::$name { $($field: $default),* }, kernel))
            }

            $(
                $(#[$doc])*
                pub fn $field(mut self, value: f64) -> Self {
                    if let Formulation::$name { $field, .. } = &mut self.0.formulation {
                        *$field = value;
                    }
                    self
                }
            )*

            /// The violation of the optimality conditions at which to stop. The default is 0.001.
            pub fn tol(mut self, tol: f64) -> Self {
                self.0.tol = tol;
                self
            }

            /// The most updates of two variables for each decision function. The default is 2,000
            /// for each row, and at least ten million. On landmarks it is the most steps, by
            /// default 1,000.
            pub fn max_iter(mut self, max_iter: u64) -> Self {
                self.0.max_iter = Some(max_iter);
                self
            }

            /// Starts from an earlier model of the same rows. That changes the time, not the answer.
            pub fn warm_start(mut self, earlier: &Model) -> Self {
                self.0.start = Some(earlier.clone());
                self
            }

            /// The memory budget, time limit, seed and observer.
            pub fn options(mut self, options: Options) -> Self {
                self.0.options = options;
                self
            }

            pub(crate) fn train(
                &self,
                x: Samples,
                y: &Target,
                weights: Option<&[f64]>,
            ) -> Result<Model> {
                self.0.train(x, y, weights)
            }
        }
    };
}

common!(Svc {
    /// The cost of a margin error. The default is 1, and infinity asks for a hard margin.
    c: 1.0
});
common!(NuSvc {
    /// The largest share of margin errors, and the least of support vectors. The default is 0.5.
    nu: 0.5
});
common!(Svr {
    /// The cost of each unit of error beyond ε. The default is 1.
    c: 1.0,
    /// The half-width of the tube. The default is 0.1.
    epsilon: 0.1
});
common!(NuSvr {
    /// The cost of each unit of error beyond the tube. The default is 1.
    c: 1.0,
    /// The largest share of rows outside the tube. The default is 0.5.
    nu: 0.5
});
common!(OneClass {
    /// The largest share of training rows that are outliers. The default is 0.5.
    nu: 0.5
});

macro_rules! classifier {
    ($($name:ident),*) => {$(
        impl $name {
            /// How much an error on each class counts.
            pub fn class_weights(mut self, class_weights: ClassWeights) -> Self {
                self.0.class_weights = class_weights;
                self
            }

            /// Whether to learn [probabilities](Model::probabilities) too, by Platt's method on
            /// four folds. The model then predicts the most probable class.
            pub fn probability(mut self, probability: bool) -> Self {
                self.0.probability = probability;
                self
            }

            fits_classes!("As `fit`, with a row of weight 3 counting as three rows.");
        }
    )*};
}

macro_rules! regressor {
    ($($name:ident),*) => {$(
        impl $name {
            /// Whether to cross-validate the scale of the errors, which LIBSVM's model files hold.
            #[doc(hidden)]
            pub fn probability(mut self, probability: bool) -> Self {
                self.0.probability = probability;
                self
            }

            fits_numbers!("As `fit`, with a row of weight 3 counting as three rows.");
        }
    )*};
}

classifier!(Svc, NuSvc);
regressor!(Svr, NuSvr);

impl OneClass {
    /// Whether to learn [probabilities](Model::probabilities) too, which rank a row among the
    /// training rows in steps of a tenth. Predictions stay as they are.
    pub fn probability(mut self, probability: bool) -> Self {
        self.0.probability = probability;
        self
    }

    /// Learns where the rows `x` lie.
    pub fn fit(&self, x: impl Into<Samples>) -> Result<Model> {
        self.train(x.into(), &Target::None, None)
    }

    /// As `fit`, with a row of weight 3 counting as three rows.
    pub fn fit_weighted(&self, x: impl Into<Samples>, weights: &[f64]) -> Result<Model> {
        self.train(x.into(), &Target::None, Some(weights))
    }
}
