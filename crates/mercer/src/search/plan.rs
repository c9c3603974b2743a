//! Orders a search's fits so that they share their work.
//!
//! On a regularisation path each fit starts from the solution of the last. Paths with one kernel
//! form a group, which shares a Gram matrix.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::experiment::Experiment;
use crate::data::all_rows;
use crate::gram::planner::{self, Demand};
use crate::gram::{Gram, Precision, SharedGrams};
use crate::sorting::Sort;
use crate::{Kernel, Learner, Result, Target};

/// Looking up a shorter row in the cache takes longer than reading it.
const FEWEST_ROWS_PER_CLASS: usize = 256;

/// Fits on one split, to be made in this order.
pub(super) struct Path {
    pub(super) experiment: usize,
    pub(super) split: usize,
    pub(super) learners: Vec<usize>,
    /// Its group. Without one, each learner computes its own kernel values.
    pub(super) group: Option<usize>,
}

/// One kernel on one experiment's samples.
pub(super) struct Group {
    pub(super) experiment: usize,
    /// With any γ that it leaves to the data as a number.
    pub(super) kernel: Kernel,
    pub(super) fits: usize,
    /// Whether every fit is an SVM, which needs only some rows of the matrix.
    reads_some_rows: bool,
    /// Made for the first path, and dropped after the last.
    gram: Mutex<Option<Arc<dyn Gram>>>,
    paths_left: AtomicUsize,
}

pub(super) struct Plan {
    pub(super) groups: Vec<Group>,
    /// Group by group, so that few are under way at a time.
    pub(super) paths: Vec<Path>,
}

impl Plan {
    pub(super) fn new(learners: &[Learner], experiments: &[&Experiment]) -> Self {
        let learners_by_path = learners_by_path(learners);
        let mut plan = Self { groups: Vec::new(), paths: Vec::new() };
        for (at, experiment) in experiments.iter().enumerate() {
            for (split, rows) in experiment.splits.iter().enumerate() {
                let weights = experiment.weights_in(rows);
                let mut resolved: Vec<(&Kernel, Option<Kernel>)> = Vec::new();
                for path in &learners_by_path {
                    let first = &learners[path[0]];
                    let kernel = first.shared_kernel().and_then(|kernel| {
                        if !resolved.iter().any(|known| known.0 == kernel) {
                            resolved.push((
                                kernel,
                                kernel.resolve(&experiment.samples, weights.as_deref()).ok(),
                            ));
                        }
                        resolved.iter().find(|known| known.0 == kernel)?.1.clone()
                    });
                    let reads_some_rows = first.reads_some_rows();
                    let group =
                        kernel.map(|kernel| plan.join(at, kernel, path.len(), reads_some_rows));
                    plan.paths.push(Path { experiment: at, split, learners: path.clone(), group });
                }
            }
        }
        plan.paths.sort_by_key(|path| (path.experiment, path.group));
        plan
    }

    fn join(
        &mut self,
        experiment: usize,
        kernel: Kernel,
        fits: usize,
        reads_some_rows: bool,
    ) -> usize {
        let known = self
            .groups
            .iter()
            .position(|group| group.experiment == experiment && group.kernel == kernel);
        let at = known.unwrap_or_else(|| {
            let (gram, paths_left) = Default::default();
            self.groups.push(Group {
                experiment,
                kernel,
                fits: 0,
                reads_some_rows,
                gram,
                paths_left,
            });
            self.groups.len() - 1
        });
        let group = &mut self.groups[at];
        group.fits += fits;
        group.reads_some_rows &= reads_some_rows;
        *group.paths_left.get_mut() += 1;
        at
    }
}

/// The learners of each path, from the strongest penalty to the weakest.
fn learners_by_path(learners: &[Learner]) -> Vec<Vec<usize>> {
    let mut paths: Vec<Vec<usize>> = Vec::new();
    for (at, learner) in learners.iter().enumerate() {
        let is_on_path = |path: &&mut Vec<usize>| learners[path[0]].is_on_one_path_with(learner);
        match paths.iter_mut().find(is_on_path) {
            Some(path) => path.push(at),
            None => paths.push(vec![at]),
        }
    }
    let place = |at: &usize| learners[*at].place_on_path();
    paths.iter_mut().for_each(|path| path.sort_rising(place));
    paths
}

impl Group {
    /// The Gram matrix, which may keep up to `memory` bytes of rows for the whole group.
    pub(super) fn gram(
        &self,
        experiment: &Experiment,
        shared: &SharedGrams,
        memory: usize,
    ) -> Result<Arc<dyn Gram>> {
        let slot = || self.gram.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gram) = &*slot() {
            return Ok(Arc::clone(gram));
        }
        // Built outside the lock: a worker that waits on it could be asked to help.
        let mut gram = shared.gram(&self.kernel, &experiment.samples)?;
        if self.reads_some_rows && self.fits > 1 {
            let demand = Demand {
                rows: experiment.samples.rows(),
                fits: self.fits,
                precision: Precision::Single,
            };
            if let Some(cache) = planner::cache(&gram, demand, memory, || cache_groups(experiment))
            {
                gram = Arc::new(cache);
            }
        }
        Ok(Arc::clone(slot().get_or_insert(gram)))
    }

    pub(super) fn finish_path(&self) {
        if self.paths_left.fetch_sub(1, Ordering::AcqRel) == 1 {
            *self.gram.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }
}

/// The rows that the cache keeps together. A pair of classes reads only its own rows, so each class
/// is kept apart, unless the classes are small.
fn cache_groups(experiment: &Experiment) -> Vec<Vec<u32>> {
    let rows = experiment.samples.rows();
    match &experiment.target {
        Target::Classes(labels)
            if (3..=rows / FEWEST_ROWS_PER_CLASS).contains(&labels.classes().len())
                && labels.indices().len() == rows =>
        {
            let mut members = vec![Vec::new(); labels.classes().len()];
            labels
                .indices()
                .iter()
                .zip(0..)
                .for_each(|(&class, row)| members[class as usize].push(row));
            members
        }
        _ => vec![all_rows(rows)],
    }
}
