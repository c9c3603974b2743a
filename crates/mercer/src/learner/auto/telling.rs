//! Which rows to fit, when memory holds the kernel values of only some.
//!
//! A first fit to a few rows predicts the others. Each is then drawn with a chance that grows with its
//! error, and weighted by the inverse of that chance, so the sample's loss still estimates that of
//! all the rows (priority sampling: Duffield, Lund and Thorup, 2007).

use super::Goal;
use crate::context::Context;
use crate::random::Random;
use crate::{Model, Result, Samples};

/// Predicting more than this many rows for each that is taken costs more than it gains.
const MOST_CANDIDATES_EACH: usize = 12;
const ROWS_AT_A_TIME: usize = 4096;
/// Even a row without error has this share of the mean chance, which bounds the weights.
const LEAST_CHANCE: f64 = 0.2;

/// Rows in random order, and what to multiply the weight of each by.
pub(super) struct Sample {
    pub(super) rows: Vec<u32>,
    pub(super) factors: Vec<f64>,
}

/// The size of `first`'s error on the leading `candidates`, as many as `deadline` leaves time for.
pub(super) fn errors(
    first: &Model,
    (samples, goal): (&Samples, &Goal),
    (candidates, wanted): (&[u32], usize),
    deadline: Option<f64>,
    context: &Context,
) -> Result<Vec<f64>> {
    let candidates = &candidates[..candidates.len().min(MOST_CANDIDATES_EACH * wanted)];
    let mut errors = Vec::new();
    for rows in candidates.chunks(ROWS_AT_A_TIME) {
        if deadline.is_some_and(|end| context.seconds() > end) {
            break;
        }
        context.progress("choosing rows", errors.len() as f64 / candidates.len() as f64, None);
        let values = first.decision_values(samples.select(rows))?.to_vec();
        let each = rows.iter().zip(values.chunks(goal.targets.len()));
        errors.extend(each.map(|(&row, values)| goal.error(row, values)));
    }
    Ok(errors)
}

/// Draws `wanted` of the candidates that have `errors`, which are more than that.
pub(super) fn draw(candidates: &[u32], errors: &[f64], wanted: usize, seed: u64) -> Sample {
    let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / errors.len() as f64;
    let least = (LEAST_CHANCE * mean(&mut errors.iter().copied())).max(f64::MIN_POSITIVE.sqrt());
    let (sizes, mut random) = (Vec::from_iter(errors.iter().map(|e| e + least)), Random::new(seed));
    let priorities: Vec<f64> = sizes.iter().map(|size| size / (1.0 - random.uniform())).collect();
    let bar = *priorities.clone().select_nth_unstable_by(wanted, |a, b| b.total_cmp(a)).1;
    // The sample is worth this many random rows, and its weights are to add up to that.
    let gain = mean(&mut sizes.iter().map(|s| s * s)) / mean(&mut sizes.iter().copied()).powi(2);
    let unit = (gain * wanted as f64 / errors.len() as f64).min(1.0);
    let drawn = (0..errors.len()).filter(|&at| priorities[at] > bar);
    let (rows, factors) =
        drawn.map(|at| (candidates[at], unit * (bar / sizes[at]).max(1.0))).unzip();
    Sample { rows, factors }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::all_rows;

    #[test]
    fn large_errors_are_taken_and_the_weights_undo_that() {
        let errors = Vec::from_iter((0..20_000).map(|row| f64::from(row % 20 == 0)));
        let Sample { rows, factors } = draw(&all_rows(20_000), &errors, 4000, 0);
        let wrong = || rows.iter().zip(&factors).filter(|(row, _)| *row % 20 == 0);
        assert_eq!((rows.len(), wrong().count()), (4000, 1000));
        let share = wrong().map(|(_, factor)| factor).sum::<f64>() / factors.iter().sum::<f64>();
        assert!((share - 0.05).abs() < 0.003, "{share}");
    }
}
