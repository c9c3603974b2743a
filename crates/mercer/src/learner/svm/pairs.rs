//! Many classes, one against one. Pairs run side by side and share a class's own kernel values.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::feasible_nu::ClassTotals;
use super::formulation::precision_for;
use super::{Fit, Formulation, Subproblem, Svm, calibrate};
use crate::context::Context;
use crate::gram::planner::{self, Demand};
use crate::gram::{Cached, ClassBlocks, Gram, Precision};
use crate::learner::Training;
use crate::learner::fitted::Terms;
use crate::learner::one_vs_one::{balance, check_pairs_fit, pairs_of};
use crate::model::Task;
use crate::solver::smo::LARGEST_TILE_BYTES;
use crate::threads::side_by_side;
use crate::{Report, Result, Status};

/// Up to this many rows, a pair is too small to gain from a cache by class.
const SMALL_PAIR: usize = 768;
/// Classes of fewer rows than this, on average, make blocks that are mostly padding.
const FEWEST_ROWS_IN_A_BLOCK: usize = 128;
/// With this many classes, some pairs are solved first. The rest get whole blocks if one in so many
/// of their rows is a support vector, since a cache would then compute over half of all values.
const FEWEST_CLASSES_FOR_BLOCKS: usize = 6;
const TRIAL_PAIRS: usize = 2;
const ROWS_PER_VECTOR_FOR_BLOCKS: usize = 6;

/// Runs `fit` on every pair of classes that both have rows. The later class of a pair is +1.
pub(super) fn for_each_pair(
    svm: &Svm,
    gram: &Arc<dyn Gram>,
    data: &Training,
    start: &[Terms],
    context: &Context,
    fit: &(dyn Fn(&Subproblem) -> Result<Fit> + Sync),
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

    let solve = |index: usize, shared: &Shared, context: &Context| {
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
        let source = match shared {
            Shared::Nothing => Arc::clone(gram),
            Shared::Rows { cache, .. } => Arc::new(cache.clone()),
            Shared::Blocks(blocks) => blocks.pair(pairs[index])?,
        };
        let pair =
            Subproblem { svm, gram: &source, rows, targets, weights, start, precision, context };
        let found = match totals.as_ref().filter(|totals| totals.out_of_reach(pairs[index])) {
            Some(totals) => {
                totals.as_c_svc(&pair).and_then(|svm| fit(&Subproblem { svm: &svm, ..pair }))
            }
            None => fit(&pair),
        };
        if let Shared::Rows { cache, by_class: true } = shared {
            cache.release(first, second);
        }
        found
    };
    if pairs.len() == 1 {
        return Ok(vec![solve(0, &Shared::Nothing, context)?]);
    }
    let done = AtomicUsize::new(0);
    let solve_all = |plan: Plan, indices: Range<usize>| {
        let part = context.part(plan.bytes_per_pair);
        let mut workers = vec![(); plan.most_at_once.min(rayon::current_num_threads())];
        side_by_side(&mut workers, indices.len(), |(), at| {
            let found = solve(indices.start + at, &plan.shared, &part);
            let count = done.fetch_add(1, Ordering::Relaxed) + 1;
            context.progress("training", count as f64 / pairs.len() as f64, None);
            found
        })
    };
    let by_rows = || Plan::by_rows(gram, &members, precision, context.memory);
    // A fit that is to be cut short may never need most of the values.
    let is_unlimited = context.time_limit().is_none() && svm.max_iter.is_none();
    if !(is_unlimited && Plan::allows_blocks(gram.as_ref(), &members, precision, context.memory)) {
        return solve_all(by_rows(), 0..pairs.len());
    }
    // A few pairs show whether most rows will be asked for.
    let mut fits = solve_all(Plan::alone(&members, context.memory), 0..TRIAL_PAIRS)?;
    let rows = pairs[..TRIAL_PAIRS].iter().flatten().map(|&class| members[class].len());
    let vectors: usize = fits.iter().map(|fit| fit.terms.len()).sum();
    let plan = match vectors * ROWS_PER_VECTOR_FOR_BLOCKS >= rows.sum() {
        true => Plan::by_blocks(gram, &members, context.memory)?,
        false => by_rows(),
    };
    fits.extend(solve_all(plan, TRIAL_PAIRS..pairs.len())?);
    Ok(fits)
}

