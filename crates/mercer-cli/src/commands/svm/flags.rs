//! Reads a command line as LIBSVM's tools do: flags first, then files.

use std::ffi::OsString;
use std::iter::Peekable;
use std::ops::RangeBounds;
use std::path::PathBuf;
use std::str::FromStr;
use std::vec::IntoIter;

use anyhow::{Error, Result, anyhow};

use super::Args;
use crate::output;

pub(super) struct Flags {
    words: Peekable<IntoIter<OsString>>,
    usage: &'static str,
    /// The flag that was read last.
    current: String,
}

impl Flags {
    /// `None` if all that was asked for is `usage`, which has then been printed.
    pub(super) fn new(args: Args, usage: &'static str) -> Result<Option<Self>> {
        if args.words.iter().any(|word| word == "--help") {
            return output::print(usage).map(|()| None);
        }
        Ok(Some(Self { words: args.words.into_iter().peekable(), usage, current: String::new() }))
    }

    /// The next flag, such as `-c`, until the files begin.
    pub(super) fn next(&mut self) -> Option<String> {
        let is_flag = |word: &OsString| word.as_encoded_bytes().starts_with(b"-") && word != "-";
        self.current = self.words.next_if(is_flag)?.to_string_lossy().into();
        Some(self.current.clone())
    }

    pub(super) fn path(&mut self) -> Result<PathBuf> {
        let word = self.words.next().map(PathBuf::from);
        word.ok_or_else(|| self.misuse(&format!("{} needs a value", self.current)))
    }

    /// The flag's value, which has to be `expected`: something that parses and is `valid`.
    pub(super) fn value<T: FromStr>(&mut self, expected: &str, valid: fn(&T) -> bool) -> Result<T> {
        let word = self.path()?;
        let value = word.to_str().and_then(|text| text.trim().parse().ok()).filter(valid);
        value.ok_or_else(|| anyhow!("{} must be {expected}, not {word:?}", self.current))
    }

    pub(super) fn number(&mut self) -> Result<f64> {
        self.value("a finite number", |value: &f64| value.is_finite())
    }

    pub(super) fn positive(&mut self) -> Result<f64> {
        self.value("a finite number above 0", |&value: &f64| value > 0.0 && value.is_finite())
    }

    /// The flag's value, read by [`whole_part`], which has to lie in `range`.
    pub(super) fn integer(&mut self, expected: &str, range: impl RangeBounds<i32>) -> Result<i32> {
        let word = self.path()?;
        let value = word.to_str().and_then(whole_part).filter(|value| range.contains(value));
        value.ok_or_else(|| anyhow!("{} must be {expected}, not {word:?}", self.current))
    }

    pub(super) fn switch(&mut self) -> Result<bool> {
        Ok(self.integer("0 or 1", 0..=1)? == 1)
    }

    pub(super) fn unknown(&self) -> Error {
        self.misuse(&format!("{} is not an option", self.current))
    }

    /// The words after the flags, of which there must be from `least` to `most`.
    pub(super) fn files(mut self, least: usize, most: usize) -> Result<Vec<PathBuf>> {
        let files: Vec<PathBuf> = self.words.by_ref().map(PathBuf::from).collect();
        let is_flag =
            |file: &&PathBuf| file.to_str().is_some_and(|f| f.len() > 1 && f.starts_with('-'));
        match files.iter().find(is_flag) {
            Some(flag) => {
                Err(self.misuse(&format!("{} must come before the files", flag.display())))
            }
            None if files.len() < least => Err(self.misuse("a file is missing")),
            None if files.len() > most => Err(self.misuse("there are too many files")),
            None => Ok(files),
        }
    }

    fn misuse(&self, problem: &str) -> Error {
        // If nobody reads the usage, the problem is still the thing to report.
        let _ = output::print(self.usage);
        anyhow!("{problem}")
    }
}

/// A number without its fraction, as C's `atoi` reads it. Scripts often write `3.0` for 3.
///
/// `atoi` would also take 1e1 for 1, which nobody means, so that is refused.
pub(super) fn whole_part(text: &str) -> Option<i32> {
    let text = text.trim();
    let whole: i32 = text.split(['.', 'e', 'E']).next()?.parse().ok()?;
    (text.parse::<f64>().ok()?.trunc() == f64::from(whole)).then_some(whole)
}
