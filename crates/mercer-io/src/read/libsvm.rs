//! LIBSVM's data format: on each line a label, then `index:value` pairs.

use std::collections::HashMap;

use mercer::internal::Origin;
use mercer::{Error, Matrix, Result, Table, TableColumn};

use super::cells::{Cells, Quota};
use super::limits::{self, MOST_SPELLINGS, excerpt};
use super::lines::Lines;
use super::number::{self, Mark};

/// The largest index, which is LIBSVM's too.
const LARGEST_INDEX: u32 = i32::MAX as u32;

/// The rows of a LIBSVM file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LibsvmData {
    /// One column, `label`: numbers, or text if most labels are words. A row without a label
    /// has a missing value.
    pub labels: Table,
    /// The sparse rows. Column 0 holds index 0 if `zero_based`, and otherwise index 1.
    pub features: Matrix,
    /// Whether indices start at 0, not at 1.
    pub zero_based: bool,
}

pub(super) struct LibsvmReader {
    lines: Lines,
    zero_based: Option<bool>,
    least_columns: usize,
    placeholder_labels: bool,
}

/// Compressed rows, with indices as the file gives them.
#[derive(Default)]
struct Entries {
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl LibsvmReader {
    pub fn new(lines: Lines, placeholder_labels: bool) -> Self {
        Self { lines, zero_based: None, least_columns: 0, placeholder_labels }
    }

    pub fn align(&mut self, zero_based: bool, columns: usize) {
        (self.zero_based, self.least_columns) = (Some(zero_based), columns);
    }

    pub fn read(&mut self, quota: Quota) -> Result<Option<LibsvmData>> {
        let source = self.lines.name().to_owned();
        let (mut labels, mut lines) = (Cells::default(), Vec::new());
        let (mut offsets, mut entries) = (vec![0], Entries::default());
        while !quota.is_met(lines.len(), entries.bytes()) {
            let Some((number, line)) = self.lines.next()? else { break };
            let line = without_comment(line);
            if line.is_empty() {
                continue;
            }
            let label = entries.push_row(line, self.placeholder_labels);
            labels
                .push(label.map_err(|why| Error::Data(format!("{source}, line {number}: {why}")))?);
            offsets.push(entries.values.len());
            lines.push(number);
            limits::check_held(&source, lines.len(), entries.bytes() + 32 * lines.len())?;
        }
        if lines.is_empty() {
            return Ok(None);
        }
        let Entries { mut indices, values } = entries;
        let has_zero = indices.contains(&0);
        let zero_based = *self.zero_based.get_or_insert(has_zero);
        let widest = indices.iter().max().map_or(0, |&top| top as usize + usize::from(zero_based));
        let mut columns = widest.max(self.least_columns);
        if !zero_based {
            // An index 0 that the training file lacked is one more extra feature.
            let extra = columns as u32;
            indices.iter_mut().for_each(|index| *index = index.checked_sub(1).unwrap_or(extra));
            columns += usize::from(has_zero);
        }
        let labels = label_column(labels.iter()).map_err(|(row, label)| {
            Error::Data(format!(
                "{source}, line {}: the label {} is not a number, as the others are; correct it",
                lines[row],
                excerpt(label)
            ))
        })?;
        let origin = Origin { source, unit: "line", lines, has_header: false };
        Ok(Some(LibsvmData {
            labels: Table::with_origin(vec![labels], origin)?,
            features: Matrix::sparse(columns, offsets, indices, values)?,
            zero_based,
        }))
    }
}

impl Entries {
    fn bytes(&self) -> usize {
        self.values.len() * (size_of::<u32>() + size_of::<f64>())
    }

    /// Adds the pairs of `line` and returns its label, which is empty if it has none.
    fn push_row<'a>(&mut self, line: &'a str, placeholders: bool) -> Result<&'a str, String> {
        let mut words = line.split_ascii_whitespace().peekable();
        let label = words.next_if(|word| !word.contains(':')).unwrap_or_default();
        let label = check_label(label, placeholders)?;
        let start = self.indices.len();
        for word in words.filter(|word| !word.starts_with("qid:")) {
            let (index, value) = parse_pair(word)?;
            self.indices.push(index);
            self.values.push(value);
        }
        let indices = &self.indices[start..];
        if !indices.is_sorted_by(|a, b| a < b) {
            let mut sorted = indices.to_vec();
            sorted.sort_unstable();
            if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(format!("index {} occurs twice; give each index one value", pair[0]));
            }
        }
        Ok(label)
    }
}