/// How the memory budget is shared. It ignores the number of threads, so that results do too.
struct Plan {
    shared: Shared,
    bytes_per_pair: usize,
    most_at_once: usize,
}

/// The kernel values that are kept for all the pairs.
enum Shared {
    Nothing,
    /// The rows that were asked for, against each class apart or against all together.
    Rows {
        cache: Cached,
        by_class: bool,
    },
    Blocks(Arc<ClassBlocks>),
}

impl Plan {
    /// `for_pairs` bytes go to the pairs that are under way, each of which has `wanted` if it can.
    fn new(shared: Shared, for_pairs: usize, wanted: usize) -> Self {
        let bytes_per_pair = wanted.min(for_pairs);
        Self { shared, bytes_per_pair, most_at_once: (for_pairs / bytes_per_pair.max(1)).max(1) }
    }

    /// Each pair has room for a cache of its own.
    fn alone(members: &[Vec<u32>], budget: usize) -> Self {
        Self::new(Shared::Nothing, budget, 4 * tile_bytes(largest_pair(members)))
    }

    fn by_rows(
        gram: &Arc<dyn Gram>,
        members: &[Vec<u32>],
        precision: Precision,
        budget: usize,
    ) -> Self {
        let largest_pair = largest_pair(members);
        let (tile, demand) =
            (tile_bytes(largest_pair), Demand { rows: largest_pair, fits: 1, precision });
        let (for_cache, rows) = (budget - budget / 8, members.iter().map(Vec::len).sum::<usize>());
        // Small classes use nearly every value, and are computed faster all together.
        let by_class = largest_pair > SMALL_PAIR || 4.0 * (rows as f64).powi(2) > for_cache as f64;
        let can_cache =
            planner::wants_cache(gram.as_ref(), demand) && (!by_class || largest_pair > SMALL_PAIR);
        let groups = || if by_class { members.to_vec() } else { vec![members.concat()] };
        match can_cache.then(|| planner::cache(gram, demand, for_cache, groups)) {
            Some(Some(cache)) => Self::new(Shared::Rows { cache, by_class }, budget / 8, tile / 2),
            // Each pair may then make a cache of its own.
            Some(None) if planner::wants_own_cache(gram.as_ref(), demand) => {
                Self::new(Shared::Nothing, budget, budget)
            }
            _ => Self::new(Shared::Nothing, budget, 2 * tile),
        }
    }

    fn allows_blocks(
        gram: &dyn Gram,
        members: &[Vec<u32>],
        precision: Precision,
        budget: usize,
    ) -> bool {
        let (sizes, rows) = (Vec::from_iter(members.iter().map(Vec::len)), largest_pair(members));
        sizes.len() >= FEWEST_CLASSES_FOR_BLOCKS
            && sizes.iter().sum::<usize>() >= FEWEST_ROWS_IN_A_BLOCK * sizes.len()
            && 2 * tile_bytes(rows) <= budget
            && planner::wants_cache(gram, Demand { rows, fits: 1, precision })
            && planner::wants_blocks(gram, &sizes, budget)
    }

    fn by_blocks(gram: &Arc<dyn Gram>, members: &[Vec<u32>], budget: usize) -> Result<Self> {
        let blocks = ClassBlocks::new(Arc::clone(gram), members.to_vec())?;
        Ok(Self::new(Shared::Blocks(blocks), budget / 2, tile_bytes(largest_pair(members))))
    }
}

fn largest_pair(members: &[Vec<u32>]) -> usize {
    let mut sizes: Vec<usize> = members.iter().map(Vec::len).collect();
    sizes.sort_unstable();
    sizes.iter().rev().take(2).sum()
}

/// The bytes of the largest tile that a pair of so many rows can have, in double precision.
fn tile_bytes(rows: usize) -> usize {
    (8 * (rows + 32).pow(2)).min(LARGEST_TILE_BYTES)
}
