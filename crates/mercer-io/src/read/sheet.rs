//! The cells of one sheet. A workbook gives each cell a type, and says nothing about columns.

use std::collections::HashSet;

use calamine::{Data, ExcelDateTime, Range};
use mercer::Result;
use mercer::internal::iso_date;

use super::cells::{Cells, Records, Spellings, Typed, trim};
use super::date::{self, SECONDS_IN_A_DAY};
use super::missing::MissingValues;
use super::typing::tidy;
use super::{ReadOptions, number};

/// A double holds any number of this many digits.
const EXACT_DIGITS: usize = 15;

pub(super) struct Sheet {
    cells: Range<Data>,
    /// The next row of `cells`.
    row: usize,
    /// The rows of the sheet above `cells`.
    margin: u64,
    /// Whether numbers stored as text have decimal commas. True numbers are then spelled so too.
    has_commas: bool,
    missing: MissingValues,
    /// Whether any cell is a true number. If none is, the writer stored everything as text.
    has_numbers: bool,
    /// Words such as `NA` that stand among true numbers, and so mean a missing value in any column.
    missing_words: HashSet<String>,
}

impl Sheet {
    pub fn new(cells: Range<Data>, options: &ReadOptions) -> Self {
        let margin = cells.start().map_or(0, |start| start.0.into());
        let row = options.skip.unwrap_or(0).saturating_sub(margin) as usize;
        let missing = MissingValues::new(options);
        let mut is_numeric = vec![false; cells.width()];
        for (_, column, cell) in cells.used_cells() {
            is_numeric[column] |= matches!(cell, Data::Int(_) | Data::Float(_));
        }
        let words = cells.used_cells().filter_map(|(_, column, cell)| match cell {
            Data::String(text) if is_numeric[column] => Some(trim(text)),
            _ => None,
        });
        let missing_words = words.filter(|word| missing.in_text(word)).map(Into::into).collect();
        let (has_commas, has_numbers) = (options.decimal == Some(','), is_numeric.contains(&true));
        Self { cells, row, margin, has_commas, missing, has_numbers, missing_words }
    }

    /// A cell as a CSV file would hold it.
    fn plain(&self, cell: &Data) -> String {
        match cell {
            Data::Empty | Data::Error(_) => String::new(),
            Data::String(text) => trim(text).into(),
            Data::Float(value) => self.number(*value),
            Data::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
            Data::DateTime(time) if is_date(time) => {
                day_of(time).map_or_else(String::new, |day| iso_date(day + time.as_f64().fract()))
            }
            other => other.to_string(),
        }
    }

    /// As [`Sheet::plain`], with dates to the millisecond, and times and durations in seconds.
    fn exact(&self, cell: &Data) -> String {
        match (cell, seconds(cell)) {
            (_, Some(seconds)) => self.number(seconds),
            // The calendar fields are rounded together, so a hair before midnight is the next day.
            (Data::DateTime(time), _) if is_date(time) => {
                let (.., hour, minute, second, milli) = time.to_ymd_hms_milli();
                let seconds =
                    (i128::from(hour) * 60 + i128::from(minute)) * 60 + i128::from(second);
                let exact = |day: f64| (day as i128 * 86_400 + seconds) * 1000 + i128::from(milli);
                day_of(time)
                    .map_or_else(String::new, |day| date::exact_date(exact(day) * 1_000_000))
            }
            _ => self.plain(cell),
        }
    }

    fn number(&self, value: f64) -> String {
        if self.has_commas { value.to_string().replace('.', ",") } else { value.to_string() }
    }

