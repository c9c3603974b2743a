//! The clock, budget and observer of one fit, shared by all its threads.

use std::time::Instant;

use crate::learner::remote::Remote;
use crate::{Error, Options, Progress, Result, memory};

#[derive(Clone)]
pub(crate) struct Control {
    options: Options,
    started: Instant,
    reports_progress: bool,
    /// The bytes of kernel values that this part of the fit may keep.
    pub(crate) memory: usize,
}

impl Control {
    pub(crate) fn start(options: &Options) -> Self {
        let memory = options.memory.unwrap_or_else(memory::default_budget).min(memory::total());
        Self { options: options.clone(), started: Instant::now(), reports_progress: true, memory }
    }

    /// The control for one of many problems, whose caller reports the progress of them all.
    pub(crate) fn part(&self, memory: usize) -> Self {
        Self { memory, reports_progress: false, ..self.clone() }
    }

    /// Fails if the fit was cancelled. Long work calls this several times a second.
    pub(crate) fn check(&self) -> Result<()> {
        match &self.options.observer {
            Some(observer) if observer.cancelled() => Err(Error::Cancelled),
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

    pub(crate) fn remote(&self) -> Option<&Remote> {
        self.options.remote.as_ref()
    }

    pub(crate) fn progress(&self, stage: &'static str, fraction: f64, violation: Option<f64>) {
        if let Some(observer) = self.options.observer.as_ref().filter(|_| self.reports_progress) {
            let (fraction, elapsed) = (fraction.clamp(0.0, 1.0), self.started.elapsed());
            observer.progress(&Progress { stage, fraction, elapsed, violation });
        }
    }
}
