//! From an error to its message and exit status.

use std::fmt;
use std::io::{self, Write};

use crate::text;

const FAILED: u8 = 1;
pub(crate) const USAGE: u8 = 2;
pub(crate) const INTERRUPTED: u8 = 130;

/// The flags cannot be right, whatever the files hold.
#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// An error that ends the command with exit status 2.
pub(crate) fn usage(message: impl Into<String>) -> anyhow::Error {
    Usage(message.into()).into()
}

/// Prints the error, if there is one and someone to read it.
pub(crate) fn exit_status(outcome: anyhow::Result<()>) -> u8 {
    let Err(error) = outcome else { return 0 };
    if error.chain().any(is_closed_pipe) {
        // The reader, such as `head`, has all that it wants.
        return 0;
    }
    let (status, message) = match error.downcast_ref() {
        Some(mercer::Error::Cancelled) => (INTERRUPTED, "interrupted".into()),
        Some(mercer::Error::Parameter { name, problem, .. }) => {
            (USAGE, format!("{} {problem}", flag(name)))
        }
        _ => (if error.is::<Usage>() { USAGE } else { FAILED }, format!("{error:#}")),
    };
    let _ = writeln!(io::stderr(), "error: {}", text::safe_lines(&message));
    status
}

/// How the command line spells the parameter that Python calls `name`.
pub(crate) fn flag(name: &str) -> String {
    match name {
        "C" => "-C".into(),
        "probability" => "--probabilities".into(),
        "alpha" | "class_weight" | "epsilon" | "landmarks" | "learner" | "loss" | "max_iter"
        | "average" | "fit_intercept" | "shuffle" | "nu" | "penalty" | "positive" | "tol" => {
            format!("--{}", name.replace('_', "-"))
        }
        _ => name.into(),
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let cause = match error.downcast_ref() {
        Some(mercer::Error::Io { cause, .. }) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
