//! The columns as the user knows them, each of which may be several of the prepared ones.

use std::collections::{BTreeMap, BTreeSet};

use mercer::internal::{Added, Affine, Place, Scaler, Step, choose_column, listed};
use mercer::{ColumnType, Error, Result, TableColumn};

use crate::subject::Subject;

/// Of more columns than this, only those in which most rows have a value are tried.
const MOST_COLUMNS: usize = 1024;

/// A column or a component that the user asks for.
pub enum Choice {
    /// A name, or else a position counted from 1, as on the command line.
    Text(String),
    /// A position counted from 0, as in Python.
    Position(usize),
}

pub(crate) struct UserColumn {
    pub(crate) name: String,
    /// Among the pipeline's columns if there is one, and otherwise among the model's.
    pub(crate) position: usize,
    pub(crate) places: Vec<Place>,
}

impl Subject {
    /// Puts one or two columns on the axes.
    pub fn columns(mut self, wanted: &[Choice]) -> Result<Self> {
        self.columns = wanted.iter().map(|each| self.find_column(each)).collect::<Result<_>>()?;
        if wanted.len() > 2 || matches!(self.columns[..], [a, b] if a == b) {
            return Err(Error::Data(
                "a picture has two axes; name one column, or two different ones".into(),
            ));
        }
        Ok(self)
    }

    fn find_column(&self, wanted: &Choice) -> Result<usize> {
        if !self.pipeline.is_empty() {
            let column = self.user_column(wanted)?;
            return self.numeric_column_of(&column).ok_or_else(|| no_axis(wanted, &column.name));
        }
        let Some(fields) = self.model.support_vectors().fields() else {
            return self.find_unnamed_column(wanted);
        };
        let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
        let field = &fields[match wanted {
            Choice::Text(text) => position_among(&names, text)?,
            &Choice::Position(at) => self.checked_position(at)?,
        }];
        let starts_a_number = |start| self.numeric_columns().iter().any(|number| number.0 == start);
        let is_prepared = self.model.preparation().is_some();
        match &field.place {
            Place::Numbers(span)
                if span.len() == 1
                    || (is_prepared && span.len() > 1 && starts_a_number(span.start)) =>
            {
                Ok(span.start)
            }
            _ => Err(no_axis(wanted, &field.name)),
        }
    }

    fn find_unnamed_column(&self, wanted: &Choice) -> Result<usize> {
        let width = self.samples.numbers().columns();
        let text = match wanted {
            Choice::Text(text) => text,
            &Choice::Position(at) if self.checked_position(at)? < width => return Ok(at),
            Choice::Position(_) => return Err(no_axis(wanted, "")),
        };
        let position = text.trim_start_matches('x').parse::<usize>().ok();
        let named = |&at: &usize| at < width && self.model.column_name(at) == *text;
        let found = position
            .and_then(|at| [at.wrapping_sub(1), at].into_iter().find(named).or(at.checked_sub(1)));
        found.filter(|&at| at < width).ok_or_else(|| {
            Error::Data(format!(
                "there is no column {text:?}; the {width} columns have no names, so give a position"
            ))
        })
    }

    /// `at`, if the user has a column there, counting from 0.
    fn checked_position(&self, at: usize) -> Result<usize> {
        let count = match (self.pipeline.len(), self.model.support_vectors().fields()) {
            (0, Some(fields)) => fields.len(),
            (0, None) => self.samples.shape().columns(),
            (count, _) => count,
        };
        (at < count).then_some(at).ok_or_else(|| {
            let last = count.saturating_sub(1);
            Error::Data(format!("there is no column {at}; give names, or positions 0 to {last}"))
        })
    }

    /// The prepared columns that hold numbers, and are not indicators, each with whether it is a date.
    pub(crate) fn numeric_columns(&self) -> Vec<(usize, bool)> {
        if !self.pipeline.is_empty() {
            let columns = self.user_columns();
            return columns
                .iter()
                .filter_map(|column| Some((self.numeric_column_of(column)?, false)))
                .collect();
        }
        let columns = self.model.preparation().map(|p| p.columns()).unwrap_or_default();
        if columns.is_empty() {
            return (0..self.samples.numbers().columns()).map(|column| (column, false)).collect();
        }
        let (mut found, mut start) = (Vec::new(), 0);
        for column in columns {
            if let Step::Number { is_date, .. } = column.step {
                found.push((start, is_date));
            }
            start += column.step.width();
        }
        found
    }

