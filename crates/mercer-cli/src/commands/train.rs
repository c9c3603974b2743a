//! `mercer train`

use anyhow::Result;
use mercer::{Dataset, Scaling};

use crate::report::folds;
use crate::session::Session;
use crate::training::{Addition, JobArgs, LearnerArgs, Request};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    pub(super) job: JobArgs,
    #[command(flatten)]
    pub(super) learning: LearnerArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    // A LIBSVM file has usually been through svm-scale already.
    let request = Request { libsvm_scaling: Some(Scaling::None), ..args.request()? };
    let job = args.job.start(request, session)?;
    let options = session.options(args.learning.could_use_landmarks(&job.train));
    let learner = args.learning.learner(&job.train, options)?;
    let addition = match args.job.folds {
        Some(count) => args.cross_validate(&job.train, count, session)?,
        None => Addition::default(),
    };
    args.job.finish(job, learner, addition, session)
}

impl Args {
    /// What the flags ask for.
    pub(super) fn request(&self) -> Result<Request> {
        let LearnerArgs { learner, intervals, probabilities, .. } = self.learning;
        Ok(Request {
            learner,
            kernel: self.learning.kernel()?,
            intervals,
            probabilities,
            ..Request::default()
        })
    }

    fn cross_validate(&self, train: &Dataset, count: usize, session: &Session) -> Result<Addition> {
        let learner = self.learning.learner(train, session.options(false))?;
        let validation =
            train.cross_validate(learner.clone(), &train.folds(count, session.seed)?)?;
        if let Some(advice) = learner.advice(validation.status()) {
            session.warn(format_args!("on some folds, {advice}"));
        }
        let mut line = folds::line(&validation, count);
        line.extend(self.job.threshold.map(|_| ", without the threshold"));
        Ok(Addition {
            preface: String::new(),
            lines: vec![("folds", line)],
            json: Some(("cross_validation", folds::json(&validation, count))),
        })
    }
}
