//! `mercer tune`

use std::path::PathBuf;

use anyhow::Result;
use mercer::{Metric, Scores, Status, Tuner, Tuning};

use super::train;
use crate::choices::{METRICS, choices};
use crate::failure::{flag, usage};
use crate::report::evaluation::shown;
use crate::report::search;
use crate::session::Session;
use crate::text::{counted, rounded};
use crate::training::{Addition, GridAxis, Request};

#[derive(clap::Args)]
#[group(id = "tune")]
pub(crate) struct Args {
    /// The values to try for one parameter, such as C=1,10,100; may be repeated [default: search C
    /// and gamma, from coarse to fine]
    ///
    /// In a sum of kernels, k1.gamma and k2.gamma name each term's gamma. class_weight=1,3 tries
    /// weights for the positive class, and class_weight=none,balanced tries both of those.
    #[arg(long, value_name = "NAME=VALUES")]
    grid: Vec<GridAxis>,
    /// The metric to optimise [default: accuracy for classes, r2 for regression]
    #[arg(long, value_name = "NAME", value_parser = choices(METRICS, str::parse::<Metric>))]
    metric: Option<Metric>,
    /// Draw the scores as a heat map, in SVG or PNG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    training: train::Args,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let training = &args.training;
    args.plot.iter().try_for_each(|path| training.job.check_picture(path))?;
    let job = training.job.start(Request { validates: true, ..training.request()? }, session)?;
    let count = training.job.folds.unwrap_or_else(|| job.train.usual_folds());
    let given = training.learning.parameters(&job.train)?;
    let learner = training.learning.learner(&job.train, session.options(false))?;

    let has_target = learner.about().task.needs_target();
    let mut tuner = Tuner::new(learner);
    // Without a target there are no folds, and the tuner says why it cannot go on.
    if has_target {
        tuner = tuner.folds(job.train.folds(count, session.seed)?);
    }
    if let Some(metric) = args.metric {
        tuner = tuner.metric(metric);
    }
    for GridAxis { name, values } in args.grid {
        if given.contains_key(&name) {
            let flag = flag(&name);
            return Err(usage(format!(
                "--grid names {name}, which {flag} fixes; leave one of them out"
            )));
        }
        tuner = tuner.grid(name, values);
    }
    let tuning = tuner.tune(&job.train)?;
    warn_about(&tuning, session);
    training.job.finish(job, tuning.learner(), addition(&tuning, count), session)?;
    args.plot.iter().try_for_each(|path| Ok(search::picture(&tuning)?.save(path)?))
}

fn addition(tuning: &Tuning, folds: usize) -> Addition {
    let (metric, best) = (tuning.metric(), tuning.best());
    let deviation = best.scores().map_or(f64::NAN, Scores::deviation);
    let score = format!("{metric} {} ± {}", shown(metric, best.mean()), shown(metric, deviation));
    let (tried, seconds) =
        (counted(tuning.candidates().len(), "setting"), rounded(tuning.seconds(), 2));
    Addition {
        preface: format!("{metric}, the mean of {folds} folds\n{}\n", search::table(tuning)),
        lines: vec![
            ("search", format!("{tried} on {folds} folds in {seconds} s")),
            ("best", format!("{}: {score}", search::spelled(tuning, best))),
        ],
        json: Some(("search", search::json(tuning, folds))),
    }
}

fn warn_about(tuning: &Tuning, session: &Session) {
    if !tuning.is_complete() {
        session.warn(
            "the time limit ended the search early, so a better setting may have been missed",
        );
    }
    let failed: Vec<_> =
        tuning.candidates().iter().filter_map(|c| Some((c, c.scores().err()?))).collect();
    if let Some((first, error)) = failed.first() {
        let (count, setting) = (counted(failed.len(), "setting"), search::spelled(tuning, first));
        session.notice(format_args!("{count} could not be trained; with {setting}: {error}"));
    }
    let status = tuning.best().scores().map_or(Status::Converged, Scores::status);
    if let Some(advice) = tuning.learner().advice(status) {
        session.warn(format_args!("on some folds of the best setting, {advice}"));
    }
}
