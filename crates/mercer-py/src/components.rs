//! What kernel PCA and Nyström features need besides a fit and its decision values.

use mercer::{Nystroem, Options};
use pyo3::prelude::*;

use crate::kernel::Kernel;
use crate::model::Model;
use crate::runner::run;
use crate::samples::Samples;

/// The features of `kernel` on these rows of `x` as landmarks.
#[pyfunction]
pub(crate) fn nystroem(
    py: Python<'_>,
    kernel: &Kernel,
    x: &Samples,
    landmarks: Vec<u32>,
    n_jobs: Option<isize>,
) -> PyResult<Model> {
    let learner = Nystroem::new(kernel.0.clone());
    let fit =
        |observer| learner.options(Options::new().observer(observer)).fit_on(&x.0, &landmarks);
    run(py, n_jobs, None, fit).map(Model)
}

/// The eigenvalues of principal components, and their shares of the variance.
#[pyfunction]
pub(crate) fn spectrum(model: &Model) -> (Vec<f64>, Option<Vec<f64>>) {
    (model.0.eigenvalues().unwrap_or_default().to_vec(), model.0.variance_shares())
}
