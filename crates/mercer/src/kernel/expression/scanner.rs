//! Reads the words, numbers and quoted names of an expression, and points at faults in it.

use std::fmt::Display;
use std::ops::Range;

use crate::Error;

/// The characters shown on each side of a fault.
const CONTEXT: usize = 50;

/// What is wrong, and at which bytes.
pub(super) struct Fault {
    span: Range<usize>,
    problem: String,
}

pub(super) type Parsed<T> = Result<T, Fault>;

impl Fault {
    pub(super) fn new(span: Range<usize>, problem: impl Display) -> Self {
        Self { span, problem: problem.to_string() }
    }

    /// The problem, then the expression with the spot underlined.
    pub(super) fn shown_in(self, text: &str) -> Error {
        let plain = |part: &str| -> Vec<char> {
            part.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
        };
        let (before, rest) = (plain(&text[..self.span.start]), plain(&text[self.span.start..]));
        let marked = text[self.span].chars().count().clamp(1, CONTEXT);
        let (from, to) = (before.len().saturating_sub(CONTEXT), rest.len().min(marked + CONTEXT));
        let left: String = (from > 0).then_some(&'…').into_iter().chain(&before[from..]).collect();
        let right: String = rest[..to].iter().chain((to < rest.len()).then_some(&'…')).collect();
        Error::Kernel(format!(
            "{}, at character {} of the kernel\n  {left}{right}\n  {}{}",
            self.problem,
            before.len() + 1,
            " ".repeat(left.chars().count()),
            "^".repeat(marked)
        ))
    }
}

/// A piece of the expression.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub(super) fn fault(self, problem: impl Display) -> Fault {
        Fault::new(self.start..self.start + self.text.len(), problem)
    }
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// What is left, after any space.
    pub(super) fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    pub(super) fn position(&mut self) -> usize {
        self.rest();
        self.at
    }

    /// All that was read from `start` on.
    pub(super) fn since(&self, start: usize) -> Token<'a> {
        Token { text: self.text[start..self.at].trim_end(), start }
    }

    pub(super) fn eat(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        self.at += if found { symbol.len() } else { 0 };
        found
    }

    /// A fault at the next character, which is not the `wanted` thing.
    pub(super) fn expected(&mut self, wanted: &str) -> Fault {
        let problem = match self.rest().chars().next() {
            None => format!("expected {wanted}, and the text ends"),
            Some('-' | '/') => format!(
                "expected {wanted}; a difference or quotient of kernels need not be a kernel, so \
                 there is no `-` or `/`"
            ),
            Some(found) => format!("expected {wanted}, and found {found:?}"),
        };
        Fault::new(self.at..self.at, problem)
    }

    /// Reads up to the first character that fails `keep`, which also sees the one before.
    fn take(&mut self, keep: impl Fn(char, char) -> bool) -> Option<Token<'a>> {
        let (rest, start) = (self.rest(), self.at);
        let mut pairs = rest.char_indices().zip(std::iter::once(' ').chain(rest.chars()));
        let end = pairs.find(|&((_, c), before)| !keep(before, c)).map_or(rest.len(), |p| p.0.0);
        self.at += end;
        (end > 0).then(|| self.since(start))
    }

    pub(super) fn word(&mut self) -> Option<Token<'a>> {
        self.take(|before, c| c.is_alphabetic() || c == '_' || (before != ' ' && c.is_numeric()))
    }

    /// Reads what looks like a number, for the caller to parse.
    pub(super) fn number(&mut self) -> Option<Token<'a>> {
        let unsigned = self.rest().strip_prefix('-').unwrap_or(self.rest());
        if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        self.take(|before, c| match c {
            '-' | '+' => matches!(before, ' ' | 'e' | 'E'),
            _ => c.is_ascii_digit() || matches!(c, '.' | 'e' | 'E'),
        })
    }

    /// Reads an unquoted value or column, which runs to the next punctuation.
    pub(super) fn bare(&mut self) -> Option<Token<'a>> {
        self.take(|_, c| !matches!(c, ',' | '(' | ')' | '=' | '"' | '\''))
    }

    /// Reads text in single or double quotes, with the escapes of a Rust string.
    pub(super) fn quoted(&mut self) -> Parsed<Option<String>> {
        let (rest, start) = (self.rest(), self.at);
        let mut chars = rest.chars();
        let Some(quote @ ('"' | '\'')) = chars.next() else { return Ok(None) };
        let mut content = String::new();
        loop {
            let here = self.text.len() - chars.as_str().len();
            match chars.next() {
                None => return Err(Fault::new(start..start + 1, "this quote is never closed")),
                Some(c) if c == quote => break,
                Some('\\') => content.push(unescape(&mut chars).ok_or_else(|| {
                    Fault::new(here..here + 1, "unknown escape; write \\\\ for a backslash")
                })?),
                Some(c) => content.push(c),
            }
        }
        self.at = self.text.len() - chars.as_str().len();
        Ok(Some(content))
    }
}

fn unescape(chars: &mut std::str::Chars) -> Option<char> {
    match chars.next()? {
        c @ ('\\' | '"' | '\'') => Some(c),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '0' => Some('\0'),
        'u' => {
            let (digits, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
            *chars = rest.chars();
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)
        }
        _ => None,
    }
}
