//! All that one fit may use and has to heed: its threads, clock, memory budget, instruction set,
//! seed and observer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use mercer_simd::Isa;

use crate::cancel::{self, Signal};
use crate::options::{Observer, Options, Progress};
use crate::threads::{in_pool, with_signal};
use crate::{Error, Result, memory};

/// About a quarter of a second's work for one core.
const CYCLES_BETWEEN_CHECKS: f64 = 1e9;

/// After the time limit, a solver has this long to end its step and tidy up, or a twentieth of the
/// limit if that is more. The promise is a second or a tenth.
const LEAST_GRACE: Duration = Duration::from_millis(600);

#[derive(Clone)]
pub(crate) struct Context {
    started: Instant,
    time_limit: Option<Duration>,
    /// When work that is still under way is cut off.
    deadline: Option<Instant>,
    observer: Option<Arc<dyn Observer>>,
    reports_progress: bool,
    seed: u64,
    pub(crate) isa: Isa,
    /// The bytes of kernel values that this part of the fit may keep.
    pub(crate) memory: usize,
}

impl Context {
    pub(crate) fn start(options: &Options) -> Self {
        Self {
            started: Instant::now(),
            time_limit: options.time_limit,
            deadline: None,
            observer: options.observer.clone(),
            reports_progress: true,
            seed: options.seed,
            isa: Isa::current(),
            memory: memory::budget(options.memory),
        }
    }

    /// The context for one of many problems, whose caller reports the progress of them all.
    pub(crate) fn part(&self, memory: usize) -> Self {
        Self { memory, reports_progress: false, ..self.clone() }
    }

    /// The context for work that is of no use unless it is finished, and that the time limit
    /// therefore cuts off at once.
    pub(crate) fn all_or_nothing(&self) -> Self {
        let deadline = self.time_limit.and_then(|limit| self.started.checked_add(limit));
        Self { deadline, ..self.clone() }
    }

    /// The context for work that should end by itself at the time limit, and is cut off soon after.
    pub(crate) fn with_deadline(&self) -> Self {
        let end = |limit: Duration| limit.checked_add(LEAST_GRACE.max(limit / 20));
        let deadline = self.time_limit.and_then(|limit| self.started.checked_add(end(limit)?));
        Self { deadline, ..self.clone() }
    }

    /// Runs `work` on the pool, where every [`cancel::check`] heeds the observer and the deadline.
    pub(crate) fn run<R: Send>(&self, work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
        let is_covered = match cancel::current() {
            // Each fit of a search has its own deadline, which only `Context::check` can know.
            Some(job) => job.hosts_fits || self.deadline.is_none(),
            None => self.observer.is_none() && self.deadline.is_none(),
        };
        if is_covered { in_pool(work) } else { with_signal(self.signal(), work)? }
    }

    /// As [`Context::run`], for work that makes many fits side by side.
    pub(crate) fn run_fits<R: Send>(&self, work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
        with_signal(self.signal().hosting_fits(), work)?
    }

    fn signal(&self) -> Signal {
        Signal::new(self.observer.clone(), self.deadline)
    }

    /// How many items of `cycles` each may be worked through between two checks.
    pub(crate) fn between_checks(cycles: f64) -> usize {
        (CYCLES_BETWEEN_CHECKS / cycles) as usize
    }

    /// Fails if the fit was cancelled or is past its deadline.
    pub(crate) fn check(&self) -> Result<()> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late || self.is_cancelled() { Err(Error::Cancelled) } else { cancel::check() }
    }

    /// Fails if the fit was cancelled, whatever the time.
    pub(crate) fn check_observer(&self) -> Result<()> {
        let is_cancelled = self.is_cancelled() || cancel::requested_by_observer();
        if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// `None` for work that the deadline cut off, so that the caller can keep what it had before.
    pub(crate) fn in_time<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(Error::Cancelled) if self.out_of_time() => self.check_observer().map(|()| None),
            outcome => outcome.map(Some),
        }
    }

    /// Whether the deadline has passed, so that nothing more can be computed. Fails if cancelled.
    pub(crate) fn is_overdue(&self) -> Result<bool> {
        Ok(self.in_time(self.check())?.is_none())
    }

    fn is_cancelled(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.cancelled())
    }

    pub(crate) fn time_limit(&self) -> Option<Duration> {
        self.time_limit
    }

    /// Whether the time limit has passed, so that a solver should take no further step.
    pub(crate) fn out_of_time(&self) -> bool {
        self.time_limit.is_some_and(|limit| self.started.elapsed() >= limit)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn progress(&self, stage: &'static str, fraction: f64, violation: Option<f64>) {
        if let Some(observer) = self.observer.as_ref().filter(|_| self.reports_progress) {
            let (fraction, elapsed) = (fraction.clamp(0.0, 1.0), self.started.elapsed());
            observer.progress(&Progress { stage, fraction, elapsed, violation });
        }
    }
}
