//! Text for people and for spreadsheets, in which whatever came from a file stays text.

use std::borrow::Cow;
use std::fmt::{self, Display};

pub(crate) use mercer::internal::{counted, grouped, listed};

/// Control characters, and the marks that turn the direction of the text around them.
fn steers_a_terminal(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let escapes = |letter| steers_a_terminal(letter) && !kept.contains(&letter);
    if !text.contains(escapes) {
        return text.into();
    }
    let spell = |c: char| if escapes(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}

/// `text` on one line, with whatever would steer a terminal spelled out.
pub(crate) fn safe(text: &str) -> Cow<'_, str> {
    escaped(text, &[])
}

/// As [`safe`], keeping line ends.
pub(crate) fn safe_lines(text: &str) -> Cow<'_, str> {
    escaped(text, &['\n'])
}

/// `text` as a CSV field. What a spreadsheet would run as a formula gets an apostrophe before it.
pub(crate) fn csv_field(text: &str) -> Cow<'_, str> {
    let mut field = escaped(text, &['\n', '\r', '\t']);
    let is_number = text.replacen(',', ".", 1).parse().is_ok_and(f64::is_finite);
    let is_signs = text.len() == 1 && text != "=";
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number && !is_signs {
        field = format!("'{field}").into();
    }
    if field.is_empty() || field.contains([',', ';', '"', '\n', '\r', '\t']) {
        field = format!("\"{}\"", field.replace('"', "\"\"")).into();
    }
    field
}

/// A number in full, in the shortest form that reads back as itself.
pub(crate) struct Exact(pub(crate) f64);

impl Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.0 == 0.0 || (1e-5..1e16).contains(&self.0.abs());
        if plain { write!(f, "{}", self.0 + 0.0) } else { write!(f, "{:e}", self.0) }
    }
}

/// `value` to `digits` significant digits, though never fewer than its whole part has.
pub(crate) fn rounded(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return (value + 0.0).to_string();
    }
    if !(1e-4..1e12).contains(&value.abs()) {
        return format!("{value:.*e}", digits.saturating_sub(1).min(3));
    }
    let decimals = (digits as i32 - 1 - value.abs().log10().floor() as i32).max(0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// Lines of `rows` in columns, of which the first `left` align left and the others right.
pub(crate) fn aligned(rows: &[Vec<String>], left: usize) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| safe(cell).chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            let cell = safe(cell);
            let padding = " ".repeat(width - cell.chars().count());
            if column < left { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        });
        format!("{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text_and_numbers_stay_as_they_were() {
        for plain in ["+1", "-1", "-2.5e3", "<=50K", "-", "+", "café"] {
            assert_eq!(csv_field(plain), plain);
        }
        assert_eq!(csv_field("=1+1"), "'=1+1");
        assert_eq!(csv_field("@SUM(A1)"), "'@SUM(A1)");
        assert_eq!(csv_field("say \"a\", b"), "\"say \"\"a\"\", b\"");
        assert_eq!(csv_field("\u{1b}[2J"), "\\u{1b}[2J");
        assert_eq!(safe("two\nlines"), "two\\nlines");
    }

    #[test]
    fn numbers_read_well() {
        assert_eq!(rounded(10725.851, 7), "10725.85");
        assert_eq!(rounded(452600.4, 4), "452600");
        assert_eq!(rounded(0.000012346, 3), "1.23e-5");
        assert_eq!(Exact(1e-300).to_string(), "1e-300");
        assert_eq!(counted(32561, "row"), "32,561 rows");
        assert_eq!(listed(1..=5, 2), "1, 2 and 3 more");
    }
}
