//! The test of one column of categories, numbers or dates.
//!
//! Each row gets one of a few levels, so a split of the rows costs one count of them. Categories are
//! alike only if equal. Numbers go into bins by their rank, which no outlier or unit can upset, and
//! bins are compared by an RBF kernel. A missing value is a level that is like no other.

use crate::hypothesis::Statistics;
use crate::hypothesis::splits::Splits;
use crate::planning::Role;
use crate::solver::vectors::dot;
use crate::sorting::Sort;
use crate::{Result, TableColumn};

const BINS: usize = 64;
/// The median rule for ranks: the median distance between two uniform numbers is 1 − 1/√2.
const WIDTH: f64 = 1.0 - std::f64::consts::FRAC_1_SQRT_2;

pub(super) fn test(column: &TableColumn, role: Role, splits: &Splits) -> Result<Statistics> {
    if let Some(values) = column.as_numbers().filter(|_| role != Role::Category) {
        let similarity = |a: usize, b: usize| match a.max(b) {
            BINS => f64::from(a == b),
            _ => (-0.5 * (a.abs_diff(b) as f64 / BINS as f64 / WIDTH).powi(2)).exp(),
        };
        let row = |a| Vec::from_iter((0..=BINS).map(|b| similarity(a, b)));
        let matrix = Vec::from_iter((0..=BINS).map(row));
        let times = |counts: &[f64]| matrix.iter().map(|row| dot(row, counts)).collect();
        return splits.test_levels((&bins(values), BINS + 1), times);
    }
    let (distinct, codes) = column.categories();
    let levels: Vec<u32> = codes.iter().map(|&code| code.min(distinct.rows() as u32)).collect();
    splits.test_levels((&levels, distinct.rows() + 1), <[f64]>::to_vec)
}

/// The bin of each value's rank, in which equal values share the middle one. NaN gets [`BINS`].
fn bins(values: &[f64]) -> Vec<u32> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
    order.sort_rising(|&row| values[row]);
    let (mut bins, mut before) = (vec![BINS as u32; values.len()], 0);
    for equal in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let bin = BINS * (2 * before + equal.len()) / (2 * order.len());
        equal.iter().for_each(|&row| bins[row] = bin as u32);
        before += equal.len();
    }
    bins
}
