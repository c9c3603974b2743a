//! Finds a text table's separator, and whether its quotes mean anything, from its first rows.

use mercer::internal::loose_key;

use super::split::{Dialect, QuoteCounts, Split};
use crate::read::ReadOptions;
use crate::read::cells::Cells;
use crate::read::layout::commonest;
use crate::read::number::is_number;

/// In order of preference: a character that is rarer in text is likelier to be the separator.
const SEPARATORS: [u8; 5] = *b"\t;|, ";

/// The separator of a file with one column: no line holds it.
const NO_SEPARATOR: u8 = b'\n';

/// The rows, and the cells of each, by which a separator is judged.
const ROWS_JUDGED: usize = 200;
const CELLS_JUDGED: usize = 50;

/// The separator that cuts `head` most evenly, and most often into numbers.
pub(super) fn separator(head: &str, options: &ReadOptions) -> u8 {
    let mut lines = head.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let mut rest = lines.take(ROWS_JUDGED).peekable();
    let is_one_word = !first.bytes().any(|byte| SEPARATORS[..4].contains(&byte));
    let key = loose_key(first.trim_matches('"'));
    let is_known_name = options.expected_names.iter().any(|name| loose_key(name) == key);
    // One column of decimal commas is not two columns under a title.
    if is_known_name || (is_one_word && rest.peek().is_some() && rest.all(is_number)) {
        return NO_SEPARATOR;
    }
    let mut best = (NO_SEPARATOR, 0.0);
    for separator in SEPARATORS {
        let score = score(head, Dialect { separator, quotes: options.quotes != Some(false) });
        if score > best.1 {
            best = (separator, score);
        }
    }
    best.0
}

/// How much `head` looks like a table in `dialect`; 0 if not at all.
fn score(head: &str, dialect: Dialect) -> f64 {
    let (mut widths, mut cells, mut numbers) = (Vec::new(), 0, 0);
    let mut counts = QuoteCounts::default();
    for_each_row(head, dialect, &mut counts, |record| {
        if !record.joined().is_empty() && !record.joined().starts_with('#') {
            widths.push(record.len());
            cells += record.len().min(CELLS_JUDGED);
            numbers += record.iter().take(CELLS_JUDGED).filter(|cell| is_number(cell)).count();
        }
        widths.len() < ROWS_JUDGED
    });
    if widths.is_empty() && head.as_bytes().contains(&dialect.separator) {
        return 1.0; // nothing but separators
    }
    let Some(width) = commonest(widths.iter().copied().filter(|&width| width > 1)) else {
        return 0.0;
    };
    let share = |count: usize| count as f64 / widths.len() as f64;
    let even = share(widths.iter().filter(|&&other| other == width).count());
    let present = share(widths.iter().filter(|&&other| other > 1).count());
    let numeric = numbers as f64 / cells as f64;
    // Prose has spaces and commas too. A ragged table still counts, so that its fault is reported.
    let is_table = match dialect.separator {
        b' ' => (even >= 0.5 && numeric >= 0.3) || (even == 1.0 && widths.len() >= 10),
        b'\t' => present >= 0.3,
        _ => even > 0.5 || present >= 0.9 || (present >= 0.3 && numeric >= 0.2),
    };
    let bonus = match dialect.separator {
        b'\t' => 0.05,
        b' ' => -0.05,
        _ => 0.0,
    };
    let stray = counts.stray as f64 / (counts.stray + counts.enclosed).max(cells) as f64;
    if is_table { 1.0 + even + 0.3 * (numeric - stray) + bonus } else { 0.0 }
}

/// Whether quotes enclose cells. Many files of tab-separated text, and of one text to a line,
/// are written with no quoting at all, and there a cell that happens to be in quotes keeps them.
pub(super) fn has_quoting(head: &str, separator: u8) -> bool {
    if !matches!(separator, b'\t' | NO_SEPARATOR) {
        return true;
    }
    let mut counts = QuoteCounts::default();
    let is_closed = for_each_row(head, Dialect { separator, quotes: true }, &mut counts, |_| true);
    let stray = counts.stray + usize::from(!is_closed);
    stray <= counts.needed || 10 * stray < counts.enclosed
}

/// Visits rows until `visit` returns false. The result is false if a quote is left open.
fn for_each_row(
    mut text: &str,
    dialect: Dialect,
    counts: &mut QuoteCounts,
    mut visit: impl FnMut(&Cells) -> bool,
) -> bool {
    let (mut record, mut dialect) = (Cells::default(), dialect);
    let quotes = dialect.quotes;
    while !text.is_empty() {
        match dialect.split(text, true, &mut record, counts) {
            Split::Row { bytes, .. } if visit(&record) => text = &text[bytes..],
            Split::Row { .. } => break,
            _ => dialect.quotes = false,
        }
    }
    dialect.quotes == quotes
}
