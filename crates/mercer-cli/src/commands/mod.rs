//! The commands, one to a file.

mod completions;
mod evaluate;
mod inspect;
mod plot;
mod predict;

use anyhow::Result;

use crate::Session;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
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
            Self::Predict(args) => predict::run(args, session),
            Self::Evaluate(args) => evaluate::run(args, session),
            Self::Inspect(args) => inspect::run(args, session),
            Self::Plot(args) => plot::run(args, session),
            Self::Completions(args) => completions::run(args),
        }
    }
}
