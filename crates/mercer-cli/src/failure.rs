//! From an error to its message and exit status.

use std::fmt;
use std::io::{self, Write};

use clap::error::{ContextKind, ContextValue, ErrorKind};
use mercer::LearnerKind;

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
    let _ = writeln!(io::stderr(), "error: {}", text::safe_lines(&with_flags(&message)));
    status
}

/// The settings whose flag is not their name in the library after `--`.
const RENAMED: &[(&str, &str)] = &[
    ("n_components", "--components"),
    ("C", "-C"),
    ("coverage", "--interval"),
    ("probability", "--probabilities"),
    ("scaling", "--scale"),
    ("share", "--test"),
    ("treat_as", "--type"),
    ("cross_validate", "`mercer train --folds 5`"),
];
/// The settings other than a learner's parameters whose flag is their name in the library.
const ALIKE: &[&str] = &[
    "classes",
    "drop",
    "folds",
    "grid",
    "groups",
    "intervals",
    "learner",
    "max_rows",
    "metric",
    "ordered",
    "permutations",
    "positive",
    "separator",
    "skip_invalid",
    "target",
    "threshold",
    "time_limit",
];

/// How the command line spells the setting that the library calls `name`.
pub(crate) fn flag(name: &str) -> String {
    let is_parameter = || LearnerKind::ALL.iter().any(|kind| kind.parameter(name).is_some());
    match RENAMED.iter().find(|renamed| renamed.0 == name) {
        Some(renamed) => renamed.1.into(),
        None if ALIKE.contains(&name) || is_parameter() => format!("--{}", name.replace('_', "-")),
        None => name.into(),
    }
}

/// A message of the library, with a flag in place of each setting that it names in backticks.
pub(crate) fn with_flags(message: &str) -> String {
    let names = message.split('`').skip(1).filter(|name| flag(name) != *name);
    names.fold(message.into(), |text, name| text.replace(&format!("`{name}`"), &flag(name)))
}

/// Adds a tip to the error for a flag or command that users of scikit-learn or LIBSVM would expect.
pub(crate) fn with_tip(mut error: clap::Error, command: Option<&str>) -> clap::Error {
    let unknown = match error.kind() {
        ErrorKind::UnknownArgument => error.get(ContextKind::InvalidArg),
        ErrorKind::InvalidSubcommand => error.get(ContextKind::InvalidSubcommand),
        _ => None,
    };
    let Some(ContextValue::String(unknown)) = unknown else { return error };
    let tip = match (command, unknown.as_str()) {
        (Some("auto"), "--intervals") => "auto always learns intervals, so leave this out",
        (Some("auto"), "--probabilities") => "auto always learns probabilities, so leave this out",
        (Some("auto"), "-C" | "-c" | "-k" | "--kernel" | "-l" | "--learner" | "--gamma") => {
            "auto chooses the kernel and its parameters itself; `mercer train` takes yours"
        }
        (Some("train" | "tune"), "-c") => "the regularisation parameter is -C, in upper case",
        (Some("train" | "tune" | "auto"), "--cv") => "--folds sets the number of folds",
        (_, "--gamma" | "-g" | "--sigma" | "--degree" | "-d" | "--coef0") => {
            "a kernel's parameters go in its expression, as in 'rbf(gamma=0.5)' or 'poly(degree=2)' \
             after --kernel"
        }
        (_, "--label" | "--class" | "-y") => "--target names the column to predict",
        (_, "fit") => "`mercer auto` and `mercer train` fit a model",
        (_, "score" | "test") => "`mercer evaluate` scores a model",
        (_, "transform") => "`mercer predict` gives the components of a pca model",
        _ => return error,
    };
    error.remove(ContextKind::SuggestedArg);
    error.remove(ContextKind::SuggestedSubcommand);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let cause = match error.downcast_ref() {
        Some(mercer::Error::Io { cause, .. }) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
