//! Preparing rows that come as a matrix or as strings, and not as a table.

use super::{Input, InputColumn, Preparation, Scaler, Scaling, Step};
use crate::data::{Origin, Place, TEXT};
use crate::{Error, Result, Samples, Table, TableColumn};

impl Preparation {
    /// Prepares `rows`, unless this preparation made them.
    ///
    /// Named columns are matched by name. Otherwise the numbers are the training table's numeric
    /// columns in order, and the strings are its categories and texts.
    #[doc(hidden)]
    pub fn apply_to_rows(&self, rows: &Samples) -> Result<Samples> {
        match (&rows.prepared_by, self.input()) {
            (Some(maker), _) if std::sync::Arc::ptr_eq(maker, &self.input) => Ok(rows.clone()),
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
                require_table_kinds(rows)?;
                let columns = match rows.fields() {
                    Some(_) if *has_header => named_columns(rows)?,
                    _ => self.columns_in_order(rows)?,
                };
                let lines = (1..=rows.rows() as u64).collect();
                let origin = Origin {
                    source: "the input".into(),
                    unit: "row",
                    lines,
                    has_header: *has_header,
                };
                self.prepare(&Table::with_origin(columns, origin)?)
            }
        }
    }

    /// Takes columns like those of `basis` from a table, and changes nothing in them.
    pub(crate) fn plain(basis: &Samples) -> Result<Self> {
        require_table_kinds(basis)?;
        let number = || Step::Number {
            fill: None,
            scaler: Scaler::IDENTITY,
            is_date: false,
            added: Vec::new(),
        };
        let (width, texts) = (basis.numbers().columns(), basis.texts().len());
        let mut columns: Vec<_> = (0..width + texts)
            .map(|at| InputColumn {
                name: format!("column {}", at + 1),
                step: if at < width { number() } else { Step::Text },
            })
            .collect();
        for field in basis.fields().iter().flat_map(|fields| fields.iter()) {
            match &field.place {
                Place::Numbers(span) if span.len() == 1 => {
                    columns[span.start].name.clone_from(&field.name);
                }
                Place::Block(index) => columns[width + index].name.clone_from(&field.name),
                Place::Numbers(_) => {}
            }
        }
        Ok(Self::new(Input::Table { columns, has_header: basis.fields().is_some() }, Scaling::None))
    }

    fn columns_in_order(&self, rows: &Samples) -> Result<Vec<TableColumn>> {
        let used = || self.columns().iter().filter(|column| column.step.is_used());
        let (width, texts) = (rows.numbers().columns(), rows.texts().len());
        // Categories that are numbers, such as postcodes, may come as either.
        let is_text = |step: &Step, numerals: bool| match step {
            Step::Category(levels) => numerals || levels.iter().any(|l| l.parse::<f64>().is_err()),
            other => *other == Step::Text,
        };
        for numerals in [false, true] {
            let wanted_texts = used().filter(|column| is_text(&column.step, numerals)).count();
            let wanted_width = used().count() - wanted_texts;
            let narrow = rows.numbers().is_sparse() && width < wanted_width;
            if texts == wanted_texts && (width == wanted_width || narrow) {
                let (mut numbers, mut strings) = (0.., 0..);
                let columns = used().filter_map(|column| {
                    Some(match is_text(&column.step, numerals) {
                        true => text_column(&column.name, rows, strings.next()?),
                        false => number_column(&column.name, rows, numbers.next()?),
                    })
                });
                return Ok(columns.collect());
            }
        }
        let names = used().map(|column| match is_text(&column.step, false) {
            true => format!("{:?} (text)", column.name),
            false => format!("{:?}", column.name),
        });
        Err(mismatch(rows, &format!("a table with the columns {}", super::findings::listed(names))))
    }
}

/// A table holds numbers and text, and no other kind of data.
fn require_table_kinds(rows: &Samples) -> Result<()> {
    match rows.shape().kinds.into_iter().find(|&kind| *kind != TEXT) {
        None => Ok(()),
        Some(kind) => Err(Error::Unsupported(format!(
            "a table cannot hold {}; pass such rows as samples, to a model trained on samples",
            kind.values
        ))),
    }
}

fn named_columns(rows: &Samples) -> Result<Vec<TableColumn>> {
    let fields = rows.fields().into_iter().flat_map(|fields| fields.iter());
    let columns = fields.map(|field| match &field.place {
        Place::Block(index) => Ok(text_column(&field.name, rows, *index)),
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

fn text_column(name: &str, rows: &Samples, index: usize) -> TableColumn {
    let cells = rows.texts()[index].iter();
    TableColumn::text(name, cells.map(|cell| Some(cell).filter(|cell| !cell.is_empty())))
}

fn mismatch(rows: &Samples, wanted: &str) -> Error {
    Error::Data(format!(
        "the rows have {} columns of numbers and {} of text, and the model was trained on \
         {wanted}; give it those columns as they were before any scaling or encoding",
        rows.numbers().columns(),
        rows.texts().len()
    ))
}
