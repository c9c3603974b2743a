//! How much each of the user's columns moves a model's values.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::data::{Field, Place};
use crate::{Matrix, Model, Result, Samples};

/// About how many changed rows are predicted in all, which takes as long as a small test set.
const PREDICTIONS: usize = 3000;
const FEWEST_ROWS: usize = 24;
const MOST_ROWS: usize = 300;

/// For each column of the user's, the mean absolute change in the values of `model` when a row takes
/// that column from another row. Columns are positions among the fields, or else among all.
///
/// Of the numbers, only the `used` columns are tried. `rows` are in random order.
pub(super) fn importances(
    model: &Model,
    samples: &Samples,
    rows: &[u32],
    used: &BTreeSet<usize>,
) -> Result<Vec<(usize, f64)>> {
    let width = samples.numbers().columns();
    let places: Vec<(usize, Place)> = match samples.fields() {
        Some(fields) => {
            fields.iter().map(|Field { place, .. }| place.clone()).enumerate().collect()
        }
        None => {
            let blocks = (0..samples.blocks().len()).map(|at| (width + at, Place::Block(at)));
            used.iter().map(|&j| (j, Place::Numbers(j..j + 1))).chain(blocks).collect()
        }
    };
    let is_used = |place: &Place| match place {
        Place::Numbers(span) => span.len() > 2 || used.range(span.clone()).next().is_some(),
        Place::Block(_) => true,
    };
    let places: Vec<_> = places.into_iter().filter(|(_, place)| is_used(place)).collect();
    let count = (PREDICTIONS / places.len().max(1)).clamp(FEWEST_ROWS, MOST_ROWS).min(rows.len());
    let (own, mut others) = (samples.select(&rows[..count]), rows[..count].to_vec());
    others.rotate_left(1);
    let (others, before) = (samples.select(&others), model.decision_values(&own)?.to_vec());
    let change = |(column, place): &(usize, Place)| {
        let after = model.decision_values(swapped(&own, &others, place)?)?.to_vec();
        Ok((
            *column,
            before.iter().zip(after).map(|(a, b)| (a - b).abs()).sum::<f64>() / count as f64,
        ))
    };
    places.par_iter().map(change).collect()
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
