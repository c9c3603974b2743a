//! Makes all the fits of a search, paths side by side, inside one memory budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::Experiment;
use super::plan::{Path, Plan};
use super::trial::{Judging, Trial};
use crate::context::Context;
use crate::gram::{Gram, SharedGrams, planner};
use crate::learner::SharedWork;
use crate::solver::least_squares::Spectrum;
use crate::{Error, Learner, Model, Observer, Options, Result};

/// What a search calls its progress.
pub(super) const STAGE: &str = "cross-validating";
/// The budget is cut into shares without regard to the threads, so that results are the same on
/// any number of them.
const MOST_SHARES: usize = 64;
/// What an SVM on a cheap kernel can make use of.
const LEAST_SHARE: usize = 96 << 20;

/// Fits each of `learners` on each split of `experiments`, and returns what `digest` makes of each
/// trial, for one learner after another. It is told the split's number among them all.
///
/// `options` has the observer and the time limit of the whole search. A fit that the time limit
/// cuts off ends in [`Error::Cancelled`].
pub fn try_all<T: Send>(
    learners: &[Learner],
    experiments: &[&Experiment],
    with_train: bool,
    options: &Options,
    digest: impl Fn(usize, Trial) -> Result<T> + Sync,
) -> Result<Vec<Vec<Result<T>>>> {
    let mut context = Context::start(options).with_deadline();
    let budgets = learners.iter().map(|learner| Context::start(learner.options()).memory);
    context.memory = budgets.min().filter(|_| options.memory.is_none()).unwrap_or(context.memory);
    context.run_fits(|| {
        let plan = Plan::new(learners, experiments);
        let mut all_shared: Vec<SharedGrams> =
            experiments.iter().map(|e| std::mem::take(&mut *e.shared())).collect();
        let left = share_grams(&mut all_shared, &plan, experiments, &context)?;
        let most_rows = experiments.iter().map(|e| e.samples.rows()).max().unwrap_or(0);
        let search = Search {
            learners,
            experiments,
            plan: &plan,
            all_shared: &all_shared,
            with_train,
            options,
            context: &context,
            share: share(left, most_rows, learners, experiments),
            done: AtomicUsize::new(0),
        };
        let found = search.run(left, &digest);
        experiments
            .iter()
            .zip(all_shared)
            .for_each(|(experiment, shared)| *experiment.shared() = shared);
        context.check_observer().map(|()| found)
    })
}

/// Stores what the kernels have in common in up to half the budget, and returns what is left of it.
fn share_grams(
    all_shared: &mut [SharedGrams],
    plan: &Plan,
    experiments: &[&Experiment],
    context: &Context,
) -> Result<usize> {
    let mut used = 0;
    for (at, (shared, experiment)) in all_shared.iter_mut().zip(experiments).enumerate() {
        let groups = plan.groups.iter().filter(|group| group.experiment == at);
        let kernels: Vec<_> = groups.flat_map(|group| vec![&group.kernel; group.fits]).collect();
        let mut part = context.clone();
        part.memory = context.memory / 2 - used;
        shared.prepare(&kernels, &experiment.samples, &part)?;
        used += shared.bytes(&experiment.samples);
    }
    Ok(context.memory - used)
}

/// The bytes for one path: what it can use, so that as many as possible can run at once.
fn share(budget: usize, rows: usize, learners: &[Learner], experiments: &[&Experiment]) -> usize {
    let is_narrow = |e: &&Experiment| e.samples.is_numeric() && e.samples.numbers().columns() < 64;
    let matrices = match learners.iter().all(Learner::reads_some_rows) {
        true if experiments.iter().all(is_narrow) => 0,
        true => 1,
        false => 6,
    };
    let wanted = planner::whole_bytes(rows).saturating_mul(matrices).saturating_add(LEAST_SHARE);
    budget / (budget / wanted).clamp(1, MOST_SHARES)
}

struct Search<'a> {
    learners: &'a [Learner],
    experiments: &'a [&'a Experiment],
    plan: &'a Plan,
    all_shared: &'a [SharedGrams],
    with_train: bool,
    options: &'a Options,
    context: &'a Context,
    /// The bytes of kernel values that one path may keep.
    share: usize,
    done: AtomicUsize,
}

