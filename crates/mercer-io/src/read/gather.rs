//! Gathers the rows of a text file or a sheet into columns, leaving out what is not data.

use std::collections::{HashSet, VecDeque};

use mercer::{Error, Result};

use super::cells::{Block, Blocks, Cells, Opened, Quota, Raw, Records};
use super::layout::{self, commonest};
use super::limits::{self, excerpt};
use super::{ReadOptions, number};

/// The layout is found from this many rows, or fewer if they hold this many bytes.
const SAMPLE_ROWS: usize = 500;
const SAMPLE_BYTES: usize = 8 << 20;

/// At most this many rows at the end are taken for totals and notes.
const MOST_FOOTER_ROWS: usize = 20;

/// How a row of totals starts, in lower case.
const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "razem",
    "итого",
    "合计",
    "合計",
];

type Row = (u64, Cells);

struct Gatherer {
    source: String,
    records: Box<dyn Records>,
    /// `None` for a sheet, whose rows all have one length.
    separator: Option<u8>,
    /// Rows that were read ahead, and may be data or a footer.
    waiting: VecDeque<Row>,
    /// How many of the waiting rows are known not to be a footer.
    cleared: usize,
    /// Which of the file's columns are the table's. The others have neither name nor values.
    kept: Vec<bool>,
    header: Option<Cells>,
    may_have_totals: bool,
    previous_line: u64,
    has_repeated_header: bool,
    /// Where the first few runs of empty rows begin; `None` once the user has been told.
    empty_runs: Option<Vec<u64>>,
}

/// Finds the table in `records`.
pub(super) fn open(
    source: String,
    records: Box<dyn Records>,
    separator: Option<u8>,
    options: &ReadOptions,
    notices: &mut Vec<String>,
) -> Result<Opened> {
    let mut gatherer = Gatherer {
        source,
        records,
        separator,
        waiting: VecDeque::new(),
        cleared: 0,
        kept: Vec::new(),
        header: None,
        may_have_totals: false,
        previous_line: 0,
        has_repeated_header: false,
        empty_runs: Some(Vec::new()),
    };
    let mut sample = gatherer.sample()?;
    let layout = layout::find(&sample, options);
    let body = sample.split_off(layout.start);
    let below_header = layout.titles + usize::from(layout.has_header);
    gatherer.report(&sample[..layout.titles], "above the table", notices);
    gatherer.report(&sample[below_header..], "between the header and the data", notices);
    if layout.is_guess {
        let verdict = match layout.has_header {
            true => "the header; pass --no-header if it is data",
            false => "data; pass --header if it names the columns",
        };
        let line = sample.get(layout.titles).filter(|_| layout.has_header).or(body.first());
        let place = gatherer.place(line.map_or(1, |row| row.0));
        notices.push(format!("{place} is read as {verdict}"));
    }
    gatherer.header = layout.has_header.then(|| sample[layout.titles].1.clone());
    let names = gatherer.choose_columns(&body)?;
    let earlier = &body[..body.len().saturating_sub(MOST_FOOTER_ROWS.min(body.len() / 2).max(1))];
    gatherer.may_have_totals = layout.has_numbers && !earlier.iter().any(|row| is_totals(&row.1));
    gatherer.previous_line = body.first().map_or(0, |row| row.0);
    let above = sample.last().map_or(0, |row| row.0);
    gatherer.empty_runs.iter_mut().for_each(|runs| runs.retain(|&line| line > above));
    gatherer.waiting = body.into();
    let (unit, has_header) = (gatherer.unit(), layout.has_header);
    Ok(Opened {
        blocks: Box::new(gatherer),
        names,
        has_header,
        unit,
        types: Vec::new(),
        declared: Vec::new(),
        separator,
    })
}

fn first_filled(record: &Cells) -> &str {
    record.iter().find(|cell| !cell.is_empty()).unwrap_or_default()
}

fn is_totals(record: &Cells) -> bool {
    is_totals_word(first_filled(record))
}

fn is_totals_word(first: &str) -> bool {
    let first = first.trim_end_matches(':');
    let is_word = |word: &&str| match first.is_ascii() {
        true => word.eq_ignore_ascii_case(first),
        false => *word == first.to_lowercase(),
    };
    first.starts_with(char::is_alphabetic) && first.len() <= 12 && TOTALS.iter().any(is_word)
}

