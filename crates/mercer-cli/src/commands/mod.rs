//! The commands, one to a file.

mod auto;
mod compare;
mod completions;
mod evaluate;
mod explain;
mod export;
mod inspect;
mod kernel;
mod plot;
mod predict;
mod svm;
mod train;
mod tune;

use anyhow::Result;

pub(crate) use svm::through_link;

use crate::session::Session;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Learn a model from a raw table, with no parameters to tune; start here
    #[command(
        after_help = "Examples:\n  mercer auto flowers.csv --target species --test 0.2 -o flowers.mercer\n  \
        mercer auto houses.csv --target price --time-limit 5m -o houses.mercer"
    )]
    Auto(Box<auto::Args>),
    /// Train a model with the learner, kernel and parameters that you choose
    #[command(
        after_help = "Examples:\n  mercer train flowers.csv --target species --test 0.2 -o flowers.mercer\n  \
        mercer train houses.csv --target price --kernel 'rbf(gamma=0.1)' -C 10 --folds 5\n  \
        mercer train bound=pos.fa free=neg.fa -o dna.mercer"
    )]
    Train(Box<train::Args>),
    /// Search for the best parameters by cross-validation, and train with them
    #[command(
        after_help = "Examples:\n  mercer tune flowers.csv --target species -o flowers.mercer\n  \
        mercer tune flowers.csv --grid C=1,10,100 --grid gamma=0.01,0.1 --metric f1"
    )]
    Tune(Box<tune::Args>),
    /// Write a model's prediction for each row, as CSV
    #[command(
        after_help = "Examples:\n  mercer predict flowers.mercer new.csv --probabilities --keep id -o predictions.csv\n  \
        mercer predict houses.mercer new.csv --interval 0.9"
    )]
    Predict(predict::Args),
    /// Score a model on rows whose true values are known
    #[command(after_help = "Examples:\n  mercer evaluate flowers.mercer test.csv\n  \
        mercer evaluate houses.mercer test.csv --interval 0.9 --json")]
    Evaluate(evaluate::Args),
    /// Describe a model and, given data, each row's margin and slack
    #[command(after_help = "Examples:\n  mercer inspect flowers.mercer\n  \
        mercer inspect flowers.mercer flowers.csv -o margins.csv")]
    Inspect(inspect::Args),
    /// Show which columns, words and training rows drive the predictions
    #[command(after_help = "Examples:\n  mercer explain flowers.mercer flowers.csv\n  \
        mercer explain flowers.mercer flowers.csv --row 7")]
    Explain(explain::Args),
    /// Draw a decision boundary, ROC curve or other picture, as SVG or PNG
    #[command(
        after_help = "Examples:\n  mercer plot flowers.mercer flowers.csv -o boundary.png\n  \
        mercer plot flowers.mercer test.csv --kind roc -o roc.svg"
    )]
    Plot(plot::Args),
    /// Test whether new data has drifted from the old, and in which columns
    #[command(after_help = "Examples:\n  mercer compare last_year.csv this_year.csv\n  \
        mercer compare last_year.csv this_year.csv --drop date --json")]
    Compare(compare::Args),
    /// Compute a kernel matrix or explicit features, or check that a kernel is valid
    #[command(after_help = "Examples:\n  mercer kernel gram 'rbf(gamma=0.5)' points.csv\n  \
        mercer kernel features 'poly(degree=2)' points.csv\n  \
        mercer kernel check 'sigmoid()' points.csv")]
    Kernel(kernel::Args),
    /// Write a model as ONNX or in LIBSVM's format
    #[command(after_help = "Examples:\n  mercer export flowers.mercer -o flowers.onnx\n  \
        mercer export heart.mercer --to libsvm --ranges heart.range -o heart.model")]
    Export(export::Args),
    /// Replace LIBSVM's svm-train, with the same flags, files and output
    SvmTrain(svm::Args),
    /// Replace LIBSVM's svm-predict
    SvmPredict(svm::Args),
    /// Replace LIBSVM's svm-scale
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
