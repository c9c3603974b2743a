//! Each row's measure against itself, from which its diagonal value and its scale follow.

use mercer_simd::Measure;

use crate::data::Entries;
use crate::parallel::*;
use crate::{Matrix, Row};

/// Enough sums at once to hide the latency of an addition.
const LANES: usize = 8;
/// Less work than this many values is not worth waking another thread for.
const VALUES_PER_TASK: usize = 1 << 16;

/// ‖x‖² for the dot product, Σ x for the minimum and 0 for a distance.
pub(super) fn self_measures(measure: Measure, x: &Matrix, rows: &[u32]) -> Vec<f64> {
    let least = VALUES_PER_TASK / x.columns().clamp(1, 1024);
    let each = |of: fn(Row) -> f64| {
        rows.par_iter().with_min_len(least).map(|&row| of(x.row(row as usize))).collect()
    };
    match measure {
        Measure::Dot => each(|row| sum_over(row, |value| value * value)),
        Measure::Minimum => each(|row| sum_over(row, |value| value)),
        Measure::SquaredDistance | Measure::Manhattan | Measure::ChiSquared => {
            vec![0.0; rows.len()]
        }
    }
}

/// Column j goes to sum j mod [`LANES`] however the row is stored, so all give the same result.
#[inline(always)]
fn sum_over(row: Row, term: impl Fn(f64) -> f64) -> f64 {
    let mut sums = [0.0; LANES];
    if let Entries::Dense(values) = row.0 {
        let (chunks, rest) = values.as_chunks::<LANES>();
        for chunk in chunks {
            sums.iter_mut().zip(chunk).for_each(|(sum, &value)| *sum += term(value));
        }
        sums.iter_mut().zip(rest).for_each(|(sum, &value)| *sum += term(value));
    } else {
        row.for_each(|column, value| sums[column % LANES] += term(value));
    }
    sums.iter().sum()
}
