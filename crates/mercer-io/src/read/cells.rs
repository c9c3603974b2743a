//! Cells before they have a type, and the two ways in which formats deliver them.

use std::ops::Range;

use mercer::internal::Declared;
use mercer::{ColumnType, Result};

/// A cell's length takes one byte. From this length on, it is kept in `long_lengths`.
const LONG: u8 = u8::MAX;

/// Most cells are no longer than this.
const SHORT: usize = 16;

/// A batch ends at about this many bytes, however few rows it has.
const BATCH_BYTES: usize = 32 << 20;

/// A row or a column of cells in one string, which takes about as much memory as in the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Cells {
    text: String,
    lengths: Vec<u8>,
    long_lengths: Vec<usize>,
}

impl Cells {
    #[inline]
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.lengths.push(cell.len().min(LONG.into()) as u8);
        if cell.len() >= LONG.into() {
            self.long_lengths.push(cell.len());
        }
    }

    /// Adds the first `length` bytes of `text`, trimmed.
    #[inline]
    pub fn push_start_of(&mut self, text: &str, length: usize) {
        let cell = trim(&text[..length]);
        // Copying a fixed size and cutting it back is much faster than copying a few bytes.
        match text.get(..SHORT) {
            Some(start) if cell.len() == length && length <= SHORT => {
                self.text.push_str(start);
                self.text.truncate(self.text.len() - SHORT + length);
                self.lengths.push(length as u8);
            }
            _ => self.push(cell),
        }
    }

    pub fn append(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.lengths.extend(&other.lengths);
        self.long_lengths.extend(&other.long_lengths);
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.lengths.clear();
        self.long_lengths.clear();
    }

    pub fn len(&self) -> usize {
        self.lengths.len()
    }

    /// All the cells run together.
    pub fn joined(&self) -> &str {
        &self.text
    }

    /// About the memory that the cells take, now and once they are numbers.
    pub fn bytes(&self) -> usize {
        self.text.len() + (1 + size_of::<f64>()) * self.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let (mut rest, mut long_lengths) = (self.text.as_str(), self.long_lengths.iter());
        self.lengths.iter().map(move |&length| {
            let long = if length == LONG { long_lengths.next().copied() } else { None };
            let cell;
            (cell, rest) = rest.split_at(long.unwrap_or(length.into()));
            cell
        })
    }
}

impl<S: AsRef<str>> FromIterator<S> for Cells {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut cells = Self::default();
        texts.into_iter().for_each(|text| cells.push(text.as_ref()));
        cells
    }
}

/// `cell` without the spaces and invisible characters around it.
#[inline]
pub(super) fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(|c: char| {
            c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}' | '\u{200e}')
        }),
    }
}

/// How much to read at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Quota {
    rows: usize,
    bytes: usize,
}

impl Quota {
    pub const ALL: Self = Self { rows: usize::MAX, bytes: usize::MAX };

    pub fn batch(rows: usize) -> Self {
        Self { rows: rows.max(1), bytes: BATCH_BYTES }
    }

    pub fn is_met(self, rows: usize, bytes: usize) -> bool {
        rows >= self.rows || bytes >= self.bytes
    }

    /// How many rows of `row_bytes` each meet the quota.
    pub fn rows_of(self, row_bytes: usize) -> usize {
        self.rows.min(self.bytes / row_bytes.max(1)).max(1)
    }
}

/// A column as it is stored, whose type and meaning are still to be guessed. NaN and empty cells are
/// missing values.
#[derive(Clone)]
pub(super) enum Raw {
    Cells(Cells),
    Numbers(Vec<f64>),
    Dates(Vec<f64>),
}

/// A column as its file declares it. NaN and empty cells are missing values.
pub(super) enum Typed {
    /// Strings, which stay strings whatever they look like.
    Strings(Cells),
    /// The names of categories.
    Names(Cells),
    Numbers(Vec<f64>, Spellings),
    /// Days since 1970. NaN with a spelling is a cell that does not follow the declared format.
    Dates(Vec<f64>, Spellings),
    /// Cells of several types, as a sheet may have in one column, each in its exact form.
    #[cfg_attr(not(feature = "excel"), allow(dead_code))]
    Mixed(Cells),
}

/// The exact text of those numbers or dates that a double would not write back as they were.
#[derive(Default)]
pub(super) struct Spellings(Cells);

impl Spellings {
    /// Rows have to be set in ascending order.
    pub fn set(&mut self, row: usize, text: &str) {
        (self.0.len()..row).for_each(|_| self.0.push(""));
        self.0.push(text);
    }

    /// Spells `value` if a double would round it, and returns that double.
    #[inline]
    pub fn integer(&mut self, row: usize, value: i128) -> f64 {
        if value.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS {
            return value as i64 as f64;
        }
        self.set(row, &value.to_string());
        value as f64
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    #[cfg(feature = "parquet")]
    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }

    /// Each row's spelling, without end. It is empty where none was set.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().chain(std::iter::repeat(""))
    }
}

/// Some rows of a table, and the line or row of the file on which each starts.
pub(super) struct Block {
    pub columns: Vec<Raw>,
    /// For each of `columns`, what the file declares it to hold, if that adds anything.
    pub typed: Vec<Option<Typed>>,
    pub lines: Vec<u64>,
}

/// What a format knows about its table once it has read the header.
pub(super) struct Opened {
    pub blocks: Box<dyn Blocks>,
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    pub has_header: bool,
    /// What the format calls a place: "line" or "row".
    pub unit: &'static str,
    /// The type to read each [`Raw`] column as. It may be shorter than `names`.
    pub types: Vec<Option<ColumnType>>,
    /// Which columns are an index or hold categories. It may be shorter than `names`.
    pub declared: Vec<Declared>,
    /// The character between cells, which hints at the decimal mark.
    pub separator: Option<u8>,
}

/// A table whose columns are known.
pub(super) trait Blocks: Send {
    /// The next rows; none at the end.
    fn read(&mut self, quota: Quota, notices: &mut Vec<String>) -> Result<Block>;
}

/// Whether a full row whose first filled cell is this one is certainly data.
pub(super) type IsOrdinary<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// Rows of cells, in which a table has still to be found: those of a text file or a sheet.
pub(super) trait Records: Send {
    /// Replaces `record` by the next row's trimmed cells, and returns its line. `None` is the end.
    fn next(&mut self, record: &mut Cells) -> Result<Option<u64>>;

    /// Adds as many ordinary rows to `columns` as can be had quickly, and returns their lines.
    fn next_many(&mut self, _: &mut [Cells], _: IsOrdinary) -> Result<Range<u64>> {
        Ok(0..0)
    }

    /// What the file declares the cells of `column` on `lines` to hold.
    fn typed(&self, _column: usize, _lines: &[u64]) -> Option<Typed> {
        None
    }

    /// What was assumed about the file since this was last called.
    fn take_notice(&mut self) -> Option<String> {
        None
    }
}
