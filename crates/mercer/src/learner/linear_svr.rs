//! The linear regressor that keeps w itself.

use super::linear::{
    DUAL, FIT_INTERCEPT, INTERCEPT_SCALING, Linear, MAX_ITER, TOL, linear_setters,
};
use super::methods::{fits_numbers, setters};
use super::spec::{C, choice, number};
use super::{About, BasisKind, Domain, Fitted, KernelSource, Learn, Settings, Training};
use crate::context::Context;
use crate::model::{Head, Task};
use crate::solver::linear::{Method, Prepared, Solver};
use crate::solver::loss::Loss;
use crate::{Kernel, LearnerKind, Result};

const LOSSES: [&str; 2] = ["epsilon_insensitive", "squared_epsilon_insensitive"];

/// Linear support vector regression for many rows or many columns. It never forms a kernel.
///
/// It minimises ½‖w‖² + C Σ max(0, |yᵢ − f(xᵢ)| − ε). The model's one
/// [`support vector`](crate::Model::support_vectors) is w.
#[derive(Clone, Debug)]
#[must_use]
pub struct LinearSvr(pub(super) Settings);

impl Learn for LinearSvr {
    const ABOUT: About = About {
        kind: LearnerKind::LinearSvr,
        task: Task::Regress,
        kernel: KernelSource::Linear,
        basis: BasisKind::Weights,
        has_margin: false,
        always_has_probabilities: false,
        takes_several_targets: false,
        fits_pairs: false,
        parameters: &[
            C,
            number("epsilon", Domain::NonNegative, 0.0).listed(),
            choice("loss", &LOSSES),
            DUAL,
            FIT_INTERCEPT,
            INTERCEPT_SCALING,
            TOL,
            MAX_ITER,
        ],
    };

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let linear @ Linear { c, squared, dual, constant, limits } = Linear::new(&self.0)?;
        let (y, epsilon, rows) =
            (data.target.single()?, self.0.number("epsilon"), data.weighted_rows());
        let loss = |&row: &u32| {
            let (y, weight) = (y[row as usize], data.weights[row as usize]);
            Loss::new((y - epsilon, y + epsilon), c * weight, squared)
        };
        let losses: Vec<Loss> = rows.iter().map(loss).collect();
        let prepared = Prepared::new(data.samples.numbers(), rows);
        let design = prepared.design(constant);
        let solver = Solver::new(&design, Method::choose(&design, squared, dual), limits);
        let found = solver.solve(&losses, context)?;
        linear.fitted((data, &prepared), Head::regress(), (vec![found.weights], found.report))
    }
}

impl Default for LinearSvr {
    fn default() -> Self {
        Self::new()
    }
}

impl LinearSvr {
    /// A regressor with a loss that is not squared, ε = 0, C = 1 and an intercept.
    pub fn new() -> Self {
        Self(Settings::new(&Self::ABOUT, Kernel::linear()))
    }

    linear_setters!();

    setters! {
        /// The size of an error that costs nothing.
        epsilon(epsilon: f64) => "epsilon";
        /// Whether to square each row's loss.
        squared_loss(squared: bool) => "loss": LOSSES[usize::from(squared)];
    }

    fits_numbers!(fit_weighted: "As `fit`, multiplying C for each row by its weight.");
}
