//! `mercer auto`

use anyhow::Result;
use mercer::{AutoClassifier, AutoRegressor, Learner, LearnerKind, Metric, Target};

use crate::choices::{METRICS, choices};
use crate::session::Session;
use crate::training::{Addition, JobArgs, Request, class_weights};

#[derive(clap::Args)]
#[group(id = "auto")]
pub(crate) struct Args {
    /// The metric of the validation score [default: accuracy for classes, r2 for regression]
    #[arg(long, value_name = "NAME", value_parser = choices(METRICS, str::parse::<Metric>))]
    metric: Option<Metric>,
    /// Class weights: `balanced`, or pairs such as yes=5,no=1
    #[arg(long, value_name = "WEIGHTS", allow_hyphen_values = true)]
    class_weight: Option<String>,
    #[command(flatten)]
    job: JobArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let request =
        Request { learner: Some(LearnerKind::Auto), validates: true, ..Request::default() };
    let job = args.job.start(request, session)?;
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
