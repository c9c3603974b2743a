//! The columns that say how rows may be split: their group, or their time.

use crate::data::numbers_of;
use crate::evaluation::Splitting;
use crate::{ColumnType, Error, Result, Table, TableColumn};

/// Whole words that make a column of numbers one of times, if it also rises with the rows.
const NAMES_OF_TIME: [&str; 10] =
    ["date", "datetime", "day", "hour", "month", "quarter", "time", "timestamp", "week", "year"];
/// A table that is sorted by store and then by date falls back now and then.
const LEAST_SHARE_OF_STEPS: f64 = 0.9;
const FEWEST_STEPS: usize = 5;

pub(super) fn by_groups(table: &Table, column: &TableColumn) -> Result<Splitting> {
    require_every_row(table, column, "group")?;
    Ok(Splitting::grouped(&column.to_labels()))
}

pub(super) fn by_time(table: &Table, column: &TableColumn) -> Result<Splitting> {
    require_every_row(table, column, "time")?;
    let is_date = column.guessed().unwrap_or(column).column_type() == ColumnType::Date
        || column.column_type() == ColumnType::Date;
    let times = numbers_of(table, column, is_date);
    times
        .map(|times| Splitting::ordered(&times))
        .map_err(|e| e.within("`ordered` needs numbers or dates"))
}

fn require_every_row(table: &Table, column: &TableColumn, what: &str) -> Result<()> {
    column.first_missing().map_or(Ok(()), |row| {
        Err(Error::Data(format!(
            "{}, column {:?}: the {what} is missing; fill it in, or remove the row",
            table.locate(row),
            column.name()
        )))
    })
}

/// Whether the rows are in the order of this column's times, forwards or backwards.
pub fn is_timeline(column: &TableColumn) -> bool {
    let mut words = column.name().split(|letter: char| !letter.is_alphabetic());
    let is_time = column.column_type() == ColumnType::Date
        || words.any(|word| NAMES_OF_TIME.iter().any(|name| word.eq_ignore_ascii_case(name)));
    let Some(times) = column.as_numbers().filter(|_| is_time) else { return false };
    let rises = times.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let falls = times.windows(2).filter(|pair| pair[0] > pair[1]).count();
    let most = rises.max(falls);
    most >= FEWEST_STEPS && most as f64 >= LEAST_SHARE_OF_STEPS * (rises + falls) as f64
}
