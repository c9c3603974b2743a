//! Kernel least squares for classification.

use super::fit_methods::fits_classes;
use super::{ClassWeights, Ridge, Target, Training};
use crate::model::{Head, Parameter, Scheme};
use crate::threads::in_pool;
use crate::{Kernel, Labels, Matrix, Model, Options, Result, Samples, memory};

/// [`Ridge`] on targets of +1 for a class and −1 for the rest. The highest score wins.
#[derive(Clone, Debug)]
#[must_use]
pub struct RidgeClassifier {
    pub(super) ridge: Ridge,
    class_weights: ClassWeights,
}

impl RidgeClassifier {
    /// A classifier with α = 1 and an intercept.
    pub fn new(kernel: Kernel) -> Self {
        Self { ridge: Ridge::new(kernel).fit_intercept(true), class_weights: ClassWeights::Equal }
    }

    /// See [`Ridge::alpha`].
    pub fn alpha(self, alpha: f64) -> Self {
        Self { ridge: self.ridge.alpha(alpha), ..self }
    }

    /// See [`Ridge::fit_intercept`].
    pub fn fit_intercept(self, intercept: bool) -> Self {
        Self { ridge: self.ridge.fit_intercept(intercept), ..self }
    }

    /// See [`Ridge::tol`].
    pub fn tol(self, tol: f64) -> Self {
        Self { ridge: self.ridge.tol(tol), ..self }
    }

    /// See [`Ridge::max_iter`].
    pub fn max_iter(self, max_iter: u64) -> Self {
        Self { ridge: self.ridge.max_iter(max_iter), ..self }
    }

    /// See [`Ridge::landmarks`].
    pub fn landmarks(self, count: usize) -> Self {
        Self { ridge: self.ridge.landmarks(count), ..self }
    }

    /// Multiplies each row's weight by its class's.
    pub fn class_weights(self, class_weights: ClassWeights) -> Self {
        Self { class_weights, ..self }
    }

    /// The memory budget, time limit, seed and observer.
    pub fn options(self, options: Options) -> Self {
        Self { ridge: self.ridge.options(options), ..self }
    }

    fits_classes!("As `fit`, with a weight on each row's error.");

    /// As [`Ridge::leave_one_out_residuals`], with a column for each decision function.
    pub fn leave_one_out_residuals(
        &self,
        x: impl Into<Samples>,
        y: impl Into<Labels>,
        weights: Option<&[f64]>,
    ) -> Result<Matrix> {
        let (x, y) = (x.into(), y.into());
        let (training, _) = in_pool(|| self.start(x, &y, weights))?;
        let targets = signs(&y);
        let by_column = targets.concat().into();
        let targets = Matrix::shared(y.indices().len(), targets.len(), by_column, true)?;
        let mut ridge = self.ridge.clone();
        ridge.kernel = training.kernel;
        ridge.leave_one_out_residuals(training.samples, &targets, Some(&training.weights))
    }

    pub(crate) fn train(&self, x: Samples, y: &Target, weights: Option<&[f64]>) -> Result<Model> {
        let y = y.labels()?;
        in_pool(|| {
            let (training, factors) = self.start(x, y, weights)?;
            let mut parameters = self.ridge.parameters();
            parameters.insert("class_weight".into(), Parameter::PerClass(factors));
            let head = Head::vote(y.classes().to_vec(), Scheme::OneVsRest);
            self.ridge.solve(training, &signs(y), head, parameters)
        })
    }

    /// The checked rows, and the weight of each class.
    fn start(
        &self,
        x: Samples,
        y: &Labels,
        weights: Option<&[f64]>,
    ) -> Result<(Training, Vec<f64>)> {
        let mut training = Training::new(&self.ridge.kernel, x, weights, &self.ridge.options)?;
        let factors = training.weigh_classes(y, &self.class_weights)?;
        let bytes = 64.0 * y.indices().len() as f64 * factors.len() as f64;
        memory::reserve(bytes, "a ridge target for each class", "use an SVM")?;
        Ok((training, factors))
    }
}

fn signs(y: &Labels) -> Vec<Vec<f64>> {
    let column = |class| y.indices().iter().map(move |&own| if own == class { 1.0 } else { -1.0 });
    y.against_the_rest().map(|class| column(class).collect()).collect()
}
