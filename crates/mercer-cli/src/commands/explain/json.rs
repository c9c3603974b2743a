//! Explanations for programs. Rows and columns count from 1, as they do in the flags.

use mercer::{ExampleShare, Explanation, FeatureShare, Label, Neighbour};
use mercer::{NodeExplanation, TextExplanation, WordShare};
use serde_json::{Value, json};

use super::Overview;

pub(super) fn row(row: u32, explanation: &Explanation) -> Value {
    let feature = |feature: &FeatureShare| {
        json!({
            "column": feature.column + 1,
            "name": feature.name,
            "value": feature.value,
            "share": feature.share,
        })
    };
    let example = |e: &ExampleShare| {
        json!({
            "support_vector": e.support_vector + 1,
            "row": e.row.map(|row| row + 1),
            "similarity": e.similarity,
            "share": e.share,
        })
    };
    let neighbour = |n: &Neighbour| {
        let label = |label: &Label| match (&explanation.class, label.as_number()) {
            (None, Some(target)) => Value::from(target),
            _ => label.to_string().into(),
        };
        let content = |(name, value): &(String, String)| json!({ "name": name, "value": value });
        json!({
            "support_vector": n.support_vector + 1,
            "row": n.row.map(|row| row + 1),
            "similarity": n.similarity,
            "label": n.label.as_ref().map(label),
            "contents": Value::from_iter(n.contents.iter().map(content)),
        })
    };
    let word = |w: &WordShare| json!({ "word": w.word, "start": w.start + 1, "share": w.share });
    let text = |text: &TextExplanation| {
        json!({
            "name": text.name,
            "text": text.text,
            "words": Value::from_iter(text.words.iter().map(word)),
            "letters": text.letters,
            "positions": text.positions,
            "alphabet": text.alphabet,
            "changes": text.changes,
            "tuples": named(&text.tuples, "share"),
        })
    };
    let nodes = |nodes: &NodeExplanation| {
        json!({
            "name": nodes.name,
            "labels": nodes.labels,
            "starts": Value::from_iter(nodes.starts.iter().map(|start| start + 1)),
            "shares": nodes.shares,
        })
    };
    json!({
        "row": row,
        "prediction": explanation.prediction.as_ref().map_or(explanation.value.into(), |label| Value::from(label.to_string())),
        "probability": explanation.probability,
        "cutoff": explanation.cutoff,
        "class": explanation.class.as_ref().map(ToString::to_string),
        "against": explanation.against.as_ref().map(ToString::to_string),
        "value": explanation.value,
        "baseline": explanation.baseline,
        "exact": explanation.exact,
        "features": Value::from_iter(explanation.features.iter().map(feature)),
        "intercept": explanation.intercept,
        "examples": Value::from_iter(explanation.examples.iter().map(example)),
        "neighbours": Value::from_iter(explanation.neighbours.iter().map(neighbour)),
        "texts": Value::from_iter(explanation.texts.iter().map(text)),
        "nodes": Value::from_iter(explanation.nodes.iter().map(nodes)),
    })
}

pub(super) fn overview(overview: &Overview) -> Value {
    json!({
        "rows": overview.rows,
        "exact": overview.exact,
        "importance": named(&overview.importance, "importance"),
        "monomials": named(&overview.monomials, "weight"),
        "words": named(&overview.words, "share"),
        "tuples": named(&overview.tuples, "weight"),
    })
}

fn named(items: &[(String, f64)], key: &str) -> Value {
    items.iter().map(|(name, number)| json!({ "name": name, key: number })).collect()
}
