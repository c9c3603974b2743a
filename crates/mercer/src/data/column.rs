//! One column of a table: numbers, dates or text, with missing values, or structured data.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use chrono::{DateTime, Datelike};
use foldhash::fast::RandomState;

use super::{AnyBlock, Block, Kind, Labels, Strings, pick};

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
    /// Data with kernels of its own, such as series or graphs.
    Structured,
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "number",
            Self::Date => "date",
            Self::Text => "text",
            Self::Structured => "structured value",
        })
    }
}

/// A named column of a [`Table`](crate::Table).
#[derive(Clone, Debug)]
pub struct TableColumn {
    name: String,
    values: Values,
    spellings: Spellings,
    declared: Declared,
    /// See [`TableColumn::guessed`].
    guessed: Option<Box<TableColumn>>,
}

/// How the file wrote a column's numbers or dates.
#[derive(Clone, Debug)]
enum Spellings {
    /// One spelling for each value, found by its bits.
    ByValue(HashMap<u64, String>),
    /// One for each row, where different cells may round to one value, as 64-bit integers do.
    ByRow(Strings),
}

/// What a typed file, such as Parquet, says about a column besides its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    /// It labels the rows, as the index of a pandas frame does.
    pub is_index: bool,
    /// Its values are categories.
    pub is_category: bool,
    /// Its values are strings, even those that look like numbers.
    pub is_string: bool,
}

/// The cells of a column.
#[derive(Clone, Debug)]
pub enum Values {
    /// Finite numbers, and NaN for a missing value.
    Numbers(Vec<f64>),
    /// Days since 1 January 1970, the time of day being the fraction, and NaN for a missing value.
    Dates(Vec<f64>),
    /// Text, of which each distinct value is stored once.
    Text {
        /// The distinct values, in order of first appearance.
        distinct: Strings,
        /// For each row, its place in `distinct`, or `u32::MAX` for a missing value.
        codes: Vec<u32>,
    },
    /// Structured data, which has no missing values.
    Block(AnyBlock),
}

impl TableColumn {
    /// The code of a missing text.
    pub(crate) const MISSING: u32 = u32::MAX;

