//! Named, typed columns with missing values, as a file holds them.

use std::borrow::Cow;
use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::{ColumnType, Labels, TableColumn};
use crate::words::{listed, shortened};
use crate::{Error, Result};

/// A message lists at most this many column names.
const NAMES_SHOWN: usize = 30;

/// Named columns of numbers, dates and text, with missing values, before any preparation.
#[derive(Clone, Debug)]
pub struct Table {
    columns: Vec<TableColumn>,
    origin: Origin,
}

/// Where a table came from, for messages.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The file, as the user named it.
    pub source: String,
    /// What the file calls a place: "line" or "row".
    pub unit: &'static str,
    /// The line or row of the file, from 1, on which each row starts.
    pub lines: Vec<u64>,
    /// False if the file had no header, so that the names are `column 1`, `column 2` and so on.
    pub has_header: bool,
}

impl Origin {
    /// The origin of so many `rows` that are in no file.
    pub(crate) fn of_rows(source: String, rows: usize, has_header: bool) -> Self {
        Self { source, unit: "row", lines: (1..=rows as u64).collect(), has_header }
    }
}

impl Table {
    /// A table from columns of one length, with different names.
    pub fn new(columns: Vec<TableColumn>) -> Result<Self> {
        let mut seen = HashSet::new();
        if let Some(name) = columns.iter().map(TableColumn::name).find(|name| !seen.insert(*name)) {
            return Err(Error::Data(format!("two columns are called {name:?}; rename one")));
        }
        let rows = columns.first().map_or(0, TableColumn::rows);
        Self::with_origin(columns, Origin::of_rows("the table".into(), rows, true))
    }

    /// A table that was read from a file.
    #[doc(hidden)]
    pub fn with_origin(columns: Vec<TableColumn>, origin: Origin) -> Result<Self> {
        let table = Self { columns, origin };
        for column in &table.columns {
            let name = column.name();
            if column.rows() != table.rows() {
                return Err(Error::Data(format!(
                    "column {name:?} has {} rows and the table has {}; give every column a value \
                     for each row, missing if need be",
                    column.rows(),
                    table.rows()
                )));
            }
            let numbers = column.as_numbers().unwrap_or_default();
            if let Some(row) = numbers.iter().position(|value| value.is_infinite()) {
                return Err(Error::Data(format!(
                    "{}, column {name:?} is infinite; give a finite number or leave it empty",
                    table.locate(row)
                )));
            }
        }
        Ok(table)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.origin.lines.len()
    }

    /// The columns, in the file's order.
    pub fn columns(&self) -> &[TableColumn] {
        &self.columns
    }

    /// The place, from 0, of the column that a person means by `wanted`: its name, its name in
    /// another case or spacing where that is unambiguous, or its position counted from 1.
    pub fn position(&self, wanted: &str) -> Result<usize> {
        let names: Vec<_> = self.columns.iter().map(TableColumn::name).collect();
        choose_column(&names, wanted, self.source())
    }

    /// The classes in `column`, which is named as for [`Table::position`] and has no missing values.
    ///
    /// They are integers if all are plain whole numbers, and otherwise text as the file wrote it.
    pub fn labels(&self, column: &str) -> Result<Labels> {
        Ok(self.complete_column(column)?.to_labels())
    }

    /// The numbers in `column`, which is named as for [`Table::position`] and has no missing values.
    pub fn numbers(&self, column: &str) -> Result<Vec<f64>> {
        Ok(numbers_of(self, self.complete_column(column)?, false)?.into_owned())
    }

    fn complete_column(&self, wanted: &str) -> Result<&TableColumn> {
        let column = &self.columns[self.position(wanted)?];
        match column.first_missing() {
            None => Ok(column),
            Some(row) => Err(Error::Data(format!(
                "{}, column {:?} has a missing value; fill it in or drop the row",
                self.locate(row),
                column.name()
            ))),
        }
    }

    /// The file that the table came from.
    #[doc(hidden)]
    pub fn source(&self) -> &str {
        &self.origin.source
    }

