//! The flags that every command takes.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use mercer::internal::{allowed_threads, with_threads_watched};
use mercer::{Model, Options};

use crate::{failure, progress, text};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Common options", next_display_order = 900)]
pub(crate) struct Session {
    /// How many threads to use [default: one for each core, or OMP_NUM_THREADS if that is less]
    #[arg(long, global = true, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub(crate) threads: usize,
    /// Memory for cached kernel values, such as 500M or 4G; a bare number means MB [default: a
    /// quarter of the machine's memory]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    pub(crate) memory: Option<usize>,
    /// Stop after this long, such as 90s, 5m or 2h, and keep the best model so far
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_time)]
    pub(crate) time_limit: Option<Duration>,
    /// The random seed, for splits, folds and landmarks
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
    /// Hide the progress bar and notes, but not warnings
    #[arg(long, short, global = true)]
    pub(crate) quiet: bool,
    /// Write the result as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

impl Session {
    /// Runs a command on the threads allowed, where Ctrl-C cancels whatever the library is doing.
    pub(crate) fn run(
        &self,
        command: impl FnOnce() -> anyhow::Result<()> + Send,
    ) -> anyhow::Result<()> {
        let threads = if self.threads == 0 { allowed_threads() } else { self.threads };
        with_threads_watched(
            threads,
            Arc::new(progress::Display::new(true, false)),
            command,
            || (),
        )?
    }

    /// The budget, seed, progress bar and Ctrl-C of a fit. If it looks like taking hours and
    /// `suggest_landmarks` is set, a notice names `--landmarks`.
    pub(crate) fn options(&self, suggest_landmarks: bool) -> Options {
        let display = progress::Display::new(self.quiet, suggest_landmarks);
        let mut options = Options::new().seed(self.seed).observer(Arc::new(display));
        if let Some(bytes) = self.memory {
            options = options.memory(bytes);
        }
        if let Some(limit) = self.time_limit {
            options = options.time_limit(limit);
        }
        options
    }

    /// Tells the user what was done with their data, unless `--quiet`.
    pub(crate) fn notice(&self, message: impl Display) {
        if !self.quiet {
            say("note", message);
        }
    }

    pub(crate) fn notices(&self, messages: impl IntoIterator<Item = impl Display>) {
        messages.into_iter().for_each(|message| self.notice(message));
    }

    /// Tells the user that the result may not be what they want, even with `--quiet`.
    pub(crate) fn warn(&self, message: impl Display) {
        say("warning", message);
    }

    /// Passes on the warnings of a fit, and says what to change if it did not converge.
    pub(crate) fn warn_about(&self, model: &Model) {
        model.notices().iter().for_each(|notice| self.warn(notice));
        if let Some(advice) = model.advice() {
            self.warn(advice);
        }
    }
}

fn say(level: &str, message: impl Display) {
    let message = failure::with_flags(&message.to_string());
    progress::say(&format!("{level}: {}", text::safe(&message)));
}

/// A number above 0 times the factor of the unit that follows it.
fn with_unit(text: &str, factor: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let value = number.trim().parse::<f64>().ok()? * factor(&text[number.len()..].to_lowercase())?;
    (value > 0.0 && value.is_finite()).then_some(value)
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let bytes = with_unit(text, |unit| match unit {
        "b" => Some(1.0),
        "k" | "kb" | "kib" => Some(1024.0),
        "" | "m" | "mb" | "mib" => Some(1024f64.powi(2)),
        "g" | "gb" | "gib" => Some(1024f64.powi(3)),
        "t" | "tb" | "tib" => Some(1024f64.powi(4)),
        _ => None,
    });
    bytes.map(|bytes| bytes as usize).ok_or("give a size above 0, such as 500M or 4G")
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let seconds = with_unit(text, |unit| match unit {
        "ms" => Some(0.001),
        "" | "s" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    });
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("give a time above 0, such as 90, 5m or 2h")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_times_take_units() {
        assert_eq!(parse_size("200"), Ok(200 << 20));
        assert_eq!(parse_size("1.5 GB"), Ok(3 << 29));
        assert_eq!(parse_time("1e-3"), Ok(Duration::from_millis(1)));
        assert_eq!(parse_time("2h"), Ok(Duration::from_secs(7200)));
        for bad in ["", "0", "-1", "inf", "nan", "3 parsecs", "1e300é"] {
            assert!(parse_size(bad).is_err() && parse_time(bad).is_err(), "{bad}");
        }
    }
}
