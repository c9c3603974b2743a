//! `mercer completions`

use anyhow::Result;

use crate::{definition, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: Args) -> Result<()> {
    // The generator panics when a write fails, as it does on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut definition(), "mercer", &mut script);
    output::write(None, |out| Ok(out.write_all(&script)?))
}
