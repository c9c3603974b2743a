//! Explanations for people.

use mercer::{Explanation, Model, NodeExplanation, TextExplanation};

use super::Overview;
use crate::text::{aligned, counted, grouped, rounded, safe};

/// The characters of a value that a table shows.
const VALUE_WIDTH: usize = 40;
/// The letters on one line of a string's scores.
const LINE_LETTERS: usize = 80;

pub(super) fn row(row: u32, explanation: &Explanation, model: &Model, top: usize) -> String {
    let value = rounded(explanation.value, 5);
    let mut parts = vec![match (&explanation.class, &explanation.against) {
        (Some(class), Some(against)) => {
            let (class, against) = (class.to_string(), against.to_string());
            let (class, against) = (safe(&class), safe(&against));
            format!("Row {row} scores {value}; above 0 speaks for {class}, below for {against}.\n")
        }
        _ => format!("Row {row} has the value {value}.\n"),
    }];
    // With one column, its share says no more than the value does.
    if explanation.features.len() > 1
        || (explanation.texts.is_empty() && explanation.nodes.is_empty())
    {
        parts.extend(features(explanation, top));
    }
    parts.extend(explanation.texts.iter().flat_map(|text| letters(text, top)));
    parts.extend(explanation.nodes.iter().filter_map(|column| nodes(column, top)));
    parts.extend(examples(explanation, model, top));
    parts.join("\n")
}

pub(super) fn overview(overview: &Overview, top: usize) -> String {
    let (rows, kind) = (counted(overview.rows, "row"), kind(overview.exact));
    let importance = overview.importance.iter().take(top);
    let importance = importance.map(|(name, size)| vec![name.clone(), rounded(*size, 4)]);
    let mut monomials = overview.monomials.clone();
    monomials.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let parts = [
        section(
            &format!("Importance: the mean size of each column's {kind} over {rows}"),
            &["column", "importance"],
            importance,
        ),
        section(
            &format!("The largest weights of {}", counted(monomials.len(), "monomial")),
            &["monomial", "weight"],
            monomials.iter().take(top).map(|(name, weight)| vec![name.clone(), signed(*weight)]),
        ),
        section("The most telling tuples", &["tuple", "weight"], tuples(&overview.tuples, top)),
    ];
    match parts.into_iter().flatten().collect::<Vec<_>>().join("\n") {
        text if text.is_empty() => "The model has no columns to rank; explain a --row.\n".into(),
        text => text,
    }
}

fn features(explanation: &Explanation, top: usize) -> Option<String> {
    let mut features: Vec<_> = explanation.features.iter().collect();
    features.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
    let (shown, rest) = features.split_at(top.min(features.len()));
    let lines = shown.iter().map(|f| vec![f.name.clone(), shortened(&f.value), signed(f.share)]);
    let others = (!rest.is_empty()).then(|| {
        let share = rest.iter().map(|feature| feature.share).sum();
        vec![counted(rest.len(), "other"), String::new(), signed(share)]
    });
    let (kind, baseline) = (kind(explanation.exact), rounded(explanation.baseline, 5));
    let title = format!("By column: each {kind}, from the baseline of {baseline}");
    section(&title, &["column", "value", "share"], lines.chain(others))
}

fn examples(explanation: &Explanation, model: &Model, top: usize) -> Option<String> {
    let (shown, rest) = explanation.examples.split_at(top.min(explanation.examples.len()));
    let lines = shown.iter().map(|example| {
        let number = example.row.unwrap_or(example.support_vector) + 1;
        vec![number.to_string(), rounded(example.similarity, 4), signed(example.share)]
    });
    let others = (!rest.is_empty()).then(|| {
        let share = rest.iter().map(|example| example.share).sum();
        vec![counted(rest.len(), "other"), String::new(), signed(share)]
    });
    let intercept = rounded(explanation.intercept, 5);
    let title = format!("By example: each exact share, from the intercept of {intercept}");
    let what = if model.support().is_some() { "training row" } else { "support vector" };
    section(&title, &[what, "similarity", "share"], lines.chain(others))
}