    /// A column of numbers. NaN is a missing value.
    pub fn numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self::new(name, Values::Numbers(values))
    }

    /// A column of dates, as days since 1 January 1970. NaN is a missing value.
    pub fn dates(name: impl Into<String>, days: Vec<f64>) -> Self {
        Self::new(name, Values::Dates(days))
    }

    /// A column of text. `None` is a missing value.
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
        let codes =
            cells.into_iter().map(|cell| cell.map_or(Self::MISSING, &mut code_of)).collect();
        Self::new(name, Values::Text { distinct: Strings::new(distinct), codes })
    }

    /// A column of structured data.
    pub(crate) fn of_block(name: impl Into<String>, block: Arc<dyn Block>) -> Self {
        Self::new(name, Values::Block(AnyBlock(block)))
    }

    /// As [`TableColumn::of_block`], for mercer's other crates.
    #[doc(hidden)]
    pub fn structured(name: impl Into<String>, block: AnyBlock) -> Self {
        Self::of_block(name, block.0)
    }

    /// The kind of a column of structured data.
    pub(crate) fn kind(&self) -> Option<&'static Kind> {
        if let Values::Block(block) = &self.values { Some(block.kind()) } else { None }
    }

    fn new(name: impl Into<String>, values: Values) -> Self {
        let spellings = Spellings::ByValue(HashMap::new());
        Self { name: name.into(), values, spellings, declared: Declared::default(), guessed: None }
    }

    /// Records how a file wrote some of the numbers or dates, such as `+1` for 1.
    #[doc(hidden)]
    pub fn with_spellings(mut self, spellings: impl IntoIterator<Item = (f64, String)>) -> Self {
        let by_value = spellings.into_iter().map(|(value, text)| (bits(value), text));
        self.spellings = Spellings::ByValue(by_value.collect());
        self
    }

    /// Records the exact form of each row's number or date.
    ///
    /// # Panics
    /// If there is not one for each row.
    #[doc(hidden)]
    pub fn with_exact_spellings(self, spellings: Strings) -> Self {
        assert_eq!(spellings.rows(), self.rows(), "each row needs a spelling");
        Self { spellings: Spellings::ByRow(spellings), ..self }
    }

    /// Records what the file declares about the column.
    #[doc(hidden)]
    pub fn with_declared(self, declared: Declared) -> Self {
        Self { declared, ..self }
    }

    /// What the file declares about the column.
    #[doc(hidden)]
    pub fn declared(&self) -> Declared {
        self.declared
    }

    /// Keeps `guessed` as the column's [other reading](TableColumn::guessed), if the two differ.
    #[doc(hidden)]
    pub fn with_guessed(self, guessed: Self) -> Self {
        let is_alike =
            self.has_values_of(&guessed) && matches!(self.spellings, Spellings::ByValue(_));
        Self { guessed: (!is_alike).then(|| guessed.into()), ..self }
    }

    /// The column as release 0.1.0 read it, where that differs. That release ignored most of what
    /// a typed file declares, and its models still have to be given the values that they learned.
    pub(crate) fn guessed(&self) -> Option<&Self> {
        self.guessed.as_deref()
    }

    /// Whether the two columns have one type and equal cells.
    pub(crate) fn has_values_of(&self, other: &Self) -> bool {
        match (&self.values, &other.values) {
            (Values::Numbers(a), Values::Numbers(b)) | (Values::Dates(a), Values::Dates(b)) => {
                a.iter().zip(b).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
            }
            (Values::Text { distinct: a, codes: i }, Values::Text { distinct: b, codes: j }) => {
                a == b && i == j
            }
            (Values::Block(a), Values::Block(b)) => *a.0 == *b.0,
            _ => false,
        }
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
            Values::Block(_) => ColumnType::Structured,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(values) | Values::Dates(values) => values.len(),
            Values::Text { codes, .. } => codes.len(),
            Values::Block(block) => block.rows(),
        }
    }

    /// The cells.
    #[doc(hidden)]
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The numbers, or the dates as days since 1970, with NaN for a missing value. Text has none.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        match &self.values {
            Values::Numbers(values) | Values::Dates(values) => Some(values),
            Values::Text { .. } | Values::Block(_) => None,
        }
    }

    /// Whether the cell in `row` is missing.
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.values {
            Values::Numbers(values) | Values::Dates(values) => values[row].is_nan(),
            Values::Text { codes, .. } => codes[row] == Self::MISSING,
            Values::Block(_) => false,
        }
    }

    /// The first release's name for [`TableColumn::is_missing`].
    pub fn is_gap(&self, row: usize) -> bool {
        self.is_missing(row)
    }

    /// The first row whose cell is missing.
    pub(crate) fn first_missing(&self) -> Option<usize> {
        (0..self.rows()).find(|&row| self.is_missing(row))
    }

    /// The cell in `row` as the file wrote it, or `None` for a missing value.
    ///
    /// Equal numbers share one spelling, so `+1` and `1.0` are one label. Among thousands of
    /// different numbers, each is written in its shortest form.
    pub fn spelled(&self, row: usize) -> Option<Cow<'_, str>> {
        let recorded = |value| match &self.spellings {
            Spellings::ByValue(texts) => texts.get(&bits(value)).map(|text| text.as_str().into()),
            Spellings::ByRow(texts) => Some(texts.row(row).into()),
        };
        match &self.values {
            _ if self.is_missing(row) => None,
            Values::Text { distinct, codes } => Some(distinct.row(codes[row] as usize).into()),
            Values::Block(block) => Some(block.0.show_row(row).into()),
            Values::Numbers(values) => {
                recorded(values[row]).or_else(|| Some((values[row] + 0.0).to_string().into()))
            }
            Values::Dates(days) => recorded(days[row]).or_else(|| Some(iso_date(days[row]).into())),
        }
    }

    /// The same column as text, each cell [as the file wrote it](TableColumn::spelled).
    pub fn to_text(&self) -> Self {
        if let Values::Block(block) = &self.values {
            let cells: Vec<_> = (0..block.rows()).map(|row| block.0.show_row(row)).collect();
            return Self::text(&self.name, cells.iter().map(|cell| Some(cell.as_str())));
        }
        let Some(values) = self.as_numbers() else { return self.clone() };
        if let Spellings::ByRow(texts) = &self.spellings {
            let cells = texts.iter().zip(values).map(|(text, v)| (!v.is_nan()).then_some(text));
            return Self::text(&self.name, cells);
        }
        let (mut seen, mut distinct) = (HashMap::with_hasher(RandomState::default()), Vec::new());
        let code_of = |(row, &value): (usize, &f64)| {
            if value.is_nan() {
                return Self::MISSING;
            }
            *seen.entry(bits(value)).or_insert_with(|| {
                distinct.extend(self.spelled(row));
                distinct.len() as u32 - 1
            })
        };
        let codes = values.iter().enumerate().map(code_of).collect();
        Self::new(&self.name, Values::Text { distinct: Strings::new(distinct), codes })
    }

    /// The distinct cells as text, and each row's place among them or [`TableColumn::MISSING`].
    pub(crate) fn categories(&self) -> (Strings, Vec<u32>) {
        match self.to_text().values {
            Values::Text { distinct, codes } => (distinct, codes),
            _ => unreachable!("it was made text"),
        }
    }

    /// The cells of a column without missing values, as classes.
    #[doc(hidden)]
    pub fn to_labels(&self) -> Labels {
        let (distinct, codes) = self.categories();
        // Plain whole numbers stay numbers for Python and Rust. `+1` has to keep its spelling.
        let whole = |text: &str| text.parse().ok().filter(|n: &i64| n.to_string() == text);
        match distinct.iter().map(whole).collect::<Option<Vec<_>>>() {
            Some(numbers) if !self.declared.is_string => Labels::new(numbers).select(&codes),
            _ => Labels::new(distinct.iter()).select(&codes),
        }
    }

    /// A copy of the given rows, in that order. Only the texts that they hold are kept.
    #[doc(hidden)]
    pub fn select(&self, rows: &[u32]) -> Self {
        let values = match &self.values {
            Values::Numbers(values) => Values::Numbers(pick(values, rows)),
            Values::Dates(days) => Values::Dates(pick(days, rows)),
            Values::Text { distinct, codes } => {
                let codes = rows.iter().map(|&row| codes[row as usize]);
                let text = |code| (code != Self::MISSING).then(|| distinct.row(code as usize));
                Self::text("", codes.map(text)).values
            }
            Values::Block(block) => Values::Block(AnyBlock(block.0.select(rows))),
        };
        let spellings = match &self.spellings {
            Spellings::ByRow(texts) => Spellings::ByRow(texts.select(rows)),
            by_value => by_value.clone(),
        };
        let guessed = self.guessed().map(|guessed| guessed.select(rows).into());
        Self { name: self.name.clone(), values, spellings, declared: self.declared, guessed }
    }
}

/// A key under which −0 and 0 are one.
fn bits(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

/// Days since 1970 as `2024-02-29`, or `2024-02-29 13:05:00` where there is a time of day.
///
/// A day that is hundreds of millennia away has no date, and is written as its number.
pub fn iso_date(days: f64) -> String {
    let seconds = (days * 86_400.0).round() as i64;
    let Some(moment) = DateTime::from_timestamp(seconds, 0) else { return days.to_string() };
    let date = format!("{:04}-{:02}-{:02}", moment.year(), moment.month(), moment.day());
    if seconds % 86_400 == 0 { date } else { format!("{date} {}", moment.time()) }
}
