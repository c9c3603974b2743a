//! Kernels.

use mercer::Gamma;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Kernel(pub(crate) mercer::Kernel);

#[pymethods]
impl Kernel {
    /// The kernel that scikit-learn means by `name`.
    #[staticmethod]
    fn named(name: &str, gamma: &Bound<'_, PyAny>, degree: u32, coef0: f64) -> PyResult<Self> {
        let gamma = to_gamma(gamma)?;
        Ok(Self(match name {
            "linear" => mercer::Kernel::linear(),
            "poly" => mercer::Kernel::polynomial(degree, gamma, coef0),
            "rbf" => mercer::Kernel::rbf(gamma),
            "laplacian" => mercer::Kernel::laplacian(gamma),
            "sigmoid" => mercer::Kernel::sigmoid(gamma, coef0),
            "precomputed" => mercer::Kernel::precomputed(),
            _ => return Err(PyValueError::new_err(format!("no kernel is called {name:?}"))),
        }))
    }
}

/// γ from a number, `"scale"` or `"auto"`.
pub(crate) fn to_gamma(gamma: &Bound<'_, PyAny>) -> PyResult<Gamma> {
    match gamma.extract::<&str>() {
        Ok("scale") => Ok(Gamma::Scale),
        Ok("auto") => Ok(Gamma::Auto),
        Ok(other) => Err(PyValueError::new_err(format!(
            "gamma must be a number, \"scale\" or \"auto\", not {other:?}"
        ))),
        Err(_) => Ok(Gamma::Value(gamma.extract()?)),
    }
}
