//! Dates and times as people write them, to days since 1970.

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
    Some(calendar_day(date, day_first)? + seconds(&time[1..])? / 86_400.0)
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
        (2, year) => year + if year < CENTURY_PIVOT { 2000 } else { 1900 },
        _ => return None,
    };
    days_since_1970(year, month, short(day)?).map(|days| days as f64)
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

/// Howard Hinnant's `days_from_civil`, for days that exist.
pub(super) fn days_since_1970(year: i64, month: i64, day: i64) -> Option<i64> {
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let length = match month {
        2 => 28 + i64::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => return None,
    };
    let year = year - i64::from(month <= 2);
    let (era, in_era) = (year.div_euclid(400), year.rem_euclid(400));
    let in_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    let days = 146_097 * era + 365 * in_era + in_era / 4 - in_era / 100 + in_year - 719_468;
    (1..=length).contains(&day).then_some(days)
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
