//! The commands, one to a file.

mod completions;

use anyhow::Result;

use crate::Session;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Print a script that completes mercer's commands and flags in a shell
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        let _ = session;
        match self {
            Self::Completions(args) => completions::run(args),
        }
    }
}
