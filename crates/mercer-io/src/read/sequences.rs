//! FASTA and FASTQ, with sequences on one line or wrapped over many.

use mercer::{Error, Result, Strings};

use super::cells::{Cells, Quota};
use super::limits::{self, LONGEST_LINE, excerpt};
use super::lines::Lines;

/// At most this many lines of a title may lie above the first record.
const MOST_TITLE_LINES: usize = 50;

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
    has_started: bool,
}

impl SequenceReader {
    pub fn new(lines: Lines, has_qualities: bool) -> Self {
        Self { lines, has_qualities, upcoming: None, has_started: false }
    }

    pub fn read(&mut self, quota: Quota, notices: &mut Vec<String>) -> Result<Option<Sequences>> {
        let (mut names, mut sequences) = (Cells::default(), Cells::default());
        let mut letters = String::new();
        while !quota.is_met(names.len(), sequences.bytes()) {
            let Some((name, line)) = self.header(notices)? else { break };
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

    fn header(&mut self, notices: &mut Vec<String>) -> Result<Option<(String, u64)>> {
        if let Some(upcoming) = self.upcoming.take() {
            return Ok(Some(upcoming));
        }
        let (source, mark) =
            (self.lines.name().to_owned(), if self.has_qualities { '@' } else { '>' });
        let is_first = !std::mem::replace(&mut self.has_started, true);
        let mut others = Vec::new();
        while let Some((number, line)) = self.lines.next()? {
            let line = line.trim();
            if let Some(title) = line.strip_prefix(mark) {
                notices.extend(others.first().map(|(number, found)| {
                    format!("{source}, line {number}: left out a title, starting {found}")
                }));
                return Ok(Some((first_word(title), number)));
            }
            if !is_blank_or_comment(line) {
                others.push((number, excerpt(line)));
                if !is_first || others.len() > MOST_TITLE_LINES || is_sequence(line) {
                    break;
                }
            }
        }
        let Some((number, found)) = others.first() else { return Ok(None) };
        Err(Error::Data(format!(
            "{source}, line {number}: a record must start with '{mark}' and its name, not {found}"
        )))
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
                        "line {number} holds {odd:?}, which is not a letter of a sequence; remove it"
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

/// Whether `line` is letters that have lost their header, and not the words of a title.
fn is_sequence(line: &str) -> bool {
    let is_one_case = !line.contains(char::is_lowercase) || !line.contains(char::is_uppercase);
    line.chars().all(is_letter)
        && line.contains(char::is_alphabetic)
        && (line.bytes().all(|letter| b"ACGTUNacgtun-".contains(&letter))
            || (is_one_case && line.len() >= 12))
}

/// The first lines from the first record on, and whether a title lies above them.
fn below_title(head: &str, mark: char) -> Option<(Vec<&str>, bool)> {
    let start =
        first_lines(head).take(MOST_TITLE_LINES + 1).position(|line| line.starts_with(mark))?;
    Some((first_lines(head).skip(start).collect(), start > 0))
}

/// Whether a file starts as FASTA does, and not as a table whose first label is `>50K`.
pub(super) fn recognises_fasta(head: &str) -> bool {
    let Some((lines, has_title)) = below_title(head, '>') else { return false };
    let mut body = lines.iter().copied().filter(|line| !line.starts_with('>'));
    if has_title {
        // Messages can start with `>` too, so every line has to bear it out.
        return body.clone().any(is_sequence) && body.all(|line| line.chars().all(is_letter));
    }
    !body.next().unwrap_or(head).contains([',', ';', '\t', '|'])
}

pub(super) fn recognises_fastq(head: &str) -> bool {
    let Some((lines, has_title)) = below_title(head, '@') else { return false };
    let after_letters = lines[1..].iter().find(|line| !line.chars().all(is_letter));
    let has_letters = lines.get(1).is_some_and(|line| is_sequence(line));
    after_letters.map_or(!has_title, |line| line.starts_with('+')) && (has_letters || !has_title)
}
