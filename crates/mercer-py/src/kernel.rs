//! Kernels, which Python states as an expression and the user's functions in it.

use std::sync::Arc;

use mercer::Gamma;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::to_python;
use crate::samples::Samples;

/// A function from `Samples` to `Samples`, and whether it is a Φ and not a k.
pub(crate) type UserFunction = (Py<PyAny>, bool);

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Kernel(pub(crate) mercer::Kernel);

#[pymethods]
impl Kernel {
    /// `functions` stand in turn for each `custom()` and `from_features()` in `expression`.
    #[new]
    fn new(expression: &str, functions: Vec<UserFunction>) -> PyResult<Self> {
        let functions: Vec<_> = functions.into_iter().map(user_kernel).collect();
        mercer::Kernel::parse_with(expression, &functions).map(Self).map_err(to_python)
    }

    #[getter]
    fn takes_text(&self) -> bool {
        let needs = self.0.needs();
        needs.text || !needs.text_columns.is_empty()
    }

    /// The kinds of structured data that it reads, whether it has a function of the user's, and
    /// whether it reads one kind and nothing else.
    fn kinds(&self) -> (Vec<&'static str>, bool, bool) {
        let needs = self.0.needs();
        let named = needs.structured_columns.iter().map(|column| &column.1);
        let mut kinds: Vec<_> = needs.kinds.iter().chain(named).map(|kind| kind.name()).collect();
        kinds.dedup();
        let reads_more = needs.numbers
            || self.takes_text()
            || !(needs.number_columns.is_empty() && needs.structured_columns.is_empty());
        let is_alone = kinds.len() == 1 && !reads_more;
        (kinds, !self.0.user_functions().is_empty(), is_alone)
    }

    fn counts(&self, text: &str) -> PyResult<Vec<(String, u64)>> {
        self.0.counts(text).map_err(to_python)
    }

    fn with_parameters(&self, values: Vec<(String, f64)>) -> PyResult<Self> {
        let values: Vec<_> = values.iter().map(|(path, value)| (path.as_str(), *value)).collect();
        self.0.with_parameters(&values).map(Self).map_err(to_python)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    #[staticmethod]
    fn linear() -> Self {
        Self(mercer::Kernel::linear())
    }

    #[staticmethod]
    fn precomputed() -> Self {
        Self(mercer::Kernel::precomputed())
    }

    /// The kernel that scikit-learn means by `name`.
    #[staticmethod]
    fn named(name: &str, gamma: &Bound<'_, PyAny>, degree: u32, coef0: f64) -> PyResult<Self> {
        let gamma = to_gamma(gamma)?;
        let number = if let Gamma::Value(number) = gamma { number } else { 1.0 };
        Ok(Self(match name {
            "linear" => mercer::Kernel::linear(),
            "cosine" => mercer::Kernel::linear().normalized(),
            "chi2" => mercer::Kernel::chi_squared(number),
            "poly" | "polynomial" => mercer::Kernel::polynomial(degree, gamma, coef0),
            "rbf" => mercer::Kernel::rbf(gamma),
            "laplacian" => mercer::Kernel::laplacian(gamma),
            "sigmoid" => mercer::Kernel::sigmoid(gamma, coef0),
            "precomputed" => mercer::Kernel::precomputed(),
            _ => return Err(PyValueError::new_err(format!("no kernel is called {name:?}"))),
        }))
    }
}

/// The functions that [`user_kernel`] made parts of `kernel`, in the order of its expression.
pub(crate) fn user_functions(py: Python<'_>, kernel: &mercer::Kernel) -> Vec<UserFunction> {
    let leaves = kernel.user_functions();
    let origins = leaves.iter().filter_map(|leaf| leaf.origin()?.downcast_ref::<UserFunction>());
    origins.map(|(function, is_map)| (function.clone_ref(py), *is_map)).collect()
}

pub(crate) fn user_kernel(function: UserFunction) -> mercer::Kernel {
    let origin = Arc::new(function);
    let held = Arc::clone(&origin);
    let call = move |arguments: &[&mercer::Samples]| {
        Python::attach(|py| -> PyResult<_> {
            let arguments = arguments.iter().map(|&rows| Samples(rows.clone()));
            let result = held.0.bind(py).call1(pyo3::types::PyTuple::new(py, arguments)?)?;
            Ok(result.cast::<Samples>()?.get().0.numbers().clone())
        })
    };
    let kernel = if origin.1 {
        mercer::Kernel::from_features(move |x| Ok(call(&[x])?))
    } else {
        mercer::Kernel::custom(move |x, z| Ok(call(&[x, z])?))
    };
    kernel.with_origin(origin)
}

/// γ from a number, `"scale"` or `"auto"`.
fn to_gamma(gamma: &Bound<'_, PyAny>) -> PyResult<Gamma> {
    match gamma.extract::<&str>() {
        Ok("scale") => Ok(Gamma::Scale),
        Ok("auto") => Ok(Gamma::Auto),
        Ok(other) => Err(PyValueError::new_err(format!(
            "gamma must be a number, \"scale\" or \"auto\", not {other:?}"
        ))),
        Err(_) => Ok(Gamma::Value(gamma.extract()?)),
    }
}
