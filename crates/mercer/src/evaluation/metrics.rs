//! The formulas of the metrics.
//!
//! Classes are positions in a model's list of classes. Each function takes one prediction for
//! each true value, and gives NaN where its score is undefined, as it is on no rows.

/// The area under the ROC curve: the chance that a row of class 1 scores above a row of another
/// class, a tie counting half.
pub fn auc(truth: &[u32], scores: &[f64]) -> f64 {
    let mut rows: Vec<_> = pairs(truth, scores).collect();
    rows.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    let (mut positives, mut negatives, mut wins) = (0.0, 0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.1 == b.1) {
        let positive = tied.iter().filter(|row| row.0 == 1).count() as f64;
        let negative = tied.len() as f64 - positive;
        wins += positive * (negatives + negative / 2.0);
        positives += positive;
        negatives += negative;
    }
    wins / (positives * negatives)
}

/// The mean squared error.
pub fn mse(truth: &[f64], predicted: &[f64]) -> f64 {
    mean(pairs(truth, predicted).map(|(truth, predicted)| (truth - predicted).powi(2)))
}

/// The root of the mean squared error.
pub fn rmse(truth: &[f64], predicted: &[f64]) -> f64 {
    mse(truth, predicted).sqrt()
}

/// The mean absolute error.
pub fn mae(truth: &[f64], predicted: &[f64]) -> f64 {
    mean(pairs(truth, predicted).map(|(truth, predicted)| (truth - predicted).abs()))
}

/// R²: the share of the variance of `truth` that `predicted` accounts for. A constant truth gives
/// 1 if it is met exactly and 0 if not, as in scikit-learn.
pub fn r2(truth: &[f64], predicted: &[f64]) -> f64 {
    let (centre, error) = (mean(truth.iter().copied()), mse(truth, predicted));
    let variance = mean(truth.iter().map(|value| (value - centre).powi(2)));
    if variance == 0.0 { f64::from(error == 0.0) } else { 1.0 - error / variance }
}

pub(super) fn pairs<A: Copy, B: Copy>(
    truth: &[A],
    predicted: &[B],
) -> impl Iterator<Item = (A, B)> {
    assert_eq!(truth.len(), predicted.len(), "one prediction for each true value");
    truth.iter().copied().zip(predicted.iter().copied())
}

/// The mean of the scores that are not NaN.
pub(crate) fn mean_of_known(scores: impl Iterator<Item = f64>) -> f64 {
    mean(scores.filter(|score| !score.is_nan()))
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn errors_match_a_hand_count() {
        let (truth, predicted) = ([1.0, 2.0, 3.0, 6.0], [1.0, 3.0, 3.0, 3.0]);
        assert_eq!(mse(&truth, &predicted), 2.5);
        assert_eq!(mae(&truth, &predicted), 1.0);
        assert_eq!(r2(&truth, &predicted), 1.0 - 2.5 / 3.5);
        assert_eq!(r2(&[2.0, 2.0], &[2.0, 2.0]), 1.0);
        assert!(auc(&[1, 1], &[0.0, 1.0]).is_nan());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn auc_is_the_share_of_pairs_in_order(rest in prop::collection::vec((0..2u32, -3..3), 0..30)) {
            let rows = [(0, 0), (1, 1)].into_iter().chain(rest);
            let (truth, scores): (Vec<u32>, Vec<f64>) = rows.map(|(c, s)| (c, f64::from(s))).unzip();
            let of = |class| pairs(&truth, &scores).filter(move |row| row.0 == class).map(|row| row.1);
            let win = |p: f64, n: f64| f64::from(p > n) + f64::from(p == n) / 2.0;
            let expected = mean(of(1).flat_map(|p| of(0).map(move |n| win(p, n))));
            prop_assert!((auc(&truth, &scores) - expected).abs() < 1e-12);
        }
    }
}
