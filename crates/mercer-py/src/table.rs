//! Raw columns with gaps, for a model that prepares its own rows.

use mercer::internal::Origin;
use mercer::{Table, TableColumn};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::error::to_python;

/// The table of `columns`. Each is numbers or strings, with whether the numbers are dates.
pub(crate) fn to_table(
    columns: Vec<(Bound<'_, PyAny>, bool)>,
    names: Option<Vec<String>>,
) -> PyResult<Table> {
    let has_header = names.is_some();
    let by_position = || (1..=columns.len()).map(|at| format!("column {at}")).collect();
    let named = names.unwrap_or_else(by_position).into_iter().zip(&columns);
    let columns = named.map(|(name, (cells, is_date))| to_column(name, cells, *is_date));
    let columns = columns.collect::<PyResult<Vec<_>>>()?;
    let lines = (0..columns.first().map_or(0, TableColumn::rows) as u64).collect();
    let origin = Origin { source: "X".into(), unit: "row", lines, has_header };
    Table::with_origin(columns, origin).map_err(to_python)
}

fn to_column(name: String, cells: &Bound<'_, PyAny>, is_date: bool) -> PyResult<TableColumn> {
    let Ok(numbers) = cells.extract::<PyReadonlyArray1<f64>>() else {
        let cells: Vec<Option<PyBackedStr>> = cells.extract()?;
        return Ok(TableColumn::text(name, cells.iter().map(Option::as_deref)));
    };
    let values = numbers.as_array().to_vec();
    Ok(if is_date { TableColumn::dates(name, values) } else { TableColumn::numbers(name, values) })
}
