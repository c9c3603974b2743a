//! Reads a column as its file declares it, unless the user asks for another type.
//!
//! The column also keeps what guessing would have made of it, for the models of release 0.1.0.

use std::borrow::Cow;

use mercer::internal::Declared;
use mercer::{ColumnType, Strings, TableColumn};

use super::cells::{Cells, Raw, Spellings, Typed};
use super::limits::excerpt;
use super::missing::MissingValues;
use super::typing::{Outcome, Remark, Typing};

/// What the file and the user say about one column.
pub(super) struct Declaration<'a> {
    pub name: &'a str,
    pub missing: &'a MissingValues,
    pub declared: Declared,
    pub wanted: Option<ColumnType>,
}

impl Typed {
    /// Whether the column can be had as `wanted` without guessing. Anything can be text.
    pub fn can_be(&self, wanted: Option<ColumnType>) -> bool {
        matches!(
            (self, wanted),
            (_, None | Some(ColumnType::Text))
                | (Self::Mixed(_), _)
                | (Self::Numbers(..), Some(ColumnType::Number))
                | (Self::Dates(..), Some(ColumnType::Date))
        )
    }
}

impl Declaration<'_> {
    /// The column from `typed` if there is one, and otherwise from `raw`.
    pub fn read(&self, typing: Result<Typing, Remark>, raw: Raw, typed: Option<Typed>) -> Outcome {
        let guess = |raw| typing.as_ref().map_err(Remark::clone)?.read(raw, self.wanted);
        let mut declared = self.declared;
        let Some(typed) = typed else {
            return guess(raw).map(|(column, remark)| (column.with_declared(declared), remark));
        };
        let guessed = guess(raw).ok().map(|outcome| outcome.0);
        let (mut column, remark) = match typed {
            Typed::Mixed(cells) => guess(Raw::Cells(cells))?,
            Typed::Names(cells) => (self.text(&cells), None),
            Typed::Strings(cells) => {
                declared.is_string = true;
                let column = self.text(&cells);
                let remark = guessed.as_ref().and_then(|guessed| self.surprise(&column, guessed));
                (column, remark)
            }
            Typed::Numbers(mut values, spellings) => {
                self.missing.mark_numbers(&mut values);
                self.mark_spelled(&mut values, &spellings);
                (spelled(TableColumn::numbers(self.name, values), &spellings), None)
            }
            Typed::Dates(days, spellings) => self.dates(days, &spellings, guessed.as_ref())?,
        };
        let is_category = declared.is_category && self.wanted.is_none();
        if (is_category || self.wanted == Some(ColumnType::Text)) && column.as_numbers().is_some() {
            column = column.to_text();
        }
        if let Some(guessed) = guessed {
            column = column.with_guessed(guessed);
        }
        Ok((column.with_declared(declared), remark))
    }

    fn text(&self, cells: &Cells) -> TableColumn {
        let is_value = |cell: &&str| !cell.is_empty() && !self.missing.is_added(cell);
        TableColumn::text(self.name, cells.iter().map(|cell| Some(cell).filter(is_value)))
    }

    /// Tells of a string that would have been something else in a CSV file.
    fn surprise(&self, column: &TableColumn, guessed: &TableColumn) -> Option<Remark> {
        if self.wanted.is_some() || self.declared.is_category || self.declared.is_index {
            return None;
        }
        let kind = guessed.column_type();
        let mut filled = (0..column.rows()).filter(|&row| !column.is_gap(row));
        let row = filled.find(|&row| guessed.is_gap(row) == (kind == ColumnType::Text))?;
        let cell = excerpt(&column.spelled(row)?);
        let text = if kind == ColumnType::Text {
            format!("{cell} is stored as text, so it is a value; --missing {cell} says it is not")
        } else {
            let flag = excerpt(&format!("{}={kind}", self.name));
            format!("{cell} is stored as text, so the column is text; --type {flag} converts it")
        };
        Some(Remark { row, text })
    }

    /// Makes a missing value of each cell that the user named as one by its spelling.
    fn mark_spelled(&self, values: &mut [f64], spellings: &Spellings) {
        for (value, cell) in values.iter_mut().zip(spellings.iter()) {
            if !cell.is_empty() && self.missing.is_added(cell) {
                *value = f64::NAN;
            }
        }
    }

    /// A date that does not follow the declared format is an error. Only where the user or a model
    /// says that the column holds dates is it guessed at, with a notice.
    fn dates(
        &self,
        mut days: Vec<f64>,
        spellings: &Spellings,
        guessed: Option<&TableColumn>,
    ) -> Outcome {
        if self.wanted == Some(ColumnType::Text) && self.misfits(&days, spellings).next().is_some()
        {
            return Ok((self.text(&spellings.iter().take(days.len()).collect()), None));
        }
        let guesses = guessed.filter(|_| self.wanted.is_some()).and_then(TableColumn::as_numbers);
        let mut remark = None;
        for (row, cell) in self.misfits(&days, spellings).collect::<Vec<_>>() {
            let problem =
                || format!("{} is not a date in the format that the file declares", excerpt(cell));
            let Some(guesses) = guesses else {
                let flag = excerpt(&format!("{}=date", self.name));
                let text = format!("{}; correct one of them, or pass --type {flag}", problem());
                return Err(Remark { row, text });
            };
            days[row] = guesses[row];
            remark.get_or_insert_with(|| Remark {
                row,
                text: problem() + ", so it is read as in CSV",
            });
        }
        self.mark_spelled(&mut days, spellings);
        Ok((spelled(TableColumn::dates(self.name, days), spellings), remark))
    }

    fn misfits<'s>(
        &self,
        days: &[f64],
        spellings: &'s Spellings,
    ) -> impl Iterator<Item = (usize, &'s str)> {
        let cells = spellings.iter().enumerate().take(days.len());
        cells.filter(|&(row, cell)| {
            days[row].is_nan() && !cell.is_empty() && !self.missing.in_numbers(cell)
        })
    }
}

fn spelled(column: TableColumn, spellings: &Spellings) -> TableColumn {
    if spellings.is_empty() {
        return column;
    }
    let exact = (0..column.rows()).zip(spellings.iter()).map(|(row, cell)| match cell {
        "" => column.spelled(row).unwrap_or_default(),
        _ => Cow::from(cell),
    });
    let exact = Strings::new(exact);
    column.with_exact_spellings(exact)
}
