//! Runs work without the GIL and on the threads allowed, while the calling thread sees to Ctrl-C
//! and progress.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mercer::internal::{allowed_threads, with_threads_watched};
use mercer::{Observer, Progress, Result};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::to_python;

/// How often a thread that serves requests looks for a signal and shows progress.
const TICK: Duration = Duration::from_millis(100);

/// The limit that threadpoolctl has set, or 0.
static THREAD_LIMIT: AtomicUsize = AtomicUsize::new(0);

/// The number of threads that work gets by default.
#[pyfunction]
pub(crate) fn thread_limit() -> usize {
    match THREAD_LIMIT.load(Relaxed) {
        0 => allowed_threads(),
        limit => limit,
    }
}

#[pyfunction]
pub(crate) fn set_thread_limit(threads: usize) {
    // threadpoolctl ends a limit by setting the number that it found.
    THREAD_LIMIT.store(if threads == allowed_threads() { 0 } else { threads }, Relaxed);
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

/// Runs `work` until it ends or Ctrl-C cancels it. Its observer passes progress on to `show`.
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
        with_threads_watched(threads, watch.clone(), || work(watch.clone()), tick)?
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
            let worker = scope.spawn(|| {
                with_threads_watched(threads, observer.clone(), || work(observer), || ())?
            });
            // Dropping the receiver afterwards releases a worker that waits for a reply.
            let served: PyResult<()> = serve_all();
            drop(serve_all);
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            served.and_then(|()| outcome.map_err(to_python))
        })
    })
}
