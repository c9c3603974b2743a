//! The commands, one to a file.

mod completions;
mod evaluate;
mod inspect;
mod plot;
mod predict;
mod train;

use anyhow::Result;

use crate::Session;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Train a model on a table, a LIBSVM file or sequences
    Train(Box<train::Args>),
    /// Write a model's prediction for each row, as CSV
    Predict(predict::Args),
    /// Score a model on rows whose true values are known
    Evaluate(evaluate::Args),
    /// Describe a model and, given data, each row's margin and slack
    Inspect(inspect::Args),
    /// Draw a model, as SVG or PNG
    Plot(plot::Args),
    /// Print a script that completes mercer's commands and flags in a shell
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Train(args) => train::run(*args, session),
            Self::Predict(args) => predict::run(args, session),
            Self::Evaluate(args) => evaluate::run(args, session),
            Self::Inspect(args) => inspect::run(args, session),
            Self::Plot(args) => plot::run(args, session),
            Self::Completions(args) => completions::run(args),
        }
    }
}
