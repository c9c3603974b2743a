//! Numbers and names, short enough for a picture.

pub(crate) use mercer::internal::{grouped, shortened};
use mercer::internal::{rounded, with_short_numbers};

/// The mean width of a letter, as a share of the font's size. It errs on the wide side.
const LETTER_WIDTH: f64 = 0.58;

pub(crate) fn width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * LETTER_WIDTH * size
}

/// `text` on one line, without the control characters that XML forbids.
pub(crate) fn printable(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\n' | '\r' | '\t' => ' ',
        _ if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') => {
            char::REPLACEMENT_CHARACTER
        }
        _ => letter,
    };
    text.chars().map(shown).collect()
}

/// `text` in lines of at most `most` letters.
pub(crate) fn wrapped(text: &str, most: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < most => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(shortened(word, most)),
        }
    }
    lines
}

/// `value` to `digits` significant digits, with a true minus sign.
pub(crate) fn number(value: f64, digits: usize) -> String {
    rounded(value, digits).replace('-', "−")
}

/// A share as a whole percentage, which is 100% only if nothing is missing.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", if share < 1.0 { (100.0 * share).min(99.0) } else { 100.0 })
}

/// `text`, such as a kernel's expression, with its long fractions rounded.
pub(crate) fn brief(text: &str) -> String {
    with_short_numbers(text, 3)
}
