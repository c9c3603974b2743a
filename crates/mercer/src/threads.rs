//! Runs work on mercer's own threads, where an observer or a deadline can stop it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use crate::cancel::{self, Signal};
use crate::options::Observer;
use crate::parallel::*;
use crate::pool::{Lease, cores};
use crate::sorting::Sort;
use crate::{Error, Result};

/// How often a thread that waits for work looks up from it.
const POLLING_INTERVAL: Duration = Duration::from_millis(50);

/// Runs `work` so that whatever mercer does inside it uses `threads` threads.
///
/// Outside such a call, or with `threads` = 0, mercer uses every core. Results do not depend on
/// the number of threads.
pub fn with_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    run(threads, cancel::current(), work, || ()).unwrap_or_else(|refusal| panic!("{refusal}"))
}

/// Runs `work` so that `observer` can cancel whatever mercer does inside it: fits, predictions,
/// margins, explanations and kernel matrices. They then end in [`Error::Cancelled`].
///
/// Progress goes only to the observer in a fit's [`Options`](crate::Options).
///
/// ```
/// use std::sync::Arc;
///
/// use mercer::{Error, Kernel, Matrix, Observer, with_observer};
///
/// struct Impatient;
/// impl Observer for Impatient {
///     fn cancelled(&self) -> bool {
///         true
///     }
/// }
///
/// let x = Matrix::from_rows(&[[0.0], [1.0]])?;
/// let gram = with_observer(Arc::new(Impatient), || Kernel::rbf(1.0).gram(&x));
/// assert!(matches!(gram, Err(Error::Cancelled)));
/// # Ok::<(), mercer::Error>(())
/// ```
pub fn with_observer<R: Send>(observer: Arc<dyn Observer>, work: impl FnOnce() -> R + Send) -> R {
    with_signal(Signal::new(Some(observer), None), work)
        .unwrap_or_else(|refusal| panic!("{refusal}"))
}

/// Runs `work` as a job of its own that `signal` stops, on as many threads as the caller chose.
pub(crate) fn with_signal<R: Send>(signal: Signal, work: impl FnOnce() -> R + Send) -> Result<R> {
    let threads = if cancel::is_worker() { rayon::current_num_threads() } else { 0 };
    run(threads, Some(Arc::new(signal)), work, || ())
}

/// Runs a short piece of `work` that nothing stops, such as the last touches after a deadline.
pub(crate) fn uninterrupted<R: Send>(work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
    run(1, None, work, || ())?
}

/// [`with_threads`] and [`with_observer`] in one, while the calling thread runs `tick` many times
/// a second. It fails only if no thread can be started.
pub fn with_threads_watched<R: Send>(
    threads: usize,
    observer: Arc<dyn Observer>,
    work: impl FnOnce() -> R + Send,
    tick: impl FnMut(),
) -> Result<R> {
    if cancel::is_worker() {
        // A user's kernel has called back in, and is part of the job that called it.
        return Ok(work());
    }
    run(threads, Some(Arc::new(Signal::new(Some(observer), None))), work, tick)
}

/// Runs `work` on the pool that the caller chose, or else on every core.
///
/// Every public entry that uses rayon goes through here, to keep off rayon's global pool.
pub fn in_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    if cancel::is_worker() { work() } else { with_threads(0, work) }
}

/// One for each core, or `OMP_NUM_THREADS` if that is less. Schedulers and joblib set it.
pub fn allowed_threads() -> usize {
    let asked = std::env::var("OMP_NUM_THREADS").ok();
    let asked = asked.and_then(|levels| levels.split(',').next()?.trim().parse::<usize>().ok());
    asked.filter(|&threads| threads > 0).map_or(cores(), |threads| threads.min(cores()))
}

/// Hides the types of `work` and `tick`, so that [`watch`] is compiled once and not for each caller.
fn run<R: Send>(
    threads: usize,
    signal: Option<Arc<Signal>>,
    work: impl FnOnce() -> R + Send,
    mut tick: impl FnMut(),
) -> Result<R> {
    let mut result = None;
    watch(threads, signal, Box::new(|| result = Some(work())), &mut tick)?;
    Ok(result.expect("a panic is passed on, so the work has ended"))
}

