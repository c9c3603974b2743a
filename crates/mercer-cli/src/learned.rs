//! What a model that learned its own kernel found, in plain words and in JSON.

use mercer::{Learned, Metric, Model};
use serde_json::{Value, json};

use crate::evaluation::shown;
use crate::text::{counted, listed};

const COLUMNS_SHOWN: usize = 8;
/// Columns with a smaller share are counted, and not named.
const LEAST_SHARE_SHOWN: f64 = 0.01;

/// The lines of a summary, each with its heading.
pub(crate) fn lines(model: &Model, learned: &Learned) -> Vec<(&'static str, String)> {
    let score = |score: f64| {
        learned.metric.parse::<Metric>().map_or(score.to_string(), |metric| shown(metric, score))
    };
    let guess = if model.classes().is_empty() { "the mean" } else { "the commonest class" };
    let validation = format!(
        "{} {} on {} that took no part in learning; always guessing {guess} gives {}",
        learned.metric,
        score(learned.score),
        counted(learned.validation_rows, "row"),
        score(learned.baseline_score)
    );
    vec![("validation", validation), ("learned", findings(model, learned))]
}

fn findings(model: &Model, learned: &Learned) -> String {
    if !learned.beats_chance {
        return "nothing that chance would not explain, so no column is said to matter".into();
    }
    let all = &learned.importances;
    let named =
        all.iter().take(COLUMNS_SHOWN).take_while(|column| column.1 >= LEAST_SHARE_SHOWN).count();
    let share = |&(column, share): &(usize, f64)| {
        format!("{} ({:.0}%)", model.name_of_column(column), 100.0 * share)
    };
    let rest: f64 = all[named..].iter().map(|column| column.1).sum();
    match (named, all.len() - named) {
        (0, 0) => "a real pattern, though no single column was seen to move the predictions".into(),
        (0, _) => "a real pattern, which is spread over many columns".into(),
        (_, 0) => {
            format!("the predictions rest on {}", listed(all.iter().map(share), COLUMNS_SHOWN))
        }
        (_, others) => format!(
            "the predictions rest most on {}; {:.0}% is left to {}",
            listed(all[..named].iter().map(share), COLUMNS_SHOWN),
            100.0 * rest,
            counted(others, "other column")
        ),
    }
}

/// Adds the keys `validation` and `importances` to `object`.
pub(crate) fn add_json(model: &Model, learned: &Learned, object: &mut Value) {
    object["validation"] = json!({
        "metric": learned.metric,
        "score": learned.score,
        "baseline_score": learned.baseline_score,
        "rows": learned.validation_rows,
        "beats_chance": learned.beats_chance,
    });
    let share = |&(column, share): &(usize, f64)| json!({"column": model.name_of_column(column), "share": share});
    object["importances"] = learned.importances.iter().map(share).collect();
}
