//! What is known of a fit, for a model as for a search's trial.

use mercer::internal::Record;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The arguments of Python's `Report`.
pub(crate) fn report<'py>(py: Python<'py>, record: &Record) -> PyResult<Bound<'py, PyDict>> {
    let (report, fields) = (&record.report, PyDict::new(py));
    fields.set_item("status", report.status.name())?;
    fields.set_item("objective", report.objective)?;
    fields.set_item("duality_gap", report.duality_gap)?;
    fields.set_item("violation", report.violation)?;
    fields.set_item("iterations", report.iterations)?;
    fields.set_item("kernel_evaluations", report.kernel_evaluations)?;
    fields.set_item("seconds", report.seconds)?;
    Ok(fields)
}

/// The iterations spent on each function, or in all where the record does not know that.
pub(crate) fn iterations<'py>(py: Python<'py>, record: &Record) -> Bound<'py, PyArray1<i64>> {
    let total = [record.report.iterations.unwrap_or(0)];
    let each = if record.iterations.is_empty() { &total[..] } else { &record.iterations };
    PyArray1::from_iter(py, each.iter().map(|&count| count as i64))
}
