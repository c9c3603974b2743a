//! A private thread pool, made anew after `fork`, where a shared one would deadlock.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

const POLLING_INTERVAL: Duration = Duration::from_millis(50);
/// More threads than this per core only add overhead.
const MOST_THREADS_PER_CORE: usize = 4;

struct Pools {
    process: u32,
    pools: Vec<Arc<ThreadPool>>,
}

static POOLS: Mutex<Pools> = Mutex::new(Pools { process: 0, pools: Vec::new() });

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` so that whatever mercer does inside it uses `threads` threads.
///
/// Outside such a call, or with `threads` = 0, mercer uses every core. Results do not depend on
/// the number of threads.
pub fn with_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    pool(threads).install(work)
}

/// As [`with_threads`], while the calling thread runs `tick` after every `interval`.
pub fn with_threads_watched<R: Send>(
    threads: usize,
    work: impl FnOnce() -> R + Send,
    interval: Duration,
    mut tick: impl FnMut(),
) -> R {
    if IS_WORKER.get() {
        // A user's kernel has called back in, and there may be no other worker to wait for.
        return work();
    }
    let (sender, receiver) = mpsc::sync_channel(1);
    let result = pool(threads).in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(work())));
        loop {
            match receiver.recv_timeout(interval) {
                Err(RecvTimeoutError::Timeout) => tick(),
                ended => break ended,
            }
        }
    });
    result.expect("the scope passes on a panic, so the work has sent its result")
}

/// Runs `work` on the pool that the caller chose, or else on every core.
///
/// Every public entry that uses rayon goes through here, to keep off rayon's global pool.
pub fn in_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    if IS_WORKER.get() { work() } else { with_threads(0, work) }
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
    let mut results: Vec<_> = workers.par_iter_mut().with_max_len(1).flat_map_iter(work).collect();
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

fn pool(threads: usize) -> Arc<ThreadPool> {
    static CORES: OnceLock<usize> = OnceLock::new();
    let cores = *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
    let threads = if threads == 0 { cores } else { threads.min(MOST_THREADS_PER_CORE * cores) };

    let mut known = POOLS.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if known.process != std::process::id() {
        // The parent's workers do not exist here, so dropping their pools could block.
        std::mem::forget(std::mem::take(&mut known.pools));
        known.process = std::process::id();
    }
    // Callers that each want a few threads get pools of their own, until those fill the machine.
    let alike = || known.pools.iter().filter(|pool| pool.current_num_threads() == threads);
    if let Some(pool) = alike().min_by_key(|pool| Arc::strong_count(pool))
        && (Arc::strong_count(pool) == 1 || alike().count() * threads >= cores)
    {
        return Arc::clone(pool);
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|index| format!("mercer-{index}"))
        .start_handler(|_| IS_WORKER.set(true))
        .build()
        .expect("the system refused to start a thread");
    let pool = Arc::new(pool);
    known.pools.push(Arc::clone(&pool));
    pool
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_has_not_ended_can_be_abandoned() {
        let (release, released) = mpsc::channel::<()>();
        let left = abandonable(move || released.recv(), || Err(Error::Cancelled));
        assert!(matches!(left, Err(Error::Cancelled)));
        assert!(release.send(()).is_ok(), "the work is still waiting");
        assert_eq!(abandonable(|| 7, || Ok(())).unwrap(), 7);
    }
}
