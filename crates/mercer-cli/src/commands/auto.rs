//! `mercer auto`

use anyhow::Result;
use mercer::{AutoClassifier, AutoRegressor, Learner, LearnerKind, Metric, Target};

use super::job::{Addition, JobArgs};
use crate::Session;
use crate::choices::{METRICS, choices};
use crate::training::class_weights;

#[derive(clap::Args)]
#[group(id = "auto")]
pub(crate) struct Args {
    /// The metric of the validation score [default: accuracy for classes, r2 for a number]
    #[arg(long, value_name = "NAME", value_parser = choices(METRICS, str::parse::<Metric>))]
    metric: Option<Metric>,
    /// `balanced`, or LABEL=WEIGHT pairs with commas between
    #[arg(long, value_name = "WEIGHTS", allow_hyphen_values = true)]
    class_weight: Option<String>,
    #[command(flatten)]
    job: JobArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let job = args.job.start(Some(LearnerKind::Auto), None, None, true, session)?;
    let learner: Learner = match job.train.target() {
        Target::Classes(_) => AutoClassifier::new().into(),
        _ => AutoRegressor::new().into(),
    };
    let folds = args.job.folds.map(|count| job.train.folds(count, session.seed)).transpose()?;
    let mut learner =
        learner.with_options(session.options(false)).with_validation(args.metric, folds);
    if let Some(text) = &args.class_weight {
        learner = learner.with_parameter("class_weight", class_weights(text, &job.train)?)?;
    }
    args.job.finish(job, learner, Addition::default(), session)
}
