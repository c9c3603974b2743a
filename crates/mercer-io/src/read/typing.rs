//! From a column of cells to numbers, dates or text.

use std::borrow::Cow;
use std::collections::HashMap;

use mercer::{ColumnType, TableColumn};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::cells::{Cells, Raw};
use super::date;
use super::limits::{MOST_SPELLINGS, excerpt};
use super::missing::MissingValues;
use super::number::{self, Mark};

/// If at most one cell in this many is not a number, it is reported as a mistake. If more are
/// not, the column is text.
const MISTAKE_RATE: usize = 20;

/// A column whose unreadable cells outnumber the others by this many is text.
const ENOUGH_WORDS: usize = 1000;

/// How the cells of one column are read.
pub(super) struct Typing<'a> {
    pub name: &'a str,
    pub missing: &'a MissingValues,
    pub mark: Mark,
    pub day_first: bool,
    /// What follows every number, if anything.
    pub unit: &'a str,
}

/// A column and perhaps a notice about it, or else what is wrong with it.
pub(super) type Outcome = Result<(TableColumn, Option<Remark>), Remark>;

/// Something to say about a cell.
#[derive(Clone)]
pub(super) struct Remark {
    pub row: usize,
    pub text: String,
}

/// The result of trying to read a column as numbers or as dates.
struct Attempt<'a> {
    values: Vec<f64>,
    spellings: HashMap<u64, (f64, &'a str)>,
    read: usize,
    unread: usize,
    first_unread: Option<(usize, &'a str)>,
}

impl Typing<'_> {
    /// The column as `wanted`, or else as the type that its cells seem to have.
    pub fn read(&self, raw: Raw, wanted: Option<ColumnType>) -> Outcome {
        let column = match (raw, wanted) {
            (Raw::Cells(cells), None) => return self.infer(&cells),
            (Raw::Cells(cells), Some(wanted)) => self.convert(&cells, wanted)?,
            (Raw::Numbers(mut values), _) => {
                self.missing.mark_numbers(&mut values);
                TableColumn::numbers(self.name, values)
            }
            (Raw::Dates(days), _) => TableColumn::dates(self.name, days),
        };
        match wanted.filter(|&wanted| wanted != column.column_type()) {
            None => Ok((column, None)),
            Some(ColumnType::Text) => Ok((column.to_text(), None)),
            Some(wanted) => {
                let spelled = (0..column.rows()).map(|row| column.spelled(row).unwrap_or_default());
                Ok((self.convert(&spelled.collect::<Cells>(), wanted)?, None))
            }
        }
    }

    /// The column as `wanted`. The error is the first cell that does not fit.
    fn convert(&self, cells: &Cells, wanted: ColumnType) -> Result<TableColumn, Remark> {
        if wanted == ColumnType::Text {
            return Ok(self.text(cells));
        }
        let attempt = self.attempt(cells, wanted);
        match attempt.first_unread {
            None => Ok(attempt.into_column(self.name, wanted)),
            Some((row, cell)) => Err(self.mistake(row, cell, wanted, "")),
        }
    }

    /// The column as the type that its cells have, with a notice if that is in doubt.
    fn infer(&self, cells: &Cells) -> Outcome {
        for kind in [ColumnType::Number, ColumnType::Date] {
            let attempt = self.attempt(cells, kind);
            let Attempt { read, unread, .. } = attempt;
            let Some((row, cell)) = attempt.first_unread else {
                if read == 0 && !cells.iter().all(|cell| self.missing.in_text(cell)) {
                    break; // words such as "none", with no number beside them
                }
                return Ok((attempt.into_column(self.name, kind), None));
            };
            if read <= unread {
                continue;
            }
            if unread == 1 || unread * MISTAKE_RATE <= read || number::is_infinite(cell) {
                let flag = excerpt(&format!("{}=category", self.name));
                let remedy = format!(", or read the column as categories with --type {flag}");
                return Err(self.mistake(row, cell, kind, &remedy));
            }
            let text = format!(
                "{} is not a {kind}, nor are {} more cells, so the column is read as text; if they \
                 are missing values, name them with --missing",
                excerpt(cell),
                unread - 1
            );
            return Ok((self.text(cells), Some(Remark { row, text })));
        }
        Ok((self.text(cells), None))
    }

    fn text(&self, cells: &Cells) -> TableColumn {
        let tidied: Option<Cells> = match tidy(cells.joined()) {
            Cow::Borrowed(_) => None,
            Cow::Owned(_) => Some(cells.iter().map(tidy).collect()),
        };
        let cells = tidied.as_ref().unwrap_or(cells).iter();
        TableColumn::text(
            self.name,
            cells.map(|cell| (!self.missing.in_text(cell)).then_some(cell)),
        )
    }

    fn attempt<'a>(&self, cells: &'a Cells, kind: ColumnType) -> Attempt<'a> {
        let (values, spellings) = (Vec::with_capacity(cells.len()), HashMap::new());
        let mut attempt = Attempt { values, spellings, read: 0, unread: 0, first_unread: None };
        for (row, cell) in cells.iter().enumerate() {
            let value = match kind {
                _ if cell.is_empty() || self.missing.is_added(cell) => None,
                ColumnType::Date => attempt.spelled(cell, date::parse(cell, self.day_first)),
                _ => number::whole(cell).or_else(|| {
                    attempt.spelled(
                        cell,
                        number::parse(number::without_unit(cell, self.unit), self.mark),
                    )
                }),
            };
            attempt.values.push(value.unwrap_or(f64::NAN));
            if value.is_some() {
                attempt.read += 1;
            } else if !self.missing.in_numbers(cell) {
                attempt.unread += 1;
                attempt.first_unread.get_or_insert((row, cell));
                if attempt.unread >= attempt.read + ENOUGH_WORDS {
                    break;
                }
            }
        }
        if kind == ColumnType::Number {
            self.missing.mark_numbers(&mut attempt.values);
        }
        attempt
    }

    fn mistake(&self, row: usize, cell: &str, kind: ColumnType, more: &str) -> Remark {
        let shown = excerpt(cell);
        let problem = match kind {
            ColumnType::Number if number::is_infinite(cell) => "is not a finite number",
            ColumnType::Number if number::is_number(cell) => {
                "has a different decimal mark from the other numbers (see --decimal)"
            }
            ColumnType::Number => "is not a number",
            _ if date::is_date(cell) => {
                "has day and month in a different order from the other dates (see --date-order)"
            }
            _ => "is not a date such as 2024-01-31",
        };
        let remedy =
            format!("correct it, or mark it as a missing value with --missing {shown}{more}");
        Remark { row, text: format!("{shown} {problem}; {remedy}") }
    }
}