    /// The columns that reach the model, in order.
    pub(crate) fn user_columns(&self) -> Vec<UserColumn> {
        let column = |position: usize| {
            let (name, columns) = match self.pipeline.get(position) {
                Some(own) => (own.group.name.clone(), own.group.columns.clone()),
                None => (self.model.name_of_column(position), vec![position]),
            };
            let places = columns.iter().map(|&at| self.place_of(at));
            let is_empty = |place: &Place| matches!(place, Place::Numbers(span) if span.is_empty());
            UserColumn { name, position, places: places.filter(|p| !is_empty(p)).collect() }
        };
        self.positions()
            .into_iter()
            .map(column)
            .filter(|column| !column.places.is_empty())
            .collect()
    }

    /// Sparse rows may have billions of columns, of which only those with a value are taken.
    fn positions(&self) -> BTreeSet<usize> {
        let basis = self.model.support_vectors();
        let (numbers, all) = (basis.numbers().columns(), basis.shape().columns());
        match (self.pipeline.len(), basis.fields(), self.samples.numbers().sparse_parts()) {
            (0, Some(fields), _) => (0..fields.len()).collect(),
            (0, None, Some((_, stored, _))) => stored
                .iter()
                .map(|&j| j as usize)
                .filter(|&j| j < numbers)
                .chain(numbers..all)
                .collect(),
            (0, None, None) => (0..all).collect(),
            (count, ..) => (0..count).collect(),
        }
    }

    /// Those of `columns` that there is time to try one by one.
    pub(crate) fn commonest(&self, mut columns: Vec<UserColumn>) -> Vec<UserColumn> {
        let (x, mut rows_with) = (self.samples.numbers(), BTreeMap::<usize, usize>::new());
        if columns.len() > MOST_COLUMNS {
            for row in 0..x.rows() {
                x.row(row)
                    .for_each(|j, v| *rows_with.entry(j).or_default() += usize::from(v != 0.0));
            }
            let rows = |place: &Place| match place {
                Place::Numbers(span) => rows_with.range(span.clone()).map(|entry| entry.1).sum(),
                Place::Block(_) => x.rows(),
            };
            columns.sort_by_cached_key(|column| {
                std::cmp::Reverse(column.places.iter().map(rows).sum::<usize>())
            });
            columns.truncate(MOST_COLUMNS);
        }
        columns
    }

    /// The column that `wanted` means, if it reaches the model.
    pub(crate) fn user_column(&self, wanted: &Choice) -> Result<UserColumn> {
        let mut columns = self.user_columns();
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        let used = |position: usize, given: usize| {
            columns.iter().position(|column| column.position == position).ok_or_else(|| {
                Error::Data(format!("the model does not use column {given}; choose another"))
            })
        };
        let at = match wanted {
            &Choice::Position(at) => used(self.checked_position(at)?, at)?,
            Choice::Text(text) => match text.trim().parse::<usize>() {
                Ok(number) if !names.contains(&&**text) => used(number.wrapping_sub(1), number)?,
                _ => position_among(&names, text)?,
            },
        };
        Ok(columns.swap_remove(at))
    }

    /// What each row holds in `column`, in the user's units, if that is a number or a category.
    pub(crate) fn cells(&self, column: &UserColumn) -> Option<TableColumn> {
        let [Place::Numbers(span), ..] = &column.places[..] else { return None };
        if let Some(cells) = self.pipeline.get(column.position).and_then(|own| own.cells.clone()) {
            return Some(cells);
        }
        let (x, preparation) = (self.samples.numbers(), self.model.preparation());
        let rows = || (0..x.rows()).map(|row| x.row(row));
        let own =
            self.pipeline.get(column.position).map_or(column.position, |own| own.group.columns[0]);
        let step = preparation.and_then(|steps| steps.columns().get(own));
        let (added, is_date) = match step.map(|column| &column.step) {
            Some(Step::Category(levels)) => {
                let level = |row: mercer::Row| {
                    span.clone().zip(levels).find(|(j, _)| row.get(*j) != 0.0).map(|at| &**at.1)
                };
                return Some(TableColumn::text(&column.name, rows().map(level)));
            }
            Some(Step::Number { added, is_date, .. }) => (&added[..], *is_date),
            _ => (&[][..], false),
        };
        let scaler = preparation.map(|steps| steps.scaler(span.start));
        let mark = added.iter().position(|&added| added == Added::Missing);
        let value = |row: mercer::Row| match (mark, row.get(span.start)) {
            (Some(at), _) if row.get(span.start + 1 + at) != 0.0 => f64::NAN,
            (_, scaled) => scaler.as_ref().map_or(scaled, |scaler| scaler.undo(scaled)),
        };
        let make = if is_date { TableColumn::dates } else { TableColumn::numbers };
        Some(make(&column.name, rows().map(value).collect()))
    }

