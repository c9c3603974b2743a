//! Finds the table among a file's first rows: what lies above it, its header, and its columns.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use mercer::internal::loose_key;

use super::cells::Cells;
use super::missing::MissingValues;
use super::{ReadOptions, date, number};

/// The header is looked for among this many rows.
const MOST_TITLE_ROWS: usize = 50;

/// A column's kind is judged by this many cells.
const CELLS_JUDGED: usize = 30;

/// A longer cell is data, not a name.
const LONGEST_NAME: usize = 64;

/// Where the table lies among the sampled rows.
pub(super) struct Layout {
    /// The rows above the table.
    pub titles: usize,
    pub has_header: bool,
    /// Whether the file leaves room for doubt about `has_header`.
    pub is_guess: bool,
    /// The first row of data. Any rows between the header and this one hold units.
    pub start: usize,
    /// Whether any column holds numbers or dates.
    pub has_numbers: bool,
}

/// The first rows that are not empty, and the line of each.
struct Sample<'a> {
    rows: Vec<Vec<&'a str>>,
    lines: Vec<u64>,
    width: usize,
    /// The columns that hold numbers or dates.
    numeric: Vec<usize>,
    missing: MissingValues,
}

/// The value that occurs most often, and of several the first.
pub(super) fn commonest(values: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let mut counts = HashMap::new();
    values.clone().for_each(|value| *counts.entry(value).or_insert(0) += 1);
    values.min_by_key(|value| -counts[value])
}

pub(super) fn find(rows: &[(u64, Cells)], options: &ReadOptions) -> Layout {
    let sample = Sample::new(rows, options);
    let expected: HashSet<_> = options.expected_names.iter().map(|name| loose_key(name)).collect();
    let reach = if options.skip.is_some() { 1 } else { MOST_TITLE_ROWS.min(rows.len()) };
    let titles = (0..reach - 1).take_while(|&row| sample.is_title(row)).count();
    let found = sample.known_header(reach, &expected).or_else(|| sample.header_over_numbers(reach));
    let (titles, has_header, is_guess) = match (options.header, found) {
        (Some(false), _) => (titles, false, false),
        (_, Some(row)) => (row, true, false),
        (Some(true), None) => (titles, true, false),
        (None, None) => {
            let (has_header, is_guess) = sample.guess_header(titles, !expected.is_empty());
            (titles, has_header, is_guess)
        }
    };
    let below = titles + usize::from(has_header);
    let units = (below..rows.len()).take(2).take_while(|&row| has_header && sample.is_units(row));
    let start = below + units.count();
    Layout { titles, has_header, is_guess, start, has_numbers: !sample.numeric.is_empty() }
}

fn is_value(cell: &str) -> bool {
    number::is_number(cell) || number::is_infinite(cell) || date::is_date(cell)
}

impl<'a> Sample<'a> {
    fn new(rows: &'a [(u64, Cells)], options: &ReadOptions) -> Self {
        let lines = rows.iter().map(|row| row.0).collect();
        let rows: Vec<Vec<_>> = rows.iter().map(|row| row.1.iter().collect()).collect();
        // Whatever lies above the table, the later rows are data.
        let body = &rows[(rows.len() / 2).min(MOST_TITLE_ROWS)..];
        let width = commonest(body.iter().map(Vec::len)).unwrap_or(0);
        let missing = MissingValues::new(options);
        let is_numeric = |&column: &usize| {
            let cells = body.iter().filter_map(|row| row.get(column));
            let cells = cells.filter(|cell| !missing.in_numbers(cell)).take(CELLS_JUDGED);
            cells.map(|cell| if is_value(cell) { 1 } else { -1 }).sum::<i32>() > 0
        };
        let numeric = (0..width).filter(is_numeric).collect();
        Self { rows, lines, width, numeric, missing }
    }

