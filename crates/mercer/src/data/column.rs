//! One column of a table: numbers, dates or text, with gaps.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use foldhash::fast::RandomState;

use super::{Labels, Strings};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnType {
    /// Numbers.
    Number,
    /// Dates, with or without a time of day.
    Date,
    /// Categories, free text or sequences.
    Text,
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "number",
            Self::Date => "date",
            Self::Text => "text",
        })
    }
}

/// A named column of a [`Table`](crate::Table).
#[derive(Clone, Debug)]
pub struct TableColumn {
    name: String,
    values: Values,
    /// How the file wrote a number or a date, by the bits of its value.
    spellings: HashMap<u64, String>,
}

/// The cells of a column.
#[derive(Clone, Debug)]
pub enum Values {
    /// Finite numbers, and NaN for a gap.
    Numbers(Vec<f64>),
    /// Days since 1 January 1970, the time of day being the fraction, and NaN for a gap.
    Dates(Vec<f64>),
    /// Text, of which each distinct value is stored once.
    Text {
        /// The distinct values, in order of first appearance.
        distinct: Strings,
        /// For each row, its place in `distinct`, or `u32::MAX` for a gap.
        codes: Vec<u32>,
    },
}

impl TableColumn {
    /// The code of a missing text.
    pub(crate) const GAP: u32 = u32::MAX;

