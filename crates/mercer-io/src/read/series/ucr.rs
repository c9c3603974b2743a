//! The format of the UCR archive: on each line a label and then one series, padded with NaN.
//!
//! Tabs part the cells, or in older editions commas or spaces.

use mercer::{Result, Table};

use super::{Gathered, first_lines, is_blank_or_comment};
use crate::read::lines::Lines;
use crate::read::{ReadOptions, number};

/// The lines that are looked at to tell the format.
const LINES_JUDGED: usize = 20;

/// Whether each line starts with what can be a class and goes on with a number, and no column is of
/// words. Many plain tables are so too, so this is asked only where series are expected.
pub(in crate::read) fn recognises(head: &str) -> bool {
    let is_class = |cell: &str| number::plain(cell).is_none_or(|value| value.fract() == 0.0);
    let is_number = |cell: &str| cell.trim().parse::<f64>().is_ok();
    let is_word = |cell: &str| !is_number(cell) && cell.starts_with(char::is_alphabetic);
    let lines = || first_lines(head).take(LINES_JUDGED).map(|line| cells_of(line, None));
    lines().all(|mut cells| cells.next().is_some_and(is_class) && cells.any(is_number))
        && !lines().all(|cells| cells.skip(1).any(is_word))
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
        let values = all.numbers(cells).map_err(|problem| all.fault(number, problem))?;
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
        notices
            .push(format!("{source}, line {line}: only this series is short; the file may be cut"));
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
