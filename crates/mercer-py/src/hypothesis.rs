//! The two-sample test and the test of independence.

use mercer::{IndependenceTest, Options, TestResult, TwoSampleTest};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::kernel::Kernel;
use crate::runner::run;
use crate::samples::Samples;

/// The statistic, the p-value, the kernels and the statistic of each permutation.
type Found<'py> = (f64, f64, Vec<String>, Bound<'py, PyArray1<f64>>);

/// `draws` is the number of permutations and their seed.
#[pyfunction]
pub(crate) fn two_sample_test<'py>(
    py: Python<'py>,
    x: &Samples,
    z: &Samples,
    kernel: Option<&Kernel>,
    draws: (usize, u64),
    n_jobs: Option<isize>,
) -> PyResult<Found<'py>> {
    let test = TwoSampleTest::new().permutations(draws.0);
    let test = kernel.map(|kernel| kernel.0.clone()).into_iter().fold(test, TwoSampleTest::kernel);
    let options = Options::new().seed(draws.1);
    run(py, n_jobs, None, |observer| test.options(options.observer(observer)).run(&x.0, &z.0))
        .map(|result| found(py, result))
}

#[pyfunction]
pub(crate) fn independence_test<'py>(
    py: Python<'py>,
    x: &Samples,
    y: &Samples,
    kernels: [Option<Bound<'py, Kernel>>; 2],
    draws: (usize, u64),
    n_jobs: Option<isize>,
) -> PyResult<Found<'py>> {
    let [of_x, of_y] = kernels.map(|kernel| kernel.map(|kernel| kernel.get().0.clone()));
    let test = IndependenceTest::new().kernels(of_x, of_y).permutations(draws.0);
    let options = Options::new().seed(draws.1);
    run(py, n_jobs, None, |observer| test.options(options.observer(observer)).run(&x.0, &y.0))
        .map(|result| found(py, result))
}

fn found(py: Python<'_>, result: TestResult) -> Found<'_> {
    let kernels = result.kernels.iter().map(ToString::to_string).collect();
    (result.statistic, result.pvalue, kernels, PyArray1::from_vec(py, result.null_distribution))
}
