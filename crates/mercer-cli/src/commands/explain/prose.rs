//! Explanations for people.

use mercer::internal::Sort;
use mercer::{Explanation, Label, Model, NodeExplanation, TextExplanation};

use super::Overview;
use crate::text::{aligned, counted, grouped, indented, rounded, safe, shortened};

/// The characters of a value that a table shows.
const VALUE_WIDTH: usize = 40;
/// The letters on one line of a string's scores.
const LINE_LETTERS: usize = 80;

pub(super) fn row(row: u32, explanation: &Explanation, model: &Model, top: usize) -> String {
    let mut parts = vec![verdict(row, explanation, model)];
    // With one column, its share says no more than the value does.
    if explanation.features.len() > 1
        || (explanation.texts.is_empty() && explanation.nodes.is_empty())
    {
        parts.extend(features(explanation, top));
    }
    for text in &explanation.texts {
        match text.words.is_empty() {
            true => parts.extend(letters(text, top)),
            false => parts.extend(words(text, top)),
        }
    }
    parts.extend(explanation.nodes.iter().filter_map(|column| nodes(column, top)));
    parts.extend(super::neighbours::table(explanation, model));
    parts.join("\n")
}

/// What the model predicts for the row, and what the value that is explained has to do with that.
fn verdict(row: u32, explanation: &Explanation, model: &Model) -> String {
    let (value, name) =
        (rounded(explanation.value, 5), |label: &Label| safe(&label.to_string()).into_owned());
    let Some(prediction) = &explanation.prediction else {
        return format!("Row {row} is predicted to have the value {value}.\n");
    };
    let (prediction, meaning) = match explanation.class.as_ref().zip(explanation.against.as_ref()) {
        Some((class, against)) => {
            let (class, against) = (name(class), name(against));
            let meaning = match explanation.cutoff {
                Some(at) => {
                    format!("above {} means {class}, and below means {against}", rounded(at, 4))
                }
                None => format!("higher favours {class}, and lower favours {against}"),
            };
            (name(prediction), meaning)
        }
        None if prediction.as_number() == Some(1.0) => {
            ("ordinary".into(), "below 0 is an outlier".into())
        }
        None => ("an outlier".into(), "0 or more is ordinary".into()),
    };
    let spelled = |p: f64| if p > 0.9999 { "over 0.9999".into() } else { rounded(p, 4) };
    let probability = explanation.probability.map(|p| format!(", with probability {}", spelled(p)));
    let threshold = model.threshold().zip(model.classes().last());
    let threshold = threshold
        .map(|(at, class)| format!(" (the threshold for {} is {})", name(class), rounded(at, 4)));
    let odds = String::from_iter(probability.into_iter().chain(threshold));
    format!(
        "Row {row} is predicted to be {prediction}{odds}.\nIts decision value is {value}; {meaning}.\n"
    )
}

pub(super) fn overview(overview: &Overview, top: usize) -> String {
    let (rows, kind) = (counted(overview.rows, "row"), kind(overview.exact));
    // The rank of a lone column of text says nothing that its words do not.
    let is_lone = overview.importance.len() == 1 && !overview.words.is_empty();
    let importance = overview.importance.iter().take(top).filter(|_| !is_lone);
    let importance = importance.map(|(name, size)| vec![name.clone(), rounded(*size, 4)]);
    let mut monomials = overview.monomials.clone();
    monomials.sort_falling(|each| each.1.abs());
    let class =
        overview.class.as_ref().map(|class| format!("; + favours {}", safe(&class.to_string())));
    let title = format!("By word: what each adds to a row on average{}", class.unwrap_or_default());
    let parts = [
        section(
            &format!("Importance: each column's mean absolute {kind} over {rows}"),
            &["column", "importance"],
            importance,
        ),
        section(
            &format!("The largest weights of {}", counted(monomials.len(), "monomial")),
            &["monomial", "weight"],
            monomials.iter().take(top).map(|(name, weight)| vec![name.clone(), signed(*weight)]),
        ),
        section(&title, &["word", "contribution"], quoted(&overview.words, top)).or_else(|| {
            section(
                "The most important n-grams",
                &["n-gram", "weight"],
                quoted(&overview.tuples, top),
            )
        }),
    ];
    match parts.into_iter().flatten().collect::<Vec<_>>().join("\n") {
        text if text.is_empty() => "The model has no columns to rank; explain a --row.\n".into(),
        text => text,
    }
}

