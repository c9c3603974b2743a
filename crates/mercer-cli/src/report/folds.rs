//! One setting's cross-validated scores, in words and in JSON.

use mercer::CrossValidation;
use serde_json::{Value, json};

use super::evaluation::shown;

/// The mean by each metric, and the deviation by the first.
pub(crate) fn line(validation: &CrossValidation, folds: usize) -> String {
    let mut figures = Vec::new();
    for (metric, scores) in validation.iter() {
        let mut figure = format!("{metric} {}", shown(metric, scores.mean()));
        if figures.is_empty() {
            figure += &format!(" ± {}", shown(metric, scores.deviation()));
        }
        figures.push(figure);
    }
    format!("{folds}-fold cross-validation: {}", figures.join(", "))
}

pub(crate) fn json(validation: &CrossValidation, folds: usize) -> Value {
    let mut object = json!({ "folds": folds });
    for (metric, scores) in validation.iter() {
        object[metric.to_string().replace('-', "_")] = json!({
            "score": scores.mean(),
            "deviation": scores.deviation(),
            "fold_scores": scores.folds(),
        });
    }
    object
}