fn check_label(label: &str, placeholders: bool) -> Result<&str, String> {
    match label.parse::<f64>() {
        Ok(value) if !value.is_finite() && placeholders => Ok(""),
        Ok(value) if !value.is_finite() => {
            Err(format!("the label is {label}; give a finite number or remove the row"))
        }
        Err(_) if label.contains(',') => Err(format!(
            "the label {} holds a comma; give each row one label, with a point as its decimal mark",
            excerpt(label)
        )),
        _ => Ok(label),
    }
}

fn parse_pair(word: &str) -> Result<(u32, f64), String> {
    let Some(colon) = word.bytes().position(|byte| byte == b':') else {
        return Err(format!(
            "{} is not of the form index:value; if this is a table, pass --format csv",
            excerpt(word)
        ));
    };
    let (index, value) = (&word[..colon], &word[colon + 1..]);
    let Some(index) = index.parse().ok().filter(|&index| index <= LARGEST_INDEX) else {
        let word = excerpt(word);
        return Err(format!(
            "the index in {word} must be a whole number from 0 to {LARGEST_INDEX}"
        ));
    };
    match number::plain(value) {
        Some(value) => Ok((index, value)),
        None => Err(format!(
            "the value in {} is not a finite number; write one such as 0.5, or remove the pair",
            excerpt(word)
        )),
    }
}

fn without_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(data, _)| data).trim()
}

/// The labels as numbers, or as text if most are words. The error is a word among numbers.
fn label_column<'a>(
    labels: impl Iterator<Item = &'a str> + Clone,
) -> Result<TableColumn, (usize, &'a str)> {
    let (mut values, mut spellings) = (Vec::new(), HashMap::new());
    let (mut numbers, mut words, mut first_word) = (0, 0, None);
    for (row, label) in labels.clone().enumerate() {
        let value = number::parse(label, Mark::Point);
        values.push(value.unwrap_or(f64::NAN));
        numbers += usize::from(value.is_some());
        match value {
            Some(value) if spellings.len() < MOST_SPELLINGS => {
                spellings.entry((value + 0.0).to_bits()).or_insert_with(|| (value, label.into()));
            }
            None if !is_missing(label) => {
                words += 1;
                first_word.get_or_insert((row, label));
            }
            _ => {}
        }
    }
    match first_word {
        None => Ok(TableColumn::numbers("label", values).with_spellings(spellings.into_values())),
        Some(word) if words < numbers => Err(word),
        Some(_) => Ok(TableColumn::text("label", labels.map(|l| (!is_missing(l)).then_some(l)))),
    }
}

fn is_missing(label: &str) -> bool {
    matches!(label, "" | "?")
}

/// Whether the first lines of a file are LIBSVM's. A damaged line among good ones does not
/// count against it, so that the reader can name that line.
pub(super) fn recognises(head: &str) -> bool {
    let is_pair = |word: &str| {
        word.split_once(':').is_some_and(|(index, value)| {
            let is_index = !index.is_empty() && index.bytes().all(|byte| byte.is_ascii_digit());
            // A time of day, such as 09:30 or 9:05, is not a pair.
            let is_padded = |digits: &str| {
                digits.len() == 2 && digits.parse::<u8>().is_ok() && digits.starts_with('0')
            };
            let is_value = value.parse::<f64>().is_ok();
            index == "qid" || (is_index && is_value && !is_padded(index) && !is_padded(value))
        })
    };
    let (mut sparse, mut other) = (0, 0);
    let lines = head.split(['\n', '\r']).map(without_comment).filter(|line| !line.is_empty());
    for line in lines.take(200) {
        let mut words = line.split_ascii_whitespace().take(50).peekable();
        let label = words.next_if(|word| !word.contains(':')).unwrap_or("0");
        let (pairs, rest): (Vec<_>, Vec<_>) = words.partition(|word| is_pair(word));
        match (pairs.len(), rest.len()) {
            (0, 0) if label.parse::<f64>().is_ok() => {}
            (pairs, rest) if pairs > rest => sparse += 1,
            _ => other += 1,
        }
    }
    sparse > 0 && sparse >= other
}
