//! The format of the UCR archive: on each line a label and then one series, padded with NaN.
//!
//! Tabs separate the cells, or in older editions commas or spaces.

use mercer::{Result, Table};

use super::{Gathered, first_lines, is_blank_or_comment};
use crate::read::lines::Lines;
use crate::read::{ReadOptions, number};

/// The lines that are looked at to tell the format.
const LINES_JUDGED: usize = 20;
/// The least numbers on a line that shows a file with other faults to be meant as series.
const LEAST_STEPS: usize = 3;

/// Whether a file that could be a table holds series, for a kernel or a model that needs them.
///
/// One line of a class and then numbers is enough, so that an error can name a line at fault.
pub(in crate::read) fn recognises(head: &str) -> bool {
    let is_class = |cell: &str| number::plain(cell).is_none_or(|value| value.fract() == 0.0);
    let is_number = |cell: &str| cell.trim().replace(',', ".").parse::<f64>().is_ok();
    let is_word = |cell: &str| !is_number(cell) && cell.starts_with(char::is_alphabetic);
    let has_steps = |line, least: usize| {
        let mut cells = cells_of(line, None);
        cells.next().is_some_and(is_class)
            && cells.filter(|c| is_number(c)).nth(least - 1).is_some()
    };
    let lines = || first_lines(head).take(LINES_JUDGED);
    let is_clean = lines().all(|line| has_steps(line, 1))
        && !lines().all(|line| cells_of(line, None).skip(1).any(is_word));
    is_clean || lines().any(|line| has_steps(line, LEAST_STEPS))
}

pub(in crate::read) fn read(
    mut lines: Lines,
    options: &ReadOptions,
    notices: &mut Vec<String>,
) -> Result<Table> {
    let mut all = Gathered::new(lines.name(), options);
    let mut widths = Vec::new();
    while let Some((number, line)) = lines.next()? {
        let mut cells = cells_of(line, options.separator);
        if is_blank_or_comment(line.trim()) || cells.clone().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        let label = cells.next().map(str::trim);
        let advice =
            if widths.is_empty() { ", or leave out a title or header with --skip" } else { "" };
        let values = match all.numbers(cells) {
            Ok(values) if values.is_empty() => Err("no steps follow the class; add them".into()),
            other => other,
        };
        let values = values.map_err(|problem| all.fault(number, problem + advice))?;
        widths.push(values.len());
        // Older editions write the class 1 as 1.0000000e+00.
        let whole = label.and_then(number::plain).filter(|value| value.fract() == 0.0);
        let shortest = whole.filter(|value| value.abs() < 1e15).map(|value| value.to_string());
        all.push(number, vec![values], shortest.as_deref().or(label))?;
    }
    notices.extend(lines.take_notice());
    if let ([first, others @ .., last], Some(line)) = (&widths[..], all.lines.last())
        && last < first
        && !others.is_empty()
        && others.iter().all(|width| width == first)
    {
        let source = &all.source;
        notices.push(format!(
            "{source}, line {line}: only this series is short; the file may be cut short"
        ));
    }
    let classes = all.classes();
    all.into_table(Some(classes), notices)
}

fn cells_of(line: &str, separator: Option<char>) -> impl Iterator<Item = &str> + Clone {
    let found = || ['\t', ';', ','].into_iter().find(|&c| line.contains(c));
    let separator = separator.or_else(found).unwrap_or(' ');
    let cells = line.split(separator).filter(move |cell| separator != ' ' || !cell.is_empty());
    cells.map(|cell| cell.trim_matches('"'))
}
