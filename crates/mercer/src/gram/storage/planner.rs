//! Decides which kernel values are kept, from what they cost and what the budget holds.
//!
//! Costs are the processor cycles that one value takes. No decision depends on the number of
//! threads, so that results do not either.

use std::sync::Arc;

use mercer_simd::Function;

use super::cached::{Cached, TrialRule};
use super::stored::{Stored, Values};
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{Gram, Precision, string};
use crate::kernel::Node;
use crate::{Kernel, Result, Samples};

/// From this cost on, reading a value in double precision is clearly quicker than computing it.
const COST_TO_SHARE: f64 = 8.0;
/// Under this cost, one fit computes a value again more quickly than it picks it from a long row.
const COST_TO_CACHE_ALONE: f64 = 6.0;
/// From this cost on, it pays to compute half of a symmetric block and copy the other half.
const COST_TO_MIRROR: f64 = 100.0;
/// From this cost on, one SVM on strings or series gains from having the whole matrix computed first.
const COST_TO_STORE: f64 = 300.0;
/// From this cost on, a few strings are enough to fill a panel.
const COST_FOR_NARROW_PANELS: f64 = 20_000.0;
/// Where sums go through feature space, a fit computes only some hundreds of values for each row.
/// It then takes a fit for every so many rows to repay half of the matrix.
const ROWS_REPAID_BY_A_FIT: usize = 1000;
/// Most rows of an SVM are never asked for, so a cache for this share of them is enough.
const LEAST_SHARE_CACHED: f64 = 0.3;
/// Packing a row of numbers takes about as long as this many of its values.
const VALUES_PER_PACKING: usize = 150;
/// About half of the rows on trial are never needed, and half of their values are kept already.
const VALUES_PER_VALUE_SAVED: usize = 4;
/// The larger a class and the more expensive a value, the more a cache gains by leaving rows out. Up to this
/// many cycles for a row against a class, it loses more on the many small requests.
const MOST_CYCLES_FOR_A_BLOCK_ROW: f64 = 24_000.0;
const COST_OF_READING_BLOCKS: f64 = 8.0;
/// Among more strings than this, too many are never support vectors to repay the whole matrix.
const MOST_STRINGS_STORED: usize = 4096;
/// The values among this many rows stay in the processor's cache, where any is quick to read.
const MOST_ROWS_STORED_FOR_REFITS: usize = 700;

/// The SVM fits that are to be made on one Gram matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    /// The rows of the largest fit.
    pub(crate) rows: usize,
    /// How many fits there are on those same rows.
    pub(crate) fits: usize,
    pub(crate) precision: Precision,
}

/// The bytes of a whole matrix among so many rows.
pub(crate) fn whole_bytes(rows: usize) -> usize {
    rows.saturating_mul(rows).saturating_mul(size_of::<f64>())
}

/// Whether `demand` would gain from a cache, were it large enough.
pub(crate) fn wants_cache(gram: &dyn Gram, demand: Demand) -> bool {
    demand.precision == Precision::Single
        && gram.hints().is_expensive()
        && is_repaid(gram, demand.rows, demand.fits)
}

/// As [`wants_cache`], for a cache that no other fit would share.
pub(crate) fn wants_own_cache(gram: &dyn Gram, demand: Demand) -> bool {
    wants_cache(gram, demand) && gram.cost() >= COST_TO_CACHE_ALONE
}

/// A cache of `budget` bytes, if `demand` gains from one of that size. It computes and keeps a row
/// against one of the `groups` of samples at a time.
pub(crate) fn cache(
    gram: &Arc<dyn Gram>,
    demand: Demand,
    budget: usize,
    groups: impl FnOnce() -> Vec<Vec<u32>>,
) -> Option<Cached> {
    let needed = LEAST_SHARE_CACHED * size_of::<f32>() as f64 * (demand.rows as f64).powi(2);
    // A row that one fit does not need may serve another. And only on numbers does the time of a
    // row fall in step with the number of columns.
    let has_trials = demand.fits == 1 && gram.hints().gains_from_single;
    (wants_cache(gram.as_ref(), demand) && needed <= budget as f64)
        .then(|| Cached::new(Arc::clone(gram), groups(), budget, trial_rule(has_trials)))
}

