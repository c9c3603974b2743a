//! Files of graphs or series, for which pandas has no reader.

use std::path::{Path, PathBuf};

use mercer::TableColumn;
use mercer::internal::Values;
use mercer_io::{Data, Format, ReadOptions, Reader};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::block::Block;
use crate::runner::run;

/// The rows, each column beside them as numbers or as strings, and the reader's notices.
type Contents = (Block, Vec<Py<PyAny>>, Vec<String>);

#[pyfunction]
pub(crate) fn read_graphs(py: Python<'_>, path: PathBuf) -> PyResult<Contents> {
    read(py, &path, &[Format::Tu], "set of graphs")
}

#[pyfunction]
pub(crate) fn read_series(py: Python<'_>, path: PathBuf) -> PyResult<Contents> {
    read(py, &path, &[Format::Ts, Format::Ucr], "file of series in the .ts or the UCR format")
}

/// Reads a file that has one of `formats`, which an error calls `what`.
fn read(py: Python<'_>, path: &Path, formats: &[Format], what: &str) -> PyResult<Contents> {
    let mut options = ReadOptions::default();
    options.expects_series = formats.contains(&Format::Ucr);
    let found = run(py, None, None, |_| {
        let mut reader = Reader::open(path, &options)?;
        let data = formats.contains(&reader.format()).then(|| reader.read_all()).transpose()?;
        Ok((data, reader.take_notices()))
    })?;
    let other = || PyValueError::new_err(format!("{} is not a {what}", path.display()));
    let (Some(Data::Table(table)), notices) = found else { return Err(other()) };
    let Some(Values::Block(rows)) = table.columns().first().map(TableColumn::values) else {
        return Err(other());
    };
    let target = |column: &TableColumn| match column.as_numbers() {
        Some(numbers) => numbers.into_py_any(py),
        None => Vec::from_iter((0..column.rows()).map(|row| column.spelled(row))).into_py_any(py),
    };
    let targets = table.columns()[1..].iter().map(target).collect::<PyResult<_>>()?;
    Ok((Block(rows.clone()), targets, notices))
}
