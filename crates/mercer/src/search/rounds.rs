//! Scores a search's settings one round at a time, under one clock.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::run::STAGE;
use super::tuning::{Candidate, Merit, Tuning, ranking};
use super::validator::Validator;
use crate::{Error, Learner, Metric, Observer, Options, Progress, Result};

/// Gives a learner a value for each of some named parameters.
pub(super) type Setter<'a> = &'a dyn Fn(&Learner, &[(&str, f64)]) -> Result<Learner>;

pub(super) struct Rounds<'a> {
    learner: &'a Learner,
    names: Arc<[String]>,
    set: Setter<'a>,
    validator: &'a Validator,
    metric: Metric,
    started: Instant,
    candidates: Vec<Candidate>,
    is_out_of_time: bool,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        learner: &'a Learner,
        names: Vec<String>,
        set: Setter<'a>,
        validator: &'a Validator,
        metric: Metric,
        started: Instant,
    ) -> Self {
        let (names, candidates) = (names.into(), Vec::new());
        Self { learner, names, set, validator, metric, started, candidates, is_out_of_time: false }
    }

    /// Scores one round of `settings`, each a value for every name. It gives `None` if the time was
    /// up before it began.
    pub(super) fn score(
        &mut self,
        stage: &'static str,
        settings: &[Vec<f64>],
    ) -> Result<Option<Vec<Option<Merit>>>> {
        if self.is_out_of_time {
            return Ok(None);
        }
        // Unless the metric reads probabilities, only the final model has to learn them.
        let learner = |values: &Vec<f64>| match self.metric.reads_probabilities() {
            true => self.learner_for(values),
            false => Ok(self.learner_for(values)?.without_parameter("probability")),
        };
        let learners = settings.iter().map(learner).collect::<Result<Vec<_>>>()?;
        let found = self.validator.scores_by(&learners, self.metric, &self.options(stage))?;
        let mut merits = Vec::new();
        for (values, scores) in settings.iter().cloned().zip(found) {
            let candidate = Candidate { names: Arc::clone(&self.names), values, scores };
            merits.push(candidate.merit(self.metric));
            match candidate.scores {
                Err(Error::Cancelled) => self.is_out_of_time = true,
                _ => self.candidates.push(candidate),
            }
        }
        Ok(Some(merits))
    }

    /// Ends the search with the setting `chosen`, or else with the first that has the best score.
    pub(super) fn finish(self, chosen: Option<Vec<f64>>) -> Result<Tuning> {
        let best = match chosen {
            Some(values) => self.candidates.iter().position(|each| each.values == values),
            None => ranking(&self.candidates, self.metric).first().copied(),
        };
        let Some(best) = best else { return Err(self.failure()) };
        Ok(Tuning {
            learner: self.learner_for(&self.candidates[best].values)?,
            metric: self.metric,
            candidates: self.candidates,
            best,
            is_complete: !self.is_out_of_time,
            seconds: self.started.elapsed().as_secs_f64(),
        })
    }

    fn learner_for(&self, values: &[f64]) -> Result<Learner> {
        let named = self.names.iter().map(String::as_str).zip(values.iter().copied());
        (self.set)(self.learner, &named.collect::<Vec<_>>())
    }

    /// The learner's options, with the time that is left and progress under the name `stage`.
    fn options(&self, stage: &'static str) -> Options {
        let (mut options, before) = (self.learner.options().clone(), self.started.elapsed());
        options.time_limit = options.time_limit.map(|limit| limit.saturating_sub(before));
        options.observer = options.observer.map(|observer| {
            Arc::new(RoundObserver { stage, before, reached: Mutex::default(), observer }) as _
        });
        options
    }

    /// Why no setting has a score.
    fn failure(self) -> Error {
        match self.candidates.into_iter().next().map(|first| first.scores) {
            Some(Err(error)) => error.within("no setting could be trained on every fold"),
            Some(Ok(_)) if self.metric.reads_probabilities() => Error::Unsupported(format!(
                "{} scores probabilities, which {} does not give; use svc or another `metric`",
                self.metric,
                self.learner.about().kind
            )),
            Some(Ok(_)) => Error::Data(format!(
                "no fold has the rows that {} needs; use fewer folds or another `metric`",
                self.metric
            )),
            None => Error::TimeLimit(
                "the time ran out before any setting was scored; raise `time_limit`, or add \
                 `landmarks` 2000"
                    .into(),
            ),
        }
    }
}

/// Reports a round's progress under its own name, with the time of the whole search.
struct RoundObserver {
    stage: &'static str,
    before: Duration,
    /// Threads report out of turn, and progress should not go back.
    reached: Mutex<f64>,
    observer: Arc<dyn Observer>,
}

impl Observer for RoundObserver {
    fn progress(&self, progress: &Progress) {
        let mut shown = progress.clone();
        shown.elapsed += self.before;
        if progress.stage == STAGE {
            let mut reached = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
            *reached = reached.max(progress.fraction);
            (shown.stage, shown.fraction) = (self.stage, *reached);
        }
        self.observer.progress(&shown);
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled()
    }
}
