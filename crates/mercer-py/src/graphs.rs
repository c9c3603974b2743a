//! Graphs and molecules, as `mercer._graphs` and the kernels hand them over.

use mercer::{Graph, Graphs, Kernel, Strings};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::arrays::share;
use crate::block::Block;
use crate::runner::run;

/// A graph's node labels, and the sources, targets and lengths of its edges.
type Listed<'py> =
    (Vec<String>, Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<f64>>);

/// Graphs from the rows of their adjacency matrices, one graph after another.
///
/// `sizes` has each graph's number of nodes. Each node has a place in `names`, and a number of
/// entries in its row. `column` follows the number of a row in an error.
#[pyfunction]
pub(crate) fn graph_block(
    sizes: Vec<usize>,
    names: Vec<PyBackedStr>,
    labels: &Bound<'_, PyArray1<usize>>,
    degrees: &Bound<'_, PyArray1<usize>>,
    targets: &Bound<'_, PyArray1<usize>>,
    lengths: &Bound<'_, PyArray1<f64>>,
    column: &str,
) -> PyResult<Block> {
    let (labels, degrees) = (share(labels)?, share(degrees)?);
    let (targets, lengths) = (share(targets)?, share(lengths)?);
    let mut labels = labels.iter().filter_map(|&label| names.get(label));
    let (mut degrees, mut entries) = (degrees.iter(), targets.iter().zip(lengths.iter()));
    let graph = |(row, size): (usize, usize)| {
        let mut edges = Vec::new();
        for (from, &degree) in degrees.by_ref().take(size).enumerate() {
            let stored = entries.by_ref().take(degree).filter(|entry| *entry.1 != 0.0);
            edges.extend(stored.map(|(&to, &length)| (from, to, length)));
        }
        Graph::directed(labels.by_ref().take(size), edges).map_err(|error| {
            PyValueError::new_err(format!("row {row}{column} (counting from 0): {error}"))
        })
    };
    Ok(Block::of(sizes.into_iter().enumerate().map(graph).collect::<PyResult<Graphs>>()?))
}

/// Undoes [`graph_block`].
#[pyfunction]
pub(crate) fn graphs_in<'py>(py: Python<'py>, block: &Block) -> PyResult<Vec<Listed<'py>>> {
    let listed = |graph: &Graph| {
        (
            graph.labels().iter().map(String::from).collect(),
            PyArray1::from_iter(py, graph.edges().map(|edge| edge.0 as i64)),
            PyArray1::from_iter(py, graph.edges().map(|edge| edge.1 as i64)),
            PyArray1::from_iter(py, graph.edges().map(|edge| edge.2)),
        )
    };
    Ok(block.get::<Graphs>()?.iter().map(listed).collect())
}

/// The positions of the strings that are not valid SMILES.
#[pyfunction]
pub(crate) fn invalid_smiles(py: Python<'_>, cells: Vec<PyBackedStr>) -> PyResult<Vec<usize>> {
    let cells = Strings::new(cells);
    run(py, None, None, |_| Kernel::molecule(0).invalid_smiles(cells))
}
