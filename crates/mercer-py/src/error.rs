//! mercer's errors as Python's exceptions.

use mercer::Error;
use mercer::internal::Fault;
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// The exception for `error`. One that the user's own function raised comes back as it was.
pub(crate) fn to_python(error: Error) -> PyErr {
    match error {
        Error::Callback(cause) => match cause.downcast::<PyErr>() {
            Ok(raised) => *raised,
            Err(other) => PyRuntimeError::new_err(other.to_string()),
        },
        Error::Io { ref cause, .. } => std::io::Error::new(cause.kind(), error.to_string()).into(),
        Error::TooLarge(message) => PyMemoryError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        other => value_error(&other),
    }
}

/// If `error` is a [`Fault`], the exception has its name as the attribute `_fault`.
fn value_error(error: &Error) -> PyErr {
    let raised = PyValueError::new_err(error.to_string());
    let Some(fault) = Fault::of(error) else { return raised };
    let marked = Python::attach(|py| raised.value(py).setattr("_fault", format!("{fault:?}")));
    marked.err().unwrap_or(raised)
}
