//! When kernel values are worth keeping, by the processor cycles that one takes to compute.

use super::Gram;

/// From here on, reading a value in double precision is clearly quicker than computing it again.
const WORTH_SHARING: f64 = 8.0;
/// From here on, it pays to compute half of a symmetric block and copy the other half.
pub(super) const WORTH_MIRRORING: f64 = 100.0;
/// From here on, one SVM on strings gains from having the whole matrix computed first.
const WORTH_STORING: f64 = 300.0;
/// Where sums go through feature space, a fit computes only some hundreds of values for each row.
/// It then takes a fit for every so many rows to repay half of the matrix.
const ROWS_REPAID_BY_A_FIT: usize = 1000;

/// Whether `fits` SVMs on the same `rows` rows gain from a cache, if one is large enough.
pub(super) fn caching(gram: &dyn Gram, rows: usize, fits: usize) -> bool {
    gram.hints().is_expensive() && is_repaid(gram, rows, fits)
}

/// Whether so many fits of a search gain from having the whole matrix stored.
pub(super) fn sharing(gram: &dyn Gram, rows: usize, fits: usize) -> bool {
    gram.cost() >= WORTH_SHARING && is_repaid(gram, rows, fits)
}

/// Whether a single SVM on a few strings does.
pub(super) fn storing(gram: &dyn Gram, rows: usize) -> bool {
    gram.cost() >= WORTH_STORING && is_repaid(gram, rows, 1)
}

fn is_repaid(gram: &dyn Gram, rows: usize, fits: usize) -> bool {
    let fits_are_many = fits > 1 && rows.div_ceil(ROWS_REPAID_BY_A_FIT) <= fits;
    !gram.hints().keeps_rows && (fits_are_many || !gram.hints().sums_quickly)
}
