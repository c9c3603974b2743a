//! What a kernel gives with no learner: values, distances, features and the validity check.

use mercer::Options;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::dense;
use crate::error::to_python;
use crate::kernel::Kernel;
use crate::runner::run;
use crate::samples::Samples;

type Table<'py> = PyResult<Bound<'py, PyArray2<f64>>>;

fn watched<R: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Options) -> mercer::Result<R> + Send,
) -> PyResult<R> {
    run(py, None, None, |observer| work(&Options::new().observer(observer)))
}

#[pyfunction]
pub(crate) fn gram<'py>(
    py: Python<'py>,
    kernel: &Kernel,
    x: &Samples,
    z: Option<&Samples>,
) -> Table<'py> {
    let values = watched(py, |options| kernel.0.gram_values(&x.0, z.map(|z| &z.0), options))?;
    crate::arrays::table(py, (x.0.rows(), z.unwrap_or(x).0.rows()), values)
}

#[pyfunction]
pub(crate) fn distance<'py>(
    py: Python<'py>,
    kernel: &Kernel,
    x: &Samples,
    z: Option<&Samples>,
) -> Table<'py> {
    let values = watched(py, |options| kernel.0.distance_values(&x.0, z.map(|z| &z.0), options))?;
    crate::arrays::table(py, (x.0.rows(), z.unwrap_or(x).0.rows()), values)
}

#[pyfunction]
pub(crate) fn check<'py>(
    py: Python<'py>,
    kernel: &Kernel,
    x: &Samples,
) -> PyResult<Bound<'py, PyDict>> {
    let found = watched(py, |options| kernel.0.check_with(&x.0, options))?;
    let fields = PyDict::new(py);
    fields.set_item("verdict", found.to_string())?;
    fields.set_item("valid", found.valid)?;
    fields.set_item("by_construction", found.by_construction)?;
    fields.set_item("symmetric", found.symmetric)?;
    fields.set_item("smallest_eigenvalue", found.smallest_eigenvalue)?;
    fields.set_item("witness", found.witness.map(|c| PyArray1::from_vec(py, c)))?;
    fields.set_item("rows_checked", found.rows_checked)?;
    Ok(fields)
}

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct FeatureMap(mercer::FeatureMap);

#[pymethods]
impl FeatureMap {
    /// `random` is a count and a seed.
    #[new]
    fn new(
        kernel: &Kernel,
        ordered: bool,
        degree: Option<u32>,
        random: Option<(usize, u64)>,
    ) -> Self {
        let map = kernel.0.feature_map().ordered(ordered);
        Self(match (degree, random) {
            (_, Some((count, seed))) => map.random(count, seed),
            (Some(degree), None) => map.truncated(degree),
            (None, None) => map,
        })
    }

    fn apply<'py>(&self, py: Python<'py>, x: &Samples) -> Table<'py> {
        dense(py, &watched(py, |_| self.0.apply(&x.0))?)
    }

    fn names(&self, x: &Samples) -> PyResult<Vec<String>> {
        self.0.names(&x.0).map_err(to_python)
    }

    /// The number's bytes, lowest first, or `None` if it is infinite.
    fn dimension(&self, columns: usize) -> PyResult<Option<Vec<u8>>> {
        Ok(self.0.dimension(columns).map_err(to_python)?.to_bytes())
    }
}
