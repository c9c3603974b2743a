//! The area under the ROC curve.

/// The chance that a positive row scores above a negative one, a tie counting half. Each row is
/// whether it is positive, and its score. It is NaN unless there are rows of both kinds.
pub(super) fn auc(mut rows: Vec<(bool, f64)>) -> f64 {
    rows.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    let (mut positives, mut negatives, mut wins) = (0.0, 0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.1 == b.1) {
        let positive = tied.iter().filter(|row| row.0).count() as f64;
        let negative = tied.len() as f64 - positive;
        wins += positive * (negatives + negative / 2.0);
        positives += positive;
        negatives += negative;
    }
    wins / (positives * negatives)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn rows_of_one_class_have_no_auc() {
        assert!(auc(vec![(true, 0.0), (true, 1.0)]).is_nan());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn auc_is_the_share_of_pairs_in_order(rest in prop::collection::vec((any::<bool>(), -3..3), 0..30)) {
            let rows = [(false, 0), (true, 1)].into_iter().chain(rest);
            let rows: Vec<_> = rows.map(|(side, score)| (side, f64::from(score))).collect();
            let of = |side| rows.iter().filter(move |row| row.0 == side).map(|row| row.1);
            let win = |p: f64, n: f64| f64::from(p > n) + f64::from(p == n) / 2.0;
            let wins: Vec<_> = of(true).flat_map(|p| of(false).map(move |n| win(p, n))).collect();
            let expected = wins.iter().sum::<f64>() / wins.len() as f64;
            prop_assert!((auc(rows) - expected).abs() < 1e-12);
        }
    }
}