impl Gatherer {
    fn unit(&self) -> &'static str {
        if self.separator.is_some() { "line" } else { "row" }
    }

    fn place(&self, line: u64) -> String {
        format!("{}, {} {line}", self.source, self.unit())
    }

    /// The next row of the file that is not empty.
    fn next_filled(&mut self, record: &mut Cells) -> Result<Option<u64>> {
        let mut first_empty = None;
        while let Some(line) = self.records.next(record)? {
            limits::check_columns(&self.source, record.len())?;
            if !record.joined().is_empty() {
                if let Some(runs) = &mut self.empty_runs {
                    runs.extend(first_empty.filter(|_| runs.len() <= SAMPLE_ROWS));
                }
                return Ok(Some(line));
            }
            first_empty.get_or_insert(line);
        }
        Ok(None)
    }

    fn sample(&mut self) -> Result<Vec<Row>> {
        let (mut rows, mut bytes, mut record) = (Vec::new(), 0, Cells::default());
        while rows.len() < SAMPLE_ROWS && (bytes < SAMPLE_BYTES || rows.len() < 3) {
            let Some(line) = self.next_filled(&mut record)? else { break };
            bytes += record.bytes();
            rows.push((line, record.clone()));
        }
        if rows.is_empty() {
            return Err(Error::Data(format!("{} is empty", self.source)));
        }
        Ok(rows)
    }

    /// Tells the user of rows that are left out.
    fn report(&self, rows: &[Row], whereabouts: &str, notices: &mut Vec<String>) {
        let Some((line, first)) = rows.first() else { return };
        let text = first.iter().filter(|cell| !cell.is_empty()).take(4).collect::<Vec<_>>();
        let count = if rows.len() > 1 { format!("{} rows", rows.len()) } else { "a row".into() };
        let (place, text) = (self.place(*line), excerpt(&text.join(" ")));
        notices.push(format!("{place}: left out {count} {whereabouts}, starting {text}"));
    }

    /// Tells the user, once, of an empty row above the data on line `last`. It gets no prediction,
    /// so the later ones no longer line up with the file.
    fn report_empty_row(&mut self, last: u64, notices: &mut Vec<String>) {
        if let Some(&[line, ..]) = self.empty_runs.as_deref()
            && line < last
        {
            notices
                .push(format!("{}: left out an empty row, and any later ones", self.place(line)));
            self.empty_runs = None;
        }
    }

    /// Settles which columns the table has, and returns their names.
    fn choose_columns(&mut self, body: &[Row]) -> Result<Vec<String>> {
        let mut names: Vec<&str> = self.header.iter().flat_map(Cells::iter).collect();
        let lengths = body.iter().map(|row| row.1.len());
        let usual = commonest(lengths.clone()).unwrap_or(0);
        // NumPy and others write the header as a comment.
        match names.first().and_then(|first| first.strip_prefix('#')) {
            Some("") if names.len() == usual + 1 => _ = names.remove(0),
            Some(name) if name.starts_with(' ') => names[0] = name,
            _ => {}
        }
        let width = match (self.separator, &self.header) {
            (None, _) => lengths.max().unwrap_or(0).max(names.len()),
            (_, None) => usual,
            _ if usual == names.len() + 1 && has_row_names(body) => {
                names.insert(0, "");
                usual
            }
            _ => names.len(),
        };
        names.resize(width, "");
        self.kept = names.iter().map(|name| !name.is_empty()).collect();
        for (_, record) in body {
            self.kept.iter_mut().zip(record.iter()).for_each(|(kept, c)| *kept |= !c.is_empty());
        }
        let Some(last) = self.kept.iter().rposition(|&kept| kept) else {
            return Err(Error::Data(format!("{} has no columns of data", self.source)));
        };
        self.kept.truncate(last + 1);
        if self.header.is_none() {
            // Columns are then known by position, so only an empty margin may go.
            let is_margin = matches!(self.separator, None | Some(b'|'));
            let first = self.kept.iter().take_while(|&&kept| is_margin && !kept).count();
            self.kept[first..].fill(true);
        }
        let names = names.iter().zip(&self.kept).filter(|(_, kept)| **kept);
        Ok(names.map(|(&name, _)| name.into()).collect())
    }

    fn next_row(&mut self, record: &mut Cells) -> Result<Option<u64>> {
        let Some((line, waiting)) = self.waiting.pop_front() else {
            return self.next_filled(record);
        };
        *record = waiting;
        Ok(Some(line))
    }

    /// The next row of data.
    fn next_data(&mut self, record: &mut Cells, notices: &mut Vec<String>) -> Result<Option<u64>> {
        while let Some(line) = self.next_row(record)? {
            let is_apart = line > std::mem::replace(&mut self.previous_line, line) + 1;
            let is_cleared = self.cleared > 0;
            self.cleared -= usize::from(is_cleared);
            let is_short = record.len() < self.kept.len();
            let text = record.joined();
            if self.header.as_ref() == Some(record) && self.kept.len() > 1 {
                self.has_repeated_header = true;
            } else if text.starts_with("```") && record.len() == 1
                || text.starts_with('#') && is_short
            {
                // A comment, or the fence of a pasted table.
            } else if is_cleared
                || !((self.may_have_totals && is_totals(record))
                    || (is_apart && self.is_note(record)))
                || !self.drop_footer((line, record.clone()), notices)?
            {
                return Ok(Some(line));
            }
        }
        if std::mem::take(&mut self.has_repeated_header) {
            notices.push(format!("{}: left out rows that repeat the header", self.source));
        }
        Ok(None)
    }

    /// Whether `record` is one cell of words in a table too wide for that to be a row.
    fn is_note(&self, record: &Cells) -> bool {
        let first = record.iter().next().unwrap_or_default();
        let is_alone = first.len() == record.joined().len() && !number::is_number(first);
        is_alone && (self.kept.len() > 2 || record.len() < self.kept.len())
    }

    /// Drops `first` and the rows after it, if they are all the totals and notes that end the file.
    fn drop_footer(&mut self, first: Row, notices: &mut Vec<String>) -> Result<bool> {
        let (mut rows, mut record) = (vec![first], Cells::default());
        while let Some(line) = self.next_row(&mut record)? {
            rows.push((line, record.clone()));
            if rows.len() > MOST_FOOTER_ROWS || !(is_totals(&record) || self.is_note(&record)) {
                self.cleared = rows.len() - 2;
                rows.drain(1..).rev().for_each(|row| self.waiting.push_front(row));
                return Ok(false);
            }
        }
        self.report(&rows, "of totals or notes below the table", notices);
        Ok(true)
    }

    /// Adds `record` to `columns`.
    fn place_cells(&self, line: u64, record: &Cells, columns: &mut [Cells]) -> Result<()> {
        let (mut cells, mut columns) = (record.iter(), columns.iter_mut());
        let mut fits = record.len() >= self.kept.len();
        for &kept in &self.kept {
            let cell = cells.next().unwrap_or_default();
            match kept.then(|| columns.next()).flatten() {
                Some(column) => column.push(cell),
                None => fits &= cell.is_empty(),
            }
        }
        if fits && cells.all(str::is_empty) { Ok(()) } else { Err(self.ragged(line, record)) }
    }

    fn ragged(&self, line: u64, record: &Cells) -> Error {
        let (place, found, width) = (self.place(line), record.len(), self.kept.len());
        let Some(separator) = self.separator.filter(|_| found != width).map(char::from) else {
            return Error::Data(format!(
                "{place} has a value in a column that has no name and is empty further up; name \
                 the column or remove the value"
            ));
        };
        let rest = if self.header.is_some() { "the header has" } else { "other rows have" };
        let remedy = match found < width {
            true => "give the row a cell for each column, empty where the value is missing",
            false => "put quotes around a cell that holds the separator",
        };
        let cells = if found == 1 { "cell" } else { "cells" };
        Error::Data(format!(
            "{place} has {found} {cells} and {rest} {width}; {remedy}. If cells are not separated \
             by {separator:?}, pass --separator; if the table starts further down, --skip"
        ))
    }
}

