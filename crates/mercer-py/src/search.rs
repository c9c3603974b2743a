//! The fits of a search, which share their work.

use mercer::{Folds, Options};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::share;
use crate::error::to_python;
use crate::learner::Learner;
use crate::runner::run;
use crate::samples::Samples;
use crate::target::Target;
use crate::trial::Trial;

type RowNumbers<'py> = Bound<'py, PyArray1<u32>>;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Experiment(mercer::internal::Experiment);

#[pymethods]
impl Experiment {
    /// Splits of one set of rows.
    #[staticmethod]
    fn split(
        x: &Samples,
        y: &Target,
        weights: Option<Bound<'_, PyArray1<f64>>>,
        splits: Vec<(RowNumbers, RowNumbers)>,
    ) -> PyResult<Self> {
        let sides =
            splits.iter().map(|(train, test)| Ok((share(train)?.to_vec(), share(test)?.to_vec())));
        let folds = Folds::from_splits(x.0.rows(), sides.collect::<PyResult<Vec<_>>>()?)
            .map_err(to_python)?;
        experiment(x, y, weights)?.split_by(folds).map(Self).map_err(to_python)
    }

    /// One split, whose held-out rows come apart from the others.
    #[staticmethod]
    fn judged(
        x: &Samples,
        y: &Target,
        weights: Option<Bound<'_, PyArray1<f64>>>,
        unseen: &Samples,
        seen: Option<&Samples>,
    ) -> PyResult<Self> {
        Ok(Self(
            experiment(x, y, weights)?.judged_on(unseen.0.clone(), seen.map(|rows| rows.0.clone())),
        ))
    }
}

fn experiment(
    x: &Samples,
    y: &Target,
    weights: Option<Bound<'_, PyArray1<f64>>>,
) -> PyResult<mercer::internal::Experiment> {
    let weights = weights.as_ref().map(share).transpose()?.map(|weights| weights.to_vec());
    Ok(mercer::internal::Experiment::new(x.0.clone(), y.0.clone(), weights))
}

/// For each learner, its trial on each split, or `None` where the fit failed.
#[pyfunction]
pub(crate) fn try_all(
    py: Python<'_>,
    learners: Vec<PyRef<'_, Learner>>,
    experiments: Vec<PyRef<'_, Experiment>>,
    with_train: bool,
    n_jobs: Option<isize>,
) -> PyResult<Vec<Vec<Option<Trial>>>> {
    let learners: Vec<&Learner> = learners.iter().map(|learner| &**learner).collect();
    let experiments: Vec<_> = experiments.iter().map(|experiment| &experiment.0).collect();
    let found = run(py, n_jobs, None, |observer| {
        let built = learners.iter().map(|learner| learner.build(observer.clone()));
        let learners = built.collect::<mercer::Result<Vec<_>>>()?;
        let options = Options::new().observer(observer);
        mercer::internal::try_all(&learners, &experiments, with_train, &options, |_, trial| {
            Ok(Trial(trial))
        })
    })?;
    Ok(found.into_iter().map(|trials| trials.into_iter().map(Result::ok).collect()).collect())
}