    /// A column of numbers. NaN is a gap.
    pub fn numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self::new(name, Values::Numbers(values))
    }

    /// A column of dates, as days since 1 January 1970. NaN is a gap.
    pub fn dates(name: impl Into<String>, days: Vec<f64>) -> Self {
        Self::new(name, Values::Dates(days))
    }

    /// A column of text. `None` is a gap.
    pub fn text<'a>(
        name: impl Into<String>,
        cells: impl IntoIterator<Item = Option<&'a str>>,
    ) -> Self {
        let (mut seen, mut distinct) = (HashMap::with_hasher(RandomState::default()), Vec::new());
        let mut code_of = |cell| {
            *seen.entry(cell).or_insert_with(|| {
                distinct.push(cell);
                distinct.len() as u32 - 1
            })
        };
        let codes = cells.into_iter().map(|cell| cell.map_or(Self::GAP, &mut code_of)).collect();
        Self::new(name, Values::Text { distinct: Strings::new(distinct), codes })
    }

    fn new(name: impl Into<String>, values: Values) -> Self {
        Self { name: name.into(), values, spellings: HashMap::new() }
    }

    /// Records how a file wrote some of the numbers or dates, such as `+1` for 1.
    #[doc(hidden)]
    pub fn with_spellings(mut self, spellings: impl IntoIterator<Item = (f64, String)>) -> Self {
        self.spellings = spellings.into_iter().map(|(value, text)| (bits(value), text)).collect();
        self
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the column holds.
    pub fn column_type(&self) -> ColumnType {
        match self.values {
            Values::Numbers(_) => ColumnType::Number,
            Values::Dates(_) => ColumnType::Date,
            Values::Text { .. } => ColumnType::Text,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(values) | Values::Dates(values) => values.len(),
            Values::Text { codes, .. } => codes.len(),
        }
    }

    /// The cells.
    #[doc(hidden)]
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The numbers, or the dates as days since 1970, with NaN for a gap. Text has none.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        match &self.values {
            Values::Numbers(values) | Values::Dates(values) => Some(values),
            Values::Text { .. } => None,
        }
    }

    /// Whether the cell in `row` is missing.
    pub fn is_gap(&self, row: usize) -> bool {
        match &self.values {
            Values::Numbers(values) | Values::Dates(values) => values[row].is_nan(),
            Values::Text { codes, .. } => codes[row] == Self::GAP,
        }
    }

    /// The cell in `row` as the file wrote it, or `None` for a gap.
    ///
    /// Equal numbers share one spelling, so `+1` and `1.0` are one label. Among thousands of
    /// different numbers, each is written in its shortest form.
    pub fn spelled(&self, row: usize) -> Option<Cow<'_, str>> {
        let recorded = |value| self.spellings.get(&bits(value)).map(|text| text.as_str().into());
        match &self.values {
            _ if self.is_gap(row) => None,
            Values::Text { distinct, codes } => Some(distinct.row(codes[row] as usize).into()),
            Values::Numbers(values) => {
                recorded(values[row]).or_else(|| Some((values[row] + 0.0).to_string().into()))
            }
            Values::Dates(days) => recorded(days[row]).or_else(|| Some(iso_date(days[row]).into())),
        }
    }

    /// The same column as text, each cell [as the file wrote it](TableColumn::spelled).
    pub fn to_text(&self) -> Self {
        let Some(values) = self.as_numbers() else { return self.clone() };
        let (mut seen, mut distinct) = (HashMap::with_hasher(RandomState::default()), Vec::new());
        let code_of = |(row, &value): (usize, &f64)| {
            if value.is_nan() {
                return Self::GAP;
            }
            *seen.entry(bits(value)).or_insert_with(|| {
                distinct.extend(self.spelled(row));
                distinct.len() as u32 - 1
            })
        };
        let codes = values.iter().enumerate().map(code_of).collect();
        Self::new(&self.name, Values::Text { distinct: Strings::new(distinct), codes })
    }

    /// The cells of a column without gaps, as classes.
    #[doc(hidden)]
    pub fn to_labels(&self) -> Labels {
        let text = self.to_text();
        let Values::Text { distinct, codes } = &text.values else {
            unreachable!("it was made text")
        };
        // Plain whole numbers stay numbers for Python and Rust. `+1` has to keep its spelling.
        let whole = |text: &str| text.parse().ok().filter(|n: &i64| n.to_string() == text);
        match distinct.iter().map(whole).collect::<Option<Vec<_>>>() {
            Some(numbers) => Labels::new(numbers).select(codes),
            None => Labels::new(distinct.iter()).select(codes),
        }
    }

    /// A copy of the given rows, in that order. Only the texts that they hold are kept.
    #[doc(hidden)]
    pub fn select(&self, rows: &[u32]) -> Self {
        let chosen = |values: &[f64]| rows.iter().map(|&row| values[row as usize]).collect();
        let values = match &self.values {
            Values::Numbers(values) => Values::Numbers(chosen(values)),
            Values::Dates(days) => Values::Dates(chosen(days)),
            Values::Text { distinct, codes } => {
                let codes = rows.iter().map(|&row| codes[row as usize]);
                let text = |code| (code != Self::GAP).then(|| distinct.row(code as usize));
                return Self::text(&self.name, codes.map(text));
            }
        };
        Self { name: self.name.clone(), values, spellings: self.spellings.clone() }
    }
}

/// A key under which −0 and 0 are one.
fn bits(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

/// Days since 1970 as `2024-02-29`, or `2024-02-29 13:05:00` where there is a time of day.
///
/// The calendar arithmetic is Howard Hinnant's `civil_from_days`.
pub fn iso_date(days: f64) -> String {
    let seconds = (days * 86_400.0).round() as i64;
    let (since_march_0000, time) =
        (seconds.div_euclid(86_400) + 719_468, seconds.rem_euclid(86_400));
    let (era, in_era) =
        (since_march_0000.div_euclid(146_097), since_march_0000.rem_euclid(146_097));
    let years = (in_era - in_era / 1460 + in_era / 36_524 - in_era / 146_096) / 365;
    let in_year = in_era - (365 * years + years / 4 - years / 100);
    let months = (5 * in_year + 2) / 153;
    let (day, month) = (in_year - (153 * months + 2) / 5 + 1, (months + 2) % 12 + 1);
    let date = format!("{:04}-{month:02}-{day:02}", 400 * era + years + i64::from(month <= 2));
    match time {
        0 => date,
        _ => format!("{date} {:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60),
    }
}
