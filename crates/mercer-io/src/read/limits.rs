//! The sizes past which a file is refused. `docs/limits.md` lists them.

use mercer::internal::reserve;
use mercer::{Error, Result};

/// The bytes in one line, one row with line breaks in its cells, or one sequence.
pub(super) const LONGEST_LINE: usize = 64 << 20;

/// The columns of a table.
pub(super) const MOST_COLUMNS: usize = 1_000_000;

/// The bytes of a file that has to be held whole: a workbook, an archive or piped Parquet.
pub(super) const LARGEST_HELD_FILE: u64 = 2 << 30;

/// A column keeps the file's spelling of this many different numbers, which is ample for labels.
pub(super) const MOST_SPELLINGS: usize = 4096;

/// The characters of a cell that a message shows.
const LONGEST_EXCERPT: usize = 60;

pub(super) fn check_columns(source: &str, columns: usize) -> Result<()> {
    if columns <= MOST_COLUMNS {
        return Ok(());
    }
    Err(Error::TooLarge(format!(
        "{source} has more than {MOST_COLUMNS} columns; save such wide data in LIBSVM's format"
    )))
}

/// Refuses to read on when the rows so far, and a working copy of them, would not fit in memory.
pub(super) fn check_held(source: &str, rows: usize, bytes: usize) -> Result<()> {
    if rows >= u32::MAX as usize {
        return Err(Error::TooLarge(format!(
            "{source} has over {rows} rows; use a sample of them"
        )));
    }
    reserve(2.0 * bytes as f64, source, "use a sample of its rows")
}

/// The start of `text`, quoted, with control characters escaped.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
