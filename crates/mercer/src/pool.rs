//! Private thread pools, each of which is lent to one job at a time.
//!
//! So no job waits for another, and cancelling one leaves the others alone. The pools are made anew
//! after `fork`, where an inherited one would deadlock.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::cancel::{Signal, Slot};
use crate::{Error, Result, memory};

/// More threads than this per core only add overhead.
const MOST_THREADS_PER_CORE: usize = 4;
/// Beyond this many idle threads per core, the pools that were used longest ago are closed.
const MOST_IDLE_PER_CORE: usize = 16;
/// The address space that must be free for each thread. glibc's allocator claims 64 MB for one,
/// its buffers as much again, and the threads together should take no more than half.
const ADDRESS_SPACE_PER_THREAD: usize = 256 << 20;

struct Pools {
    process: u32,
    /// The one that was used last comes last.
    idle: Vec<Pool>,
    lent: usize,
}

static POOLS: Mutex<Pools> = Mutex::new(Pools { process: 0, idle: Vec::new(), lent: 0 });

struct Pool {
    threads: ThreadPool,
    slots: Vec<Arc<Slot>>,
}

/// A pool that one job has to itself, until this is dropped.
pub(crate) struct Lease(Option<Pool>);

impl Lease {
    /// A pool of `threads` threads, or one for each core if that is 0, whose workers heed `signal`.
    /// It has fewer where many jobs are running, or where the system has no room for them.
    pub(crate) fn new(threads: usize, signal: Option<Arc<Signal>>) -> Result<Self> {
        let room = memory::free_address_space().map(|bytes| bytes / ADDRESS_SPACE_PER_THREAD);
        let mut pools = pools();
        let threads =
            share(threads, cores(), pools.lent + 1).min(room.unwrap_or(usize::MAX)).max(1);
        let found = pools.idle.iter().rposition(|pool| pool.slots.len() == threads);
        let pool = match found {
            Some(at) => pools.idle.remove(at),
            None => Pool::of_up_to(threads)?,
        };
        pools.lent += 1;
        drop(pools);
        pool.slots.iter().for_each(|slot| slot.set(signal.clone()));
        Ok(Self(Some(pool)))
    }

    pub(crate) fn threads(&self) -> &ThreadPool {
        &self.0.as_ref().expect("the pool is taken only when the lease is dropped").threads
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(pool) = self.0.take() else { return };
        pool.slots.iter().for_each(|slot| slot.set(None));
        let mut pools = pools();
        pools.lent = pools.lent.saturating_sub(1);
        pools.idle.push(pool);
        let threads = |idle: &[Pool]| idle.iter().map(|pool| pool.slots.len()).sum::<usize>();
        while threads(&pools.idle) > MOST_IDLE_PER_CORE * cores() {
            pools.idle.remove(0);
        }
    }
}

pub(crate) fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// The threads for a job that wants `wanted`, and is one of `jobs` that are running. The shares
/// halve, so that pools of the same few sizes are used again.
fn share(wanted: usize, cores: usize, jobs: usize) -> usize {
    let most = MOST_THREADS_PER_CORE * cores / jobs.next_power_of_two();
    (if wanted == 0 { cores } else { wanted }).min(most).max(1)
}

fn pools() -> MutexGuard<'static, Pools> {
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if pools.process != std::process::id() {
        // The parent's workers do not exist here, so dropping their pools could block.
        std::mem::forget(std::mem::take(&mut pools.idle));
        (pools.process, pools.lent) = (std::process::id(), 0);
    }
    pools
}

impl Pool {
    /// A pool of as many of `threads` as the system will start.
    fn of_up_to(threads: usize) -> Result<Self> {
        match Self::new(threads) {
            Err(_) if threads > 1 => Self::of_up_to(threads / 2),
            started => started,
        }
    }

    fn new(threads: usize) -> Result<Self> {
        let slots: Vec<Arc<Slot>> = (0..threads).map(|_| Arc::default()).collect();
        let theirs = slots.clone();
        let threads = ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("mercer-{index}"))
            .start_handler(move |index| theirs[index].adopt())
            .build()
            .map_err(|cause| {
                Error::TooLarge(format!(
                    "the system refused to start a thread ({cause}); raise the limit on memory \
                     or on processes"
                ))
            })?;
        Ok(Self { threads, slots })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_get_fewer_threads_once_they_crowd_the_cores() {
        assert_eq!([1, 4, 5, 8, 9, 999].map(|jobs| share(0, 16, jobs)), [16, 16, 8, 8, 4, 1]);
        assert_eq!([2, 999].map(|wanted| share(wanted, 16, 1)), [2, 64]);
    }
}
