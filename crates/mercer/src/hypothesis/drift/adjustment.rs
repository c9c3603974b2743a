//! P-values for many tests that share their permutations: the step-down max-T method of Westfall and
//! Young (1993).
//!
//! A test is judged against the largest standardised statistic, in each permutation, of itself and
//! the tests that rank below it. Holm's correction would multiply the least possible p-value by the
//! number of tests, so that a wide table could never show a change.

use crate::hypothesis::Statistics;
use crate::sorting::Sort;

/// Two standardised statistics that differ by less than this are equal but for rounding.
const TIE: f64 = 1e-7;

/// The position and the adjusted p-value of each test, the most significant first.
pub(super) fn ranked(tests: &[Statistics]) -> Vec<(usize, f64)> {
    let scores: Vec<Vec<f64>> = tests.iter().map(standardised).collect();
    let mut ranked: Vec<(usize, f64)> = (0..tests.len()).map(|at| (at, 1.0)).collect();
    ranked.sort_falling(|test| scores[test.0][0]);
    let mut largest = vec![f64::NEG_INFINITY; scores.first().map_or(0, Vec::len)];
    for (at, pvalue) in ranked.iter_mut().rev() {
        largest.iter_mut().zip(&scores[*at]).for_each(|(most, score)| *most = most.max(*score));
        let reached = largest.iter().filter(|&&most| most >= scores[*at][0] - TIE).count();
        *pvalue = reached as f64 / largest.len() as f64;
    }
    let mut so_far = 0.0;
    for (_, pvalue) in &mut ranked {
        so_far = pvalue.max(so_far);
        *pvalue = so_far;
    }
    ranked
}

/// Each statistic in standard deviations from the mean of them all.
fn standardised(Statistics { values, rounding }: &Statistics) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let deviation = (squares / values.len() as f64).sqrt();
    let score = |value: &f64| if deviation > *rounding { (value - mean) / deviation } else { 0.0 };
    values.iter().map(score).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_judged_against_those_that_rank_below_it() {
        // Each has the same values in another order, so standardising changes no comparison.
        let tests = [[3.0, 4.0, 1.0, 2.0], [4.0, 1.0, 2.0, 3.0], [2.0, 1.0, 3.0, 4.0]];
        let tests = tests.map(|values| Statistics::new(values.into(), 1.0).unwrap());
        assert_eq!(ranked(&tests), [(1, 0.75), (0, 1.0), (2, 1.0)]);
        assert_eq!(ranked(&tests[..2]), [(1, 0.5), (0, 0.5)]);
    }
}
