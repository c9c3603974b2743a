//! How much each of the user's columns moves a model's values.

use super::blend::{self, Fit};
use super::columns::UsedColumn;
use crate::data::Place;
use crate::{Matrix, Result, Samples};

/// About how many changed rows are predicted in all, which takes as long as a small test set.
const PREDICTIONS: usize = 3000;
const FEWEST_ROWS: usize = 24;
const MOST_ROWS: usize = 300;

/// The position of each of `used`, with the mean absolute change in the values of `fits` when a row
/// takes that column from another row. `rows` are in random order.
pub(super) fn importances(
    fits: &[Fit],
    samples: &Samples,
    rows: &[u32],
    used: &[UsedColumn],
) -> Result<Vec<(usize, f64)>> {
    let count = (PREDICTIONS / used.len().max(1)).clamp(FEWEST_ROWS, MOST_ROWS).min(rows.len());
    let (own, mut others) = (samples.select(&rows[..count]), rows[..count].to_vec());
    others.rotate_left(1);
    let others = samples.select(&others);
    let values = blend::values(fits, samples, used.len() + 1, &|at| match used.get(at) {
        Some(column) => swapped(&own, &others, &column.place),
        None => Ok(own.clone()),
    })?;
    let change = |(column, after): (&UsedColumn, &Vec<f64>)| {
        let total: f64 = values[used.len()].iter().zip(after).map(|(a, b)| (a - b).abs()).sum();
        (column.position, total / count as f64)
    };
    Ok(used.iter().zip(&values).map(change).collect())
}

/// The rows of `own`, with what lies at `place` taken from those of `others`.
fn swapped(own: &Samples, others: &Samples, place: &Place) -> Result<Samples> {
    let (mut numbers, mut blocks) = (own.numbers().clone(), own.blocks().to_vec());
    match place {
        Place::Block(at) => blocks[*at] = others.blocks()[*at].clone(),
        Place::Numbers(span) => {
            let rows = (0..own.rows()).map(|row| {
                let side = |from: &Samples, inside: bool| {
                    let entries = from.numbers().row(row).non_zeros().into_iter();
                    entries.filter(move |entry| span.contains(&(entry.0 as usize)) == inside)
                };
                let mut entries: Vec<_> = side(own, false).chain(side(others, true)).collect();
                entries.sort_unstable_by_key(|entry| entry.0);
                entries
            });
            numbers = Matrix::from_entries(numbers.columns(), rows);
        }
    }
    own.with_values(numbers, blocks)
}