    /// The prepared column that a pipeline's `column` is, unless it is text or a category.
    pub(crate) fn numeric_column_of(&self, column: &UserColumn) -> Option<usize> {
        let [Place::Numbers(span), ..] = &column.places[..] else { return None };
        let cells = self.pipeline[column.position].cells.as_ref();
        cells.is_none_or(|cells| cells.as_numbers().is_some()).then_some(span.start)
    }

    /// The name and the units of column `index` of the prepared numbers, and whether it is a date.
    pub(crate) fn units(&self, index: usize) -> (String, Scaler, bool) {
        let scaler = self.model.preparation().map_or(Scaler::IDENTITY, |p| p.scaler(index));
        let is_it = |column: &UserColumn| self.numeric_column_of(column) == Some(index);
        let known =
            (!self.pipeline.is_empty()).then(|| self.user_columns().into_iter().find(is_it));
        let Some(column) = known.flatten() else {
            return (
                self.model.column_name(index),
                scaler,
                self.numeric_columns().contains(&(index, true)),
            );
        };
        let Some(cells) = &self.pipeline[column.position].cells else {
            return (column.name, scaler, false);
        };
        let prepared = |row: usize| self.samples.numbers().row(row).get(index);
        let given = cells.as_numbers().unwrap_or_default().iter().enumerate();
        let pairs =
            given.filter(|cell| !cell.1.is_nan()).map(|(row, &value)| (value, prepared(row)));
        match straight_scaling(&Vec::from_iter(pairs)) {
            Some(affine) => (column.name, affine.into(), cells.column_type() == ColumnType::Date),
            None => (format!("{}, as transformed", column.name), scaler, false),
        }
    }

    fn place_of(&self, position: usize) -> Place {
        let basis = self.model.support_vectors();
        match (basis.fields(), position.checked_sub(basis.numbers().columns())) {
            (Some(fields), _) => fields[position].place.clone(),
            (None, Some(index)) => Place::Block(index),
            (None, None) => Place::Numbers(position..position + 1),
        }
    }
}

/// The library's error offers positions from 1, which is not how Python counts.
fn position_among(names: &[&str], wanted: &str) -> Result<usize> {
    choose_column(names, wanted, "the model").map_err(|_| {
        let known = listed(names.iter().map(|name| format!("{name:?}")), 20);
        Error::Data(format!("the model has no column {wanted:?}; name one of {known}"))
    })
}

/// A position is repeated as it was given, since a name such as "x2" counts from 1.
fn no_axis(wanted: &Choice, name: &str) -> Error {
    let column = match wanted {
        Choice::Text(_) => format!("{name:?}"),
        Choice::Position(at) => at.to_string(),
    };
    Error::Data(format!(
        "column {column} is not one of the model's numbers, so it cannot be an axis; choose another"
    ))
}

/// The shift and stretch that take the first of each of `pairs` to the second, if any do.
fn straight_scaling(pairs: &[(f64, f64)]) -> Option<Affine> {
    let by_value = |a: &&(f64, f64), b: &&(f64, f64)| a.0.total_cmp(&b.0);
    let (low, high) = (pairs.iter().min_by(by_value)?, pairs.iter().max_by(by_value)?);
    let scale = (high.0 - low.0) / (high.1 - low.1);
    let affine = Affine { shift: low.0 - low.1 * scale, scale };
    let fits = |pair: &(f64, f64)| (affine.undo(pair.1) - pair.0).abs() <= 1e-5 * (high.0 - low.0);
    (scale > 0.0 && pairs.iter().all(fits)).then_some(affine)
}
