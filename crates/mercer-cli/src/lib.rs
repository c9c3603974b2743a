//! The mercer command.
//!
//! Each command is one file in `commands`, with an `Args` and a `run`. Results go to standard
//! output, and progress, notices and errors to standard error.
//!
//! The command is the public interface. This library serves the Python package and the tests, and
//! may change in any release.

mod choices;
mod commands;
mod failure;
mod files;
mod input;
mod interrupt;
mod model;
mod output;
mod progress;
mod reading;
mod records;
mod report;
mod session;
mod text;
mod training;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use commands::Command;
use session::Session;

const EXAMPLES: &str = "\
Examples:
  mercer auto flowers.csv --target species --test 0.2 -o flowers.mercer
  mercer predict flowers.mercer new.csv -o predictions.csv
  mercer explain flowers.mercer flowers.csv

`mercer COMMAND --help` lists a command's options, with examples.";

/// Fast kernel methods: support vector machines, Gaussian processes and their relatives.
#[derive(Parser)]
#[command(name = "mercer", bin_name = "mercer", version, max_term_width = 100)]
#[command(after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    session: Session,
}

/// Every command and flag.
pub fn definition() -> clap::Command {
    Cli::command()
}

/// Runs the command line `args`, which begins with the program's name, and gives the exit status:
/// 0 done, 1 failed, 2 wrong usage, 130 interrupted.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let args = commands::through_link(args);
    let Cli { command, session } = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(help_or_error) => {
            let help_or_error =
                failure::with_tip(help_or_error, args.get(1).and_then(|word| word.to_str()));
            // Printing fails only if nobody is reading.
            let _ = help_or_error.print();
            return if help_or_error.use_stderr() { failure::USAGE } else { 0 };
        }
    };
    interrupt::watch(progress::clear);
    let outcome = session.run(|| command.run(&session));
    progress::clear();
    failure::exit_status(outcome)
}
