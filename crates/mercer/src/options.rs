//! What a fit may spend, and who watches it.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// Settings that every learner takes, and that leave the problem to be solved as it is.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(crate) memory: Option<usize>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) seed: u64,
    pub(crate) observer: Option<Arc<dyn Observer>>,
}

impl Options {
    /// A quarter of the machine's memory, no time limit, seed 0 and no observer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Bounds the kernel values that a fit keeps. A small budget slows a fit and never fails it.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Ends the fit after this long, with the best model so far and [`Status::TimeLimit`].
    ///
    /// [`Status::TimeLimit`]: crate::Status::TimeLimit
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Seeds whatever is drawn at random: folds, landmarks and the order of rows.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Reports progress to `observer`, which may also cancel the fit.
    pub fn observer(mut self, observer: Arc<dyn Observer>) -> Self {
        self.observer = Some(observer);
        self
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("memory", &self.memory)
            .field("time_limit", &self.time_limit)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

/// Watches a fit. Both methods are called often and from any thread, so keep them quick.
pub trait Observer: Send + Sync {
    /// Receives the state of the fit.
    fn progress(&self, _progress: &Progress) {}

    /// Ends the fit with [`Error::Cancelled`](crate::Error::Cancelled) by returning true.
    fn cancelled(&self) -> bool {
        false
    }
}

/// How far a fit has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, such as `"training"`.
    pub stage: &'static str,
    /// An estimate of the share of this stage that is done, from 0 to 1.
    pub fraction: f64,
    /// The time since the fit began.
    pub elapsed: Duration,
    /// The solver's distance from the optimum, which has to reach `tol`.
    pub violation: Option<f64>,
}

impl Progress {
    /// Whether the fit has run long enough to judge its pace, and at that pace will take hours.
    #[doc(hidden)]
    pub fn looks_like_hours(&self) -> bool {
        const SETTLING_TIME: Duration = Duration::from_secs(20);
        const TWO_HOURS: Duration = Duration::from_secs(7200);
        self.elapsed >= SETTLING_TIME && self.elapsed.div_duration_f64(TWO_HOURS) > self.fraction
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_settled_slow_pace_looks_like_hours() {
        let is_slow = |seconds, fraction| {
            let elapsed = Duration::from_secs(seconds);
            Progress { stage: "training", fraction, elapsed, violation: None }.looks_like_hours()
        };
        assert_eq!([is_slow(1, 0.0), is_slow(60, 0.1), is_slow(60, 0.001)], [false, false, true]);
    }
}
