//! Makes all the fits of a search, paths side by side, inside one memory budget.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::experiment::Experiment;
use super::plan::{Path, Plan};
use super::trial::{ScoredRows, Trial};
use crate::context::Context;
use crate::gram::{Gram, SharedGrams, planner};
use crate::learner::SharedWork;
use crate::parallel::*;
use crate::solver::least_squares::Spectrum;
use crate::{Error, Learner, Model, Observer, Options, Result};

/// The stage that a search reports to its observer.
pub(super) const STAGE: &str = "cross-validating";
/// The most paths that the budget is divided among. It does not depend on the threads, so that
/// results are the same on any number of them.
const MOST_PATHS_AT_ONCE: usize = 64;
/// The bytes that an SVM can use even on a kernel too cheap to cache.
const LEAST_PATH_MEMORY: usize = 96 << 20;

/// Fits each of `learners` on each split of `experiments`, and returns what `score` makes of each
/// trial, for one learner after another. `score` is given the split's number among all the splits.
///
/// `options` has the observer and the time limit of the whole search. A fit that the time limit
/// cuts off ends in [`Error::Cancelled`].
pub fn try_all<T: Send>(
    learners: &[Learner],
    experiments: &[&Experiment],
    with_train: bool,
    options: &Options,
    score: impl Fn(usize, Trial) -> Result<T> + Sync,
) -> Result<Vec<Vec<Result<T>>>> {
    let splits: usize = experiments.iter().map(|experiment| experiment.splits.len()).sum();
    let outcomes =
        Mutex::new(Vec::from_iter((0..learners.len() * splits).map(|_| Err(Error::Cancelled))));
    fit_all(learners, experiments, with_train, options, &|learner, split, trial| {
        let outcome = trial.and_then(|trial| score(split, trial));
        outcomes.lock().unwrap_or_else(PoisonError::into_inner)[learner * splits + split] = outcome;
    })?;
    let mut outcomes = outcomes.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter();
    Ok(learners.iter().map(|_| outcomes.by_ref().take(splits).collect()).collect())
}

/// Takes the number of a learner, that of a split, and the outcome of their fit.
type Receiver<'a> = &'a (dyn Fn(usize, usize, Result<Trial>) + Sync);

fn fit_all(
    learners: &[Learner],
    experiments: &[&Experiment],
    with_train: bool,
    options: &Options,
    receive: Receiver,
) -> Result<()> {
    let mut context = Context::start(options).with_deadline();
    let budgets = learners.iter().map(|learner| Context::start(learner.options()).memory);
    context.memory = budgets.min().filter(|_| options.memory.is_none()).unwrap_or(context.memory);
    context.run_fits(|| {
        let plan = Plan::new(learners, experiments);
        let mut all_shared: Vec<SharedGrams> =
            experiments.iter().map(|e| std::mem::take(&mut *e.shared())).collect();
        let left = share_grams(&mut all_shared, &plan, experiments, &context)?;
        let most_rows = experiments.iter().map(|e| e.samples.rows()).max().unwrap_or(0);
        let fits = Fits {
            learners,
            experiments,
            plan: &plan,
            all_shared: &all_shared,
            with_train,
            options,
            context: &context,
            path_memory: path_memory(left, most_rows, learners, experiments),
            done: AtomicUsize::new(0),
        };
        fits.run(left, receive);
        experiments
            .iter()
            .zip(all_shared)
            .for_each(|(experiment, shared)| *experiment.shared() = shared);
        context.check_observer()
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
        part.memory = (context.memory / 2).saturating_sub(used);
        shared.prepare(&kernels, &experiment.samples, &part)?;
        used += shared.bytes(&experiment.samples);
    }
    Ok(context.memory.saturating_sub(used))
}

/// The bytes for one path. It gets little more than it can use, so that many can run at once.
///
/// An SVM can use a whole matrix, unless the rows are so narrow that it computes values faster than
/// it reads them. Any other learner needs room to factorise its matrix.
fn path_memory(
    budget: usize,
    rows: usize,
    learners: &[Learner],
    experiments: &[&Experiment],
) -> usize {
    let is_narrow = |e: &&Experiment| e.samples.is_numeric() && e.samples.numbers().columns() < 64;
    let matrices = match learners.iter().all(Learner::reads_some_rows) {
        true if experiments.iter().all(is_narrow) => 0,
        true => 1,
        false => 6,
    };
    let wanted =
        planner::whole_bytes(rows).saturating_mul(matrices).saturating_add(LEAST_PATH_MEMORY);
    budget / (budget / wanted).clamp(1, MOST_PATHS_AT_ONCE)
}

struct Fits<'a> {
    learners: &'a [Learner],
    experiments: &'a [&'a Experiment],
    plan: &'a Plan,
    all_shared: &'a [SharedGrams],
    with_train: bool,
    options: &'a Options,
    context: &'a Context,
    /// The bytes of kernel values that one path may keep.
    path_memory: usize,
    done: AtomicUsize,
}

