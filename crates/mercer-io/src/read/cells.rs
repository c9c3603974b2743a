//! Cells before they have a type, and the two ways in which formats deliver them.

use std::ops::Range;

use mercer::Result;

/// A length of this or more is stored apart.
const LONG: u8 = u8::MAX;

/// Most cells are no longer than this.
const SHORT: usize = 16;

/// A batch ends at about this many bytes, however few rows it has.
const BATCH_BYTES: usize = 32 << 20;

/// A row or a column of text, packed so tightly that it takes the room that it took in the file.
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

/// A column as a format delivers it. NaN and empty cells are gaps.
#[derive(Clone)]
pub(super) enum Raw {
    Cells(Cells),
    Numbers(Vec<f64>),
    Dates(Vec<f64>),
}

/// Some rows of a table, and the line or row of the file on which each starts.
pub(super) struct Block {
    pub columns: Vec<Raw>,
    pub lines: Vec<u64>,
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

    /// What was assumed about the file since this was last called.
    fn take_notice(&mut self) -> Option<String> {
        None
    }
}
