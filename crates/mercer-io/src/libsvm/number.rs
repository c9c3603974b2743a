//! Numbers as LIBSVM's files and output spell them.

use std::fmt;

/// A number to so many significant digits, as C's `%g` (6 digits) or `%.17g` prints it.
#[derive(Clone, Copy, Debug)]
pub struct General(pub f64, pub usize);

impl fmt::Display for General {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(value, digits) = *self;
        if value.is_nan() {
            return f.write_str("nan");
        }
        let scientific = format!("{value:.*e}", digits - 1);
        let Some((mantissa, exponent)) = scientific.split_once('e') else {
            return f.write_str(&scientific);
        };
        let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
        if (-4..digits as i32).contains(&exponent) {
            let decimals = (digits as i32 - 1 - exponent) as usize;
            f.write_str(without_trailing_zeros(&format!("{value:.decimals$}")))
        } else {
            write!(f, "{}e{exponent:+03}", without_trailing_zeros(mantissa))
        }
    }
}

fn without_trailing_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

/// The finite number that `word` spells, or what is wrong with it.
pub(super) fn finite(word: &str) -> Result<f64, String> {
    let value = word.parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| format!("{} is not a finite number", quoted(word)))
}

/// An index or a count, which LIBSVM holds in an `int`.
pub(super) fn whole(word: &str) -> Result<usize, String> {
    let value = word.parse::<i32>().ok().and_then(|value| value.try_into().ok());
    value.ok_or_else(|| format!("{} is not a whole number from 0 to {}", quoted(word), i32::MAX))
}

/// The start of a word from a file, fit for a message.
pub(super) fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_printed_as_by_printf() {
        for (value, digits, text) in [
            (0.0, 6, "0"),
            (100.0, 6, "100"),
            (-0.00012345678, 6, "-0.000123457"),
            (0.00001, 6, "1e-05"),
            (999999.5, 6, "1e+06"),
            (1234567.0, 6, "1.23457e+06"),
            (0.1, 17, "0.10000000000000001"),
            (-1e300, 6, "-1e+300"),
            (f64::NEG_INFINITY, 6, "-inf"),
        ] {
            assert_eq!(General(value, digits).to_string(), text);
        }
    }
}
