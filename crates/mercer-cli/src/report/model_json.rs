//! A model in JSON, for a program.

use mercer::internal::{BasisKind, Parameter};
use mercer::{Model, Preparation};
use serde_json::{Value, json};

use super::summary::{has_report, spelled};
use super::{learned, posterior};
use crate::model::{class_names, target_names};

/// All that the summary says of `model`, and the rest of its report.
pub(crate) fn of(model: &Model) -> Value {
    let parameter = |(name, value): (&String, &Parameter)| {
        let value = match value {
            Parameter::Flag(on) => json!(on),
            Parameter::Count(count) => json!(count),
            // JSON has no infinity.
            Parameter::Number(value) if value.is_finite() => json!(value),
            Parameter::PerClass(values) => json!(values),
            other => json!(spelled(other)),
        };
        (name.clone(), value)
    };
    let report = model.report();
    let mut object = json!({
        "learner": model.learner().to_string(),
        "parameters": model.record().parameters.iter().map(parameter).collect::<Value>(),
        "kernel": model.kernel().to_string(),
        "target": target_names(model),
        "classes": class_names(model),
        "columns": model.preparation().map(Preparation::column_names),
        "support_vectors": (model.basis_kind() != BasisKind::Weights).then(|| model.support_vectors().rows()),
        "probabilities": model.has_probabilities(),
        "threshold": model.threshold(),
        "intervals": model.has_intervals(),
        "status": has_report(model).then(|| report.status.name()),
        "objective": report.objective,
        "duality_gap": report.duality_gap,
        "violation": report.violation,
        "iterations": report.iterations,
        "kernel_evaluations": report.kernel_evaluations,
        "seconds": report.seconds,
        "warnings": model.notices(),
    });
    if let Some(eigenvalues) = model.eigenvalues() {
        object["eigenvalues"] = eigenvalues.into();
        object["explained_variance_ratio"] = model.variance_shares().into();
    }
    model.posterior().into_iter().for_each(|found| posterior::add_json(model, found, &mut object));
    model.learned().iter().for_each(|found| learned::add_json(model, found, &mut object));
    object
}
