//! Runs work without the GIL and on the threads allowed, while the calling thread sees to Ctrl-C
//! and progress.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use mercer::internal::with_threads_watched;
use mercer::{Error, LearnerKind, Model, Observer, Progress, Result, Samples};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::to_python;

/// How often the calling thread looks for a signal and shows progress.
const TICK: Duration = Duration::from_millis(100);

/// The multiplications in the first slab of a prediction, a fraction of a second's worth.
const FIRST_SLAB_COST: usize = 1 << 33;

/// The limit that threadpoolctl has set, or 0.
static THREAD_LIMIT: AtomicUsize = AtomicUsize::new(0);

/// The number of threads that work gets by default.
#[pyfunction]
pub(crate) fn thread_limit() -> usize {
    match THREAD_LIMIT.load(Relaxed) {
        0 => environment_limit(),
        limit => limit,
    }
}

#[pyfunction]
pub(crate) fn set_thread_limit(threads: usize) {
    // threadpoolctl ends a limit by setting the number that it found.
    THREAD_LIMIT.store(if threads == environment_limit() { 0 } else { threads }, Relaxed);
}

/// Every core, or `OMP_NUM_THREADS` if that is less. joblib sets it in its workers.
fn environment_limit() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    let cores = *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
    let asked = std::env::var("OMP_NUM_THREADS").ok();
    let asked = asked.and_then(|levels| levels.split(',').next()?.trim().parse::<usize>().ok());
    asked.filter(|&threads| threads > 0).map_or(cores, |threads| threads.min(cores))
}

/// As in scikit-learn, −1 is all that are allowed, −2 all but one, and so on.
fn threads_for(n_jobs: Option<isize>) -> PyResult<usize> {
    match n_jobs.unwrap_or(-1) {
        0 => Err(PyValueError::new_err("n_jobs must be a number of threads, or -1 for all, not 0")),
        spare @ ..0 => Ok(thread_limit().saturating_add_signed(spare + 1).max(1)),
        threads => Ok(threads.unsigned_abs()),
    }
}

/// Carries progress out of a fit and cancellation into it.
#[derive(Default)]
struct Watch {
    cancelled: AtomicBool,
    latest: Mutex<Option<Progress>>,
}

impl Observer for Watch {
    fn progress(&self, progress: &Progress) {
        if let Ok(mut latest) = self.latest.try_lock() {
            *latest = Some(progress.clone());
        }
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

impl Watch {
    fn tick(&self, py: Python<'_>, show: Option<&Py<PyAny>>) -> PyResult<()> {
        py.check_signals()?;
        let latest = self.latest.lock().ok().and_then(|latest| latest.clone());
        if let Some((show, now)) = show.zip(latest) {
            let (seconds, is_slow) = (now.elapsed.as_secs_f64(), now.looks_like_hours());
            show.call1(py, (now.stage, now.fraction, seconds, now.violation, is_slow))?;
        }
        Ok(())
    }
}

/// Runs `work`, whose observer says when to stop and passes progress on to `show`.
pub(crate) fn run<R: Send>(
    py: Python<'_>,
    n_jobs: Option<isize>,
    show: Option<&Py<PyAny>>,
    work: impl FnOnce(Arc<dyn Observer>) -> Result<R> + Send,
) -> PyResult<R> {
    let (threads, watch) = (threads_for(n_jobs)?, Arc::new(Watch::default()));
    let mut raised = None;
    let outcome = py.detach(|| {
        let tick = || {
            if raised.is_none() {
                raised = Python::try_attach(|py| watch.tick(py, show).err()).flatten();
                watch.cancelled.store(raised.is_some(), Relaxed);
            }
        };
        with_threads_watched(threads, || work(watch.clone()), TICK, tick)
    });
    raised.map_or_else(|| outcome.map_err(to_python), Err)
}

/// As [`run`], while the calling thread serves the requests of `work`, which owns their sender.
pub(crate) fn run_serving<R: Send, Q: Send>(
    py: Python<'_>,
    n_jobs: Option<isize>,
    show: Option<&Py<PyAny>>,
    work: impl FnOnce(Arc<dyn Observer>) -> Result<R> + Send,
    (requests, serve): (Receiver<Q>, impl Fn(Python<'_>, Q) -> PyResult<()> + Send),
) -> PyResult<R> {
    let (threads, watch) = (threads_for(n_jobs)?, Arc::new(Watch::default()));
    let observer = watch.clone();
    let serve_all = move || loop {
        let request = match requests.recv_timeout(TICK) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            request => request.ok(),
        };
        Python::attach(|py| {
            watch.tick(py, show)?;
            request.map_or(Ok(()), |request| serve(py, request))
        })
        .inspect_err(|_| watch.cancelled.store(true, Relaxed))?;
    };
    py.detach(|| {
        std::thread::scope(|scope| {
            let worker = scope.spawn(|| mercer::with_threads(threads, || work(observer)));
            // Dropping the receiver afterwards releases a worker that waits for a reply.
            let served: PyResult<()> = serve_all();
            drop(serve_all);
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            served.and_then(|()| outcome.map_err(to_python))
        })
    })
}

/// Joins what `work` makes of the rows of `x`. A long job goes in slabs, so that Ctrl-C stops it.
pub(crate) fn run_by_rows<T: Send>(
    py: Python<'_>,
    n_jobs: Option<isize>,
    model: &Model,
    x: &Samples,
    work: impl Fn(&Samples) -> Result<Vec<T>> + Sync,
) -> PyResult<Vec<T>> {
    let basis = model.support_vectors();
    let stored = basis.numbers().sparse_parts().map(|parts| parts.2.len());
    let numbers = stored.unwrap_or(basis.rows() * basis.numbers().columns());
    let letters: usize = basis.texts().iter().flat_map(|text| text.iter()).map(str::len).sum();
    let row_cost = 1 + 16 * basis.rows() + numbers + 16 * letters;
    run(py, n_jobs, None, |observer| {
        let mut slab = (FIRST_SLAB_COST / row_cost).max(256);
        // A linear learner reads each value once, which is quicker than copying out a slab.
        let is_linear = matches!(model.learner(), LearnerKind::LinearSvc | LearnerKind::LinearSvr);
        if x.rows() <= slab || is_linear {
            return work(x);
        }
        let (mut joined, mut done) = (Vec::new(), 0);
        while done < x.rows() {
            if observer.cancelled() {
                return Err(Error::Cancelled);
            }
            let (started, end) = (Instant::now(), x.rows().min(done + slab));
            let rows: Vec<u32> = (done as u32..end as u32).collect();
            joined.extend(work(&x.select(&rows)).map_err(|error| match error {
                Error::Data(problem) if done > 0 => {
                    Error::Data(format!("among the rows from {done} on, {problem}"))
                }
                other => other,
            })?);
            done = end;
            if started.elapsed() < 2 * TICK {
                slab *= 2;
            }
        }
        Ok(joined)
    })
}
