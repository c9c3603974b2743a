//! Counts, numbers and lists in messages.

use std::fmt::{self, Display};

/// How many items a message lists, unless the reader has to choose among them.
pub(crate) const ITEMS_SHOWN: usize = 8;

/// A count with its thousands set apart: 32,561.
pub fn grouped(count: usize) -> String {
    let digits: Vec<char> = count.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

/// "1 row", or "1,200 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// The first `most` of `items` with commas between, and how many more there are.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    listed_texts(&mut items.into_iter().map(|item| item.to_string()), most)
}

/// The first few `names` in quotes, and how many more there are.
pub(crate) fn quoted<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    listed(names.into_iter().map(|name| format!("{:?}", name.as_ref())), ITEMS_SHOWN)
}

fn listed_texts(items: &mut dyn Iterator<Item = String>, most: usize) -> String {
    let shown: Vec<_> = items.take(most).collect();
    match (items.next(), items.count()) {
        (None, _) => shown.join(", "),
        (Some(last), 0) => format!("{}, {last}", shown.join(", ")),
        (_, more) => format!("{} and {} more", shown.join(", "), grouped(more + 1)),
    }
}

/// `text`, cut to `most` characters with an ellipsis at the end.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.into();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// `value` to `digits` significant digits. Below a billion, it keeps all of its whole part.
pub fn rounded(value: f64, digits: usize) -> String {
    fn trimmed(text: &str) -> &str {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
    }
    if value == 0.0 || !value.is_finite() {
        return (value + 0.0).to_string();
    }
    if (1e-4..1e9).contains(&value.abs()) {
        let decimals = (digits as i32 - 1 - value.abs().log10().floor() as i32).max(0) as usize;
        return trimmed(&format!("{value:.decimals$}")).into();
    }
    let text = format!("{value:.*e}", digits.saturating_sub(1));
    let (mantissa, exponent) = text.split_once('e').expect("it was written with an exponent");
    format!("{}e{exponent}", trimmed(mantissa))
}

/// `text`, such as a kernel's expression, with each decimal fraction in it [`rounded`].
pub fn with_short_numbers(text: &str, digits: usize) -> String {
    const BREAKS: [char; 7] = [' ', ',', '=', '(', ')', '[', ']'];
    let short = |piece: &str| {
        let word = piece.trim_end_matches(BREAKS);
        match word.parse() {
            Ok(value) if word.contains('.') => rounded(value, digits) + &piece[word.len()..],
            _ => piece.into(),
        }
    };
    text.split_inclusive(BREAKS).map(short).collect()
}

/// A number in full, in the shortest form that reads back as itself.
pub struct Exact(pub f64);

impl Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.0 == 0.0 || (1e-5..1e16).contains(&self.0.abs());
        if plain { write!(f, "{}", self.0 + 0.0) } else { write!(f, "{:e}", self.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!(rounded(10725.851, 7), "10725.85");
        assert_eq!(rounded(452600.4, 4), "452600");
        assert_eq!(rounded(0.000012346, 3), "1.23e-5");
        assert_eq!(rounded(-2e12, 3), "-2e12");
        assert_eq!(Exact(1e-300).to_string(), "1e-300");
        assert_eq!(counted(32561, "row"), "32,561 rows");
        assert_eq!(listed(1..=5, 2), "1, 2 and 3 more");
        assert_eq!([shortened("abc", 3), shortened("abcd", 3)], ["abc", "ab…"]);
        assert_eq!(
            with_short_numbers("1.2345 * on(rbf(length_scale=[0.12345, 7]), \"0.12345\")", 3),
            "1.23 * on(rbf(length_scale=[0.123, 7]), \"0.12345\")"
        );
    }
}