impl Fits<'_> {
    fn run(&self, budget: usize, receive: Receiver) {
        let next = AtomicUsize::new(0);
        let workers = (budget / self.path_memory.max(1)).clamp(1, rayon::current_num_threads());
        (0..workers).into_par_iter().with_max_len(1).for_each(|_| {
            while let Some(path) = self.plan.paths.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.fit_path(path, receive);
            }
        });
    }

    fn fit_path(&self, path: &Path, receive: Receiver) {
        let experiment = self.experiments[path.experiment];
        let splits_before =
            |end: usize| self.experiments[..end].iter().map(|e| e.splits.len()).sum::<usize>();
        let (number, split) =
            (splits_before(path.experiment) + path.split, &experiment.splits[path.split]);
        let group = path.group.map(|group| &self.plan.groups[group]);
        let shared = &self.all_shared[path.experiment];
        // Where the matrix cannot be made, each fit tries for itself and says why.
        let gram = group.and_then(|group| {
            group.gram(experiment, shared, self.path_memory - self.path_memory / 4).ok()
        });
        let stored =
            gram.clone().filter(|_| group.is_some_and(|group| shared.covers(&group.kernel)));
        let scored_rows = ScoredRows::new(experiment, split, stored, self.with_train);
        let weights = experiment.weights_in(split);
        let spectrum = Spectrum::for_path(path.learners.len(), split.train.len(), self.path_memory);
        let fits = self.learners.len() * splits_before(self.experiments.len());

        let mut last: Option<Model> = None;
        let mut attempt = |learner: &Learner| {
            let (started, mut learner) = (Instant::now(), learner.clone());
            self.context.check()?;
            if self.context.out_of_time() {
                return Err(Error::Cancelled);
            }
            self.configure(
                &mut learner,
                gram.as_ref()
                    .map(|gram| SharedWork { gram: Arc::clone(gram), spectrum: spectrum.clone() }),
            );
            if let Some(last) = &last {
                learner = learner.warm_start(last);
            }
            let model = if group.is_some() || learner.is_precomputed() {
                let learner = learner.with_splitting(experiment.splitting.clone());
                learner.fit(&experiment.samples, &experiment.target, weights.as_deref())?
            } else {
                let (samples, target, weights) = experiment.copy_of(split);
                let learner = learner.with_splitting(experiment.splitting.select(&split.train));
                learner.fit(samples, &target, weights.as_deref())?
            };
            if self.context.out_of_time() && model.report().status == crate::Status::TimeLimit {
                return Err(Error::Cancelled);
            }
            scored_rows.trial(last.insert(model), started)
        };
        for &at in &path.learners {
            receive(at, number, attempt(&self.learners[at]));
            let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
            self.context.progress(STAGE, done as f64 / fits as f64, None);
        }
        group.iter().for_each(|group| group.finish_path());
    }

    /// Gives a learner its share of the search's memory and time.
    fn configure(&self, learner: &mut Learner, work: Option<SharedWork>) {
        let keeps_rows =
            work.as_ref().is_some_and(|work| Gram::hints(work.gram.as_ref()).keeps_rows);
        let reads_some_rows = learner.reads_some_rows();
        let elapsed = Duration::from_secs_f64(self.context.seconds());
        let time_left = self.options.time_limit.map(|limit| limit.saturating_sub(elapsed));
        let options = learner.options_mut();
        options.memory = Some(if keeps_rows && reads_some_rows {
            self.path_memory / 4
        } else {
            self.path_memory
        });
        options.time_limit = options.time_limit.into_iter().chain(time_left).min();
        options.observer =
            self.options.observer.clone().map(|observer| Arc::new(CancelOnly(observer)) as _);
        learner.share(work);
    }
}

/// Lets the search's observer cancel a single fit, without showing it that fit's progress.
struct CancelOnly(Arc<dyn Observer>);

impl Observer for CancelOnly {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}
