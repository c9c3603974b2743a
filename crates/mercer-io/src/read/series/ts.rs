//! The `.ts` format of sktime and aeon: lines of `@tag value`, then `@data`, then one series on each
//! line. Commas separate its steps, and colons its channels and its label.

use std::collections::HashSet;

use mercer::internal::counted;
use mercer::{Error, Result, Table, TableColumn};

use super::{Gathered, Problem, first_lines, is_blank_or_comment};
use crate::read::limits::excerpt;
use crate::read::lines::Lines;
use crate::read::{ReadOptions, number};

const TAGS: [&str; 10] = [
    "@problemname",
    "@timestamps",
    "@missing",
    "@univariate",
    "@dimension",
    "@dimensions",
    "@equallength",
    "@serieslength",
    "@classlabel",
    "@targetlabel",
];
/// At most this many lines of a title may lie above the first tag.
const MOST_TITLE_LINES: usize = 50;

#[derive(Default)]
struct Header {
    has_times: bool,
    channels: Option<usize>,
    has_equal_lengths: bool,
    length: Option<usize>,
    /// The classes in lower case, if the lines end in one. With none listed, any will do.
    classes: Option<HashSet<String>>,
    has_targets: bool,
}

pub(in crate::read) fn recognises(head: &str) -> bool {
    let mut tags = first_lines(head).take(MOST_TITLE_LINES).skip_while(|line| !is_tag(line));
    tags.next().is_some() && tags.next().is_some_and(|line| line.starts_with('@'))
}

fn is_tag(line: &str) -> bool {
    let word = line.split_whitespace().next().unwrap_or_default();
    TAGS.iter().any(|tag| word.eq_ignore_ascii_case(tag))
}

pub(in crate::read) fn read(
    mut lines: Lines,
    options: &ReadOptions,
    notices: &mut Vec<String>,
) -> Result<Table> {
    let mut all = Gathered::new(lines.name(), options);
    let header = Header::read(&mut lines, &all, notices)?;
    all.channels = header.channels;
    while let Some((number, line)) = lines.next()? {
        if !is_blank_or_comment(line.trim()) {
            let (channels, label) =
                header.split(line.trim(), &all).map_err(|p| all.fault(number, p))?;
            all.push(number, channels, label)?;
        }
    }
    notices.extend(lines.take_notice());
    notices.extend(header.has_times.then(|| {
        format!(
            "{}: the steps are taken in the order written, and their times are not used",
            all.source
        )
    }));
    let target = |label: &Option<String>| label.as_deref().and_then(number::plain);
    let targets = || all.labels.iter().map(|label| target(label).unwrap_or(f64::NAN)).collect();
    let labels = match header.classes {
        Some(_) => Some(all.classes()),
        None => header.has_targets.then(|| TableColumn::numbers("target", targets())),
    };
    all.into_table(labels, notices)
}

impl Header {
    fn read(lines: &mut Lines, all: &Gathered, notices: &mut Vec<String>) -> Result<Self> {
        let (mut header, mut has_started) = (Self::default(), false);
        let mut title_lines = 0;
        while let Some((number, line)) = lines.next()? {
            let line = line.trim();
            if line.eq_ignore_ascii_case("@data") {
                return Ok(header);
            } else if line.starts_with('@') {
                has_started = true;
                header.note(&line.to_lowercase()).map_err(|problem| all.fault(number, problem))?;
            } else if !is_blank_or_comment(line) {
                title_lines += 1;
                if has_started || title_lines > MOST_TITLE_LINES {
                    let problem = format!("{} comes before any @data line; add one", excerpt(line));
                    return Err(all.fault(number, problem));
                }
                let title = format!("{}, line {number}: left out a title", all.source);
                notices.extend((title_lines == 1).then_some(title));
            }
        }
        Err(Error::Data(format!("{} has no @data line; it may be cut short", all.source)))
    }

    /// Takes in one line of the header. Tags that say nothing of how to read the rest are ignored.
    fn note(&mut self, line: &str) -> Result<(), Problem> {
        let mut words = line.split_whitespace();
        let (tag, value) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let wrong = |wanted| format!("{tag} is {}; give {wanted}", excerpt(value));
        let switch = || value.parse::<bool>().map_err(|_| wrong("true or false"));
        let count = || value.parse::<usize>().map_err(|_| wrong("a whole number"));
        match tag {
            "@timestamps" => self.has_times = switch()?,
            "@univariate" if switch()? => self.channels = Some(1),
            "@dimension" | "@dimensions" => self.channels = Some(count()?),
            "@equallength" => self.has_equal_lengths = switch()?,
            "@serieslength" => self.length = count().ok().filter(|&length| length > 0),
            "@classlabel" => self.classes = switch()?.then(|| words.map(String::from).collect()),
            "@targetlabel" => self.has_targets = switch()?,
            _ => {}
        }
        Ok(())
    }

    /// The channels and the label on a line.
    fn split<'a>(
        &self,
        line: &'a str,
        all: &Gathered,
    ) -> Result<(Vec<Vec<f64>>, Option<&'a str>), Problem> {
        let mut parts: Vec<_> = outside_brackets(line, ':').collect();
        let label = match self.classes.is_some() || self.has_targets {
            true => parts.pop().map(str::trim),
            false => None,
        };
        if parts.is_empty() {
            return Err(
                "no label follows the series after a colon; the line may be cut short".into()
            );
        }
        label.map_or(Ok(()), |label| self.check_label(label))?;
        let channel = |part: &str| {
            let values =
                all.numbers(outside_brackets(part, ',').map(|cell| self.value_in(cell)))?;
            match self.length.filter(|&length| self.has_equal_lengths && length != values.len()) {
                None => Ok(values),
                Some(length) => Err(format!(
                    "a channel has {}, and @seriesLength is {length}; correct one, or write \
                     @equalLength false",
                    counted(values.len(), "step")
                )),
            }
        };
        Ok((parts.into_iter().map(channel).collect::<Result<_, _>>()?, label))
    }

    /// With time stamps, a cell is `(time,value)`.
    fn value_in<'a>(&self, cell: &'a str) -> &'a str {
        let pair = cell.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        pair.filter(|_| self.has_times).and_then(|pair| pair.rsplit_once(',')).map_or(cell, |p| p.1)
    }

    fn check_label(&self, label: &str) -> Result<(), Problem> {
        let (is_known, wanted) = match &self.classes {
            _ if label == "?" => return Ok(()),
            Some(classes) => (
                (classes.is_empty() && !label.contains(','))
                    || classes.contains(&label.to_lowercase()),
                "one of those after @classLabel",
            ),
            None => (number::plain(label).is_some(), "a number"),
        };
        let problem = || {
            format!(
                "the label {} is not {wanted}; correct it, or see whether the line is cut short",
                excerpt(label)
            )
        };
        is_known.then_some(()).ok_or_else(problem)
    }
}

/// Splits `text` at each `separator` that is not in round brackets, where a time may have its own.
fn outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    text.split_terminator(move |c| {
        is_inside = c == '(' || (is_inside && c != ')');
        c == separator && !is_inside
    })
}
