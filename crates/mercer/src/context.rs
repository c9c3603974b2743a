//! The clock, budget and observer of one fit, shared by all its threads.

use std::time::Instant;

use crate::{Error, Options, Progress, Result, memory};

/// About a quarter of a second's work for one core.
const CYCLES_BETWEEN_CHECKS: f64 = 1e9;

#[derive(Clone)]
pub(crate) struct Context {
    options: Options,
    started: Instant,
    reports_progress: bool,
    fails_when_late: bool,
    /// The bytes of kernel values that this part of the fit may keep.
    pub(crate) memory: usize,
}

impl Context {
    pub(crate) fn start(options: &Options) -> Self {
        let memory = options.memory.unwrap_or_else(memory::default_budget).min(memory::total());
        let (options, started) = (options.clone(), Instant::now());
        Self { options, started, reports_progress: true, fails_when_late: false, memory }
    }

    /// The context for one of many problems, whose caller reports the progress of them all.
    pub(crate) fn part(&self, memory: usize) -> Self {
        Self { memory, reports_progress: false, ..self.clone() }
    }

    /// The context for work that is of no use unless it is finished, and that the time limit
    /// therefore cancels.
    pub(crate) fn all_or_nothing(&self) -> Self {
        Self { fails_when_late: true, ..self.clone() }
    }

    /// How many items of `cycles` each may be worked through between two checks.
    pub(crate) fn between_checks(cycles: f64) -> usize {
        (CYCLES_BETWEEN_CHECKS / cycles) as usize
    }

    /// Fails if the fit was cancelled. Long work calls this several times a second.
    pub(crate) fn check(&self) -> Result<()> {
        match &self.options.observer {
            Some(observer) if observer.cancelled() => Err(Error::Cancelled),
            _ if self.fails_when_late && self.out_of_time() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    pub(crate) fn out_of_time(&self) -> bool {
        self.options.time_limit.is_some_and(|limit| self.started.elapsed() >= limit)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    pub(crate) fn seed(&self) -> u64 {
        self.options.seed
    }

    pub(crate) fn progress(&self, stage: &'static str, fraction: f64, violation: Option<f64>) {
        if let Some(observer) = self.options.observer.as_ref().filter(|_| self.reports_progress) {
            let (fraction, elapsed) = (fraction.clamp(0.0, 1.0), self.started.elapsed());
            observer.progress(&Progress { stage, fraction, elapsed, violation });
        }
    }
}
