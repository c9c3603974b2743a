//! Numbers and names, short enough for a picture.

/// The mean width of a letter, as a share of the font's size. It errs on the wide side.
const LETTER_WIDTH: f64 = 0.58;

pub(crate) fn width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * LETTER_WIDTH * size
}

/// `text`, cut to `most` letters.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.into();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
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
    let trimmed = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_string(),
        false => text.into(),
    };
    let text = if value == 0.0 || !value.is_finite() {
        (value + 0.0).to_string()
    } else if (1e-4..1e7).contains(&value.abs()) {
        let decimals = (digits as i32 - 1 - value.abs().log10().floor() as i32).max(0) as usize;
        trimmed(&format!("{value:.decimals$}"))
    } else {
        let text = format!("{value:.*e}", digits - 1);
        let (mantissa, exponent) = text.split_once('e').expect("it was written with an exponent");
        format!("{}e{exponent}", trimmed(mantissa))
    };
    text.replace('-', "−")
}

/// A count with its thousands set apart.
pub(crate) fn count(count: usize) -> String {
    let digits: Vec<char> = count.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

/// A share as a whole percentage, which is 100% only if nothing is missing.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", if share < 1.0 { (100.0 * share).min(99.0) } else { 100.0 })
}

/// `text` with each long decimal fraction in it rounded, as in a kernel's expression.
pub(crate) fn with_short_numbers(text: &str) -> String {
    let short = |piece: &str| {
        let word = piece.trim_end_matches([',', ')', '=', ' ']);
        match word.parse() {
            Ok(value) if word.len() > 6 => number(value, 3) + &piece[word.len()..],
            _ => piece.into(),
        }
    };
    text.split_inclusive([',', ')', '=', ' ']).map(short).collect()
}
