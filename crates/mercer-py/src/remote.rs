//! A landmark fit whose rows Python keeps elsewhere, and the answers that those rows give.

use std::sync::mpsc;

use mercer::internal::{Remote, Request};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::share;
use crate::kernel::Kernel;
use crate::learner::Learner;
use crate::model::Model;
use crate::runner::{run, run_serving};
use crate::samples::Samples;
use crate::target::Target;

type Floats<'py> = Bound<'py, PyArray1<f64>>;

/// Fits with `sample` as the landmarks. `remote` is the number of rows in each class, and a function
/// from a target and a question to the sum of every row's [`answer`].
#[pyfunction]
pub(crate) fn fit_remotely(
    py: Python<'_>,
    learner: &Learner,
    sample: (Bound<'_, Samples>, Bound<'_, Target>),
    remote: (Vec<f64>, Py<PyAny>),
    n_jobs: Option<isize>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Model> {
    let (requests, asked) = mpsc::channel();
    let (landmarks, y, (rows, ask)) = (sample.0.get(), sample.1.get(), remote);
    let fit = |observer| {
        let learner = learner.build(observer)?.with_remote(Remote { rows, requests });
        learner.fit(&landmarks.0, &y.0, None)
    };
    let serve = |py: Python<'_>, request: Request| {
        let sum = ask.bind(py).call1((request.target, PyArray1::from_vec(py, request.question)))?;
        // If the fit has ended meanwhile, its own outcome says why.
        drop(request.reply.send(share(sum.cast::<PyArray1<f64>>()?)?.to_vec()));
        Ok(())
    };
    run_serving(py, n_jobs, progress.as_ref(), fit, (asked, serve)).map(Model)
}

/// What some rows, with their targets and weights, add to the answer to a question.
#[pyfunction]
pub(crate) fn answer<'py>(
    basis: (Bound<'py, Kernel>, Bound<'py, Samples>),
    question: Floats<'py>,
    rows: (Bound<'py, Samples>, Floats<'py>, Floats<'py>),
    seed: u64,
    n_jobs: Option<isize>,
) -> PyResult<Floats<'py>> {
    let ((kernel, landmarks), (x, targets, weights)) = (basis, rows);
    let (py, basis, x) = (x.py(), (&kernel.get().0, &landmarks.get().0), &x.get().0);
    let (question, targets, weights) = (share(&question)?, share(&targets)?, share(&weights)?);
    let work = |_| mercer::internal::answer(basis, &question, (x, &targets, &weights), seed);
    Ok(PyArray1::from_vec(py, run(py, n_jobs, None, work)?))
}
