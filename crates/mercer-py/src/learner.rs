//! A learner, stated by an estimator's parameters.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use mercer::internal::{Domain, Parameter, Parameters};
use mercer::{Folds, Labels, LearnerKind, Metric, Observer, Options, Threshold};
use numpy::{PyArray1, PyArray2};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString, PyType};

use crate::arrays::{dense, share};
use crate::decisions::{Splits, to_threshold};
use crate::error::to_python;
use crate::kernel::Kernel;
use crate::model::Model;
use crate::runner::run;
use crate::samples::Samples;
use crate::target::Target;

#[derive(Clone)]
#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Learner {
    kind: LearnerKind,
    kernel: mercer::Kernel,
    parameters: Parameters,
    classify: bool,
    options: Options,
    earlier: Option<mercer::Model>,
    metric: Option<Metric>,
    splits: Option<Splits>,
    groups: Option<Labels>,
    threshold: Option<Threshold>,
}

impl Learner {
    /// The learner's budget, time limit and seed, with `observer`.
    pub(crate) fn options(&self, observer: Arc<dyn Observer>) -> Options {
        self.options.clone().observer(observer)
    }

    /// The learner itself, reporting to `observer`.
    pub(crate) fn build(&self, observer: Arc<dyn Observer>) -> mercer::Result<mercer::Learner> {
        let options = self.options(observer);
        let kernel = self.kernel.clone();
        let learner =
            mercer::internal::learner(self.kind, kernel, &self.parameters, self.classify, options)?;
        Ok(self.earlier.iter().fold(learner, mercer::Learner::warm_start))
    }
}

#[pymethods]
impl Learner {
    #[new]
    #[pyo3(signature = (kind, kernel, parameters, *, classify, memory, time_limit, seed, warm_start))]
    #[expect(clippy::too_many_arguments, reason = "Python names them")]
    fn new(
        kind: &str,
        kernel: &Kernel,
        parameters: &Bound<'_, PyDict>,
        classify: bool,
        memory: Option<usize>,
        time_limit: Option<f64>,
        seed: u64,
        warm_start: Option<&Model>,
    ) -> PyResult<Self> {
        let mut options = Options::new().seed(seed);
        if let Some(bytes) = memory {
            options = options.memory(bytes);
        }
        if let Some(seconds) = time_limit {
            options =
                options.time_limit(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        let named =
            parameters.iter().map(|(name, value)| Ok((name.extract()?, to_parameter(&value)?)));
        Ok(Self {
            kind: kind.parse().map_err(to_python)?,
            kernel: kernel.0.clone(),
            parameters: named.collect::<PyResult<_>>()?,
            classify,
            options,
            earlier: warm_start.map(|model| model.0.clone()),
            metric: None,
            splits: None,
            groups: None,
            threshold: None,
        })
    }

    /// This learner, which validates itself, with a metric, the rows of each split or the group of
    /// each row, and a threshold.
    fn validated(
        &self,
        metric: Option<&str>,
        splits: Option<Splits>,
        groups: Option<Vec<i64>>,
        threshold: Option<&str>,
    ) -> PyResult<Self> {
        Ok(Self {
            metric: metric.map(str::parse).transpose().map_err(to_python)?,
            splits,
            groups: groups.map(Labels::new),
            threshold: to_threshold(threshold)?,
            ..self.clone()
        })
    }

    /// The type of each parameter of this kind of learner that is a single value.
    #[staticmethod]
    fn parameter_types<'py>(
        py: Python<'py>,
        kind: &str,
    ) -> PyResult<BTreeMap<&'static str, Bound<'py, PyType>>> {
        let kind: LearnerKind = kind.parse().map_err(to_python)?;
        let specs = kind.abouts().iter().flat_map(|about| about.parameters);
        Ok(specs.filter_map(|spec| Some((spec.name, python_type(py, spec.domain)?))).collect())
    }

    fn fit(
        &self,
        py: Python<'_>,
        x: &Samples,
        y: &Target,
        weights: Option<&Bound<'_, PyArray1<f64>>>,
        n_jobs: Option<isize>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Model> {
        let weights = weights.map(share).transpose()?;
        let fit = |observer| {
            let folds =
                self.splits.clone().map(|all| Folds::from_splits(x.0.rows(), all)).transpose()?;
            let learner =
                self.groups.iter().fold(self.build(observer)?, mercer::Learner::with_groups);
            let learner =
                learner.with_validation(self.metric, folds).with_threshold(self.threshold);
            learner.fit(&x.0, &y.0, weights.as_deref())
        };
        run(py, n_jobs, progress.as_ref(), fit).map(Model)
    }

    fn leave_one_out_residuals<'py>(
        &self,
        py: Python<'py>,
        x: &Samples,
        y: &Target,
        weights: Option<&Bound<'_, PyArray1<f64>>>,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        use mercer::Learner::{Ridge, RidgeClassifier};
        use mercer::Target::{Classes, Values};
        let weights = weights.map(share).transpose()?;
        let weights = weights.as_deref();
        let residuals = run(py, n_jobs, None, |observer| match (self.build(observer)?, &y.0) {
            (Ridge(ridge), Values(y)) => ridge.leave_one_out_residuals(&x.0, y, weights).map(Some),
            (RidgeClassifier(ridge), Classes(y)) => {
                ridge.leave_one_out_residuals(&x.0, y, weights).map(Some)
            }
            _ => Ok(None),
        })?;
        dense(py, &residuals.ok_or_else(|| PyTypeError::new_err("only ridge has such residuals"))?)
    }
}

fn python_type(py: Python<'_>, domain: Domain) -> Option<Bound<'_, PyType>> {
    use Domain::{NonNegative, Number, Positive, PositiveOrInfinite, Share};
    match domain {
        Domain::Flag => Some(py.get_type::<PyBool>()),
        Domain::Count(_) => Some(py.get_type::<PyInt>()),
        Positive | PositiveOrInfinite | NonNegative | Share | Number => {
            Some(py.get_type::<PyFloat>())
        }
        Domain::Choice(_) => Some(py.get_type::<PyString>()),
        Domain::NonNegativeForEachTarget | Domain::ClassWeights => None,
    }
}

fn to_parameter(value: &Bound<'_, PyAny>) -> PyResult<Parameter> {
    Ok(if value.is_instance_of::<PyBool>() {
        Parameter::Flag(value.extract()?)
    } else if value.is_instance_of::<PyInt>() {
        Parameter::Count(value.extract()?)
    } else if value.is_instance_of::<PyFloat>() {
        Parameter::Number(value.extract()?)
    } else if value.is_instance_of::<PyString>() {
        Parameter::Choice(value.extract()?)
    } else {
        Parameter::PerClass(value.extract()?)
    })
}
