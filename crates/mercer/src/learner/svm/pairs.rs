//! Many classes, one against one. Pairs run side by side and share a class's own kernel values.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::feasible_nu::ClassTotals;
use super::formulation::precision_for;
use super::{Fit, Formulation, Subproblem, Svm, calibrate};
use crate::context::Context;
use crate::gram::planner::{self, Demand};
use crate::gram::{Cached, Gram, Precision};
use crate::learner::Training;
use crate::learner::fitted::Terms;
use crate::learner::one_against_one::{balance, check_pairs_fit, pairs_of};
use crate::model::Task;
use crate::solver::smo::LARGEST_TILE_BYTES;
use crate::threads::side_by_side;
use crate::{Report, Result, Status};

/// Up to this many rows, a pair is too small to gain from a cache by class.
const SMALL_PAIR: usize = 768;

/// Runs `fit` on every pair of classes that both have rows. The later class of a pair is +1.
pub(super) fn for_each_pair(
    svm: &Svm,
    gram: &Arc<dyn Gram>,
    data: &Training,
    start: &[Terms],
    context: &Context,
    fit: impl Fn(&Subproblem) -> Result<Fit> + Sync,
) -> Result<Vec<Fit>> {
    let (labels, weights) = (data.target.labels()?, &data.weights[..]);
    let mut members = vec![Vec::new(); labels.classes().len()];
    let weighted = (0..).zip(labels.indices()).filter(|(row, _)| weights[*row as usize] > 0.0);
    weighted.for_each(|(row, &class)| members[class as usize].push(row));
    check_pairs_fit(members.len())?;
    let totals = match svm.formulation {
        Formulation::NuSvc { nu } => Some(ClassTotals::new(nu, &members, data)?),
        _ => None,
    };
    let weight_of = |rows: &Vec<u32>| rows.iter().map(|&row| weights[row as usize]).sum();
    let class_weights: Vec<f64> = members.iter().map(weight_of).collect();
    let precision = precision_for(members.iter().map(Vec::len).sum());
    let pairs: Vec<_> = pairs_of(members.len()).collect();
    let plan = Plan::new(gram, &members, precision, context.memory);
    let source = plan.shared.clone().map_or_else(|| Arc::clone(gram), |cache| Arc::new(cache));

    let solve = |index: usize, context: &Context| {
        let [first, second] = pairs[index];
        if members[first].is_empty() || members[second].is_empty() {
            return Ok(Fit {
                intercept: if members[second].is_empty() { -1.0 } else { 1.0 },
                ..Fit::default()
            });
        }
        if pairs.len() > 1 && context.is_overdue()? {
            let intercept = balance(class_weights[first], class_weights[second]);
            let calibration = calibrate::guess(Task::Classify);
            return Ok(Fit {
                intercept,
                calibration,
                report: Report::of(Status::TimeLimit),
                ..Fit::default()
            });
        }
        let mut rows = [&members[first][..], &members[second]].concat();
        rows.sort();
        let sign =
            |&row: &u32| if labels.indices()[row as usize] as usize == second { 1.0 } else { -1.0 };
        let targets = rows.iter().map(sign).collect();
        let start = if start.len() == pairs.len() { &start[index][..] } else { &[] };
        let pair =
            Subproblem { svm, gram: &source, rows, targets, weights, start, precision, context };
        let found = match totals.as_ref().filter(|totals| totals.out_of_reach(pairs[index])) {
            Some(totals) => {
                totals.as_c_svc(&pair).and_then(|svm| fit(&Subproblem { svm: &svm, ..pair }))
            }
            None => fit(&pair),
        };
        plan.shared.iter().filter(|_| plan.by_class).for_each(|cache| cache.release(first, second));
        found
    };
    if pairs.len() == 1 {
        return Ok(vec![solve(0, context)?]);
    }
    let (part, done) = (context.part(plan.bytes_per_pair), AtomicUsize::new(0));
    let mut workers = vec![(); plan.most_at_once.min(rayon::current_num_threads())];
    side_by_side(&mut workers, pairs.len(), |(), index| {
        let found = solve(index, &part);
        context.progress(
            "training",
            (done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / pairs.len() as f64,
            None,
        );
        found
    })
}

/// How the memory budget is shared. It ignores the number of threads, so that results do too.
struct Plan {
    shared: Option<Cached>,
    /// Whether the cache has a group for each class.
    by_class: bool,
    bytes_per_pair: usize,
    most_at_once: usize,
}

impl Plan {
    fn new(
        gram: &Arc<dyn Gram>,
        members: &[Vec<u32>],
        precision: Precision,
        budget: usize,
    ) -> Self {
        let mut sizes: Vec<usize> = members.iter().map(Vec::len).collect();
        sizes.sort_unstable();
        let largest_pair: usize = sizes.iter().rev().take(2).sum();
        let tile = (8 * (largest_pair + 32).pow(2)).min(LARGEST_TILE_BYTES);
        let demand = Demand { rows: largest_pair, fits: 1, precision };
        let (for_cache, rows) = (budget - budget / 8, sizes.iter().sum::<usize>());
        // Small classes use nearly every value, and are computed faster all together.
        let by_class = largest_pair > SMALL_PAIR || 4.0 * (rows as f64).powi(2) > for_cache as f64;
        let can_cache =
            planner::wants_cache(gram.as_ref(), demand) && (!by_class || largest_pair > SMALL_PAIR);
        let groups = || if by_class { members.to_vec() } else { vec![members.concat()] };
        let shared = (can_cache && members.len() > 2)
            .then(|| planner::cache(gram, demand, for_cache, groups))
            .flatten();
        let (for_pairs, wanted) = match shared {
            Some(_) => (budget / 8, tile / 2),
            // Each pair may then make a cache of its own.
            None if can_cache => (budget, budget),
            None => (budget, 2 * tile),
        };
        let bytes_per_pair = wanted.min(for_pairs);
        Self {
            shared,
            by_class,
            bytes_per_pair,
            most_at_once: (for_pairs / bytes_per_pair.max(1)).max(1),
        }
    }
}
