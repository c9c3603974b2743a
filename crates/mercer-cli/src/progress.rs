//! The progress bar, which only a terminal shows.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mercer::{Observer, Progress};

use crate::interrupt;

/// Work that ends sooner than this shows no bar.
const QUIET_START: Duration = Duration::from_millis(300);
const STEPS: u64 = 1000;

/// There is one standard error, so there is one bar.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn bar() -> MutexGuard<'static, Option<ProgressBar>> {
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the bar off the screen, until there is more progress to show.
pub(crate) fn clear() {
    if let Some(bar) = bar().take() {
        bar.finish_and_clear();
    }
}

/// Writes a line to standard error, above the bar.
pub(crate) fn say(line: &str) {
    let write = || drop(writeln!(io::stderr(), "{line}"));
    match &*bar() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

/// Shows a fit's progress, and cancels it on Ctrl-C.
pub(crate) struct Display {
    shows_bar: bool,
    may_suggest_landmarks: AtomicBool,
}

impl Display {
    pub(crate) fn new(quiet: bool, suggest_landmarks: bool) -> Self {
        Self {
            shows_bar: !quiet && io::stderr().is_terminal(),
            may_suggest_landmarks: AtomicBool::new(!quiet && suggest_landmarks),
        }
    }
}

impl Observer for Display {
    fn progress(&self, progress: &Progress) {
        if progress.looks_like_hours() && self.may_suggest_landmarks.swap(false, Ordering::Relaxed)
        {
            say("note: at this pace the exact fit will take hours; --landmarks 2000 gives an \
                 approximate one far sooner, and --time-limit keeps the best model so far");
        }
        if self.shows_bar && progress.elapsed >= QUIET_START {
            let mut bar = bar();
            let bar = bar.get_or_insert_with(|| new_bar(progress.elapsed));
            bar.set_prefix(progress.stage);
            bar.set_position((progress.fraction * STEPS as f64) as u64);
            bar.set_message(
                progress.violation.map_or(String::new(), |v| format!("violation {v:.1e}")),
            );
        }
    }

    fn cancelled(&self) -> bool {
        interrupt::requested()
    }
}

fn new_bar(elapsed: Duration) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:30}] {percent:>3}% {elapsed} {msg}");
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar = ProgressBar::new(STEPS).with_style(style).with_elapsed(elapsed);
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}
