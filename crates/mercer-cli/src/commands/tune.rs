//! `mercer tune`

use std::path::PathBuf;

use anyhow::Result;
use mercer::{Metric, Status};
use serde_json::json;

use super::train::{self, Addition};
use crate::Session;
use crate::choices::choices;
use crate::failure::{advice, usage};
use crate::text::{counted, rounded};
use crate::tuning::{Candidate, DEFAULT_FOLDS, GridAxis, Results, Search, shown};

const METRICS: &[&str] = &["accuracy", "balanced-accuracy", "f1", "auc", "r2", "rmse", "mae"];

#[derive(clap::Args)]
#[group(id = "tune")]
pub(crate) struct Args {
    /// Values to try, as C=1,10,100; repeat it for each parameter of the learner or the kernel
    /// [default: search C and gamma, coarse to fine]
    #[arg(long, value_name = "NAME=VALUES")]
    grid: Vec<GridAxis>,
    /// What to rank by [default: accuracy for classes, r2 for a quantity]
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
    args.plot.iter().try_for_each(|path| training.check_picture(path))?;
    let job = training.start(session, true)?;
    let validation = job.validation(training.folds.unwrap_or(DEFAULT_FOLDS), session)?;
    let target = &job.dataset.goal.target;
    let metric = args.metric.unwrap_or(Metric::all_for(target)[0]);
    metric.check(target).map_err(|error| usage(format!("--{error}")))?;

    let given = training.learning.parameters(&job.dataset)?;
    let mut search = Search::new(&job.dataset, &validation, given, metric, session);
    let best = if args.grid.is_empty() {
        search.climb(&job.prepared)?
    } else {
        search.grid(&args.grid)?
    };
    let (learner, seconds) = (search.final_learner(&best)?, search.seconds());
    let results = search.into_results();
    let best = results.find(&best).expect("the best settings were tried");
    warn_about(&results, best, session);

    let (tried, folds) = (counted(results.candidates.len(), "setting"), validation.folds());
    let deviation = best.scores.as_ref().map_or(f64::NAN, mercer::Scores::deviation);
    let score = format!("{metric} {} ± {}", shown(metric, best.mean()), shown(metric, deviation));
    let addition = Addition {
        preface: format!("{metric}, the mean of {folds} folds\n{}\n", results.table(best)),
        lines: vec![
            ("search", format!("{tried} on {folds} folds in {} s", rounded(seconds, 2))),
            ("best", format!("{}: {score}", results.spelled(&best.settings))),
        ],
        json: Some((
            "search",
            json!({
                "metric": metric.to_string(),
                "folds": folds,
                "seconds": seconds,
                "best": results.json(best),
                "candidates": results.candidates.iter().map(|each| results.json(each)).collect::<Vec<_>>(),
            }),
        )),
    };
    training.finish(job, &learner, addition, session)?;
    args.plot.iter().try_for_each(|path| Ok(results.picture()?.save(path)?))
}

fn warn_about(results: &Results, best: &Candidate, session: &Session) {
    let failed: Vec<_> =
        results.candidates.iter().filter_map(|c| Some((c, c.scores.as_ref().err()?))).collect();
    if let Some((first, error)) = failed.first() {
        let (count, settings) =
            (counted(failed.len(), "setting"), results.spelled(&first.settings));
        session.notice(format_args!("{count} could not be trained; with {settings}: {error}"));
    }
    let status = best.scores.as_ref().map_or(Status::Converged, mercer::Scores::status);
    if let Some(advice) = advice(status) {
        session.warn(format_args!("on some folds of the best setting, {advice}"));
    }
}
