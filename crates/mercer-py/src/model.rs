//! A trained model: its parts and its predictions.

use mercer::internal::{Findings, Objects, Parameter, Reading, Reason, Step, Task};
use numpy::prelude::*;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyTuple};

use crate::arrays::{dense, from_matrix};
use crate::block::objects_of;
use crate::error::to_python;
use crate::kernel::{UserFunction, user_functions, user_kernel};
use crate::record;
use crate::runner::run;
use crate::samples::Samples;
use crate::short_strings;
use crate::table::{RawColumn, to_table};
use crate::target::from_label;

/// The bytes of a model's file, and what no file holds: the user's functions in its kernel, and each
/// column of the user's objects among its support vectors.
type Pickled<'py> = (Bound<'py, PyBytes>, Vec<UserFunction>, Vec<Vec<Py<PyAny>>>);

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Model(pub(crate) mercer::Model);

#[pymethods]
impl Model {
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        let file = self.0.to_bytes_with_functions().map_err(to_python)?;
        let blocks = self.0.support_vectors().any_blocks();
        let objects = blocks.iter().filter_map(|block| Some(objects_of(py, block.get()?)));
        Ok((PyBytes::new(py, &file), user_functions(py, self.0.kernel()), objects.collect()))
    }

    #[new]
    #[pyo3(signature = (file, functions, objects=Vec::new()))]
    fn from_bytes(
        file: &[u8],
        functions: Vec<UserFunction>,
        objects: Vec<Vec<Py<PyAny>>>,
    ) -> PyResult<Self> {
        let functions: Vec<_> = functions.into_iter().map(user_kernel).collect();
        let model =
            mercer::Model::from_bytes_with_functions(file, &functions).map_err(to_python)?;
        if objects.is_empty() {
            return Ok(Self(model));
        }
        let (mut parts, objects) = (model.parts().clone(), objects.into_iter().map(Objects::new));
        parts.expansion.basis =
            model.support_vectors().with_objects(objects.collect()).map_err(to_python)?;
        mercer::Model::from_parts(parts).map(Self).map_err(to_python)
    }

    /// For skops, which takes an object apart only into the arguments of its own constructor.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), self.to_bytes(py)?).into_pyobject(py)
    }

    #[getter]
    fn learner(&self) -> String {
        self.0.learner().to_string()
    }

    #[getter]
    fn task(&self) -> &'static str {
        match self.0.task() {
            Task::Classify => "classify",
            Task::Regress => "regress",
            Task::Detect => "detect",
            Task::Embed => "embed",
        }
    }

    #[getter]
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let parameters = PyDict::new(py);
        for (name, value) in &self.0.record().parameters {
            match value {
                Parameter::Flag(value) => parameters.set_item(name, value),
                Parameter::Count(value) => parameters.set_item(name, value),
                Parameter::Number(value) => parameters.set_item(name, value),
                Parameter::Choice(value) => parameters.set_item(name, value),
                Parameter::PerClass(values) => parameters.set_item(name, values),
            }?;
        }
        Ok(parameters)
    }

    /// The kernel as an estimator's parameter.
    #[getter]
    fn kernel_text(&self) -> String {
        match self.0.kernel() {
            kernel if *kernel == mercer::Kernel::precomputed() => "precomputed".into(),
            kernel => kernel.to_string(),
        }
    }

    #[getter]
    fn is_linear(&self) -> bool {
        *self.0.kernel() == mercer::Kernel::linear()
    }

    #[getter]
    fn takes_text(&self) -> bool {
        !self.0.support_vectors().texts().is_empty()
    }

    /// Whether the model was trained on a file.
    #[getter]
    fn reads_raw_input(&self) -> bool {
        let is_libsvms = self.0.support().is_none() && self.0.report().iterations.is_none();
        self.0.preparation().is_some() || is_libsvms
    }

    /// Whether that file was a table.
    #[getter]
    fn takes_tables(&self) -> bool {
        self.0.preparation().is_some_and(|steps| !steps.columns().is_empty())
    }

    /// Whether it takes durations, times and periods as the counts that a Parquet file stores.
    #[getter]
    fn takes_ticks(&self) -> bool {
        self.0.preparation().is_some_and(|steps| steps.reading() == Reading::Guessed)
    }

    /// Whether that table declared labels that look like numbers to be strings.
    #[getter]
    fn has_string_labels(&self) -> bool {
        self.0.preparation().is_some_and(mercer::Preparation::has_string_labels)
    }

    #[getter]
    fn has_probabilities(&self) -> bool {
        self.0.has_probabilities()
    }

    #[getter]
    fn threshold(&self) -> Option<f64> {
        self.0.threshold()
    }

    fn with_threshold(&self, probability: f64) -> PyResult<Self> {
        self.0.with_threshold(probability).map(Self).map_err(to_python)
    }

    #[getter]
    fn has_intervals(&self) -> bool {
        self.0.has_intervals()
    }

    fn intervals<'py>(
        &self,
        py: Python<'py>,
        x: &Samples,
        coverage: f64,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        dense(py, &run(py, n_jobs, None, |_| self.0.predict_intervals(&x.0, coverage))?)
    }

    /// The validation metric and its score, and the position and share of each column that matters.
    fn learned(&self) -> (&str, f64, Vec<(usize, f64)>) {
        self.0.learned().map_or(("", f64::NAN, Vec::new()), |found| {
            (found.metric.as_str(), found.score, found.importances.clone())
        })
    }

    /// How many columns the training rows had, as `learned` counts them.
    fn count_columns(&self) -> usize {
        let basis = self.0.support_vectors();
        basis.fields().map_or(basis.shape().columns(), |fields| fields.len())
    }

    /// Which of those held the target or the weights.
    fn target_columns(&self) -> Vec<usize> {
        let columns =
            self.0.preparation().into_iter().flat_map(|steps| steps.columns()).enumerate();
        columns
            .filter(|c| matches!(c.1.step, Step::LeftOut(Reason::Target | Reason::Weights)))
            .map(|c| c.0)
            .collect()
    }

    /// Platt's slope and offset for each function.
    fn sigmoids(&self) -> Vec<(f64, f64)> {
        let all = self.0.head().as_vote().and_then(|vote| vote.sigmoids.as_ref());
        all.into_iter().flatten().map(|each| (each.a, each.b)).collect()
    }

    #[getter]
    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.0.classes().iter().map(|class| from_label(py, class)).collect()
    }

    #[getter]
    fn notices(&self) -> Vec<String> {
        self.0.notices().to_vec()
    }

    #[getter]
    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        record::report(py, self.0.record())
    }

    /// What to change, if the fit did not converge.
    #[getter]
    fn advice(&self) -> Option<String> {
        self.0.advice()
    }

    #[getter]
    fn basis(&self) -> Samples {
        Samples(self.0.support_vectors().clone())
    }

    fn support<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<u32>>> {
        self.0.support().map(|rows| rows.to_pyarray(py))
    }

    fn coefficients<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_matrix(py, self.0.coefficients())
    }

    fn iterations<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        record::iterations(py, self.0.record())
    }

    fn intercepts<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.0.intercepts().to_pyarray(py)
    }

    /// The samples for raw columns, and notices of the missing values and new categories in them.
    fn prepare(
        &self,
        py: Python<'_>,
        columns: Vec<RawColumn<'_>>,
        names: Option<Vec<String>>,
    ) -> PyResult<(Samples, Vec<String>)> {
        // A lone column needs no name to be the right one.
        let lone = self.0.preparation().filter(|steps| steps.has_header() && columns.len() == 1);
        let lone = lone.map(|steps| steps.column_names()).filter(|wanted| wanted.len() == 1);
        let names = names.or_else(|| lone.map(|wanted| vec![wanted[0].into()]));
        let (table, mut findings) = (to_table(columns, names)?, Findings::default());
        let mut apply = || self.0.table_preparation()?.apply(&table, &mut findings);
        // One row takes less time than handing it to another thread does.
        let samples = match table.rows() {
            1 => apply().map_err(to_python)?,
            _ => run(py, None, None, |_| apply())?,
        };
        // Such a model is meant for raw rows, so values that are missing are no surprise.
        if self.0.learned().is_some() {
            findings = findings.without_missing_values();
        }
        Ok((Samples(samples), findings.notices()))
    }

    fn short_strings(&self, py: Python<'_>, x: &Samples) -> PyResult<Vec<String>> {
        if x.0.texts().is_empty() {
            return Ok(Vec::new());
        }
        // Rows that do not suit the kernel are for the prediction to refuse.
        run(py, None, None, |_| {
            Ok(short_strings::notices(self.0.kernel(), &x.0).unwrap_or_default())
        })
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        x: &Samples,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        dense(py, &run(py, n_jobs, None, |_| self.0.probabilities(&x.0))?)
    }

    fn decision_values<'py>(
        &self,
        py: Python<'py>,
        x: &Samples,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        dense(py, &run(py, n_jobs, None, |_| self.0.decision_values(&x.0))?)
    }

    fn predict_indices<'py>(
        &self,
        py: Python<'py>,
        x: &Samples,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let classes = run(py, n_jobs, None, |_| self.0.predict_indices(&x.0))?;
        Ok(PyArray1::from_vec(py, classes))
    }
}
