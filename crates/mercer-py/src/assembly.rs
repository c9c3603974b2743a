//! Models from numbers that the user gives, in place of those of a fit.

use mercer::Label;
use mercer::internal::{Head, Parts, Scheme};
use pyo3::prelude::*;

use crate::error::to_python;
use crate::kernel::Kernel;
use crate::model::Model;
use crate::samples::Samples;
use crate::target::to_label;

/// The basis, and the coefficients with a row for each function.
type Terms<'py> = (Bound<'py, Samples>, Bound<'py, Samples>);

/// A model that no fit made. With `classes`, it has a function for each against the rest. With no
/// `kernel`, it is linear and its basis holds the weights.
#[pyfunction]
pub(crate) fn assemble(
    learner: &str,
    kernel: Option<&Kernel>,
    terms: Terms<'_>,
    intercepts: Vec<f64>,
    classes: Option<Vec<Bound<'_, PyAny>>>,
) -> PyResult<Model> {
    let head = labels(classes)?.map_or_else(Head::regress, |c| Head::vote(c, Scheme::OneVsRest));
    let mut parts = Parts::new(
        learner.parse().map_err(to_python)?,
        head,
        kernel.map_or_else(mercer::Kernel::linear, |kernel| kernel.0.clone()),
        terms.0.get().0.clone(),
        terms.1.get().0.numbers().clone(),
        intercepts,
    );
    parts.expansion.basis_is_weights = kernel.is_none();
    // Only a model in LIBSVM's format lacks both this count and the rows of its basis.
    parts.record.report.iterations = Some(0);
    finish(parts)
}

/// `model` with these intercepts, and with other terms and classes if any are given.
#[pyfunction]
pub(crate) fn edit(
    model: &Model,
    terms: Option<Terms<'_>>,
    intercepts: Vec<f64>,
    classes: Option<Vec<Bound<'_, PyAny>>>,
) -> PyResult<Model> {
    let mut parts = model.0.parts().clone();
    parts.expansion.intercepts = intercepts;
    if let (Some(classes), Head::Vote(vote)) = (labels(classes)?, &mut parts.head) {
        vote.classes = classes;
    }
    if let Some((basis, coefficients)) = terms {
        let (old, mut basis) = (model.0.support_vectors(), basis.get().0.clone());
        if let Some(fields) = old.fields().filter(|_| old.shape() == basis.shape()) {
            basis = basis.with_fields(fields.clone()).map_err(to_python)?;
        }
        if basis.rows() != old.rows() && parts.record.support.take().is_some() {
            parts.record.report.iterations.get_or_insert(0);
        }
        if basis != *old || coefficients.get().0.rows() != model.0.intercepts().len() {
            parts.record.support_targets = None;
        }
        parts.expansion.basis = basis;
        parts.expansion.coefficients = coefficients.get().0.numbers().clone();
        // The fit's tolerance says nothing of the size of these values.
        parts.expansion.tolerance = 0.0;
        parts.intervals = None;
    }
    finish(parts)
}

/// `model` without the figures that differ between two runs of one fit.
#[pyfunction]
pub(crate) fn without_costs(model: &Model) -> PyResult<Model> {
    let mut parts = model.0.parts().clone();
    parts.record.report.seconds = 0.0;
    parts.record.report.kernel_evaluations = None;
    finish(parts)
}

fn labels(classes: Option<Vec<Bound<'_, PyAny>>>) -> PyResult<Option<Vec<Label>>> {
    classes.map(|classes| classes.iter().map(to_label).collect()).transpose()
}

fn finish(parts: Parts) -> PyResult<Model> {
    mercer::Model::from_parts(parts).map(Model).map_err(to_python)
}