fn features(explanation: &Explanation, top: usize) -> Option<String> {
    let each = explanation.features.iter().map(|f| (f.name.clone(), f.value.as_str(), f.share));
    let (kind, baseline) = (kind(explanation.exact), rounded(explanation.baseline, 5));
    let title = format!("By column: {kind}s, added to the baseline of {baseline}");
    section(&title, &["column", "value", "contribution"], largest(each.collect(), top))
}

/// A line for each of the `top` contributions with its name and value, and one for all the others.
fn largest(mut all: Vec<(String, &str, f64)>, top: usize) -> impl Iterator<Item = Vec<String>> {
    all.sort_falling(|each| each.2.abs());
    let rest = all.split_off(top.min(all.len()));
    if !rest.is_empty() {
        all.push((counted(rest.len(), "other"), "", rest.iter().map(|other| other.2).sum()));
    }
    all.into_iter()
        .map(|(name, value, share)| vec![name, shortened(value, VALUE_WIDTH), signed(share)])
}

/// The text with its most important words marked, and then their shares.
fn words(text: &TextExplanation, top: usize) -> impl Iterator<Item = String> {
    let mut lines = vec![String::new()];
    for word in text.marked(top).split_whitespace().map(safe) {
        match lines.last_mut() {
            Some(line)
                if line.is_empty()
                    || line.chars().count() + word.chars().count() < LINE_LETTERS =>
            {
                *line += &format!(" {word}");
            }
            _ => lines.push(format!(" {word}")),
        }
    }
    let lines = String::from_iter(lines.iter().map(|line| format!(" {line}\n")));
    let marked =
        format!("In {}, [+word] raises the value and [-word] lowers it\n{lines}", safe(&text.name));
    let shares = section("By word", &["word", "contribution"], quoted(&text.word_totals(), top));
    [marked].into_iter().chain(shares)
}

fn nodes(column: &NodeExplanation, top: usize) -> Option<String> {
    let NodeExplanation { name, labels, starts, shares, .. } = column;
    let place = |at: usize| grouped(starts.get(at).unwrap_or(&at) + 1);
    let each = (0..shares.len()).map(|at| (place(at), labels[at].as_str(), shares[at]));
    let (part, header) = match starts.is_empty() {
        true => ("node", ["node", "label", "contribution"]),
        false => ("atom", ["character", "atom", "contribution"]),
    };
    let title = format!("By {part} of {}: what each adds to the value", safe(name));
    section(&title, &header, largest(each.collect(), top))
}

fn letters(text: &TextExplanation, top: usize) -> impl Iterator<Item = String> {
    let name = safe(&text.name);
    let mut changes = Vec::new();
    for (at, rises) in text.changes.iter().enumerate() {
        changes.extend(rises.iter().zip(&text.alphabet).map(|(&rise, letter)| (at, letter, rise)));
    }
    changes.sort_falling(|each| each.2.abs());
    let changes = changes.iter().take(top).map(|&(at, letter, rise)| {
        vec![grouped(at + 1), format!("{:?} to {letter:?}", text.letters[at]), signed(rise)]
    });
    let title = format!("The most important n-grams of {name}");
    let sections = [
        section(&title, &["n-gram", "contribution"], quoted(&text.tuples, top)),
        positions(text),
        section("The single-letter changes that matter most", &["at", "change", "effect"], changes),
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

fn quoted(shares: &[(String, f64)], top: usize) -> impl Iterator<Item = Vec<String>> {
    shares.iter().take(top).map(|(text, share)| vec![format!("{text:?}"), signed(*share)])
}

/// A titled table whose last column aligns right, unless it has no lines.
fn section(
    title: &str,
    header: &[&str],
    lines: impl Iterator<Item = Vec<String>>,
) -> Option<String> {
    let header: Vec<String> = header.iter().map(|&name| name.into()).collect();
    let (left, table) = (header.len() - 1, [header].into_iter().chain(lines).collect::<Vec<_>>());
    (table.len() > 1).then(|| format!("{title}\n{}", indented(&aligned(&table, left))))
}

fn kind(exact: bool) -> &'static str {
    if exact { "exact Shapley value" } else { "estimated Shapley value" }
}

fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, rounded(value, 4))
}