impl Search<'_> {
    fn run<T: Send>(
        &self,
        budget: usize,
        digest: &(impl Fn(usize, Trial) -> Result<T> + Sync),
    ) -> Vec<Vec<Result<T>>> {
        let next = AtomicUsize::new(0);
        let lane = |_| {
            let paths =
                std::iter::from_fn(|| self.plan.paths.get(next.fetch_add(1, Ordering::Relaxed)));
            paths.flat_map(|path| self.follow(path, digest)).collect::<Vec<_>>()
        };
        let lanes = (budget / self.share.max(1)).clamp(1, rayon::current_num_threads());
        let mut cells: Vec<_> =
            (0..lanes).into_par_iter().with_max_len(1).flat_map_iter(lane).collect();
        cells.sort_by_key(|cell| cell.0);
        let mut found: Vec<_> = self.learners.iter().map(|_| Vec::new()).collect();
        cells.into_iter().for_each(|((learner, _), outcome)| found[learner].push(outcome));
        found
    }

    /// The outcome of each fit on `path`, under its learner's number and its split's.
    fn follow<T>(
        &self,
        path: &Path,
        digest: &impl Fn(usize, Trial) -> Result<T>,
    ) -> Vec<((usize, usize), Result<T>)> {
        let experiment = self.experiments[path.experiment];
        let splits_before =
            |end: usize| self.experiments[..end].iter().map(|e| e.splits.len()).sum::<usize>();
        let (number, split) =
            (splits_before(path.experiment) + path.split, &experiment.splits[path.split]);
        let group = path.group.map(|group| &self.plan.groups[group]);
        let shared = &self.all_shared[path.experiment];
        // Where the matrix cannot be made, each fit tries for itself and says why.
        let gram = group
            .and_then(|group| group.gram(experiment, shared, self.share - self.share / 4).ok());
        let stored =
            gram.clone().filter(|_| group.is_some_and(|group| shared.covers(&group.kernel)));
        let judging = Judging::new(experiment, split, stored, self.with_train);
        let weights = experiment.weights_in(split);
        let spectrum = Spectrum::for_path(path.learners.len(), split.train.len(), self.share);
        let fits = self.learners.len() * splits_before(self.experiments.len());

        let mut last: Option<Model> = None;
        let mut attempt = |learner: &Learner| {
            let (started, mut learner) = (Instant::now(), learner.clone());
            self.context.check()?;
            if self.context.out_of_time() {
                return Err(Error::Cancelled);
            }
            self.equip(
                &mut learner,
                gram.as_ref()
                    .map(|gram| SharedWork { gram: Arc::clone(gram), spectrum: spectrum.clone() }),
            );
            if let Some(last) = &last {
                learner = learner.warm_start(last);
            }
            let model = if group.is_some() || learner.is_precomputed() {
                learner.fit(&experiment.samples, &experiment.target, weights.as_deref())?
            } else {
                let (samples, target, weights) = experiment.copy_of(split);
                learner.fit(samples, &target, weights.as_deref())?
            };
            if self.context.out_of_time() && model.report().status == crate::Status::TimeLimit {
                return Err(Error::Cancelled);
            }
            digest(number, judging.trial(last.insert(model), started)?)
        };
        let outcomes = path.learners.iter().map(|&at| {
            let outcome = attempt(&self.learners[at]);
            let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
            self.context.progress(STAGE, done as f64 / fits as f64, None);
            ((at, number), outcome)
        });
        let outcomes = outcomes.collect();
        group.iter().for_each(|group| group.finish_path());
        outcomes
    }

    /// Gives a learner its share of the search's memory and time.
    fn equip(&self, learner: &mut Learner, work: Option<SharedWork>) {
        let keeps_rows =
            work.as_ref().is_some_and(|work| Gram::hints(work.gram.as_ref()).keeps_rows);
        let reads_some_rows = learner.reads_some_rows();
        let elapsed = Duration::from_secs_f64(self.context.seconds());
        let time_left = self.options.time_limit.map(|limit| limit.saturating_sub(elapsed));
        let options = learner.options_mut();
        options.memory =
            Some(if keeps_rows && reads_some_rows { self.share / 4 } else { self.share });
        options.time_limit = options.time_limit.into_iter().chain(time_left).min();
        options.observer =
            self.options.observer.clone().map(|watcher| Arc::new(Silent(watcher)) as _);
        learner.share(work);
    }
}

/// Passes on a wish to cancel, and keeps a single fit's progress to itself.
struct Silent(Arc<dyn Observer>);

impl Observer for Silent {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}