impl<'a> Attempt<'a> {
    /// Passes `value` on, remembering how it was first written.
    fn spelled(&mut self, cell: &'a str, value: Option<f64>) -> Option<f64> {
        if let Some(value) = value.filter(|_| self.spellings.len() <= MOST_SPELLINGS) {
            self.spellings.entry((value + 0.0).to_bits()).or_insert((value, cell));
        }
        value
    }

    fn into_column(self, name: &str, kind: ColumnType) -> TableColumn {
        let column = match kind {
            ColumnType::Date => TableColumn::dates(name, self.values),
            _ => TableColumn::numbers(name, self.values),
        };
        if self.spellings.len() > MOST_SPELLINGS {
            return column;
        }
        column
            .with_spellings(self.spellings.into_values().map(|(value, cell)| (value, cell.into())))
    }
}

/// Text in the one form in which what looks the same is the same: accents composed, line breaks
/// as `\n`, and no-break spaces as spaces.
pub(super) fn tidy(text: &str) -> Cow<'_, str> {
    let is_composed = || text.is_ascii() || (!text.contains('\u{a0}') && is_nfc(text));
    if !text.contains('\r') && is_composed() {
        return text.into();
    }
    let plain = |c| match c {
        '\r' => '\n',
        '\u{a0}' => ' ',
        other => other,
    };
    text.replace("\r\n", "\n").nfc().map(plain).collect::<String>().into()
}
