//! `mercer evaluate`

use anyhow::Result;
use mercer::Evaluation;

use crate::input::{Input, InputArgs, Labelled};
use crate::model::{AskedDecisions, ModelArg};
use crate::output;
use crate::report::evaluation::Results;
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArg,
    #[command(flatten)]
    asked: AskedDecisions,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let model = args.asked.load(&args.model)?;
    let evaluation = args
        .asked
        .interval
        .into_iter()
        .try_fold(Results::start(&model), Evaluation::with_intervals)?;
    let input = Input::open(&model, &args.input, Labelled::Yes, session)?;
    let results = Results::of(&model, evaluation, input)?;
    if session.json { output::print_json(&results.json()) } else { output::print(results.report()) }
}
