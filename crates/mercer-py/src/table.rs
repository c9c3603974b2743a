//! Raw columns with missing values, for a model that prepares its own rows.

use mercer::internal::{Declared, Origin};
use mercer::{Strings, Table, TableColumn};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyFloat;

use crate::block::Block;
use crate::error::to_python;

/// The fields of `mercer._columns.RawColumn`. The cells of a single row may also be one float.
#[derive(FromPyObject)]
pub(crate) struct RawColumn<'py>(Bound<'py, PyAny>, bool, Option<Vec<PyBackedStr>>, bool);

pub(crate) fn to_table(columns: Vec<RawColumn<'_>>, names: Option<Vec<String>>) -> PyResult<Table> {
    let has_header = names.is_some();
    let by_position = || (1..=columns.len()).map(|at| format!("column {at}")).collect();
    let named = names.unwrap_or_else(by_position).into_iter().zip(&columns);
    let columns = named.map(|(name, column)| to_column(name, column));
    let columns = columns.collect::<PyResult<Vec<_>>>()?;
    let lines = (0..columns.first().map_or(0, TableColumn::rows) as u64).collect();
    let origin = Origin { source: "X".into(), unit: "row", lines, has_header };
    Table::with_origin(columns, origin).map_err(to_python)
}

pub(crate) fn to_column(name: String, column: &RawColumn<'_>) -> PyResult<TableColumn> {
    let (is_category, column) = (column.3, as_stored(name, column)?);
    let declared = Declared { is_category, ..Declared::default() };
    Ok(if is_category { column.to_text().with_declared(declared) } else { column })
}

fn as_stored(name: String, column: &RawColumn<'_>) -> PyResult<TableColumn> {
    let RawColumn(cells, is_date, spellings, _) = column;
    if let Ok(block) = cells.cast::<Block>() {
        return Ok(TableColumn::structured(name, block.get().0.clone()));
    }
    let values = if let Ok(only) = cells.cast::<PyFloat>() {
        vec![only.value()]
    } else if let Ok(numbers) = cells.extract::<PyReadonlyArray1<f64>>() {
        numbers.as_array().to_vec()
    } else {
        let cells: Vec<Option<PyBackedStr>> = cells.extract()?;
        return Ok(TableColumn::text(name, cells.iter().map(Option::as_deref)));
    };
    let column = if *is_date {
        TableColumn::dates(name, values)
    } else {
        TableColumn::numbers(name, values)
    };
    Ok(match spellings {
        Some(spellings) => column.with_exact_spellings(Strings::new(spellings)),
        None => column,
    })
}
