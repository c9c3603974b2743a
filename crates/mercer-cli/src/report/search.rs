//! What a search found, as a table, a picture or JSON.

use mercer::internal::Sort;
use mercer::{Candidate, Tuning};
use mercer_plot::{Picture, Trial};
use serde_json::{Value, json};

use super::evaluation::shown;
use crate::text::{aligned, rounded};

/// A grid with more columns than this is too wide to read, and is shown as a ranking.
const MOST_COLUMNS: usize = 12;
const RANKS_SHOWN: usize = 20;

/// "C = 2, gamma = 0.5"
pub(crate) fn spelled(tuning: &Tuning, candidate: &Candidate) -> String {
    let each = setting(tuning, candidate).map(|(name, v)| format!("{name} = {}", rounded(v, 6)));
    each.collect::<Vec<_>>().join(", ")
}

/// The mean scores, with a star on the best.
pub(crate) fn table(tuning: &Tuning) -> String {
    let cell = |candidate: &Candidate| {
        let star = if std::ptr::eq(candidate, tuning.best()) { "*" } else { "" };
        format!("{star}{}", shown(tuning.metric(), candidate.mean()))
    };
    let find = |values: &[f64]| {
        let has_them = |c: &&Candidate| setting(tuning, c).map(|v| v.1).eq(values.iter().copied());
        tuning.candidates().iter().find(has_them)
    };
    if let [down, across] = tuning.parameters()
        && let columns = values_tried(tuning, across)
        && columns.len() <= MOST_COLUMNS
    {
        let line = |head: String, cell: &dyn Fn(f64) -> String| {
            [head].into_iter().chain(columns.iter().map(|&v| cell(v))).collect()
        };
        let mut lines: Vec<Vec<String>> =
            vec![line(format!("{down} \\ {across}"), &|value| rounded(value, 3))];
        for row in values_tried(tuning, down) {
            let cell = |column| find(&[row, column]).map(cell).unwrap_or_default();
            lines.push(line(rounded(row, 4), &cell));
        }
        return aligned(&lines, 0);
    }
    let listed: Vec<_> = match tuning.parameters() {
        [only] => values_tried(tuning, only).into_iter().filter_map(|v| find(&[v])).collect(),
        _ => tuning.ranked().into_iter().take(RANKS_SHOWN).collect(),
    };
    let line = |candidate: &Candidate| {
        setting(tuning, candidate).map(|(_, v)| rounded(v, 4)).chain([cell(candidate)]).collect()
    };
    let header = tuning.parameters().iter().cloned().chain([tuning.metric().to_string()]).collect();
    aligned(&[header].into_iter().chain(listed.into_iter().map(line)).collect::<Vec<_>>(), 0)
}

pub(crate) fn picture(tuning: &Tuning) -> mercer::Result<Picture> {
    let trial = |candidate: &Candidate| Trial {
        settings: setting(tuning, candidate)
            .map(|(name, v)| (name.into(), rounded(v, 4)))
            .collect(),
        score: candidate.mean(),
        round: 0,
    };
    let (trials, metric): (Vec<_>, _) =
        (tuning.candidates().iter().map(trial).collect(), tuning.metric());
    mercer_plot::search(&trials, &metric.to_string(), metric.higher_is_better())
}

pub(crate) fn json(tuning: &Tuning, folds: usize) -> Value {
    let candidates = tuning.candidates().iter().map(|each| candidate_json(tuning, each));
    json!({
        "metric": tuning.metric().to_string(),
        "folds": folds,
        "seconds": tuning.seconds(),
        "best": candidate_json(tuning, tuning.best()),
        "candidates": candidates.collect::<Value>(),
    })
}

fn candidate_json(tuning: &Tuning, candidate: &Candidate) -> Value {
    // JSON has no infinity.
    let number =
        |value: f64| if value.is_finite() { json!(value) } else { json!(value.to_string()) };
    let parameters: Value = setting(tuning, candidate).map(|(name, v)| (name, number(v))).collect();
    match candidate.scores() {
        Ok(scores) => json!({
            "parameters": parameters,
            "score": scores.mean(),
            "deviation": scores.deviation(),
            "fold_scores": scores.folds(),
            "status": scores.status().name(),
        }),
        Err(error) => {
            json!({ "parameters": parameters, "score": null, "error": error.to_string() })
        }
    }
}

/// Each parameter that was searched, with the value that `candidate` gives it.
fn setting<'a>(
    tuning: &'a Tuning,
    candidate: &'a Candidate,
) -> impl Iterator<Item = (&'a str, f64)> {
    tuning.parameters().iter().filter_map(|name| Some((name.as_str(), candidate.value(name)?)))
}

/// In rising order.
fn values_tried(tuning: &Tuning, parameter: &str) -> Vec<f64> {
    let mut values: Vec<_> =
        tuning.candidates().iter().filter_map(|c| c.value(parameter)).collect();
    values.sort_rising(|&value| value);
    values.dedup();
    values
}
