//! What a model that learned its own kernel found, in plain words and in JSON.

use mercer::{Learned, Metric, Model};
use serde_json::{Value, json};

use super::evaluation::shown;
use crate::text::{counted, listed};

const COLUMNS_SHOWN: usize = 8;
/// Columns with a smaller share are counted, and not named.
const LEAST_SHARE_SHOWN: f64 = 0.01;

/// The lines of a summary, each with its heading.
pub(super) fn lines(model: &Model, learned: &Learned) -> Vec<(&'static str, String)> {
    let score = |score: f64| {
        learned.metric.parse::<Metric>().map_or(score.to_string(), |metric| shown(metric, score))
    };
    let guess = if model.classes().is_empty() { "the mean" } else { "the most common class" };
    let validation = format!(
        "{} {} on {} held out from learning; always predicting {guess} gives {}",
        learned.metric,
        score(learned.score),
        counted(learned.validation_rows, "row"),
        score(learned.baseline_score)
    );
    vec![("validation", validation), ("importance", findings(model, learned))]
}

fn findings(model: &Model, learned: &Learned) -> String {
    if !learned.beats_chance {
        return "not shown, since the model is no better than chance".into();
    }
    let all = &learned.importances;
    let named =
        all.iter().take(COLUMNS_SHOWN).take_while(|column| column.1 >= LEAST_SHARE_SHOWN).count();
    let share = |&(column, share): &(usize, f64)| {
        format!("{} ({:.0}%)", model.name_of_column(column), 100.0 * share)
    };
    let rest: f64 = all[named..].iter().map(|column| column.1).sum();
    match (named, all.len() - named) {
        (0, 0) => {
            "no single column moves the predictions, though they are better than chance".into()
        }
        (0, _) => "spread thinly over many columns".into(),
        (_, 0) => listed(all.iter().map(share), COLUMNS_SHOWN),
        (_, others) => format!(
            "{}, and {:.0}% for {}",
            listed(all[..named].iter().map(share), COLUMNS_SHOWN),
            100.0 * rest,
            counted(others, "other column")
        ),
    }
}

/// Adds the keys `validation` and `importances` to `object`.
pub(super) fn add_json(model: &Model, learned: &Learned, object: &mut Value) {
    object["validation"] = json!({
        "metric": learned.metric,
        "score": learned.score,
        "baseline_score": learned.baseline_score,
        "rows": learned.validation_rows,
        "beats_chance": learned.beats_chance,
    });
    let share = |&(column, share): &(usize, f64)| json!({"column": model.name_of_column(column), "importance": share});
    object["importances"] = learned.importances.iter().map(share).collect();
}
