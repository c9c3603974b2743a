//! Dates and times as people write them, to days since 1970.

use chrono::{DateTime, NaiveDate};

pub(super) const SECONDS_IN_A_DAY: f64 = 86_400.0;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Two-digit years below this are in the 2000s, as in POSIX.
const CENTURY_PIVOT: i64 = 69;

/// The days since 1 January 1970, with the time of day as the fraction. A time with an offset is
/// moved to UTC. `day_first` settles only forms such as 01/02/2024.
pub(super) fn parse(cell: &str, day_first: bool) -> Option<f64> {
    if !(6..=48).contains(&cell.len()) || !cell.is_ascii() {
        return None;
    }
    let Some(colon) = cell.find(':') else { return calendar_day(cell, day_first) };
    let (date, time) = cell.split_at(cell[..colon].rfind([' ', 'T'])?);
    Some(calendar_day(date, day_first)? + seconds(&time[1..])? / SECONDS_IN_A_DAY)
}

pub(super) fn is_date(cell: &str) -> bool {
    parse(cell, true).or_else(|| parse(cell, false)).is_some()
}

fn calendar_day(date: &str, day_first: bool) -> Option<f64> {
    let mut parts = date.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next()?);
    if parts.next().is_some() || !date.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    let is_joined_by = |mark| date.matches(mark).count() == 2;
    let are_pairs = a.len() == 2 && b.len() == 2;
    let (year, month, day) = match (month_named(a), month_named(b)) {
        (Some(month), _) => (c, month, b),
        (_, Some(month)) if a.len() == 4 => (a, month, c),
        (_, Some(month)) => (c, month, a),
        _ if !['-', '/', '.'].into_iter().any(is_joined_by) => return None,
        _ if a.len() == 4 => (a, short(b)?, c),
        // Versions and codes, such as 1.2.10 and 3-4-12, are not dates.
        _ if c.len() != 4 && !are_pairs && !is_joined_by('/') => return None,
        _ if day_first || is_joined_by('.') => (c, short(b)?, a),
        _ => (c, short(a)?, b),
    };
    let year = match (year.len(), digits(year)?) {
        (4, year) => year,
        (2, year) => full_year(year),
        _ => return None,
    };
    days_since_1970(year, month, short(day)?)
}

pub(super) fn full_year(two_digits: i64) -> i64 {
    two_digits + if two_digits < CENTURY_PIVOT { 2000 } else { 1900 }
}

fn month_named(word: &str) -> Option<i64> {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    MONTHS.iter().position(starts).filter(|_| word.len() >= 3).map(|index| index as i64 + 1)
}

fn digits(text: &str) -> Option<i64> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

/// A number of one or two digits.
fn short(text: &str) -> Option<i64> {
    digits(text).filter(|_| text.len() <= 2)
}

/// `None` for a day that does not exist.
pub(super) fn days_since_1970(year: i64, month: i64, day: i64) -> Option<f64> {
    let date = NaiveDate::from_ymd_opt(
        year.try_into().ok()?,
        month.try_into().ok()?,
        day.try_into().ok()?,
    )?;
    Some(days_of(date))
}

pub(super) fn days_of(date: NaiveDate) -> f64 {
    (date - DateTime::UNIX_EPOCH.date_naive()).num_days() as f64
}

/// The first day of the month that is `months` after January 1970.
pub(super) fn start_of_month(months: i64) -> Option<f64> {
    days_since_1970(1970 + months.div_euclid(12), months.rem_euclid(12) + 1, 1)
}

/// Nanoseconds as `13:05:09`, with six or nine decimals if they are needed, as Python writes them.
#[cfg(any(feature = "excel", feature = "parquet"))]
pub(super) fn clock_time(nanoseconds: i128) -> String {
    let (sign, size) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    let (seconds, fraction) = (size / 1_000_000_000, size % 1_000_000_000);
    let clock = format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match (fraction, fraction % 1000) {
        (0, _) => clock,
        (_, 0) => format!("{clock}.{:06}", fraction / 1000),
        _ => format!("{clock}.{fraction:09}"),
    }
}

/// Nanoseconds since 1970 as a date and a time of day.
#[cfg(any(feature = "excel", feature = "parquet"))]
pub(super) fn exact_date(nanoseconds: i128) -> String {
    const DAY: i128 = 86_400 * 1_000_000_000;
    let date = mercer::internal::iso_date(nanoseconds.div_euclid(DAY) as f64);
    match nanoseconds.rem_euclid(DAY) {
        0 => date,
        time => format!("{date} {}", clock_time(time)),
    }
}

/// The seconds since midnight in `13:05`, `1:05:09 PM` or `13:05:09.5+01:00`.
fn seconds(time: &str) -> Option<f64> {
    let end = time.find(|c| !matches!(c, '0'..='9' | ':' | '.')).unwrap_or(time.len());
    let mut parts = time[..end].splitn(3, ':');
    let (hour, minute) = (short(parts.next()?)?, short(parts.next()?)?);
    let second: f64 = parts.next().map_or(Some(0.0), |text| text.parse().ok())?;
    let minutes = match time[end..].trim().to_ascii_uppercase().as_str() {
        _ if hour > 24 || minute > 59 || second >= 61.0 => return None,
        "" | "Z" | "UTC" | "GMT" => 60 * hour,
        "AM" if hour <= 12 => 60 * (hour % 12),
        "PM" if hour <= 12 => 60 * (hour % 12 + 12),
        offset => 60 * hour - offset_minutes(offset)?,
    };
    Some(60.0 * (minutes + minute) as f64 + second)
}

fn offset_minutes(offset: &str) -> Option<i64> {
    let size = offset.strip_prefix(['+', '-'])?.replace(':', "");
    let (hours, minutes) = size.split_at_checked(2)?;
    let minutes = 60 * short(hours)? + if minutes.is_empty() { 0 } else { short(minutes)? };
    Some(if offset.starts_with('-') { -minutes } else { minutes })
}
