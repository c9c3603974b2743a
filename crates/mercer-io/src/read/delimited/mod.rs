//! Tables as text: CSV, TSV and the like.

mod bulk;
mod sniff;
mod split;

use std::ops::Range;

use mercer::{Error, Result};

use super::ReadOptions;
use super::cells::{Cells, IsOrdinary, Opened, Records};
use super::lines::{Lines, count_breaks};
use split::{Dialect, QuoteCounts, Split};

/// The text that is cut on all cores at once.
const BULK_BYTES: usize = 2 << 20;

/// A wider table has too few rows in a piece to gain from that.
const MOST_BULK_COLUMNS: usize = 4096;

struct Delimited {
    lines: Lines,
    dialect: Dialect,
    /// After a row that was not ordinary, rows are read one by one up to this line.
    careful_until: u64,
}

pub(super) fn open(
    mut lines: Lines,
    options: &ReadOptions,
    notices: &mut Vec<String>,
) -> Result<Opened> {
    let declared = declared_separator(lines.head());
    if declared.is_some() {
        lines.next()?;
    }
    let separator = match options.separator.or(declared) {
        None => sniff::separator(lines.head(), options),
        Some(given) if given.is_ascii() && !matches!(given, '"' | '\r') => given as u8,
        Some(other) => {
            let expected = "an ASCII character other than a quote";
            return Err(Error::Data(format!("--separator must be {expected}, not {other:?}")));
        }
    };
    let quotes = options.quotes.unwrap_or_else(|| sniff::has_quoting(lines.head(), separator));
    let source = lines.name().to_owned();
    let records =
        Box::new(Delimited { lines, dialect: Dialect { separator, quotes }, careful_until: 0 });
    super::gather::open(source, records, Some(separator), options, notices)
}

/// The separator that a first line such as `sep=;` names for Excel.
fn declared_separator(head: &str) -> Option<char> {
    let first = head.split(['\n', '\r']).next()?.trim_matches('"');
    let mut rest = first.strip_prefix("sep=").or(first.strip_prefix("SEP="))?.chars();
    rest.next().filter(|&separator| separator.is_ascii() && rest.all(|c| c == separator))
}

impl Records for Delimited {
    fn next(&mut self, record: &mut Cells) -> Result<Option<u64>> {
        let (number, counts) = (self.lines.number(), &mut QuoteCounts::default());
        loop {
            match self.dialect.split(self.lines.rest(), self.lines.is_complete(), record, counts) {
                Split::Row { bytes: 0, .. } => return Ok(None),
                Split::Row { bytes, lines } => {
                    self.lines.advance(bytes, lines);
                    return Ok(Some(number));
                }
                Split::Incomplete => self.lines.load()?,
                Split::Unclosed => {
                    return Err(Error::Data(format!(
                        "{}, line {number}: a quote opens and never closes; if the file is whole, \
                         close it, or pass --no-quotes to read quotes as ordinary characters",
                        self.lines.name()
                    )));
                }
            }
        }
    }

    fn next_many(&mut self, columns: &mut [Cells], is_ordinary: IsOrdinary) -> Result<Range<u64>> {
        let (first, rows_before) = (self.lines.number(), columns[0].len());
        if first < self.careful_until || columns.len() > MOST_BULK_COLUMNS {
            return Ok(0..0);
        }
        if !self.lines.is_complete() && self.lines.rest().len() < BULK_BYTES {
            self.lines.load_at_least(BULK_BYTES)?;
        }
        let bytes = bulk::split(self.lines.rest(), self.dialect, columns, is_ordinary);
        self.lines.advance(bytes, (columns[0].len() - rows_before) as u64);
        self.careful_until = self.lines.number() + count_breaks(self.lines.rest()) as u64;
        Ok(first..self.lines.number())
    }

    fn take_notice(&mut self) -> Option<String> {
        self.lines.take_notice()
    }
}
