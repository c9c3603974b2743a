//! The kernel of a test that was given none.

use super::sampled_rows;
use crate::context::Context;
use crate::planning::block_kernel;
use crate::random::Random;
use crate::{Column, Error, Kernel, Result, Samples, gram};

/// The median distance is that among at most this many rows.
const ROWS_FOR_MEDIAN: usize = 1000;

/// `given`, or else the default for `samples`: RBF on the numbers with the median rule, plus the
/// usual kernel for each other column.
pub(super) fn chosen(
    given: Option<&Kernel>,
    samples: &Samples,
    context: &Context,
) -> Result<Kernel> {
    if samples.shape().columns() == 0 {
        return Err(Error::Data("the rows have no columns to compare".into()));
    }
    if let Some(kernel) = given {
        return kernel.check_parameters().map(|()| kernel.clone());
    }
    let (width, blocks, mut terms) = (samples.numbers().columns(), samples.blocks(), Vec::new());
    if width > 0 {
        terms.push(Kernel::rbf(median_gamma(samples, context)?));
    }
    for (index, block) in blocks.iter().enumerate() {
        let kernel = block_kernel(&**block)?;
        let column =
            samples.block_name(index).map_or(Column::Position(width + index), Column::from);
        terms.push(if blocks.len() > 1 { kernel.on([column]) } else { kernel });
    }
    Ok(terms.into_iter().reduce(|sum, term| sum + term).unwrap_or_default())
}

/// 1 / (2σ²), where σ is the median distance between two rows whose numbers differ.
///
/// Equal rows are left out, or mostly repeated values would give a width of 0.
fn median_gamma(samples: &Samples, context: &Context) -> Result<f64> {
    let rows = sampled_rows(samples.rows(), ROWS_FOR_MEDIAN, &mut Random::new(context.seed()));
    let (x, n) = (Samples::from(samples.numbers().select(&rows)), rows.len());
    let squares = gram::squared_distances(x.numbers(), context)?;
    let hashes: Vec<u64> = (0..n).map(|row| x.hash_row(row, 0)).collect();
    let pairs = (0..n).flat_map(|i| (0..i).map(move |j| (i, j)));
    let different = pairs.filter(|&(i, j)| hashes[i] != hashes[j]);
    let mut squares: Vec<f64> = different.map(|(i, j)| squares[i * n + j].max(0.0)).collect();
    if squares.is_empty() {
        return Ok(1.0);
    }
    let middle = [(squares.len() - 1) / 2, squares.len() / 2];
    let [low, high] = middle.map(|at| squares.select_nth_unstable_by(at, f64::total_cmp).1.sqrt());
    let gamma = 0.5 / f64::midpoint(low, high).powi(2);
    let problem = "the rows lie too close together to choose a width from them; scale the columns";
    gamma.is_finite().then_some(gamma).ok_or_else(|| Error::Data(problem.into()))
}
