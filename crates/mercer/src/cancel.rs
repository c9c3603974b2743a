//! Lets any long loop ask whether its work is still wanted, with nothing to pass down to it.
//!
//! A pool runs one job at a time, and each of its workers holds that job's [`Signal`]. Off the
//! pools, and in a job that nobody watches, the answer is always to go on.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Instant;

use crate::options::Observer;
use crate::{Error, Result};

thread_local! {
    static SLOT: OnceCell<Arc<Slot>> = const { OnceCell::new() };
}

/// Fails with [`Error::Cancelled`] if the job on this thread is to stop.
pub fn check() -> Result<()> {
    if requested() { Err(Error::Cancelled) } else { Ok(()) }
}

/// Whether the job on this thread is to stop. Once true, it stays true.
///
/// So a loop that cannot fail may skip the rest of its work, provided that [`check`] is called
/// before its result is used or kept.
pub(crate) fn requested() -> bool {
    ask(|signal| signal.is_cancelled() || signal.is_overdue()).unwrap_or(false)
}

/// Whether an observer, and not just a deadline, has asked the job on this thread to stop.
pub(crate) fn requested_by_observer() -> bool {
    ask(|signal| signal.is_cancelled()).unwrap_or(false)
}

/// The signal of the job on this thread.
pub(crate) fn current() -> Option<Arc<Signal>> {
    ask(Arc::clone)
}

fn ask<R>(question: impl FnOnce(&Arc<Signal>) -> R) -> Option<R> {
    SLOT.with(|slot| {
        slot.get()?.0.read().unwrap_or_else(PoisonError::into_inner).as_ref().map(question)
    })
}

/// What stops a job: its observer, its deadline, or whatever stops the job that started it.
pub(crate) struct Signal {
    observer: Option<Arc<dyn Observer>>,
    deadline: Option<Instant>,
    outer: Option<Arc<Signal>>,
    /// Whether the job is a search, whose fits run side by side on its pool.
    pub(crate) hosts_fits: bool,
    /// Remembers the observer's answer, since it need not give the same one twice.
    cancelled: AtomicBool,
}

impl Signal {
    pub(crate) fn new(observer: Option<Arc<dyn Observer>>, deadline: Option<Instant>) -> Self {
        let cancelled = AtomicBool::new(false);
        Self { observer, deadline, outer: current(), hosts_fits: false, cancelled }
    }

    /// As [`Signal::new`], for a search.
    pub(crate) fn hosting_fits(self) -> Self {
        Self { hosts_fits: true, ..self }
    }

    fn is_cancelled(&self) -> bool {
        if self.observer.as_ref().is_some_and(|observer| observer.cancelled()) {
            self.cancelled.store(true, Ordering::Relaxed);
        }
        self.cancelled.load(Ordering::Relaxed)
            || self.outer.as_ref().is_some_and(|outer| outer.is_cancelled())
    }

    fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.outer.as_ref().is_some_and(|outer| outer.is_overdue())
    }
}

/// Where one worker finds its job's signal. It has a cache line to itself, since reading a lock
/// writes to it.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Slot(RwLock<Option<Arc<Signal>>>);

impl Slot {
    /// Makes this the slot of the calling thread.
    pub(crate) fn adopt(self: &Arc<Self>) {
        SLOT.with(|slot| drop(slot.set(Arc::clone(self))));
    }

    pub(crate) fn set(&self, signal: Option<Arc<Signal>>) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = signal;
    }
}

/// Whether this thread belongs to one of mercer's pools.
pub(crate) fn is_worker() -> bool {
    SLOT.with(|slot| slot.get().is_some())
}
