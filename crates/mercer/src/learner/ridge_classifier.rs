//! Kernel least squares for classification.

use super::methods::{fits_classes, setters};
use super::ridge::{self, ALPHA, MAX_ITER, TOL};
use super::spec::{CLASS_WEIGHT, LANDMARKS, switch};
use super::{About, BasisKind, Fitted, KernelSource, Learn, Settings, Sharing, Training};
use crate::context::Context;
use crate::model::{Head, Scheme, Task};
use crate::{Kernel, Labels, LearnerKind, Matrix, Result, Samples, Target, memory};

/// [`Ridge`](crate::Ridge) on targets of +1 for a class and −1 for the rest. The highest score wins.
#[derive(Clone, Debug)]
#[must_use]
pub struct RidgeClassifier(pub(super) Settings);

impl Learn for RidgeClassifier {
    const ABOUT: About = About {
        kind: LearnerKind::Ridge,
        task: Task::Classify,
        kernel: KernelSource::Given,
        basis: BasisKind::TrainingRows,
        has_margin: false,
        always_has_probabilities: false,
        takes_several_targets: false,
        fits_pairs: false,
        parameters: &[ALPHA, switch("fit_intercept", true), TOL, MAX_ITER, LANDMARKS, CLASS_WEIGHT],
    };

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let y = data.target.labels()?;
        ridge::fit(data, &signs(y)?, Head::vote(y.classes().to_vec(), Scheme::OneVsRest), context)
    }

    fn sharing(&self) -> Option<Sharing> {
        ridge::sharing(&self.0)
    }
}

impl RidgeClassifier {
    /// A classifier with α = 1 and an intercept.
    pub fn new(kernel: Kernel) -> Self {
        Self(Settings::new(&Self::ABOUT, kernel))
    }

    setters! {
        /// See [`Ridge::alpha`](crate::Ridge::alpha).
        alpha(alpha: f64) => "alpha";
        /// See [`Ridge::fit_intercept`](crate::Ridge::fit_intercept).
        fit_intercept(intercept: bool) => "fit_intercept";
        /// See [`Ridge::tol`](crate::Ridge::tol).
        tol(tol: f64) => "tol";
        /// See [`Ridge::max_iter`](crate::Ridge::max_iter).
        max_iter(max_iter: u64) => "max_iter";
        /// See [`Ridge::landmarks`](crate::Ridge::landmarks).
        landmarks(count: usize) => "landmarks";
    }

    fits_classes!(
        class_weights: "Multiplies each row's weight by its class's.",
        fit_weighted: "As `fit`, with a weight on each row's error."
    );

    /// As [`Ridge::leave_one_out_residuals`](crate::Ridge::leave_one_out_residuals), with a column
    /// for each decision function.
    pub fn leave_one_out_residuals(
        &self,
        x: impl Into<Samples>,
        y: impl Into<Labels>,
        weights: Option<&[f64]>,
    ) -> Result<Matrix> {
        let y = Target::Classes(y.into());
        ridge::leave_one_out(&self.0, x.into(), &y, weights, |y| signs(y.labels()?))
    }
}

/// The target of each decision function.
fn signs(y: &Labels) -> Result<Vec<Vec<f64>>> {
    let bytes = 64.0 * y.indices().len() as f64 * y.classes().len() as f64;
    memory::reserve(bytes, "a ridge target for each class", "use an SVM")?;
    let column = |class| y.indices().iter().map(move |&own| if own == class { 1.0 } else { -1.0 });
    Ok(y.against_the_rest().map(|class| column(class).collect()).collect())
}
