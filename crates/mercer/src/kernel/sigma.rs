//! The rule that takes the σ of an alignment kernel from the training series.

use crate::data::Block;
use crate::random::scramble;
use crate::{Error, Result, Series};

/// About this many steps are compared with each other.
const STEPS_SAMPLED: usize = 256;

/// The median distance between two steps, times the root of the median length (Cuturi, 2011).
///
/// The sample follows the rows' hashes, so their order makes no difference. Rows of weight 0 are
/// left out, and so are pairs of equal steps, which in flat series would make the median 0.
pub(super) fn median_rule(series: &Series, weights: Option<&[f64]>) -> Result<f64> {
    let counts = |&row: &usize| weights.is_none_or(|w| w[row] > 0.0) && series.steps(row) > 0;
    let hashed = (0..series.rows()).filter(counts).map(|row| (series.hash_row(row, 0), row));
    let mut rows = Vec::from_iter(hashed);
    rows.sort_unstable();
    rows.dedup_by_key(|row| row.0);
    let length = median(rows.iter().map(|row| series.steps(row.1) as f64).collect());

    let draws = rows.iter().cycle().zip(0..STEPS_SAMPLED as u64).map(|(&(hash, row), draw)| {
        let (channels, step) = (series.channels_of(row), scramble(hash ^ draw));
        &series.row(row)[(step % series.steps(row) as u64) as usize * channels..][..channels]
    });
    let steps = Vec::from_iter(draws);
    let square = |x: &[f64], z: &[f64]| x.iter().zip(z).map(|(a, b)| (a - b) * (a - b)).sum();
    let pairs = (0..steps.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let squares = pairs.map(|(i, j)| square(steps[i], steps[j])).filter(|&d: &f64| d > 0.0);
    let sigma = median(squares.collect()).zip(length).map_or(1.0, |(d, n)| (d * n).sqrt());
    if (1e-150..1e150).contains(&sigma) {
        return Ok(sigma);
    }
    let problem = "the series' values are too large or too small to choose sigma from; scale them";
    Err(Error::Data(problem.into()))
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
