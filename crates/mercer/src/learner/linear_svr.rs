//! The linear regressor that keeps w itself.

use super::fit_methods::fits_numbers;
use super::linear::{Linear, linear_setters};
use super::{LearnerKind, Target};
use crate::error::require_non_negative;
use crate::model::{Head, Parameter};
use crate::solver::linear::{Method, Prepared, Solver};
use crate::solver::loss::Loss;
use crate::threads::in_pool;
use crate::{Model, Result, Samples};

/// Linear support vector regression for many rows or many columns. It never forms a kernel.
///
/// It minimises ½‖w‖² + C Σ max(0, |yᵢ − f(xᵢ)| − ε). The model's one
/// [`support vector`](Model::support_vectors) is w.
#[derive(Clone, Debug)]
#[must_use]
pub struct LinearSvr {
    pub(super) linear: Linear,
    epsilon: f64,
}

impl Default for LinearSvr {
    fn default() -> Self {
        Self::new()
    }
}

impl LinearSvr {
    /// A regressor with a loss that is not squared, ε = 0, C = 1 and an intercept.
    pub fn new() -> Self {
        Self { linear: Linear::new(false), epsilon: 0.0 }
    }

    linear_setters!();

    /// The size of an error that costs nothing.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    fits_numbers!("As `fit`, multiplying C for each row by its weight.");

    pub(crate) fn train(&self, x: Samples, y: &Target, weights: Option<&[f64]>) -> Result<Model> {
        let y = &y.single()?;
        require_non_negative("epsilon", self.epsilon)?;
        let Linear { c, squared, dual, limits, .. } = self.linear;
        in_pool(|| {
            let training = self.linear.start(x, weights)?;
            training.check_values(y)?;
            let rows = training.weighted_rows();
            let loss = |&row: &u32| {
                let (y, weight) = (y[row as usize], training.weights[row as usize]);
                Loss::new((y - self.epsilon, y + self.epsilon), c * weight, squared)
            };
            let losses: Vec<Loss> = rows.iter().map(loss).collect();
            let prepared = Prepared::new(training.samples.numbers(), rows);
            let design = prepared.design(self.linear.constant());
            let solver = Solver::new(&design, Method::choose(&design, squared, dual), limits);
            let found = solver.solve(&losses, &training.context)?;

            let mut parameters = self.linear.parameters("epsilon_insensitive");
            parameters.insert("epsilon".into(), Parameter::Number(self.epsilon));
            let (learner, solved) =
                ((LearnerKind::LinearSvr, parameters), (vec![found.weights], found.report));
            self.linear.finish((training, &prepared), learner, Head::regress(), solved)
        })
    }
}
