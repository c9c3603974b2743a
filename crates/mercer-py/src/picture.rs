//! Pictures of models, kernels and searches.

use std::path::PathBuf;

use mercer::internal::ColumnGroup;
use mercer::{Error, Options};
use mercer_plot::{Choice, PipelineColumn, Subject, Trial};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::to_python;
use crate::kernel::Kernel;
use crate::model::Model;
use crate::runner::run;
use crate::samples::Samples;
use crate::table::{RawColumn, to_column};
use crate::target::Target;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Picture(mercer_plot::Picture);

/// What to show, as `mercer._plot` says it.
#[derive(FromPyObject)]
pub(crate) struct View<'py> {
    columns: Vec<NameOrPosition>,
    classes: Vec<String>,
    /// The row to explain.
    row: usize,
    seed: u64,
    /// The name of each of a pipeline's columns, the model's that come from it, and its cells.
    pipeline: Vec<(String, Vec<usize>, Option<RawColumn<'py>>)>,
    target_name: Option<String>,
}

#[derive(FromPyObject)]
enum NameOrPosition {
    Name(String),
    Position(usize),
}

/// Each parameter's name and value, the score, and the last round reached.
type Tried = (Vec<(String, String)>, f64, usize);

#[pymethods]
impl Picture {
    #[staticmethod]
    fn of_model(
        py: Python<'_>,
        kind: &str,
        model: &Model,
        x: &Samples,
        y: &Target,
        view: View<'_>,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let View { columns, classes, row, seed, pipeline, target_name } = view;
        let columns = Vec::from_iter(columns.into_iter().map(|column| match column {
            NameOrPosition::Name(name) => Choice::Text(name),
            NameOrPosition::Position(at) => Choice::Position(at),
        }));
        let column = |(name, columns, cells): (String, _, Option<RawColumn<'_>>)| {
            let cells = cells.map(|cells| to_column(name.clone(), &cells)).transpose()?;
            Ok(PipelineColumn { group: ColumnGroup { name, columns }, cells })
        };
        let pipeline = pipeline.into_iter().map(column).collect::<PyResult<_>>()?;
        run(py, n_jobs, None, |observer| {
            if kind == "components" {
                return mercer_plot::components(
                    &model.0,
                    &x.0,
                    &y.0,
                    target_name.as_deref(),
                    &columns,
                    0,
                    seed,
                );
            }
            let rows = Subject::new(&model.0, &x.0, &y.0)?.seed(seed).counted_from_zero();
            let rows = rows.pipeline(pipeline).target(target_name);
            let viewed = |rows: Subject| rows.columns(&columns)?.classes(&classes);
            let options = Options::new().observer(observer);
            match kind {
                "boundary" => mercer_plot::boundary(&viewed(rows)?),
                "lift" => mercer_plot::lift(&viewed(rows)?),
                "margins" => mercer_plot::margins(&viewed(rows)?),
                "confusion" => mercer_plot::confusion(&viewed(rows)?),
                "gram" => mercer_plot::gram(&viewed(rows)?),
                "explanation" => mercer_plot::explanation(&viewed(rows)?, row, options),
                "importance" => mercer_plot::importance(&viewed(rows)?, options),
                "dependence" => mercer_plot::dependence(&rows.classes(&classes)?, &columns),
                "roc" => mercer_plot::roc(&rows, &classes),
                "precision-recall" => mercer_plot::precision_recall(&rows, &classes),
                "calibration" => mercer_plot::calibration(&rows, &classes),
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
        run(py, None, None, |_| mercer_plot::kernel_gram(&kernel.0, &x.0, &y.0, 0, seed)).map(Self)
    }

    /// Of the scores, more is better.
    #[staticmethod]
    fn of_search(trials: Vec<Tried>, metric: &str) -> PyResult<Self> {
        let trial = |(settings, score, round)| Trial { settings, score, round };
        let trials: Vec<_> = trials.into_iter().map(trial).collect();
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