/// The rule does not ask what is kept, which depends on other fits' timing.
pub(super) fn trial_rule(has_trials: bool) -> TrialRule {
    if !has_trials {
        return |_, _| false;
    }
    |rows, width| rows > 0 && (rows + VALUES_PER_PACKING) * VALUES_PER_VALUE_SAVED <= width
}

/// Whether a cache for the pairs of classes of these `sizes` had better be their whole blocks.
pub(crate) fn wants_blocks(gram: &dyn Gram, sizes: &[usize], budget: usize) -> bool {
    let own: usize = sizes.iter().map(|size| size_of::<f32>() * size * size).sum();
    let work = |size: &usize| *size as f64 * (gram.cost() + COST_OF_READING_BLOCKS);
    own <= budget / 2 && sizes.iter().all(|size| work(size) <= MOST_CYCLES_FOR_A_BLOCK_ROW)
}

/// `gram`, which is `kernel`'s on `samples`, stored whole if even one SVM gains from that. The
/// matrix then comes out of the budget.
///
/// Most of a few expensive strings end up as support vectors, so half of the matrix is less work
/// than the rows that the solver would ask for.
pub(crate) fn store_for_one_fit(
    gram: Arc<dyn Gram>,
    (kernel, samples): (&Kernel, &Samples),
    context: &mut Context,
) -> Result<Arc<dyn Gram>> {
    let (rows, cost) = (samples.rows(), gram.cost());
    let suits = kernel.any(&Node::reads_a_block) && !kernel.any(&Node::is_user);
    let pays = cost >= COST_TO_STORE && is_repaid(gram.as_ref(), rows, 1);
    if !(suits && pays && rows <= MOST_STRINGS_STORED && fits_whole(rows, context)) {
        return Ok(gram);
    }
    let lanes = if cost >= COST_FOR_NARROW_PANELS { 16 } else { 64 };
    let (order, band) = (string::by_length(samples), band(rows, lanes));
    let values = Values::compute_in_order(gram.as_ref(), &order, band, context)?;
    context.memory -= whole_bytes(rows);
    Ok(Arc::new(Stored::new(Arc::new(values), Function::Identity, gram)))
}

/// The matrix among `rows` of `gram`, stored whole for many small fits, if they are few. Its
/// samples are numbered by their positions in `rows`.
pub(crate) fn store_for_refits(
    gram: &Arc<dyn Gram>,
    rows: &[u32],
    precision: Precision,
    context: &Context,
) -> Result<Option<Arc<dyn Gram>>> {
    if rows.len() > MOST_ROWS_STORED_FOR_REFITS || !fits_whole(rows.len(), context) {
        return Ok(None);
    }
    let values = Values::compute(gram.as_ref(), rows, precision, &context.part(0))?;
    Ok(Some(Arc::new(Stored::new(Arc::new(values), Function::Identity, Arc::clone(gram)))))
}

/// The whole of `gram`, if so many `fits` of a search gain from it.
pub(super) fn store_for_search(
    gram: &dyn Gram,
    rows: usize,
    fits: usize,
    context: &Context,
) -> Result<Option<Values>> {
    let pays = gram.cost() >= COST_TO_SHARE && is_repaid(gram, rows, fits);
    let values = || match gram.cost() >= COST_FOR_NARROW_PANELS {
        true => Values::compute_in_order(gram, &all_rows(rows), band(rows, 16), context),
        false => Values::compute(gram, &all_rows(rows), Precision::Double, context),
    };
    pays.then(values).transpose()
}

/// The width of the bands in which half of a matrix is computed, in whole panels of `lanes` rows.
/// Narrow bands repeat fewer values beside the diagonal.
fn band(rows: usize, lanes: usize) -> usize {
    rows.div_ceil(24).next_multiple_of(lanes).max(lanes)
}

/// Whether a symmetric block of values at this cost is made by computing half and copying the rest.
pub(in crate::gram) fn mirrors(cost: f64) -> bool {
    cost >= COST_TO_MIRROR
}

/// A whole matrix leaves half of the budget to the solver.
fn fits_whole(rows: usize, context: &Context) -> bool {
    whole_bytes(rows) <= context.memory / 2
}

fn is_repaid(gram: &dyn Gram, rows: usize, fits: usize) -> bool {
    let hints = gram.hints();
    let fits_are_many = fits > 1 && rows.div_ceil(ROWS_REPAID_BY_A_FIT) <= fits;
    !hints.keeps_rows && (fits_are_many || !hints.sums_quickly)
}
