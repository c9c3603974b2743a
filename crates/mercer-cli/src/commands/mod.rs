//! The commands, one to a file.

mod auto;
mod compare;
mod completions;
mod evaluate;
mod explain;
mod export;
mod inspect;
mod job;
mod kernel;
mod plot;
mod predict;
mod svm;
mod train;
mod tune;

use anyhow::Result;

pub(crate) use svm::through_link;

use crate::Session;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Learn the best model of a table, kernel and all, with no settings
    Auto(Box<auto::Args>),
    /// Train a model on a table, a LIBSVM file, sequences, series or graphs
    Train(Box<train::Args>),
    /// Search for the best settings by cross-validation, and train with them
    Tune(Box<tune::Args>),
    /// Write a model's prediction for each row, as CSV
    Predict(predict::Args),
    /// Score a model on rows whose true values are known
    Evaluate(evaluate::Args),
    /// Describe a model and, given data, each row's margin and slack
    Inspect(inspect::Args),
    /// Show which columns, training rows and letters make a prediction
    Explain(explain::Args),
    /// Draw a model, as SVG or PNG
    Plot(plot::Args),
    /// Test whether new data has drifted from the old, and in which columns
    Compare(compare::Args),
    /// Compute a kernel's Gram matrix or features, or check that it is valid
    Kernel(kernel::Args),
    /// Write a model as ONNX or in LIBSVM's format
    Export(export::Args),
    /// LIBSVM's svm-train, with its flags, files and output
    SvmTrain(svm::Args),
    /// LIBSVM's svm-predict
    SvmPredict(svm::Args),
    /// LIBSVM's svm-scale
    SvmScale(svm::Args),
    /// Print a script that completes mercer's commands and flags in a shell
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Auto(args) => auto::run(*args, session),
            Self::Train(args) => train::run(*args, session),
            Self::Tune(args) => tune::run(*args, session),
            Self::Predict(args) => predict::run(args, session),
            Self::Evaluate(args) => evaluate::run(args, session),
            Self::Inspect(args) => inspect::run(args, session),
            Self::Plot(args) => plot::run(args, session),
            Self::Export(args) => export::run(args, session),
            Self::SvmTrain(args) => svm::train::run(args, session),
            Self::SvmPredict(args) => svm::predict::run(args, session),
            Self::SvmScale(args) => svm::scale::run(args, session),
            Self::Explain(args) => explain::run(args, session),
            Self::Compare(args) => compare::run(args, session),
            Self::Kernel(args) => kernel::run(args, session),
            Self::Completions(args) => completions::run(args),
        }
    }
}
