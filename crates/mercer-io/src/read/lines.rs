//! A window of decoded text that moves through a file, whatever its line ends.

use memchr::{memchr2, memchr2_iter};
use mercer::{Error, Result};

use super::encoding::Decoder;
use super::limits::LONGEST_LINE;
use super::source::Source;

/// The bytes that are read at a time.
const CHUNK_BYTES: usize = 1 << 18;

/// The look at a file's start grows until it has this many lines or [`LONGEST_HEAD`] bytes.
const HEAD_LINES: usize = 20;
const LONGEST_HEAD: usize = 4 << 20;

pub(super) struct Lines {
    source: Source,
    decoder: Decoder,
    text: String,
    /// Where in `text` the unread part starts, and its line of the file.
    start: usize,
    number: u64,
    is_complete: bool,
}

impl Lines {
    /// Opens the text and loads enough of it to tell its format by.
    pub fn new(source: Source, encoding: Option<&str>) -> Result<Self> {
        let decoder = Decoder::new(encoding, source.magic())?;
        let text = String::new();
        let mut lines = Self { source, decoder, text, start: 0, number: 1, is_complete: false };
        while !lines.is_complete {
            lines.load()?;
            lines.refuse_binary()?;
            let breaks = count_breaks(&lines.text);
            if breaks >= HEAD_LINES || (breaks >= 2 && lines.text.len() >= LONGEST_HEAD) {
                break;
            }
        }
        Ok(lines)
    }

    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The loaded text that is still to be read.
    pub fn rest(&self) -> &str {
        &self.text[self.start..]
    }

    /// The whole lines of [`Lines::rest`].
    pub fn head(&self) -> &str {
        let rest = self.rest();
        if self.is_complete {
            rest
        } else {
            &rest[..rest.rfind(['\n', '\r']).map_or(0, |at| at + 1)]
        }
    }

    /// Whether [`Lines::rest`] reaches the end of the file.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The line, from 1, on which [`Lines::rest`] starts.
    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn advance(&mut self, bytes: usize, lines: u64) {
        self.start += bytes;
        self.number += lines;
    }

    /// Lengthens [`Lines::rest`], at least doubling it so that a long line is scanned few times.
    pub fn load(&mut self) -> Result<()> {
        self.load_at_least(CHUNK_BYTES)
    }

    pub fn load_at_least(&mut self, least: usize) -> Result<()> {
        self.text.drain(..std::mem::take(&mut self.start));
        if self.text.len() > LONGEST_LINE {
            return Err(Error::TooLarge(format!(
                "{}, line {}: the line is longer than {} MiB; check that this is a data file, and \
                 that no quote is left open",
                self.name(),
                self.number,
                LONGEST_LINE >> 20
            )));
        }
        let wanted = self.text.len().min(LONGEST_LINE + 1 - self.text.len()).max(least);
        let mut bytes = Vec::with_capacity(wanted);
        self.is_complete = self.source.read_onto(&mut bytes, wanted as u64)? < wanted;
        if let Err(encoding) = self.decoder.decode(&bytes, self.is_complete, &mut self.text) {
            return Err(Error::Data(format!(
                "{}, line {}: the text is not valid {encoding}; name the file's encoding with \
                 --encoding, such as windows-1252, or save it as UTF-8",
                self.source.name,
                self.number + count_breaks(&self.text) as u64
            )));
        }
        if self.is_complete && self.text.ends_with('\x1a') {
            self.text.pop(); // DOS's end-of-file mark
        }
        Ok(())
    }

    /// The next line, without its end, and its number.
    pub fn next(&mut self) -> Result<Option<(u64, &str)>> {
        let (length, taken) = loop {
            match line_end(self.rest().as_bytes(), self.is_complete) {
                Some((_, 0)) => return Ok(None),
                Some(found) => break found,
                None => self.load()?,
            }
        };
        let (start, number) = (self.start, self.number);
        self.advance(taken, 1);
        // Files that were joined end to end keep their byte-order marks.
        Ok(Some((number, self.text[start..start + length].trim_start_matches('\u{feff}'))))
    }

    /// Says so, once, if the encoding was guessed.
    pub fn take_notice(&mut self) -> Option<String> {
        let (guess, name) = (self.decoder.guessed.take()?, self.name());
        Some(format!("{name} is not UTF-8 and was read as {guess}; --encoding names another"))
    }

    fn refuse_binary(&self) -> Result<()> {
        let start = &self.text.as_bytes()[..self.text.len().min(4096)];
        let is_odd = |byte: &&u8| matches!(byte, 0..=8 | 14..=25);
        if 20 * start.iter().filter(is_odd).count() <= start.len() + 40 {
            return Ok(());
        }
        Err(Error::Data(format!(
            "{} is neither text nor a format that mercer reads; save it as CSV in UTF-8",
            self.name()
        )))
    }
}

/// The length of the first line of `text`, without and with its end. `None` if more text has to
/// be seen first.
pub(super) fn line_end(text: &[u8], is_complete: bool) -> Option<(usize, usize)> {
    let Some(at) = memchr2(b'\n', b'\r', text) else {
        return is_complete.then_some((text.len(), text.len()));
    };
    match &text[at..] {
        [b'\r', b'\n', ..] => Some((at, at + 2)),
        [b'\r'] if !is_complete => None,
        _ => Some((at, at + 1)),
    }
}

pub(super) fn count_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}