    fn cell(&self, row: usize, column: usize) -> &'a str {
        self.rows[row].get(column).copied().unwrap_or_default()
    }

    fn filled(&self, row: usize) -> impl Iterator<Item = &'a str> {
        self.rows[row].iter().copied().filter(|cell| !cell.is_empty())
    }

    /// How many of the numeric columns hold a value in `row`, and how many a word.
    fn values_and_words(&self, row: usize) -> (usize, usize) {
        let cells = self.numeric.iter().map(|&column| self.cell(row, column));
        let present = cells.filter(|cell| !self.missing.in_numbers(cell));
        let values = present.clone().filter(|cell| is_value(cell)).count();
        (values, present.count() - values)
    }

    /// Whether a cell of `row` comes again further down its column, as a category does and a name
    /// does not. A copy of the whole row does not count: joined files repeat their header.
    fn recurs(&self, row: usize) -> bool {
        let cells = &self.rows[row];
        let shares =
            |other: &Vec<&str>| cells.iter().zip(other).any(|(a, b)| a == b && !a.is_empty());
        self.rows[row + 1..].iter().any(|other| shares(other) && other != cells)
    }

    /// Whether `row` is a title or a comment, judged without knowing the header.
    fn is_title(&self, row: usize) -> bool {
        let (first, filled) = (self.cell(row, 0), self.filled(row).count());
        let is_apart = self.lines[row + 1] > self.lines[row] + 1;
        let is_ragged = self.rows[row].len() != self.width;
        let is_lone = filled == 1 && self.width > 1 && !first.is_empty();
        first.starts_with("```")
            || (first.starts_with('#') && (is_ragged || is_lone))
            || (is_lone && !is_value(first) && !self.recurs(row))
            || (is_ragged && is_apart && self.values_and_words(row).0 == 0)
    }

    /// The row that holds the most of the `expected` names.
    fn known_header(&self, reach: usize, expected: &HashSet<String>) -> Option<usize> {
        if expected.is_empty() {
            return None;
        }
        let known = |row| {
            let keys: HashSet<_> = self.filled(row).map(loose_key).collect();
            keys.intersection(expected).count()
        };
        let candidates = (0..reach).take_while(|&row| row == 0 || !self.is_data(row - 1));
        let rank = |row| (known(row), self.filled(row).count(), Reverse(row));
        let (count, _, Reverse(row)) = candidates.map(rank).max()?;
        // Below the first row all the names must be there, since a single one could be a value.
        let needed =
            if row == 0 { expected.len().min(self.width).div_ceil(2) } else { expected.len() };
        (count >= needed.max(1)).then_some(row)
    }

    fn is_data(&self, row: usize) -> bool {
        if self.numeric.is_empty() {
            return self.rows[row].len() == self.width && self.filled(row).count() == self.width;
        }
        let (values, words) = self.values_and_words(row);
        values > words && 2 * self.filled(row).count() > self.width && !self.is_comment(row)
    }

    fn is_comment(&self, row: usize) -> bool {
        self.cell(row, 0).starts_with('#') || self.cell(row, 0).ends_with(':')
    }

    /// The header, if a row above the data has words in the columns that hold numbers. Of several
    /// such rows it is the one with the most names.
    fn header_over_numbers(&self, reach: usize) -> Option<usize> {
        let above = (0..reach).take_while(|&row| !self.is_data(row));
        let candidates = above.filter(|&row| {
            let (values, words) = self.values_and_words(row);
            words > 0 && words >= values
        });
        let names = |row| self.filled(row).take(self.width).collect::<HashSet<_>>().len();
        let fits = |row: usize| self.rows[row].len().abs_diff(self.width) <= 1;
        // In a tie the earlier row wins, since units come below the names, unless it is a comment.
        let place = |row| (!self.is_comment(row)).then_some(Reverse(row));
        candidates.max_by_key(|&row| (fits(row), names(row), place(row)))
    }

    /// For a file whose header was not found otherwise: whether `row` is one, and whether that
    /// is only a guess.
    fn guess_header(&self, row: usize, names_are_known: bool) -> (bool, bool) {
        if !self.numeric.is_empty() {
            let is_header = self.values_and_words(row).1 > 0 || self.counts_up(row);
            let is_certain = !is_header && (names_are_known || self.filled(row).any(is_text));
            return (is_header, !is_certain);
        }

        if self.recurs(row) || self.filled(row).any(is_text) {
            return (false, false);
        }
        let below = row + 1..self.rows.len();
        let is_category = |column| {
            let distinct: HashSet<_> = below.clone().map(|row| self.cell(row, column)).collect();
            below.len() >= 4 && 2 * distinct.len() <= below.len()
        };
        let has_category = (0..self.width).any(is_category);
        (has_category || !names_are_known, !has_category || names_are_known)
    }

    /// Whether the numbers of `row`, unlike those of the next, rise by equal steps, as positions,
    /// years and wavelengths do.
    fn counts_up(&self, row: usize) -> bool {
        let rises = |row| {
            let cells = self.numeric.iter().map(|&column| self.cell(row, column));
            let values: Vec<_> = cells.filter_map(number::plain).collect();
            let step = |at: usize| values[at + 1] - values[at];
            values.len() >= 3
                && step(0) > 0.0
                && (1..values.len() - 1).all(|at| step(at) == step(0))
        };
        // A few small whole numbers can rise by chance, unless they start as pandas' names do.
        let is_striking = self.numeric.len() >= 6
            || self.filled(row).find_map(number::plain).is_some_and(|v| v == 0.0 || v >= 100.0);
        row + 1 < self.rows.len()
            && is_striking
            && rises(row)
            && !(row + 1..self.rows.len()).any(rises)
    }

    /// Whether `row`, just below the header, gives units or is a ruled line.
    fn is_units(&self, row: usize) -> bool {
        let is_rule = |cell: &str| cell.len() >= 3 && cell.bytes().all(|b| b"-=:+".contains(&b));
        let (values, words) = self.values_and_words(row);
        let units = self.numeric.iter().map(|&column| self.cell(row, column));
        let fills_no_text =
            units.filter(|cell| !cell.is_empty()).count() == self.filled(row).count();
        let has_unit = self.filled(row).any(|cell| !self.missing.in_text(cell));
        self.filled(row).all(is_rule)
            || (values == 0 && (words >= 2 || (fills_no_text && has_unit)))
    }
}

/// Whether `cell` is a long text or a piece of DNA, and so no column's name.
fn is_text(cell: &str) -> bool {
    let is_base = |letter| b"ACGTUNacgtun".contains(&letter);
    cell.len() > LONGEST_NAME || (cell.len() >= 6 && cell.bytes().all(is_base))
}