fn watch(
    threads: usize,
    signal: Option<Arc<Signal>>,
    work: Box<dyn FnOnce() + Send + '_>,
    tick: &mut dyn FnMut(),
) -> Result<()> {
    let lease = Lease::new(threads, signal)?;
    // A channel would park this thread, on a semaphore that macOS does not keep across `fork`.
    let (slot, filled) = (Mutex::new(None), Condvar::new());
    let lock = || slot.lock().unwrap_or_else(PoisonError::into_inner);
    let outcome = lease.threads().in_place_scope(|scope| {
        scope.spawn(|_| {
            let outcome = catch_unwind(AssertUnwindSafe(work));
            *lock() = Some(outcome);
            filled.notify_one();
        });
        loop {
            let waited = filled.wait_timeout_while(lock(), POLLING_INTERVAL, |slot| slot.is_none());
            let outcome = waited.unwrap_or_else(PoisonError::into_inner).0.take();
            match outcome {
                Some(outcome) => break outcome,
                None => tick(),
            }
        }
    });
    outcome.map_err(|panic| resume_unwind(panic))
}

/// Waits for `work`, which cannot be interrupted, for as long as `check` succeeds. If that fails,
/// the work is left to end on a thread of its own, and its result is dropped.
pub(crate) fn abandonable<R: Send + 'static>(
    work: impl FnOnce() -> R + Send + 'static,
    check: impl Fn() -> Result<()>,
) -> Result<R> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let thread = std::thread::Builder::new().spawn(move || drop(sender.send(work())));
    thread.map_err(|cause| Error::io("starting a thread", cause))?;
    loop {
        check()?;
        match receiver.recv_timeout(POLLING_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => {}
            ended => return Ok(ended.expect("the work sends its result unless it panics")),
        }
    }
}

/// What `cell` holds, which comes from `build` the first time.
///
/// `build` may use the pool. It runs outside the cell's lock, since a worker that holds the lock
/// could take up a task that waits for it. So two threads may both build, and one result is kept.
pub(crate) fn get_or_build<T>(cell: &OnceLock<T>, build: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => build().map(|built| cell.get_or_init(|| built)),
    }
}

/// `job(worker, 0)`, `job(worker, 1)`, … with one under way for each of `workers`, which are what
/// the jobs work with. Stops at the first error.
pub(crate) fn side_by_side<W: Send, T: Send>(
    workers: &mut [W],
    jobs: usize,
    job: impl Fn(&mut W, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let work = |worker: &mut W| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let stop_all = |_: &Error| next.store(jobs, Ordering::Relaxed);
        indices
            .take_while(|&index| index < jobs)
            .map(|index| (index, job(worker, index).inspect_err(stop_all)))
            .collect::<Vec<_>>()
    };
    let by_worker: Vec<_> = workers.par_iter_mut().with_max_len(1).map(work).collect();
    let mut results = Vec::from_iter(by_worker.into_iter().flatten());
    results.sort_rising(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caller_ticks_while_it_waits_and_gets_the_panic_of_its_work() {
        let (tick, ticks) = mpsc::channel();
        let waited = run(1, None, move || ticks.recv(), || _ = tick.send(7));
        assert_eq!(waited.unwrap(), Ok(7));
        let panic = catch_unwind(|| with_threads(1, || resume_unwind(Box::new(7))));
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&7));
    }

    #[test]
    fn work_that_has_not_ended_can_be_abandoned() {
        let (release, released) = mpsc::channel::<()>();
        let left = abandonable(move || released.recv(), || Err(Error::Cancelled));
        assert!(matches!(left, Err(Error::Cancelled)));
        assert!(release.send(()).is_ok(), "the work is still waiting");
        assert_eq!(abandonable(|| 7, || Ok(())).unwrap(), 7);
    }
}
