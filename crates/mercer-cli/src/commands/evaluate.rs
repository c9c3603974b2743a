//! `mercer evaluate`

use anyhow::Result;

use crate::evaluation::Results;
use crate::input::{Input, InputArgs, Labelled, ModelArg};
use crate::{Session, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArg,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let model = args.model.load()?;
    let input = Input::open(&model, &args.input, Labelled::Yes, session)?;
    let results = Results::of(&model, input)?;
    if session.json { output::print_json(&results.json()) } else { output::print(results.report()) }
}