    /// Where the table came from.
    #[doc(hidden)]
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Whether the names are the file's own, not `column 1`, `column 2` and so on.
    #[doc(hidden)]
    pub fn has_header(&self) -> bool {
        self.origin.has_header
    }

    /// The line of the file, from 1, on which `row` starts.
    #[doc(hidden)]
    pub fn line(&self, row: usize) -> u64 {
        self.origin.lines[row]
    }

    /// How a message refers to `row`, such as "penguins.csv, line 12".
    #[doc(hidden)]
    pub fn locate(&self, row: usize) -> String {
        format!("{}, {} {}", self.origin.source, self.origin.unit, self.line(row))
    }

    /// A copy of the given columns, in that order.
    #[doc(hidden)]
    pub fn select_columns(&self, columns: &[usize]) -> Self {
        let columns = columns.iter().map(|&at| self.columns[at].clone()).collect();
        Self { columns, origin: self.origin.clone() }
    }

    /// A copy of the given rows, counted from 0, in that order.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select(&self, rows: &[u32]) -> Self {
        let Origin { source, unit, has_header, .. } = &self.origin;
        let lines = rows.iter().map(|&row| self.line(row as usize)).collect();
        Self {
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            origin: Origin { source: source.clone(), unit, lines, has_header: *has_header },
        }
    }
}

/// The cells of `column` as numbers or as days, with NaN for a missing value.
pub fn numbers_of<'a>(
    table: &Table,
    column: &'a TableColumn,
    is_date: bool,
) -> Result<Cow<'a, [f64]>> {
    let wanted = if is_date { ColumnType::Date } else { ColumnType::Number };
    // Strings that are wanted as numbers or dates are read as a CSV file's cells would be.
    let mut readings = [Some(column), column.guessed()].into_iter().flatten();
    let fitting = readings.find(|reading| reading.column_type() == wanted);
    if let Some(values) = fitting.and_then(TableColumn::as_numbers) {
        return Ok(values.into());
    }
    let read = |row| {
        let Some(cell) = column.spelled(row) else { return Ok(f64::NAN) };
        let number = cell.trim().parse().ok().filter(|value: &f64| !is_date && value.is_finite());
        number.ok_or_else(|| {
            Error::Data(format!(
                "{}, column {:?}: {:?} is not a {wanted}; correct it or leave the cell empty",
                table.locate(row),
                column.name(),
                shortened(&cell, 60)
            ))
        })
    };
    (0..column.rows()).map(read).collect()
}

/// A key under which spellings of one name are equal: it ignores case, how accents are composed,
/// stray spaces, and whether words are joined by a space or an underscore.
pub fn loose_key(name: &str) -> String {
    let folded = name.nfkc().collect::<String>().to_lowercase();
    let words = folded.split(|c: char| c.is_whitespace() || c == '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// As [`Table::position`], among the `names` of the columns of `source`.
pub fn choose_column<S: AsRef<str>>(names: &[S], wanted: &str, source: &str) -> Result<usize> {
    let names: Vec<&str> = names.iter().map(S::as_ref).collect();
    if let Some(exact) = names.iter().position(|&name| name == wanted) {
        return Ok(exact);
    }
    let key = loose_key(wanted);
    let alike: Vec<_> = (0..names.len()).filter(|&at| loose_key(names[at]) == key).collect();
    let number = wanted.trim().parse().ok().filter(|number| (1..=names.len()).contains(number));
    match (alike.as_slice(), number) {
        (&[only], _) => Ok(only),
        (&[first, second, ..], _) => Err(Error::Data(format!(
            "{wanted:?} could mean column {:?} or column {:?} of {source}; spell it as the file does",
            names[first], names[second]
        ))),
        (_, Some(number)) => Ok(number - 1),
        _ => Err(Error::Data(format!(
            "{source} has no column {wanted:?}; give a position from 1 to {} or one of {}",
            names.len(),
            listed(names.iter().map(|name| format!("{name:?}")), NAMES_SHOWN)
        ))),
    }
}
