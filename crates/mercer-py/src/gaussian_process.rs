//! A Gaussian process with its training data, and the posterior of a fitted one.

use std::sync::Arc;

use mercer::Observer;
use mercer::internal::Prior;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;

use crate::arrays::{dense, share, table};
use crate::covariance::Covariance;
use crate::error::to_python;
use crate::kernel::{UserFunction, user_functions};
use crate::learner::Learner;
use crate::model::Model;
use crate::runner::run;
use crate::samples::Samples;
use crate::target::Target;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct GaussianProcess {
    learner: Learner,
    x: mercer::Samples,
    y: mercer::Target,
    prior: Prior,
    n_jobs: Option<isize>,
}

impl GaussianProcess {
    /// The learner, whose kernel is the covariance's if there is one.
    fn build(&self, observer: Arc<dyn Observer>) -> mercer::Result<mercer::Learner> {
        let learner = self.learner.build(observer)?;
        Ok(match &self.prior.covariance {
            Some(covariance) => learner.with_kernel(covariance.kernel(&covariance.theta())?),
            None => learner,
        })
    }
}

#[pymethods]
impl GaussianProcess {
    #[new]
    fn new(
        learner: &Learner,
        x: &Samples,
        y: &Target,
        covariance: Option<&Covariance>,
        alphas: Option<Vec<f64>>,
        n_jobs: Option<isize>,
    ) -> Self {
        let prior =
            Prior { covariance: covariance.map(|c| c.0.clone()), alphas, ..Prior::default() };
        Self { learner: learner.clone(), x: x.0.clone(), y: y.0.clone(), prior, n_jobs }
    }

    /// The first θ and its bounds.
    fn start(&self, py: Python<'_>) -> PyResult<(Vec<f64>, Vec<[f64; 2]>)> {
        let covariance = match &self.prior.covariance {
            Some(given) => given.clone(),
            None => run(py, self.n_jobs, None, |observer| {
                self.build(observer)?.covariance(&self.x, &self.y, &self.prior)
            })?,
        };
        Ok((covariance.theta(), covariance.bounds))
    }

    fn log_marginal_likelihood(
        &self,
        py: Python<'_>,
        process: usize,
        theta: Vec<f64>,
        with_gradient: bool,
    ) -> PyResult<(f64, Vec<f64>)> {
        run(py, self.n_jobs, None, |observer| {
            let problem = (&self.x, &self.y, &self.prior);
            self.build(observer)?.log_marginal_likelihood(problem, process, &theta, with_gradient)
        })
    }

    /// The model, and the θ of each of its processes.
    fn fit(
        &self,
        py: Python<'_>,
        starts: Vec<Vec<Vec<f64>>>,
        is_final: bool,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(Model, Vec<Vec<f64>>)> {
        let prior = Prior { starts, is_final, ..self.prior.clone() };
        let fit = |observer| self.build(observer)?.fit_process(&self.x, &self.y, &prior);
        run(py, self.n_jobs, progress.as_ref(), fit).map(|(model, thetas)| (Model(model), thetas))
    }
}

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Posterior {
    model: mercer::Model,
    n_jobs: Option<isize>,
}

type Table<'py> = Bound<'py, PyArray2<f64>>;

#[pymethods]
impl Posterior {
    #[new]
    fn new(model: &Model, n_jobs: Option<isize>) -> Self {
        Self { model: model.0.clone(), n_jobs }
    }

    /// The means and the variances, given each row's prior variance if the caller knows it.
    fn means_and_variances<'py>(
        &self,
        py: Python<'py>,
        x: &Samples,
        prior: Option<&Bound<'_, PyArray1<f64>>>,
    ) -> PyResult<(Table<'py>, Table<'py>)> {
        let prior = prior.map(share).transpose()?;
        let (means, variances) = run(py, self.n_jobs, None, |_| {
            let posterior = self.model.posterior()?;
            Ok((posterior.means(&x.0)?, posterior.variances_given(&x.0, prior.as_deref())?))
        })?;
        Ok((dense(py, &means)?, dense(py, &variances)?))
    }

    /// That of the first function.
    fn covariance<'py>(&self, py: Python<'py>, x: &Samples) -> PyResult<Table<'py>> {
        dense(py, &run(py, self.n_jobs, None, |_| self.model.posterior()?.covariance(&x.0, 0))?)
    }

    fn factor<'py>(&self, py: Python<'py>, process: usize) -> PyResult<Table<'py>> {
        let lower = run(py, self.n_jobs, None, |_| self.model.posterior()?.factor(process))?;
        table(py, (lower.len().isqrt(), lower.len().isqrt()), lower)
    }

    /// The expression of one process's kernel, the user's functions in it, and its rows.
    fn source(
        &self,
        py: Python<'_>,
        process: usize,
    ) -> PyResult<(String, Vec<UserFunction>, Samples)> {
        let (kernel, basis) = self.model.posterior().map_err(to_python)?.source(process);
        Ok((kernel.to_string(), user_functions(py, &kernel), Samples(basis)))
    }

    /// For each process, the scales of its functions, its noise and its log marginal likelihood.
    fn processes(&self) -> Vec<(Vec<f64>, f64, f64)> {
        let processes = self.model.parts().processes.iter();
        processes.map(|each| (each.scales.clone(), each.noise, each.log_likelihood)).collect()
    }
}