fn nodes(column: &NodeExplanation, top: usize) -> Option<String> {
    let NodeExplanation { name, labels, starts, shares, .. } = column;
    let mut order = Vec::from_iter(0..shares.len());
    order.sort_by(|&a, &b| shares[b].abs().total_cmp(&shares[a].abs()));
    let (shown, rest) = order.split_at(top.min(order.len()));
    let lines = shown.iter().map(|&at| {
        vec![grouped(starts.get(at).unwrap_or(&at) + 1), shortened(&labels[at]), signed(shares[at])]
    });
    let others = (!rest.is_empty()).then(|| {
        let share = rest.iter().map(|&at| shares[at]).sum();
        vec![counted(rest.len(), "other"), String::new(), signed(share)]
    });
    let (part, header) = match starts.is_empty() {
        true => ("node", ["node", "label", "share"]),
        false => ("atom", ["character", "atom", "share"]),
    };
    let title = format!("By {part} of {}: each share of what the examples add", safe(name));
    section(&title, &header, lines.chain(others))
}

fn letters(text: &TextExplanation, top: usize) -> impl Iterator<Item = String> {
    let name = safe(&text.name);
    let mut changes = Vec::new();
    for (at, rises) in text.changes.iter().enumerate() {
        changes.extend(rises.iter().zip(&text.alphabet).map(|(&rise, letter)| (at, letter, rise)));
    }
    changes.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
    let changes = changes.iter().take(top).map(|&(at, letter, rise)| {
        vec![grouped(at + 1), format!("{:?} to {letter:?}", text.letters[at]), signed(rise)]
    });
    let title = format!("The most telling tuples of {name}");
    let sections = [
        section(&title, &["tuple", "share"], tuples(&text.tuples, top)),
        positions(text),
        section("The changes of one letter that matter most", &["at", "change", "effect"], changes),
    ];
    sections.into_iter().flatten()
}

/// The string, with a digit or a minus sign under each letter.
fn positions(text: &TextExplanation) -> Option<String> {
    let most = text.positions.iter().fold(0.0, |most, score| score.abs().max(most));
    let has_words = text.letters.iter().any(|letter| letter.chars().count() > 1);
    let mark = |score: f64| match (9.0 * score / most).round() as i32 {
        digit @ 1.. => char::from(b'0' + digit as u8),
        ..=-3 => '-',
        _ => ' ',
    };
    let mut lines = vec![(String::new(), String::new())];
    for (letter, &score) in text.letters.iter().zip(&text.positions) {
        let letter = format!("{}{}", safe(letter), if has_words { " " } else { "" });
        let (above, below) = lines.last_mut()?;
        below.push_str(&format!("{:1$}", mark(score), letter.chars().count()));
        above.push_str(&letter);
        if below.len() >= LINE_LETTERS {
            lines.push(Default::default());
        }
    }
    let lines = lines.iter().filter(|line| !line.0.is_empty());
    let lines: String = lines.map(|(a, b)| format!("  {a}\n  {}\n", b.trim_end())).collect();
    let title = format!("By position: 9 raises the value by {}, and - lowers it", rounded(most, 3));
    (most > 0.0).then(|| format!("{title}\n{lines}"))
}

fn tuples(tuples: &[(String, f64)], top: usize) -> impl Iterator<Item = Vec<String>> {
    tuples.iter().take(top).map(|(tuple, share)| vec![format!("{tuple:?}"), signed(*share)])
}

/// A titled table whose last column aligns right, unless it has no lines.
fn section(
    title: &str,
    header: &[&str],
    lines: impl Iterator<Item = Vec<String>>,
) -> Option<String> {
    let header: Vec<String> = header.iter().map(|&name| name.into()).collect();
    let (left, table) = (header.len() - 1, [header].into_iter().chain(lines).collect::<Vec<_>>());
    let body: String = aligned(&table, left).lines().map(|line| format!("  {line}\n")).collect();
    (table.len() > 1).then(|| format!("{title}\n{body}"))
}

fn kind(exact: bool) -> &'static str {
    if exact { "exact Shapley value" } else { "estimated Shapley value" }
}

fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, rounded(value, 4))
}

fn shortened(value: &str) -> String {
    match value.char_indices().nth(VALUE_WIDTH) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None => value.into(),
    }
}
