//! Dates in the format that an ARFF file declares, which is a pattern of Java's `SimpleDateFormat`.

use chrono::Timelike;
use chrono::format::{self, Item, Parsed, StrftimeItems};

use super::date::{self, SECONDS_IN_A_DAY};

pub(super) struct DatePattern {
    items: Vec<Item<'static>>,
    /// Whether the pattern starts as ISO 8601 does, so that no other ISO form can be misread.
    is_iso: bool,
    has_zone: bool,
}

impl DatePattern {
    /// `None` if the pattern has a field that dates are seldom written with, such as a week.
    pub fn new(pattern: &str) -> Option<Self> {
        // Every other piece between single quotes is literal text.
        let fields: String = pattern.split('\'').step_by(2).collect();
        let mut strftime = String::new();
        for (at, piece) in pattern.split('\'').enumerate() {
            match piece {
                _ if at % 2 == 0 => translate(piece, &fields, &mut strftime)?,
                "" => strftime.push('\''),
                _ => strftime.push_str(&piece.replace('%', "%%")),
            }
        }
        Some(Self {
            items: StrftimeItems::new(&strftime).parse_to_owned().ok()?,
            is_iso: strftime.starts_with("%Y-%m-%d"),
            has_zone: strftime.contains("%#z"),
        })
    }

    /// The days since 1970, in UTC if the cell has an offset.
    pub fn parse(&self, cell: &str) -> Option<f64> {
        let is_iso = || self.is_iso && cell.find('-') == Some(4);
        self.parse_strictly(cell).or_else(|| date::parse(cell, true).filter(|_| is_iso()))
    }

    fn parse_strictly(&self, cell: &str) -> Option<f64> {
        let with_offset;
        let cell = if self.has_zone {
            with_offset = cell
                .replace("UTC", "GMT")
                .replace("GMT+", "+")
                .replace("GMT-", "-")
                .replace("GMT", "Z");
            &with_offset
        } else {
            cell
        };
        let mut fields = Parsed::new();
        format::parse(&mut fields, cell, self.items.iter()).ok()?;

        // As in Java, whatever the pattern leaves out is that of 1 January 1970 at midnight.
        if fields.year().is_none() {
            let year = fields.year_mod_100().map_or(1970, |year| date::full_year(year.into()));
            fields.set_year(year).ok()?;
        }
        if fields.ordinal().is_none() {
            fields.set_month(fields.month().unwrap_or(1).into()).ok()?;
            fields.set_day(fields.day().unwrap_or(1).into()).ok()?;
        }
        if fields.hour_mod_12().is_none() {
            fields.set_hour(0).ok()?;
        }
        fields.set_minute(fields.minute().unwrap_or(0).into()).ok()?;

        let (day, time) = (fields.to_naive_date().ok()?, fields.to_naive_time().ok()?);
        let seconds =
            f64::from(time.num_seconds_from_midnight()) - f64::from(fields.offset().unwrap_or(0));
        Some(date::days_of(day) + (seconds + f64::from(time.nanosecond()) / 1e9) / SECONDS_IN_A_DAY)
    }
}

/// Appends `piece` of a pattern to `strftime`. `fields` is the whole pattern without its literals.
///
/// Three slips are so common that they are read as they were meant: `mm` for the month where there
/// is no hour, `DD` for the day beside a month, and `hh` for 24 hours where there is no AM or PM.
fn translate(piece: &str, fields: &str, strftime: &mut String) -> Option<()> {
    let has = |letters: &str| fields.contains(|c| letters.contains(c));
    let letters: Vec<char> = piece.chars().collect();
    for run in letters.chunk_by(|a, b| a == b && a.is_ascii_alphabetic()) {
        let field = match (run[0], run.len()) {
            ('y' | 'Y', 2) => "%y",
            ('y' | 'Y', _) => "%Y",
            ('M' | 'L', ..=2) => "%m",
            ('M' | 'L', _) => "%B",
            ('m', _) if has("yY") && !has("MLHhKk") => "%m",
            ('D', _) if !has("MLm") || (has("HhKk") && !has("ML")) => "%j",
            ('d' | 'D', _) => "%d",
            ('E', _) => "%A",
            ('h', _) if has("a") => "%I",
            ('H' | 'h', _) => "%H",
            ('a', _) => "%p",
            ('m', _) => "%M",
            ('s', _) => "%S",
            ('S', _) if strftime.ends_with('.') => {
                strftime.pop();
                "%.f"
            }
            ('S', 3) => "%3f",
            ('Z' | 'X' | 'z', _) => "%#z",
            ('%', _) => "%%",
            (letter, _) if letter.is_ascii_alphabetic() => return None,
            (other, _) => {
                strftime.push(other);
                continue;
            }
        };
        strftime.push_str(field);
    }
    Some(())
}
