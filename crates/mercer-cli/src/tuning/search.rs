//! Tries settings round by round, and keeps their scores.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use mercer::internal::{Parameter, Parameters};
use mercer::{Error, Learner, LearnerKind, Metric, Observer, Options, Progress, Target};

use super::climb::{Height, climb, combinations};
use super::{Axis, Candidate, GridAxis, Results, Settings, Validation};
use crate::failure::{flag, usage};
use crate::text::grouped;
use crate::training::{Dataset, Prepared};
use crate::{Session, progress};

const MOST_CANDIDATES: usize = 20_000;

pub(crate) struct Search<'a> {
    dataset: &'a Dataset,
    validation: &'a Validation,
    /// The parameters that the flags fix.
    given: Parameters,
    session: &'a Session,
    /// Whether `gamma` means only those that the kernel leaves to the data.
    is_automatic: bool,
    results: Results,
    started: Instant,
    is_out_of_time: bool,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        dataset: &'a Dataset,
        validation: &'a Validation,
        given: Parameters,
        metric: Metric,
        session: &'a Session,
    ) -> Self {
        let results = Results { names: Vec::new(), metric, candidates: Vec::new() };
        Self {
            dataset,
            validation,
            given,
            session,
            is_automatic: false,
            results,
            started: Instant::now(),
            is_out_of_time: false,
        }
    }

    /// The best of every combination of the listed values.
    pub(crate) fn grid(&mut self, axes: &[GridAxis]) -> Result<Settings> {
        for GridAxis { name, .. } in axes {
            self.check_name(name)?;
            self.results.names.push(name.clone());
        }
        if axes.iter().map(|axis| axis.values.len() as f64).product::<f64>()
            > MOST_CANDIDATES as f64
        {
            return Err(usage(format!(
                "--grid lists more than {} combinations; give fewer values",
                grouped(MOST_CANDIDATES)
            )));
        }
        self.measure("searching", &combinations(axes.iter().map(|axis| axis.values.clone())))?;
        let best = self.results.ranked().first().map(|best| best.settings.clone());
        self.conclude(best)
    }

    /// The best that a search from the range which `whole` suggests can find.
    pub(crate) fn climb(&mut self, whole: &Prepared) -> Result<Settings> {
        let axes = Axis::open(self.dataset, whole, &self.given)?;
        if axes.is_empty() {
            return Err(usage(
                "the flags leave nothing to search; list values with --grid, or score this one \
                 setting with `mercer train --folds 5`",
            ));
        }
        (self.is_automatic, self.results.names) =
            (true, axes.iter().map(|axis| axis.name.into()).collect());
        let best = climb(&axes, |stage, round| self.measure(stage, round))?;
        self.conclude(best)
    }

    /// The learner for the model that is kept.
    pub(crate) fn final_learner(&self, settings: &[f64]) -> Result<Learner> {
        self.learner(settings, self.given.clone(), self.session.options(false))
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    pub(crate) fn into_results(self) -> Results {
        self.results
    }

    fn check_name(&self, name: &str) -> Result<()> {
        let (kind, kernel) = (self.dataset.goal.learner, &self.dataset.kernel);
        let problem = if self.results.names.iter().any(|known| known == name) {
            format!("{name} twice; list all its values at once")
        } else if self.given.contains_key(name) {
            format!("{name}, which {} fixes; leave one of them out", flag(name))
        } else if !own_parameters(kind).contains(&name) && !kernel.has_parameter(name) {
            let own =
                own_parameters(kind).iter().map(|name| format!("{name}, ")).collect::<String>();
            format!(
                "{name}, which neither {kind} nor {kernel} has; name {own}or a parameter of the kernel"
            )
        } else {
            return Ok(());
        };
        Err(usage(format!("--grid names {problem}")))
    }

    fn learner(
        &self,
        settings: &[f64],
        mut parameters: Parameters,
        options: Options,
    ) -> Result<Learner> {
        let kind = self.dataset.goal.learner;
        let named = self.results.names.iter().map(String::as_str).zip(settings.iter().copied());
        let (own, others): (Vec<_>, Vec<_>) =
            named.partition(|(name, _)| own_parameters(kind).contains(name));
        parameters
            .extend(own.into_iter().map(|(name, value)| (name.into(), Parameter::Number(value))));
        let kernel = match others[..] {
            [(_, gamma)] if self.is_automatic => self.dataset.kernel.with_open_gamma(gamma),
            _ => self
                .dataset
                .kernel
                .with_parameters(&others)
                .map_err(|error| usage(format!("--grid: {error}")))?,
        };
        let classify = matches!(self.dataset.goal.target, Target::Classes(_));
        Ok(mercer::internal::learner(kind, kernel, &parameters, classify, options)?)
    }

    /// Scores one round. `None` if the time was up before it began.
    fn measure(&mut self, stage: &'static str, round: &[Settings]) -> Result<Option<Vec<Height>>> {
        if self.is_out_of_time {
            return Ok(None);
        }
        // Only the model that is kept needs probabilities.
        let mut parameters = self.given.clone();
        parameters.remove("probability");
        let plain = Options::new().seed(self.session.seed);
        let learners =
            round.iter().map(|settings| self.learner(settings, parameters.clone(), plain.clone()));
        let learners = learners.collect::<Result<Vec<_>>>()?;

        let display = progress::Display::new(self.session.quiet, false);
        let watcher =
            Round { stage, before: self.started.elapsed(), reached: Mutex::default(), display };
        let mut options = self.session.options(false).observer(Arc::new(watcher));
        if let Some(limit) = self.session.time_limit {
            options = options.time_limit(limit.saturating_sub(self.started.elapsed()));
        }
        let (metric, mut heights) = (self.results.metric, Vec::new());
        for (settings, scores) in
            round.iter().zip(self.validation.scores(&learners, &[metric], &options)?)
        {
            let candidate = Candidate {
                settings: settings.clone(),
                scores: scores.map(|mut all| all.remove(0)),
            };
            heights.push(candidate.height(metric));
            match candidate.scores {
                Err(Error::Cancelled) => self.is_out_of_time = true,
                _ => self.results.candidates.push(candidate),
            }
        }
        Ok(Some(heights))
    }

    fn conclude(&mut self, best: Option<Settings>) -> Result<Settings> {
        if let Some(best) = best {
            if self.is_out_of_time {
                self.session.warn("the time limit ended the search early, so a better setting may have been missed");
            }
            return Ok(best);
        }
        match std::mem::take(&mut self.results.candidates)
            .into_iter()
            .next()
            .map(|first| first.scores)
        {
            Some(Err(error)) => {
                Err(anyhow::Error::from(error).context("no setting could be trained on every fold"))
            }
            Some(Ok(_)) => bail!(
                "no fold has the rows that {} needs; use fewer folds or another --metric",
                self.results.metric
            ),
            None => bail!(
                "the time ran out before any setting was scored; raise --time-limit, or add --landmarks 2000"
            ),
        }
    }
}

/// The learner's parameters that can be searched.
fn own_parameters(kind: LearnerKind) -> &'static [&'static str] {
    match kind {
        LearnerKind::Svc | LearnerKind::LinearSvc => &["C"],
        LearnerKind::Svr | LearnerKind::LinearSvr => &["C", "epsilon"],
        LearnerKind::NuSvc => &["nu"],
        LearnerKind::NuSvr => &["C", "nu"],
        LearnerKind::Ridge => &["alpha"],
        _ => &[],
    }
}

/// Shows a round's progress under its own name, with the time of the whole search.
struct Round {
    stage: &'static str,
    before: Duration,
    /// Threads report out of turn, and the bar should not go back.
    reached: Mutex<f64>,
    display: progress::Display,
}

impl Observer for Round {
    fn progress(&self, progress: &Progress) {
        let mut shown = progress.clone();
        shown.elapsed += self.before;
        if progress.stage == "cross-validating" {
            let mut reached = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
            *reached = reached.max(progress.fraction);
            (shown.stage, shown.fraction) = (self.stage, *reached);
        }
        self.display.progress(&shown);
    }

    fn cancelled(&self) -> bool {
        self.display.cancelled()
    }
}
