//! Cuts one row of delimited text into cells.
//!
//! A CSV library lets a stray quote swallow the rows after it, and takes a quote after `, ` as
//! text. Here a quote encloses a cell only if its partner ends that cell.

use memchr::{memchr, memchr_iter};

use crate::read::cells::{Cells, trim};
use crate::read::lines::{count_breaks, line_end};

/// How cells are marked off.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    /// An ASCII character. A space stands for any run of spaces and tabs.
    pub separator: u8,
    pub quotes: bool,
}

/// What lies at the start of some text.
pub(super) enum Split {
    /// A row, which took this many bytes and lines.
    Row { bytes: usize, lines: u64 },
    /// A row with a quote that the file never closes.
    Unclosed,
    /// Too little to tell.
    Incomplete,
}

/// How the quotes seen so far were used.
#[derive(Default)]
pub(super) struct QuoteCounts {
    /// Cells in quotes.
    pub enclosed: usize,
    /// Those of them that could not have been written without.
    pub needed: usize,
    /// Cells with quotes that enclose nothing.
    pub stray: usize,
}

enum Closing {
    /// The closing quote, and where its cell ends.
    At(usize, usize),
    /// The next quote is in the middle of a cell, so the first was an ordinary character.
    Stray,
    NotFound,
}

impl Dialect {
    /// Puts the first row of `text` in `record`. `is_complete` says that no text follows.
    pub fn split(
        self,
        text: &str,
        is_complete: bool,
        record: &mut Cells,
        counts: &mut QuoteCounts,
    ) -> Split {
        record.clear();
        let Some((length, bytes)) = line_end(text.as_bytes(), is_complete) else {
            return Split::Incomplete;
        };
        let line = &text[..length];
        if self.quotes && memchr(b'"', line.as_bytes()).is_some() {
            return self.split_quoted(text, is_complete, record, counts);
        }
        if self.separator == b' ' {
            line.split_ascii_whitespace().for_each(|cell| record.push(trim(cell)));
        } else {
            let mut start = 0;
            for (at, _) in line.bytes().enumerate().filter(|&(_, byte)| byte == self.separator) {
                record.push(trim(&line[start..at]));
                start = at + 1;
            }
            record.push(trim(&line[start..]));
        }
        Split::Row { bytes, lines: 1 }
    }

    fn split_quoted(
        self,
        text: &str,
        is_complete: bool,
        record: &mut Cells,
        counts: &mut QuoteCounts,
    ) -> Split {
        let bytes = text.as_bytes();
        let (mut at, mut lines) = (text.len() - text.trim_start_matches('\u{feff}').len(), 1);
        loop {
            at = self.after_spaces(bytes, at);
            let closing = match bytes.get(at) {
                Some(b'"') => self.closing(bytes, at + 1),
                _ => Closing::Stray,
            };
            match closing {
                Closing::NotFound if !is_complete => return Split::Incomplete,
                Closing::NotFound if self.separator != b'\t' => return Split::Unclosed,
                Closing::At(quote, end) if !self.swallows_rows(&text[at..quote]) => {
                    let inside = &text[at + 1..quote];
                    lines += count_breaks(inside) as u64;
                    let has_quotes = inside.contains('"');
                    counts.enclosed += 1;
                    counts.needed +=
                        usize::from(has_quotes || inside.bytes().any(|b| self.ends(b)));
                    if has_quotes {
                        record.push(trim(&unescape(inside)));
                    } else {
                        record.push(trim(inside));
                    }
                    at = end;
                }
                _ => {
                    let length = bytes[at..].iter().take_while(|&&byte| !self.ends(byte)).count();
                    let cell = trim(&text[at..at + length]);
                    counts.stray += usize::from(cell.contains('"'));
                    if !(self.separator == b' ' && cell.is_empty()) {
                        record.push(cell);
                    }
                    at += length;
                }
            }
            if !matches!(bytes.get(at), None | Some(b'\n' | b'\r')) {
                at += 1;
                continue;
            }
            return match line_end(&bytes[at..], is_complete) {
                Some((_, taken)) => Split::Row { bytes: at + taken, lines },
                None => Split::Incomplete,
            };
        }
    }

    /// Looks for the quote that closes a cell whose inside starts at `at`.
    fn closing(self, bytes: &[u8], mut at: usize) -> Closing {
        while let Some(offset) = memchr(b'"', &bytes[at..]) {
            let quote = at + offset;
            let end = match self.separator {
                b' ' => quote + 1,
                _ => self.after_spaces(bytes, quote + 1),
            };
            if bytes.get(end).is_none_or(|&byte| self.ends(byte)) {
                return Closing::At(quote, end);
            }
            let is_doubled = bytes[quote + 1] == b'"';
            if !is_doubled && bytes[quote - 1] != b'\\' {
                return Closing::Stray;
            }
            at = quote + 1 + usize::from(is_doubled);
        }
        Closing::NotFound
    }

    /// Text rarely holds tabs, so quotes around a line break and then a tab are two stray ones.
    fn swallows_rows(self, inside: &str) -> bool {
        let has_break_before = |tab| inside[..tab].contains(['\n', '\r']);
        self.separator == b'\t'
            && memchr_iter(b'\t', inside.as_bytes()).next_back().is_some_and(has_break_before)
    }

    fn ends(self, byte: u8) -> bool {
        byte == self.separator
            || matches!((byte, self.separator), (b'\n' | b'\r', _) | (b'\t', b' '))
    }

    fn after_spaces(self, bytes: &[u8], at: usize) -> usize {
        let is_space = |&&byte: &&u8| byte == b' ' || (byte == b'\t' && self.separator != b'\t');
        at + bytes[at..].iter().take_while(is_space).count()
    }
}

/// Quotes inside a cell are doubled, or else follow a backslash.
fn unescape(inside: &str) -> String {
    let is_doubled = inside.split("\"\"").all(|part| !part.contains('"'));
    inside.replace(if is_doubled { "\"\"" } else { "\\\"" }, "\"")
}