    /// Whether a column of text cells is meant as text.
    ///
    /// Measurements and dates often get into a sheet as text by accident. Digits are taken to be
    /// codes only if reading them as numbers would lose something, as with `007`, or if they repeat
    /// like categories in a sheet that stores its other numbers as numbers.
    fn is_meant_as_text(&self, cells: &Cells) -> bool {
        let filled: Vec<_> = cells.iter().filter(|cell| !self.missing.in_numbers(cell)).collect();
        let distinct: HashSet<_> = filled.iter().copied().collect();
        let is_value = |cell: &str| {
            number::is_number(cell) || number::unit_of(cell).is_some() || date::is_date(cell)
        };
        let values: HashSet<_> = distinct.iter().copied().filter(|cell| is_value(cell)).collect();
        if 2 * filled.iter().filter(|cell| values.contains(**cell)).count() <= filled.len() {
            return true;
        }
        let numbers = values.iter().map(|cell| number::plain(cell).map(f64::to_bits));
        let Some(numbers) = numbers.collect::<Option<HashSet<_>>>() else { return false };
        let is_code = |cell: &&str| {
            cell.bytes().all(|byte| byte.is_ascii_digit())
                && (cell.len() > EXACT_DIGITS || (cell.len() > 1 && cell.starts_with('0')))
        };
        numbers.len() < values.len()
            || values.iter().any(is_code)
            || (self.has_numbers && 2 * distinct.len() <= filled.len())
    }
}

impl Records for Sheet {
    fn next(&mut self, record: &mut Cells) -> Result<Option<u64>> {
        if self.row >= self.cells.height() {
            return Ok(None);
        }
        record.clear();
        self.cells[self.row].iter().for_each(|cell| record.push(&self.plain(cell)));
        self.row += 1;
        Ok(Some(self.margin + self.row as u64))
    }

    fn typed(&self, column: usize, lines: &[u64]) -> Option<Typed> {
        let cells =
            || lines.iter().map(|line| &self.cells[(line - self.margin - 1) as usize][column]);
        let filled = || cells().filter(|cell| !matches!(cell, Data::Empty | Data::Error(_)));
        filled().next()?;
        if filled().all(|cell| matches!(cell, Data::String(_))) {
            let text =
                |cell| Some(self.plain(cell)).filter(|text| !self.missing_words.contains(text));
            let texts =
                cells().map(|cell| tidy(&text(cell).unwrap_or_default()).into_owned()).collect();
            return self.is_meant_as_text(&texts).then_some(Typed::Strings(texts));
        }
        if filled().all(|cell| seconds(cell).is_some()) {
            let values: Vec<_> = cells().map(|cell| seconds(cell).unwrap_or(f64::NAN)).collect();
            let mut spellings = Spellings::default();
            for (row, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
                spellings.set(row, &date::clock_time((value * 1e3).round() as i128 * 1_000_000));
            }
            return Some(Typed::Numbers(values, spellings));
        }
        let has_times =
            filled().any(|cell| matches!(cell, Data::DateTime(_) | Data::DurationIso(_)));
        has_times.then(|| Typed::Mixed(cells().map(|cell| self.exact(cell)).collect()))
    }
}

/// A time of day is stored as a date before the first, and the last date is in the year 9999.
fn is_date(time: &ExcelDateTime) -> bool {
    time.is_datetime() && (1.0..3e6).contains(&time.as_f64())
}

fn day_of(time: &ExcelDateTime) -> Option<f64> {
    let (year, month, day, ..) = time.to_ymd_hms_milli();
    date::days_since_1970(year.into(), month.into(), day.into())
}

/// The seconds in a duration or a time of day, to the millisecond, which is all that a sheet keeps.
fn seconds(cell: &Data) -> Option<f64> {
    let seconds = match cell {
        Data::DateTime(time) if time.is_duration() || time.as_f64().abs() < 1.0 => {
            time.as_f64() * SECONDS_IN_A_DAY
        }
        Data::DurationIso(text) => iso_seconds(text)?,
        _ => return None,
    };
    (seconds.abs() < 1e15).then(|| (seconds * 1e3).round() / 1e3)
}

/// OpenDocument's `PT13H05M09.5S`.
fn iso_seconds(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (mut rest, mut seconds) = (text.strip_prefix('P')?, 0.0);
    for (letter, unit) in [('D', SECONDS_IN_A_DAY), ('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
        if let Some((count, tail)) = rest.split_once(letter) {
            seconds += unit * count.trim_start_matches('T').parse::<f64>().ok()?;
            rest = tail;
        }
    }
    rest.is_empty().then_some(sign * seconds)
}
