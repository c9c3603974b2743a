//! Tables as text: CSV, TSV and the like.

mod sniff;
mod split;

use mercer::{Error, Result};

use super::ReadOptions;
use super::cells::{Cells, Records};
use super::lines::Lines;
use super::table::Opened;
use split::{Dialect, QuoteCounts, Split};

struct Delimited {
    lines: Lines,
    dialect: Dialect,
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
    let records = Box::new(Delimited { lines, dialect: Dialect { separator, quotes } });
    super::grid::open(source, records, Some(separator), options, notices)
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

    fn take_notice(&mut self) -> Option<String> {
        self.lines.take_notice()
    }
}
