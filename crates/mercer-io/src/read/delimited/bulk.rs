//! Cuts a stretch of ordinary rows into columns on all cores.
//!
//! The stretch is divided at line ends, and each piece stops at the first row that needs thought:
//! an empty or ragged one, a footer, a cell with a line break. The pieces count up to the first
//! that stopped, so the result is what reading row by row would give.

use memchr::memchr;
use mercer::internal::in_pool;
use rayon::prelude::*;

use super::split::{Dialect, QuoteCounts, Split};
use crate::read::cells::{Cells, IsOrdinary, trim};
use crate::read::lines::line_end;

/// Small enough for a piece and its columns to stay in a core's cache.
const PIECE_BYTES: usize = 1 << 17;

struct Piece {
    columns: Vec<Cells>,
    bytes: usize,
}

/// Adds the ordinary rows at the start of `text`, each one line long, to `columns`. Returns the
/// bytes that they took.
pub(super) fn split(
    text: &str,
    dialect: Dialect,
    columns: &mut [Cells],
    is_ordinary: IsOrdinary,
) -> usize {
    let (mut texts, mut rest, width) = (Vec::new(), text, columns.len());
    while !rest.is_empty() {
        let least = PIECE_BYTES.min(rest.len());
        let end = memchr(b'\n', &rest.as_bytes()[least..]).map_or(rest.len(), |at| least + at + 1);
        texts.push(&rest[..end]);
        rest = &rest[end..];
    }
    in_pool(|| {
        let cut = |text: &&str| Piece::cut(text, dialect, width, is_ordinary);
        let mut pieces: Vec<_> = texts.par_iter().map(cut).collect();
        let whole = pieces.iter().zip(&texts).take_while(|(piece, text)| piece.bytes == text.len());
        pieces.truncate(whole.count() + 1);
        columns.par_iter_mut().enumerate().for_each(|(at, column)| {
            pieces.iter().for_each(|piece| column.append(&piece.columns[at]));
        });
        pieces.iter().map(|piece| piece.bytes).sum()
    })
}

impl Piece {
    fn cut(text: &str, dialect: Dialect, width: usize, is_ordinary: IsOrdinary) -> Self {
        let mut piece = Self { columns: vec![Cells::default(); width], bytes: 0 };
        let is_plain = dialect.separator != b' ' && memchr(b'"', text.as_bytes()).is_none();
        let mut record = Cells::default();
        loop {
            let rest = &text[piece.bytes..];
            let taken = match is_plain {
                true => piece.add_plain(rest, dialect.separator, is_ordinary),
                false => piece.add_any(rest, dialect, &mut record, is_ordinary),
            };
            let Some(bytes) = taken else { return piece };
            piece.bytes += bytes;
        }
    }

    /// Adds the first row of `text`, which has no quotes, and returns its length.
    fn add_plain(&mut self, text: &str, separator: u8, is_ordinary: IsOrdinary) -> Option<usize> {
        let (length, bytes) = line_end(text.as_bytes(), false)?;
        let line = &text[..length];
        let first = line.split(char::from(separator)).map(trim).find(|cell| !cell.is_empty())?;
        let separators = line.bytes().filter(|&byte| byte == separator).count();
        if separators + 1 != self.columns.len() || !is_ordinary(first) {
            return None;
        }
        let mut start = 0;
        for column in &mut self.columns {
            let length = line.as_bytes()[start..].iter().take_while(|&&b| b != separator).count();
            column.push_start_of(&text[start..], length);
            start += length + 1;
        }
        Some(bytes)
    }

    fn add_any(
        &mut self,
        text: &str,
        dialect: Dialect,
        record: &mut Cells,
        is_ordinary: IsOrdinary,
    ) -> Option<usize> {
        let split = dialect.split(text, false, record, &mut QuoteCounts::default());
        let Split::Row { bytes, lines: 1 } = split else { return None };
        let first = record.iter().find(|cell| !cell.is_empty())?;
        if record.len() != self.columns.len() || !is_ordinary(first) {
            return None;
        }
        self.columns.iter_mut().zip(record.iter()).for_each(|(column, cell)| column.push(cell));
        Some(bytes)
    }
}
