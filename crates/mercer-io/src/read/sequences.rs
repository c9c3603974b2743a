//! FASTA and FASTQ, with sequences on one line or wrapped over many.

use mercer::{Error, Result, Strings};

use super::cells::{Cells, Quota};
use super::limits::{self, LONGEST_LINE, excerpt};
use super::lines::Lines;

/// The records of a FASTA or FASTQ file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sequences {
    /// Each record's name: the first word of its header line.
    pub names: Strings,
    /// Each record's letters, as written, without spaces or line breaks.
    pub sequences: Strings,
}

pub(super) struct SequenceReader {
    lines: Lines,
    has_qualities: bool,
    /// The name and line of the record to come, if its header has been read.
    upcoming: Option<(String, u64)>,
}

impl SequenceReader {
    pub fn new(lines: Lines, has_qualities: bool) -> Self {
        Self { lines, has_qualities, upcoming: None }
    }

    pub fn read(&mut self, quota: Quota) -> Result<Option<Sequences>> {
        let (mut names, mut sequences) = (Cells::default(), Cells::default());
        let mut letters = String::new();
        while !quota.is_met(names.len(), sequences.bytes()) {
            let Some((name, line)) = self.header()? else { break };
            letters.clear();
            if let Err(why) = self.body(&mut letters)? {
                let (source, name) = (self.lines.name(), excerpt(&name));
                return Err(Error::Data(format!("{source}, record {name} at line {line}: {why}")));
            }
            names.push(&name);
            sequences.push(&letters);
            limits::check_held(self.lines.name(), names.len(), names.bytes() + sequences.bytes())?;
        }
        let (names, sequences) = (Strings::new(names.iter()), Strings::new(sequences.iter()));
        Ok((names.rows() > 0).then_some(Sequences { names, sequences }))
    }

    fn header(&mut self) -> Result<Option<(String, u64)>> {
        if let Some(upcoming) = self.upcoming.take() {
            return Ok(Some(upcoming));
        }
        let mark = if self.has_qualities { '@' } else { '>' };
        while let Some((number, line)) = self.lines.next()? {
            let line = line.trim();
            if let Some(title) = line.strip_prefix(mark) {
                return Ok(Some((first_word(title), number)));
            }
            if !is_blank_or_comment(line) {
                let found = excerpt(line);
                return Err(Error::Data(format!(
                    "{}, line {number}: a record must start with '{mark}' and its name, not {found}",
                    self.lines.name()
                )));
            }
        }
        Ok(None)
    }

    /// Reads the rest of a record. The inner error says what is wrong with it.
    fn body(&mut self, letters: &mut String) -> Result<Result<(), String>> {
        while let Some((number, line)) = self.lines.next()? {
            let line = line.trim();
            match line.as_bytes().first() {
                Some(b'>') if !self.has_qualities => {
                    self.upcoming = Some((first_word(&line[1..]), number));
                    return Ok(Ok(()));
                }
                Some(b'+') if self.has_qualities => return self.qualities(letters.len()),
                _ if is_blank_or_comment(line) => continue,
                _ => {}
            }
            for word in line.split_whitespace() {
                if let Some(odd) = word.chars().find(|&letter| !is_letter(letter)) {
                    return Ok(Err(format!(
                        "line {number} holds {odd:?}, which is no letter of a sequence; remove it"
                    )));
                }
                letters.push_str(word);
            }
            if letters.len() > LONGEST_LINE {
                return Ok(Err(format!("it has over {LONGEST_LINE} letters; cut it into windows")));
            }
        }
        let cut_short = "the file ends before its '+' line; fetch the whole file again";
        Ok(if self.has_qualities { Err(cut_short.into()) } else { Ok(()) })
    }

    /// Passes over the qualities, whose lines may start with `@`, by counting them.
    fn qualities(&mut self, letters: usize) -> Result<Result<(), String>> {
        let mut count = 0;
        while count < letters {
            let Some((_, line)) = self.lines.next()? else { break };
            count += line.trim().len();
        }
        let unequal =
            "its letters and qualities differ in number; the file is damaged or cut short";
        Ok(if count == letters { Ok(()) } else { Err(unequal.into()) })
    }
}

/// Besides letters, a sequence may hold an alignment's gaps and a protein's stop.
fn is_letter(letter: char) -> bool {
    letter.is_ascii_alphabetic() || matches!(letter, '-' | '.' | '*' | '?')
}

fn is_blank_or_comment(line: &str) -> bool {
    line.is_empty() || line.starts_with([';', '#'])
}

fn first_word(title: &str) -> String {
    title.split_whitespace().next().unwrap_or_default().to_owned()
}

fn first_lines(head: &str) -> impl Iterator<Item = &str> {
    head.split(['\n', '\r']).map(str::trim).filter(|line| !is_blank_or_comment(line)).take(200)
}

/// Whether a file starts as FASTA does, and not as a table whose first label is `>50K`.
pub(super) fn recognises_fasta(head: &str) -> bool {
    let starts_well = first_lines(head).next().is_some_and(|line| line.starts_with('>'));
    let body = first_lines(head).find(|line| !line.starts_with('>'));
    starts_well && !body.unwrap_or(head).contains([',', ';', '\t', '|'])
}

pub(super) fn recognises_fastq(head: &str) -> bool {
    let mut lines = first_lines(head);
    let starts_well = lines.next().is_some_and(|line| line.starts_with('@'));
    starts_well
        && lines.find(|line| !line.chars().all(is_letter)).is_none_or(|l| l.starts_with('+'))
}
