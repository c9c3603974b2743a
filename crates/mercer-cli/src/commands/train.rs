//! `mercer train`

use anyhow::Result;
use mercer::{Dataset, Scaling};

use super::job::{Addition, Job, JobArgs};
use crate::failure::with_flags;
use crate::training::LearnerArgs;
use crate::{Session, tuning};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    pub(super) job: JobArgs,
    #[command(flatten)]
    pub(super) learning: LearnerArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    // A LIBSVM file has usually been through svm-scale already.
    let job = args.start(Some(Scaling::None), false, session)?;
    let options = session.options(args.learning.could_use_landmarks(&job.train));
    let learner = args.learning.learner(&job.train, options)?;
    let addition = match args.job.folds {
        Some(count) => args.cross_validate(&job.train, count, session)?,
        None => Addition::default(),
    };
    args.job.finish(job, learner, addition, session)
}

impl Args {
    /// As [`JobArgs::start`], for the learner and the kernel of the flags.
    pub(super) fn start(
        &self,
        libsvm_scaling: Option<Scaling>,
        validates: bool,
        session: &Session,
    ) -> Result<Job> {
        self.job.start(
            self.learning.learner,
            self.learning.kernel()?,
            libsvm_scaling,
            validates,
            session,
        )
    }

    fn cross_validate(&self, train: &Dataset, count: usize, session: &Session) -> Result<Addition> {
        let learner = self.learning.learner(train, session.options(false))?;
        let validation =
            train.cross_validate(learner.clone(), &train.folds(count, session.seed)?)?;
        if let Some(advice) = learner.advice(validation.status()) {
            session.warn(format_args!("on some folds, {}", with_flags(&advice)));
        }
        let mut line = tuning::folds::line(&validation, count);
        line.extend(self.job.has_threshold().then_some(", without the threshold"));
        Ok(Addition {
            preface: String::new(),
            lines: vec![("folds", line)],
            json: Some(("cross_validation", tuning::folds::json(&validation, count))),
        })
    }
}
