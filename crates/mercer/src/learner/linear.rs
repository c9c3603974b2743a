//! What the two linear learners share: their settings, and the model that they make.

use super::{LearnerKind, Training};
use crate::error::require_positive;
use crate::model::{Head, Parameter, Parameters, Parts};
use crate::solver::linear::Prepared;
use crate::solver::watch::Limits;
use crate::{Error, Kernel, Matrix, Model, Options, Report, Result, Samples};

#[derive(Clone, Debug)]
pub(super) struct Linear {
    pub(super) c: f64,
    pub(super) squared: bool,
    pub(super) dual: Option<bool>,
    pub(super) intercept: bool,
    pub(super) intercept_scaling: f64,
    pub(super) limits: Limits,
    pub(super) options: Options,
}

impl Linear {
    pub(super) fn new(squared: bool) -> Self {
        let limits = Limits { tol: 1e-4, max_iter: 1000 };
        let options = Options::new();
        Self {
            c: 1.0,
            squared,
            dual: None,
            intercept: true,
            intercept_scaling: 1.0,
            limits,
            options,
        }
    }

    pub(super) fn start(&self, x: Samples, weights: Option<&[f64]>) -> Result<Training> {
        require_positive("C", self.c)?;
        require_positive("tol", self.limits.tol)?;
        if self.intercept {
            require_positive("intercept_scaling", self.intercept_scaling)?;
        }
        if !x.texts().is_empty() {
            return Err(Error::Data(
                "a linear learner takes numbers only, and the rows hold text; use an SVM with a \
                 string kernel"
                    .into(),
            ));
        }
        Training::new(&Kernel::linear(), x, weights, &self.options)
    }

    /// The value in the column whose weight makes the intercept.
    pub(super) fn constant(&self) -> f64 {
        if self.intercept { self.intercept_scaling } else { 0.0 }
    }

    pub(super) fn parameters(&self, loss: &str) -> Parameters {
        let loss = if self.squared { format!("squared_{loss}") } else { loss.into() };
        Parameters::from([
            ("C".into(), Parameter::Number(self.c)),
            ("loss".into(), Parameter::Choice(loss)),
            ("fit_intercept".into(), Parameter::Flag(self.intercept)),
            ("intercept_scaling".into(), Parameter::Number(self.intercept_scaling)),
            ("tol".into(), Parameter::Number(self.limits.tol)),
        ])
    }

    /// The expansion whose basis is the vectors w, each with a coefficient of 1 in its own function.
    pub(super) fn finish(
        &self,
        (training, prepared): (Training, &Prepared),
        (learner, parameters): (LearnerKind, Parameters),
        head: Head,
        (weights, report): (Vec<Vec<f64>>, Report),
    ) -> Result<Model> {
        let intercepts = weights.iter().map(|w| w[w.len() - 1] * self.constant()).collect();
        let mut basis = Samples::from(prepared.weight_matrix(&weights));
        if let Some(fields) = training.samples.fields() {
            basis = basis.with_fields(fields.clone())?;
        }
        let identity =
            Matrix::from_entries(weights.len(), (0..weights.len() as u32).map(|k| [(k, 1.0)]));
        let mut parts = Parts::new(learner, head, training.kernel, basis, identity, intercepts);
        parts.expansion.basis_is_weights = true;
        parts.record.report = Report { seconds: training.context.seconds(), ..report };
        (parts.record.parameters, parts.record.notices) = (parameters, training.notices);
        Model::from_parts(parts)
    }
}

/// The setters that [`LinearSvc`](super::LinearSvc) and [`LinearSvr`](super::LinearSvr) share.
macro_rules! linear_setters {
    () => {
        /// The cost of the loss against the penalty. The default is 1.
        pub fn c(mut self, c: f64) -> Self {
            self.linear.c = c;
            self
        }

        /// Whether to square each row's loss.
        pub fn squared_loss(mut self, squared: bool) -> Self {
            self.linear.squared = squared;
            self
        }

        /// Asks for coordinate descent on the dual, or for Newton's method on w. Both have the same
        /// optimum. Left alone, the shape of the data decides.
        pub fn dual(mut self, dual: bool) -> Self {
            self.linear.dual = Some(dual);
            self
        }

        /// Whether to fit an intercept, as is the default.
        pub fn fit_intercept(mut self, intercept: bool) -> Self {
            self.linear.intercept = intercept;
            self
        }

        /// The intercept is the weight of a column that holds this value, so a larger one penalises
        /// it less. The default is 1.
        pub fn intercept_scaling(mut self, scaling: f64) -> Self {
            self.linear.intercept_scaling = scaling;
            self
        }

        /// The relative violation of the optimality conditions to stop at. The default is 1e-4.
        pub fn tol(mut self, tol: f64) -> Self {
            self.linear.limits.tol = tol;
            self
        }

        /// The most Newton steps or sweeps for each function. The default is 1,000.
        pub fn max_iter(mut self, max_iter: u64) -> Self {
            self.linear.limits.max_iter = max_iter;
            self
        }

        /// The time limit, seed and observer.
        pub fn options(mut self, options: crate::Options) -> Self {
            self.linear.options = options;
            self
        }
    };
}
pub(super) use linear_setters;
