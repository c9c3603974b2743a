//! Which columns get curves of their own, and how much weight each starts with.
//!
//! Among many useless columns, a kernel sees too little of the useful ones for its gradient to find
//! them. So each column is first tested alone, and in a product with every other.

use mercer_linalg::{View, add_upper_product, mirror_upper};

use crate::Matrix;
use crate::context::Context;
use crate::data::distinct_ranks;
use crate::parallel::*;
use crate::solver::kernel_learning::Axis;
use crate::sorting::Sort;

/// The cost of a step grows with the axes, and that of the linear map with their square.
const MOST_AXES: usize = 128;
/// Up to this many columns, the descent finds the useful ones by itself.
const FEW_COLUMNS: f64 = 16.0;
/// The columns that are tested, of those that differ most often from their usual value.
const MOST_TESTED: usize = 4000;
const MOST_PAIRED: usize = 500;
/// The outputs that pairs are tested against.
const MOST_OUTPUTS: usize = 4;
/// The rows that knots and tests are taken from.
const MOST_ROWS: usize = 5000;
/// A column with fewer values than this apart from its usual one could only fit those rows.
const FEWEST_UNUSUAL: usize = 8;
const BINS: usize = 8;

/// The axes for learning `targets` on `rows`, and whether any column that varies was passed over.
pub(super) fn choose_axes(
    x: &Matrix,
    targets: &[Vec<f64>],
    rows: &[u32],
    context: &Context,
) -> (Vec<Axis>, bool) {
    let rows = &rows[..rows.len().min(MOST_ROWS)];
    let (columns, varying) = candidates(x, rows);
    let values_of =
        |&column: &usize| rows.iter().map(|&row| x.row(row as usize).get(column)).collect();
    let values: Vec<Vec<f64>> = columns.par_iter().map(values_of).collect();
    let floor = (FEW_COLUMNS / columns.len() as f64).sqrt().min(1.0);
    let mut evidence = vec![0.0; columns.len()];
    if floor < 1.0 && !context.out_of_time() {
        let targets: Vec<_> = targets
            .iter()
            .map(|y| standardised(rows.iter().map(|&row| y[row as usize]).collect()))
            .collect();
        evidence = tests(&values, &targets);
    }
    let mut ranked: Vec<usize> = (0..columns.len()).collect();
    ranked.sort_falling(|&at| evidence[at]);
    ranked.truncate(MOST_AXES);
    ranked.sort_unstable();
    let axis = |&at: &usize| {
        let belief = 1.0 - 10.0 / (10.0 + evidence[at].max(0.0));
        Axis::new(columns[at], values[at].clone(), floor + (1.0 - floor) * belief)
    };
    (ranked.iter().filter_map(axis).collect(), ranked.len() < varying)
}

/// The columns worth testing, in order, and how many vary at all.
fn candidates(x: &Matrix, rows: &[u32]) -> (Vec<usize>, usize) {
    let mut entries: Vec<(u32, u64)> = Vec::new();
    for &row in rows {
        entries.extend(
            x.row(row as usize).non_zeros().into_iter().map(|(j, value)| (j, value.to_bits())),
        );
    }
    entries.par_sort_unstable();
    let unusual = entries.chunk_by(|a, b| a.0 == b.0).map(|column| {
        let runs = column.chunk_by(|a, b| a == b).map(<[_]>::len);
        let usual = runs.max().unwrap_or(0).max(rows.len() - column.len());
        (column[0].0 as usize, rows.len() - usual)
    });
    let mut varying: Vec<_> = unusual.filter(|column| column.1 > 0).collect();
    let (count, fewest) = (varying.len(), FEWEST_UNUSUAL.min(rows.len() / 100));
    varying.retain(|column| column.1 >= fewest);
    varying.sort_falling(|column| column.1);
    let mut columns: Vec<usize> = varying.iter().take(MOST_TESTED).map(|column| column.0).collect();
    columns.sort_unstable();
    (columns, count)
}

/// For each column, by how much its best squared z-score exceeds what chance gives the best column.
fn tests(columns: &[Vec<f64>], targets: &[Vec<f64>]) -> Vec<f64> {
    let ranks: Vec<Vec<f64>> = columns.par_iter().map(|values| mid_ranks(values)).collect();
    let by_chance = 2.0 * (columns.len() as f64).ln();
    let mut evidence: Vec<f64> =
        ranks.par_iter().map(|ranks| alone(ranks, targets) - by_chance).collect();
    let mut paired: Vec<usize> = (0..columns.len()).collect();
    paired.sort_falling(|&at| evidence[at]);
    paired.truncate(MOST_PAIRED);
    let (count, rows) = (paired.len(), targets[0].len());
    let scores: Vec<f64> = paired.iter().flat_map(|&at| standardised(ranks[at].clone())).collect();
    let squares: Vec<f64> = scores.iter().map(|score| score * score).collect();
    let sums_of = |values: &[f64], factors: &mut dyn Iterator<Item = f64>| {
        let weighted: Vec<f64> =
            values.iter().zip(factors).map(|(value, factor)| value * factor).collect();
        let mut sums = vec![0.0; count * count];
        add_upper_product(
            &mut sums,
            1.0,
            View::new(&weighted, count, rows),
            View::new(values, count, rows).transposed(),
        );
        mirror_upper(&mut sums, count);
        sums
    };
    for y in targets.iter().take(MOST_OUTPUTS) {
        let sums = sums_of(&scores, &mut y.iter().copied().cycle());
        // Each sum's own variance, so that a few rows of two rare indicators prove nothing.
        let variances = sums_of(&squares, &mut y.iter().map(|y| y * y).cycle());
        for (at, (sum, variance)) in sums.iter().zip(variances).enumerate() {
            let best = &mut evidence[paired[at / count]];
            *best = best.max(sum * sum / variance.max(1e-9) - 2.0 * by_chance);
        }
    }
    evidence
}

/// The squared z-score of the differences among the targets' means in bins of one column.
fn alone(ranks: &[f64], targets: &[Vec<f64>]) -> f64 {
    let bins = || ranks.iter().map(|rank| ((rank * BINS as f64) as usize).min(BINS - 1));
    let mut sizes = [0.0f64; BINS];
    bins().for_each(|bin| sizes[bin] += 1.0);
    let mut chi_squared = 0.0;
    for y in targets {
        let mut sums = [0.0; BINS];
        bins().zip(y).for_each(|(bin, y)| sums[bin] += y);
        chi_squared +=
            sums.iter().zip(sizes).map(|(sum, size)| sum * sum / size.max(1.0)).sum::<f64>();
    }
    let freedom =
        (targets.len() * (sizes.iter().filter(|&&size| size > 0.0).count().max(2) - 1)) as f64;
    // Fisher's approximation makes the root of χ² normal.
    let z = (2.0 * chi_squared).sqrt() - (2.0 * freedom - 1.0).sqrt();
    z * z.abs()
}

/// Each value's rank from 0 to 1, where equal values share the middle of theirs.
fn mid_ranks(values: &[f64]) -> Vec<f64> {
    let ranks = distinct_ranks(values.iter().map(|&value| (value, 1.0)).collect());
    values.iter().map(|&value| ranks[ranks.partition_point(|rank| rank.0 < value)].1).collect()
}

fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let affine = crate::data::Affine::learn(crate::Scaling::Standard, &values, None);
    values.iter_mut().for_each(|value| *value = affine.apply(*value));
    values
}
