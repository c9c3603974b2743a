//! mercer's errors as Python's exceptions.

use mercer::Error;
use pyo3::PyErr;
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError, PyValueError};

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
        other => PyValueError::new_err(other.to_string()),
    }
}
