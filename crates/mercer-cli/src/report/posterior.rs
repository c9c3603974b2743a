//! What a Gaussian process has learned, in plain words and in JSON.

use mercer::internal::Sort;
use mercer::internal::Task;
use mercer::{Model, Posterior};
use serde_json::{Value, json};

use crate::text::{listed, rounded};

const COLUMNS_SHOWN: usize = 8;

/// The lines of a summary, each with its heading.
pub(super) fn lines(model: &Model, posterior: Posterior) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    if let Some(lengths) = lengths(model) {
        let each = lengths.iter().map(|(name, length)| format!("{name} {}", rounded(*length, 3)));
        lines.push((
            "length scales",
            format!("{}; the shortest matter most", listed(each, COLUMNS_SHOWN)),
        ));
    }
    if model.task() == Task::Regress {
        let each = noise(posterior).into_iter().map(|deviation| rounded(deviation, 3));
        lines.push(("noise", format!("a standard deviation of {}", listed(each, COLUMNS_SHOWN))));
    }
    lines
}

/// Adds the keys `log_marginal_likelihood`, `length_scales` and `noise_std` to `object`.
pub(super) fn add_json(model: &Model, posterior: Posterior, object: &mut Value) {
    object["log_marginal_likelihood"] = posterior.log_marginal_likelihood().into();
    let entry = |(column, length): (String, f64)| json!({"column": column, "length_scale": length});
    object["length_scales"] =
        lengths(model).map(|all| Value::from_iter(all.into_iter().map(entry))).into();
    object["noise_std"] = (model.task() == Task::Regress).then(|| noise(posterior)).into();
}

/// The standard deviation for each target, in its own units.
fn noise(posterior: Posterior) -> Vec<f64> {
    posterior.noise_variances().into_iter().map(f64::sqrt).collect()
}

/// Each prepared column's name and length, the shortest first.
fn lengths(model: &Model) -> Option<Vec<(String, f64)>> {
    let lengths = model.kernel().column_lengths()?.iter().enumerate();
    let mut named = Vec::from_iter(lengths.map(|(at, &length)| (model.column_name(at), length)));
    named.sort_rising(|each| each.1);
    Some(named)
}
