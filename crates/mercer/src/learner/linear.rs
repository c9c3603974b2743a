//! What the two linear learners share: their parameters, and the expansion that they make.

use super::spec::{count, number, optional, positive, switch};
use super::{Domain, Fitted, Settings, Spec, Training};
use crate::error::require_positive;
use crate::model::{Expansion, Head, Parameter};
use crate::solver::linear::Prepared;
use crate::solver::watch::Limits;
use crate::{Matrix, Report, Result, Samples};

pub(super) const DUAL: Spec = optional("dual", Domain::Flag).unrecorded();
pub(super) const FIT_INTERCEPT: Spec = switch("fit_intercept", true);
/// It has to be above 0 only where there is an intercept.
pub(super) const INTERCEPT_SCALING: Spec = number("intercept_scaling", Domain::Number, 1.0);
pub(super) const TOL: Spec = positive("tol", 1e-4);
pub(super) const MAX_ITER: Spec = count("max_iter", 0, 1000).unrecorded();

/// The values of those parameters.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    pub(super) c: f64,
    pub(super) squared: bool,
    pub(super) dual: Option<bool>,
    /// The value in the column whose weight makes the intercept: 0 if there is none.
    pub(super) constant: f64,
    pub(super) limits: Limits,
}

impl Linear {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        let mut constant = 0.0;
        if settings.flag("fit_intercept") {
            constant = settings.number("intercept_scaling");
            require_positive("intercept_scaling", constant)?;
        }
        Ok(Self {
            c: settings.number("C"),
            squared: settings.choice("loss").starts_with("squared"),
            dual: settings.get("dual").map(|dual| dual == Parameter::Flag(true)),
            constant,
            limits: Limits { tol: settings.number("tol"), max_iter: settings.count("max_iter") },
        })
    }

    /// The expansion whose basis is the vectors w, each with a coefficient of 1 in its own function.
    pub(super) fn fitted(
        &self,
        (data, prepared): (&Training, &Prepared),
        head: Head,
        (weights, report): (Vec<Vec<f64>>, Report),
    ) -> Result<Fitted> {
        let intercepts = weights.iter().map(|w| w[w.len() - 1] * self.constant).collect();
        let mut basis = Samples::from(prepared.weight_matrix(&weights));
        if let Some(fields) = data.samples.fields() {
            basis = basis.with_fields(fields.clone())?;
        }
        let identity =
            Matrix::from_entries(weights.len(), (0..weights.len() as u32).map(|k| [(k, 1.0)]));
        let mut expansion = Expansion::new(data.kernel.clone(), basis, identity, intercepts);
        expansion.basis_is_weights = true;
        Ok(Fitted::new(expansion, head, report))
    }
}

/// The setters that [`LinearSvc`](crate::LinearSvc) and [`LinearSvr`](crate::LinearSvr) share.
macro_rules! linear_setters {
    () => {
        crate::learner::methods::setters! {
            /// The cost of the loss against the penalty. The default is 1.
            c(c: f64) => "C";
            /// Asks for coordinate descent on the dual, or for Newton's method on w. Both have the
            /// same optimum. Left alone, the shape of the data decides.
            dual(dual: bool) => "dual";
            /// Whether to fit an intercept, as is the default.
            fit_intercept(intercept: bool) => "fit_intercept";
            /// The intercept is the weight of a column that holds this value, so a larger one
            /// penalises it less. The default is 1.
            intercept_scaling(scaling: f64) => "intercept_scaling";
            /// The relative violation of the optimality conditions to stop at. The default is 1e-4.
            tol(tol: f64) => "tol";
            /// The most Newton steps or sweeps for each function. The default is 1,000.
            max_iter(max_iter: u64) => "max_iter";
        }
    };
}
pub(super) use linear_setters;
