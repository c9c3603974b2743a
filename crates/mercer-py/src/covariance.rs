//! Another library's kernel: translated into terms, or else called through its own methods.

use std::sync::Arc;

use mercer::internal::{self, ForeignKernel, Profile};
use mercer::{Error, Result};
use numpy::prelude::*;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::kernel::Kernel;

/// A part of a kernel, which refers to hyperparameters by their positions.
#[derive(Clone)]
#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Term(internal::Term);

#[pymethods]
impl Term {
    #[staticmethod]
    fn constant(value: usize) -> Self {
        Self(internal::Term::Constant(value))
    }

    #[staticmethod]
    fn linear() -> Self {
        Self(internal::Term::Kernel(mercer::Kernel::linear(), Vec::new()))
    }

    /// An infinite ν is the RBF kernel.
    #[staticmethod]
    fn matern(nu: f64, lengths: Vec<usize>) -> Self {
        let profile = if nu.is_finite() { Profile::Matern(nu) } else { Profile::Rbf };
        Self(internal::Term::Radial(profile, lengths))
    }

    #[staticmethod]
    fn rational_quadratic(alpha: usize, length: usize) -> Self {
        Self(internal::Term::Radial(Profile::RationalQuadratic(alpha), vec![length]))
    }

    #[staticmethod]
    fn periodic(length: usize, period: usize) -> Self {
        Self(internal::Term::Radial(Profile::Periodic(length), vec![period]))
    }

    #[staticmethod]
    fn sum(terms: Vec<PyRef<'_, Self>>) -> Self {
        Self(internal::Term::Sum(terms.iter().map(|term| term.0.clone()).collect()))
    }

    #[staticmethod]
    fn product(factors: Vec<PyRef<'_, Self>>) -> Self {
        Self(internal::Term::Product(factors.iter().map(|factor| factor.0.clone()).collect()))
    }

    #[staticmethod]
    fn power(base: &Self, exponent: u32) -> Self {
        Self(internal::Term::Power(Box::new(base.0.clone()), exponent))
    }

    /// `kernel` has the methods of [`ForeignKernel`], and gives each matrix as a vector.
    #[staticmethod]
    fn foreign(kernel: Py<PyAny>) -> Self {
        Self(internal::Term::Foreign(Arc::new(Callbacks(kernel))))
    }
}

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Covariance(pub(crate) internal::Covariance);

#[pymethods]
impl Covariance {
    #[new]
    fn new(
        signal: &Term,
        noise: Vec<Vec<usize>>,
        values: Vec<f64>,
        free: Vec<usize>,
        bounds: Vec<[f64; 2]>,
    ) -> PyResult<Self> {
        if bounds.len() != free.len() || bounds.iter().any(|[low, high]| low > high) {
            let problem = "each hyperparameter that is not fixed needs a lower bound, and an upper \
                           one that is no less";
            return Err(PyValueError::new_err(problem));
        }
        Ok(Self(internal::Covariance { signal: signal.0.clone(), noise, values, free, bounds }))
    }
}

struct Callbacks(Py<PyAny>);

impl Callbacks {
    fn ask<T>(&self, question: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Result<T> {
        Python::attach(|py| question(self.0.bind(py)))
            .map_err(|raised| Error::Callback(raised.into()))
    }
}

impl ForeignKernel for Callbacks {
    fn matrices(&self, theta: &[f64], rows: &[u32], with_slopes: bool) -> Result<Vec<Vec<f64>>> {
        self.ask(|kernel| {
            let arguments =
                (theta.to_pyarray(kernel.py()), rows.to_pyarray(kernel.py()), with_slopes);
            let matrices = kernel.call_method1("matrices", arguments)?.try_iter()?;
            matrices.map(|matrix| floats(&matrix?)).collect()
        })
    }

    fn kernel(&self, theta: &[f64]) -> Result<mercer::Kernel> {
        self.ask(|kernel| {
            let found = kernel.call_method1("kernel", (theta.to_pyarray(kernel.py()),))?;
            Ok(found.cast::<Kernel>()?.get().0.clone())
        })
    }

    fn noise(&self, theta: &[f64], rows: &[u32]) -> Result<Vec<f64>> {
        self.ask(|kernel| {
            let arguments = (theta.to_pyarray(kernel.py()), rows.to_pyarray(kernel.py()));
            floats(&kernel.call_method1("noise", arguments)?)
        })
    }
}

fn floats(vector: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    let vector: PyReadonlyArray1<f64> = vector.cast::<PyArray1<f64>>()?.try_readonly()?;
    Ok(vector.as_array().to_vec())
}
