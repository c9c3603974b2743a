//! Time series to and from arrays of steps by channels.

use mercer::Series;
use numpy::{PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::table;
use crate::block::Block;
use crate::error::to_python;

/// The column of `arrays`, which are in C order and have these `channels`.
#[pyfunction]
pub(crate) fn series_block(
    channels: usize,
    arrays: Vec<PyReadonlyArray2<'_, f64>>,
) -> PyResult<Block> {
    let rows = arrays.iter().map(|array| array.as_slice()).collect::<Result<Vec<_>, _>>()?;
    Series::new(channels, rows).map(Block::of).map_err(to_python)
}

#[pyfunction]
pub(crate) fn series_arrays<'py>(
    py: Python<'py>,
    block: &Block,
) -> PyResult<Vec<Bound<'py, PyArray2<f64>>>> {
    let series: &Series = block.get()?;
    let shape = |row| (series.row(row).len() / series.channels(), series.channels());
    (0..series.rows()).map(|row| table(py, shape(row), series.row(row).to_vec())).collect()
}
