//! What can go wrong, worded for the person who has to put it right.

use std::fmt::Display;

/// The result of anything in mercer that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. The message names the place and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is outside its range.
    #[error("{name} {problem}")]
    #[non_exhaustive]
    Parameter {
        /// The parameter, by its Python name.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// The samples, labels or weights cannot be used.
    #[error("{0}")]
    Data(String),
    /// A kernel expression does not parse, or the kernel does not suit the data.
    #[error("{0}")]
    Kernel(String),
    /// A hard margin was asked for, and no boundary separates the classes.
    #[error("{0}")]
    NotSeparable(String),
    /// A model file is damaged, or was written by a later release.
    #[error("{0}")]
    ModelFile(String),
    /// The model or kernel does not offer what was asked for.
    #[error("{0}")]
    Unsupported(String),
    /// The work needs more memory than the machine has.
    #[error("{0}")]
    TooLarge(String),
    /// The time limit came before there was any result to give.
    #[error("{0}")]
    TimeLimit(String),
    /// A file could not be read or written.
    #[error("{context}: {cause}")]
    #[non_exhaustive]
    Io {
        /// What was being done, and to which file.
        context: String,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// The user's own kernel or feature map failed.
    #[error("{0}")]
    Callback(Box<dyn std::error::Error + Send + Sync>),
    /// The [`Observer`](crate::Observer) asked to stop.
    #[error("interrupted")]
    Cancelled,
}

/// A failure that a caller must tell from others of its [`Error`] variant, as the Python package
/// does to raise what scikit-learn would. The variants are public and cannot gain a field for it,
/// so each message is built around its fault's words, which stand only here.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// ν is too large for the sizes of the classes.
    InfeasibleNu,
    /// A component's eigenvalue is negative.
    NegativeEigenvalue,
    /// A Gaussian process's matrix cannot be factorised.
    NotPositiveDefinite,
    /// The variance of the values overflows.
    ValuesTooLarge,
}

impl Fault {
    const ALL: [Self; 4] = [
        Self::InfeasibleNu,
        Self::NegativeEigenvalue,
        Self::NotPositiveDefinite,
        Self::ValuesTooLarge,
    ];

    /// The fault that `error` reports, if it is one of these.
    pub fn of(error: &Error) -> Option<Self> {
        let message = error.to_string();
        Self::ALL.into_iter().find(|fault| message.contains(fault.words()))
    }

    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::InfeasibleNu => "the largest feasible nu",
            Self::NegativeEigenvalue => "would have a negative variance",
            Self::NotPositiveDefinite => "on these rows is not positive definite",
            Self::ValuesTooLarge => "the values are too large to choose gamma",
        }
    }
}

impl Error {
    /// Reads as "`context`: `cause`".
    #[doc(hidden)]
    pub fn io(context: impl Into<String>, cause: std::io::Error) -> Self {
        Self::Io { context: context.into(), cause }
    }

    /// Reads as "`name` must be `expected`, not `found`".
    pub(crate) fn parameter(name: &'static str, expected: &str, found: impl Display) -> Self {
        let problem = format!("must be {expected}, not {found}");
        Self::Parameter { name, problem }
    }

    /// Reads as "`task`: `self`", if this is of a kind that holds only a message.
    pub(crate) fn within(mut self, task: &str) -> Self {
        if let Self::Data(message)
        | Self::Kernel(message)
        | Self::NotSeparable(message)
        | Self::Unsupported(message)
        | Self::TooLarge(message) = &mut self
        {
            *message = format!("{task}: {message}");
        }
        self
    }
}

pub(crate) fn require_positive(name: &'static str, value: f64) -> Result<()> {
    let valid = value > 0.0 && value.is_finite();
    valid.then_some(()).ok_or_else(|| Error::parameter(name, "a finite number above 0", value))
}

pub(crate) fn require_non_negative(name: &'static str, value: f64) -> Result<()> {
    let valid = value >= 0.0 && value.is_finite();
    valid.then_some(()).ok_or_else(|| Error::parameter(name, "a finite number, 0 or more", value))
}
