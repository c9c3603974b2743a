//! `mercer evaluate`

use anyhow::Result;

use crate::evaluation::Evaluation;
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
    let evaluation = Evaluation::of(&model, input)?;
    if session.json {
        output::print_json(&evaluation.json())
    } else {
        output::print(evaluation.report())
    }
}
