//! Numbers as people write them: `1234.5`, `1.234,5`, `1 234`, `$12`, `(3)`, `45%`.

/// The character before a number's fraction. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// A longer cell is not tried as a decorated number.
const LONGEST_DECORATED: usize = 64;

const LONGEST_UNIT: usize = 12;

const CURRENCIES: [char; 9] = ['$', '€', '£', '¥', '￥', '₹', '₩', '₽', '₺'];

/// A finite number as programs write it.
#[inline]
pub(super) fn plain(text: &str) -> Option<f64> {
    whole(text).or_else(|| text.parse().ok().filter(|value: &f64| value.is_finite()))
}

/// A short whole number in its shortest spelling, which most cells of most files are.
#[inline]
pub(super) fn whole(text: &str) -> Option<f64> {
    let (sign, digits) = match text.as_bytes() {
        [b'0'] => return Some(0.0),
        [b'-', digits @ ..] => (-1, digits),
        digits => (1, digits),
    };
    if digits.len() > 15 || !matches!(digits.first(), Some(b'1'..=b'9')) {
        return None;
    }
    let add =
        |sum: i64, byte: &u8| byte.is_ascii_digit().then(|| 10 * sum + i64::from(byte - b'0'));
    digits.iter().try_fold(0, add).map(|size| (sign * size) as f64)
}

/// A finite number with the given decimal mark.
pub(super) fn parse(cell: &str, mark: Mark) -> Option<f64> {
    let is_plain = mark == Mark::Point || !cell.contains('.');
    is_plain.then(|| plain(cell)).flatten().or_else(|| decorated(cell, mark))
}

/// Whether `cell` is a number with one decimal mark or the other.
pub(super) fn is_number(cell: &str) -> bool {
    parse(cell, Mark::Point).or_else(|| decorated(cell, Mark::Comma)).is_some()
}

/// Whether `cell` spells infinity, or a number too large to hold.
pub(super) fn is_infinite(cell: &str) -> bool {
    matches!(cell, "∞" | "-∞" | "+∞") || cell.parse().is_ok_and(f64::is_infinite)
}

/// The unit after the number in a cell such as `40.3 mm`.
pub(super) fn unit_of(cell: &str) -> Option<&str> {
    let (number, unit) = cell.rsplit_once(' ')?;
    let is_unit =
        unit.len() <= LONGEST_UNIT && unit.starts_with(|c: char| c.is_alphabetic() || c == '°');
    (is_unit && is_number(number.trim_end())).then_some(unit)
}

/// `cell` without `unit`, which may be empty.
#[inline]
pub(super) fn without_unit<'a>(cell: &'a str, unit: &str) -> &'a str {
    if unit.is_empty() { cell } else { cell.strip_suffix(unit).map_or(cell, str::trim_end) }
}

fn decorated(cell: &str, mark: Mark) -> Option<f64> {
    if cell.len() > LONGEST_DECORATED || cell.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let narrow: String = cell.chars().map(to_ascii).collect();
    // Spreadsheets write ="007" and '007 to keep a number from being reformatted.
    let text = between(&narrow, "=\"", "\"").or(narrow.strip_prefix('\'')).unwrap_or(&narrow);
    let (text, is_percent) = text.strip_suffix('%').map_or((text, false), |text| (text, true));
    let text = without_currency(text);
    let negative = text.strip_prefix('-').or(text.strip_suffix('-')).or(between(text, "(", ")"));
    let text = without_currency(negative.or(text.strip_prefix('+')).unwrap_or(text));

    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - if is_percent { 2 } else { 0 };
    let point = if mark == Mark::Point { '.' } else { ',' };
    let (integer, fraction) = mantissa.split_once(point).unwrap_or((mantissa, ""));
    if !(is_digits(fraction) && is_grouped(integer)) {
        return None;
    }
    let integer: String = integer.chars().filter(char::is_ascii_digit).collect();
    let sign = if negative.is_some() { "-" } else { "" };
    plain(&format!("{sign}{integer}.{fraction}e{exponent}"))
}

fn to_ascii(c: char) -> char {
    match c {
        '\u{2212}' | '\u{2013}' => '-',
        '\u{a0}' | '\u{2009}' | '\u{202f}' => ' ',
        '\u{2019}' => '\'',
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8), // full-width forms
        _ => c,
    }
}

fn between<'a>(text: &'a str, opening: &str, closing: &str) -> Option<&'a str> {
    text.strip_prefix(opening)?.strip_suffix(closing)
}

fn without_currency(text: &str) -> &str {
    text.strip_prefix(CURRENCIES).or(text.strip_suffix(CURRENCIES)).unwrap_or(text).trim()
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `integer` is digits alone, or in thousands, or in India's lakhs and crores.
fn is_grouped(integer: &str) -> bool {
    let Some(at) = integer.find([',', '.', ' ', '\'']) else { return is_digits(integer) };
    let groups: Vec<&str> = integer.split(&integer[at..=at]).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return false };
    let middle_is = |length| middle.iter().all(|group| group.len() == length);
    let is_indian = integer.contains(',') && first.len() <= 2 && middle_is(2);
    groups.iter().all(|group| is_digits(group))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && (middle_is(3) || is_indian)
        && last.len() == 3
}
