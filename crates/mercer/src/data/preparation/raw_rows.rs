//! Preparing rows that come as samples, and not as a table.

use std::sync::Arc;

use super::{Input, InputColumn, Preparation, Scaler, Scaling, Step};
use crate::data::{Origin, Place, TEXT};
use crate::words::{ITEMS_SHOWN, listed};
use crate::{Error, Result, Samples, Strings, Table, TableColumn};

impl Preparation {
    /// Prepares `rows`, unless this preparation made them.
    ///
    /// Named columns are matched by name. Otherwise the numbers are the training table's numeric
    /// columns in order, and the rest are its other columns.
    pub(crate) fn apply_to_rows(&self, rows: &Samples) -> Result<Samples> {
        match (&rows.prepared_by, self.input()) {
            (Some(maker), _) if Arc::ptr_eq(maker, &self.input) => Ok(rows.clone()),
            (Some(maker), input) if **maker == *input => Ok(rows.clone()),
            (Some(_), _) => Err(Error::Data(
                "these rows were prepared for another model; pass the raw rows or table".into(),
            )),
            (None, Input::Indexed(indexed)) => {
                let (numbers, width) = (rows.numbers(), indexed.width);
                if !rows.is_numeric() || !(numbers.is_sparse() || numbers.columns() == width) {
                    return Err(mismatch(rows, &format!("{width} columns of numbers")));
                }
                self.mark(indexed.apply(numbers)?.into())
            }
            (None, Input::Table { has_header, .. }) => {
                let columns = match rows.fields() {
                    Some(_) if *has_header => named_columns(rows)?,
                    _ => self.columns_in_order(rows)?,
                };
                let origin = Origin::of_rows("the input".into(), rows.rows(), *has_header);
                self.prepare(&Table::with_origin(columns, origin)?)
            }
        }
    }

    /// Takes columns like those of `basis` from a table, and changes nothing in them.
    pub(crate) fn plain(basis: &Samples) -> Self {
        let number = || Step::Number {
            fill: None,
            scaler: Scaler::IDENTITY,
            is_date: false,
            added: Vec::new(),
        };
        let (width, kinds) = (basis.numbers().columns(), basis.shape().kinds);
        let others = kinds
            .into_iter()
            .map(|kind| if *kind == TEXT { Step::Text } else { Step::Block(kind) });
        let steps = std::iter::repeat_with(number).take(width).chain(others).zip(1..);
        let mut columns: Vec<_> =
            steps.map(|(step, at)| InputColumn { name: format!("column {at}"), step }).collect();
        for field in basis.named_columns() {
            match &field.place {
                Place::Numbers(span) if span.len() == 1 => {
                    columns[span.start].name.clone_from(&field.name);
                }
                Place::Block(index) => columns[width + index].name.clone_from(&field.name),
                Place::Numbers(_) => {}
            }
        }
        Self::new(Input::Table { columns, has_header: basis.fields().is_some() }, Scaling::None)
    }

    fn columns_in_order(&self, rows: &Samples) -> Result<Vec<TableColumn>> {
        let used = || self.columns().iter().filter(|column| column.step.is_used());
        let (width, blocks) = (rows.numbers().columns(), rows.blocks().len());
        // Categories that are numbers, such as postcodes, may come as either.
        let is_block = |step: &Step, numerals: bool| match step {
            Step::Category(levels) => numerals || levels.iter().any(|l| l.parse::<f64>().is_err()),
            other => other.kind().is_some(),
        };
        for numerals in [false, true] {
            let wanted_blocks = used().filter(|column| is_block(&column.step, numerals)).count();
            let wanted_width = used().count() - wanted_blocks;
            let narrow = rows.numbers().is_sparse() && width < wanted_width;
            if blocks == wanted_blocks && (width == wanted_width || narrow) {
                let (mut numbers, mut others) = (0.., 0..);
                let columns = used().filter_map(|column| {
                    Some(match is_block(&column.step, numerals) {
                        true => block_column(&column.name, rows, others.next()?),
                        false => number_column(&column.name, rows, numbers.next()?),
                    })
                });
                return Ok(columns.collect());
            }
        }
        let names = used().map(|column| match is_block(&column.step, false) {
            true => format!("{:?} ({})", column.name, column.step.kind().unwrap_or(&TEXT).name),
            false => format!("{:?}", column.name),
        });
        Err(mismatch(rows, &format!("a table with the columns {}", listed(names, ITEMS_SHOWN))))
    }
}

fn named_columns(rows: &Samples) -> Result<Vec<TableColumn>> {
    let columns = rows.named_columns().iter().map(|field| match &field.place {
        Place::Block(index) => Ok(block_column(&field.name, rows, *index)),
        Place::Numbers(span) if span.len() == 1 => Ok(number_column(&field.name, rows, span.start)),
        Place::Numbers(_) => Err(Error::Data(format!(
            "column {:?} has been encoded already; pass the raw rows or table",
            field.name
        ))),
    });
    columns.collect()
}

fn number_column(name: &str, rows: &Samples, index: usize) -> TableColumn {
    let numbers = rows.numbers();
    TableColumn::numbers(name, (0..numbers.rows()).map(|row| numbers.row(row).get(index)).collect())
}

fn block_column(name: &str, rows: &Samples, index: usize) -> TableColumn {
    let block = &rows.blocks()[index];
    let Some(text) = block.get::<Strings>() else {
        return TableColumn::of_block(name, Arc::clone(block));
    };
    TableColumn::text(name, text.iter().map(|cell| Some(cell).filter(|cell| !cell.is_empty())))
}

fn mismatch(rows: &Samples, wanted: &str) -> Error {
    Error::Data(format!(
        "the rows have {}, and the model was trained on {wanted}; give it those columns as they \
         were before any scaling or encoding",
        rows.shape()
    ))
}
