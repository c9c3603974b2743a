//! The pairs of classes, for the learners that fit a function to each.

use crate::{Result, memory};

/// About what a function and its report take, before it has any terms.
const BYTES_PER_PAIR: f64 = 320.0;

/// The pairs of classes i < j, in the order of a model's functions.
pub(crate) fn pairs_of(classes: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| [first, second]))
}

/// Refuses more classes than memory has room to pair, as when a regression target is taken for classes.
pub(super) fn check_pairs_fit(classes: usize) -> Result<()> {
    memory::reserve(
        BYTES_PER_PAIR * (classes as f64).powi(2) / 2.0,
        &format!("a model for each pair of {classes} classes"),
        "if the target is a number to predict, use svr",
    )
}

/// The mean of the labels −1 and 1, given the weight of each.
pub(super) fn balance(negative: f64, positive: f64) -> f64 {
    (positive - negative) / (positive + negative).max(f64::MIN_POSITIVE)
}