/// Whether each row starts with a name of its own and fills one more cell than the header, which
/// is how R writes tables.
fn has_row_names(body: &[Row]) -> bool {
    let mut seen = HashSet::new();
    let are_distinct = body.iter().all(|row| seen.insert(row.1.iter().next()));
    let is_name = |(index, row): (usize, &Row)| {
        let name = row.1.iter().next().unwrap_or_default();
        !number::is_number(name) || name == (index + 1).to_string()
    };
    let ends_filled = body.iter().any(|row| row.1.iter().last().is_some_and(|c| !c.is_empty()));
    body.len() > 2 && are_distinct && ends_filled && body.iter().enumerate().all(is_name)
}

impl Blocks for Gatherer {
    fn read(&mut self, quota: Quota, notices: &mut Vec<String>) -> Result<Block> {
        let mut columns = vec![Cells::default(); self.kept.iter().filter(|&&kept| kept).count()];
        let (mut lines, mut bytes, mut record) = (Vec::new(), 0, Cells::default());
        let is_bulk = quota == Quota::ALL && columns.len() == self.kept.len() && columns.len() > 1;
        let first_name = self.header.as_ref().map(|header| first_filled(header).to_owned());
        let is_ordinary =
            |first: &str| Some(first) != first_name.as_deref() && !is_totals_word(first);
        while !quota.is_met(lines.len(), bytes) {
            if is_bulk && self.waiting.is_empty() {
                let many = self.records.next_many(&mut columns, &is_ordinary)?;
                if !many.is_empty() {
                    self.previous_line = many.end - 1;
                    lines.extend(many);
                    bytes =
                        columns.iter().map(Cells::bytes).sum::<usize>() + size_of_val(&lines[..]);
                    limits::check_held(&self.source, lines.len(), bytes)?;
                    continue;
                }
            }
            let Some(line) = self.next_data(&mut record, notices)? else { break };
            self.place_cells(line, &record, &mut columns)?;
            lines.push(line);
            bytes += record.bytes().max(size_of::<f64>() * columns.len()) + size_of::<u64>();
            limits::check_held(&self.source, lines.len(), bytes)?;
        }
        self.report_empty_row(lines.last().copied().unwrap_or(0), notices);
        notices.extend(self.records.take_notice());
        let kept = (0..self.kept.len()).filter(|&column| self.kept[column]);
        let typed = kept.map(|column| self.records.typed(column, &lines)).collect();
        Ok(Block { columns: columns.into_iter().map(Raw::Cells).collect(), typed, lines })
    }
}
