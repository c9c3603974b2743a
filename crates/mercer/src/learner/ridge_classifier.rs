//! Kernel least squares for classification.

use super::{ClassWeights, Ridge, Target, Training};
use crate::model::{Parameter, Scheme, Task};
use crate::threads::in_pool;
use crate::{Kernel, Labels, Matrix, Model, Options, Result, Samples};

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

    /// Learns the classes `y` of the rows `x`.
    pub fn fit(&self, x: impl Into<Samples>, y: impl Into<Labels>) -> Result<Model> {
        self.train(x.into(), &Target::Classes(y.into()), None)
    }

    /// As [`RidgeClassifier::fit`], with a weight on each row's error.
    pub fn fit_weighted(
        &self,
        x: impl Into<Samples>,
        y: impl Into<Labels>,
        weights: &[f64],
    ) -> Result<Model> {
        self.train(x.into(), &Target::Classes(y.into()), Some(weights))
    }

    /// As [`Ridge::leave_one_out_residuals`], with a column for each decision function.
    pub fn leave_one_out_residuals(
        &self,
        x: impl Into<Samples>,
        y: impl Into<Labels>,
        weights: Option<&[f64]>,
    ) -> Result<Matrix> {
        let (x, y) = (x.into(), y.into());
        let mut training = in_pool(|| self.start(x, weights))?;
        training.weigh_classes(&y, &self.class_weights)?;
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
            let mut training = self.start(x, weights)?;
            let factors = training.weigh_classes(y, &self.class_weights)?;
            let bytes = 64.0 * y.indices().len() as f64 * factors.len() as f64;
            crate::memory::reserve(bytes, "a ridge target for each class", "use an SVM")?;
            let mut parameters = self.ridge.parameters();
            parameters.insert("class_weight".into(), Parameter::PerClass(factors));
            let task = Task::Classify { classes: y.classes().to_vec(), scheme: Scheme::OneVsRest };
            self.ridge.solve(training, &signs(y), task, parameters)
        })
    }

    fn start(&self, x: Samples, weights: Option<&[f64]>) -> Result<Training> {
        Training::new(&self.ridge.kernel, x, weights, &self.ridge.options)
    }
}

fn signs(y: &Labels) -> Vec<Vec<f64>> {
    let column = |class| y.indices().iter().map(move |&own| if own == class { 1.0 } else { -1.0 });
    y.against_the_rest().map(|class| column(class).collect()).collect()
}
