//! Sorts a search's fits into paths, on which each starts from the last, and groups of paths that
//! share a Gram matrix.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::Experiment;
use crate::data::all_rows;
use crate::gram::planner::{self, Demand};
use crate::gram::{Gram, Precision, SharedGrams};
use crate::{Kernel, Learner, Result, Target};

/// Looking up a shorter row in the cache takes longer than reading it.
const FEWEST_ROWS_PER_CLASS: usize = 256;

/// Fits on one split, to be made in this order.
pub(super) struct Path {
    pub(super) experiment: usize,
    pub(super) split: usize,
    pub(super) learners: Vec<usize>,
    /// Without one, each learner computes its own kernel values.
    pub(super) group: Option<usize>,
}

/// One kernel on one experiment's samples.
pub(super) struct Group {
    pub(super) experiment: usize,
    /// Resolved.
    pub(super) kernel: Kernel,
    pub(super) fits: usize,
    /// Whether every fit is an SVM, which needs only some rows of the matrix.
    is_sparse: bool,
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
        let chains = chains(learners);
        let mut plan = Self { groups: Vec::new(), paths: Vec::new() };
        for (at, experiment) in experiments.iter().enumerate() {
            for (split, rows) in experiment.splits.iter().enumerate() {
                let weights = experiment.weights_in(rows);
                let mut resolved: Vec<(&Kernel, Option<Kernel>)> = Vec::new();
                for chain in &chains {
                    let first = &learners[chain[0]];
                    let kernel = first.shared_kernel().and_then(|kernel| {
                        if !resolved.iter().any(|known| known.0 == kernel) {
                            resolved.push((
                                kernel,
                                kernel.resolve(&experiment.samples, weights.as_deref()).ok(),
                            ));
                        }
                        resolved.iter().find(|known| known.0 == kernel)?.1.clone()
                    });
                    let is_sparse = first.reads_some_rows();
                    let group = kernel.map(|kernel| plan.join(at, kernel, chain.len(), is_sparse));
                    plan.paths.push(Path { experiment: at, split, learners: chain.clone(), group });
                }
            }
        }
        plan.paths.sort_by_key(|path| (path.experiment, path.group));
        plan
    }

    fn join(&mut self, experiment: usize, kernel: Kernel, fits: usize, is_sparse: bool) -> usize {
        let known = self
            .groups
            .iter()
            .position(|group| group.experiment == experiment && group.kernel == kernel);
        let at = known.unwrap_or_else(|| {
            let (gram, paths_left) = Default::default();
            self.groups.push(Group { experiment, kernel, fits: 0, is_sparse, gram, paths_left });
            self.groups.len() - 1
        });
        let group = &mut self.groups[at];
        group.fits += fits;
        group.is_sparse &= is_sparse;
        *group.paths_left.get_mut() += 1;
        at
    }
}

/// The learners in lists, in each of which one's work is of use to the next.
fn chains(learners: &[Learner]) -> Vec<Vec<usize>> {
    let mut chains: Vec<Vec<usize>> = Vec::new();
    for (at, learner) in learners.iter().enumerate() {
        let is_kin = |chain: &&mut Vec<usize>| learners[chain[0]].is_on_one_path_with(learner);
        match chains.iter_mut().find(is_kin) {
            Some(chain) => chain.push(at),
            None => chains.push(vec![at]),
        }
    }
    let place = |at: &usize| learners[*at].place_on_path();
    chains.iter_mut().for_each(|chain| chain.sort_by(|a, b| place(a).total_cmp(&place(b))));
    chains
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
        if self.is_sparse && self.fits > 1 {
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

/// The rows class by class, since a pair of classes needs only its own, unless they are small.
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
