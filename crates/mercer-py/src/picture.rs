//! Pictures of models, kernels and searches.

use std::path::PathBuf;

use mercer::{Error, Options};
use mercer_plot::{Subject, Trial};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::to_python;
use crate::kernel::Kernel;
use crate::model::Model;
use crate::runner::run;
use crate::samples::Samples;
use crate::target::Target;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Picture(mercer_plot::Picture);

/// The columns and the classes to show, by name; the row to explain; and the seed.
type View = (Vec<String>, Vec<String>, usize, u64);

#[pymethods]
impl Picture {
    #[staticmethod]
    fn of_model(
        py: Python<'_>,
        kind: &str,
        model: &Model,
        x: &Samples,
        y: &Target,
        view: View,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let (columns, classes, row, seed) = view;
        run(py, n_jobs, None, |observer| {
            if kind == "components" {
                return mercer_plot::components(&model.0, &x.0, &y.0, &columns, seed);
            }
            let subject = Subject::new(&model.0, &x.0, &y.0)?;
            let subject = subject.columns(&columns)?.classes(&classes)?.seed(seed);
            match kind {
                "boundary" => mercer_plot::boundary(&subject),
                "lift" => mercer_plot::lift(&subject),
                "margins" => mercer_plot::margins(&subject),
                "confusion" => mercer_plot::confusion(&subject),
                "gram" => mercer_plot::gram(&subject),
                "explanation" => {
                    mercer_plot::explanation(&subject, row, Options::new().observer(observer))
                }
                _ => Err(Error::Unsupported(format!("there is no picture of the kind {kind:?}"))),
            }
        })
        .map(Self)
    }

    #[staticmethod]
    fn of_kernel(
        py: Python<'_>,
        kernel: &Kernel,
        x: &Samples,
        y: &Target,
        seed: u64,
    ) -> PyResult<Self> {
        run(py, None, None, |_| mercer_plot::kernel_gram(&kernel.0, &x.0, &y.0, seed)).map(Self)
    }

    /// Each trial is its parameters' names and values, and its score, of which more is better.
    #[staticmethod]
    fn of_search(trials: Vec<(Vec<(String, String)>, f64)>, metric: &str) -> PyResult<Self> {
        let trials: Vec<_> =
            trials.into_iter().map(|(settings, score)| Trial { settings, score }).collect();
        mercer_plot::search(&trials, metric, true).map(Self).map_err(to_python)
    }

    fn svg(&self) -> &str {
        self.0.svg()
    }

    fn png<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &py.detach(|| self.0.png()).map_err(to_python)?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(&path)).map_err(to_python)
    }
}
