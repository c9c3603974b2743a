//! Text for people and for spreadsheets, in which whatever came from a file stays text.

use std::borrow::Cow;

pub(crate) use mercer::internal::{Exact, counted, grouped, listed, rounded};
pub(crate) use mercer::internal::{shortened, with_short_numbers};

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

/// Each of `lines`, two spaces further in.
pub(crate) fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("  {line}\n")).collect()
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
}
