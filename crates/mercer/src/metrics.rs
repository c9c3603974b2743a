//! Scores of predictions against the truth, for mercer's own crates. Users have
//! [`Metric`](crate::Metric).
//!
//! Classes are positions in a model's list of classes. Each function takes one prediction for
//! each true value, and gives NaN where its score is undefined, as it is on no rows.

/// How often each class was predicted for the rows of each true class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion {
    classes: usize,
    counts: Vec<u64>,
}

impl Confusion {
    /// Counts the pairs of `truth` and `predicted`.
    ///
    /// # Panics
    /// If a class is not below `classes`, or the slices differ in length.
    pub fn new(classes: usize, truth: &[u32], predicted: &[u32]) -> Self {
        let mut counts = vec![0; classes * classes];
        for (truth, predicted) in pairs(truth, predicted) {
            counts[truth as usize * classes..][..classes][predicted as usize] += 1;
        }
        Self { classes, counts }
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// How many rows of class `truth` were given class `predicted`.
    pub fn count(&self, truth: usize, predicted: usize) -> u64 {
        self.counts[truth * self.classes + predicted]
    }

    /// How many rows are of `class`.
    pub fn actual(&self, class: usize) -> u64 {
        (0..self.classes).map(|predicted| self.count(class, predicted)).sum()
    }

    /// How many rows were given `class`.
    pub fn predicted(&self, class: usize) -> u64 {
        (0..self.classes).map(|truth| self.count(truth, class)).sum()
    }

    /// How many rows were given their own class.
    pub fn correct(&self) -> u64 {
        (0..self.classes).map(|class| self.count(class, class)).sum()
    }

    /// The share of rows that were given their own class.
    pub fn accuracy(&self) -> f64 {
        self.correct() as f64 / self.counts.iter().sum::<u64>() as f64
    }

    /// The share of the rows of `class` that were given it.
    pub fn recall(&self, class: usize) -> f64 {
        self.count(class, class) as f64 / self.actual(class) as f64
    }

    /// The share of the rows given `class` that are of it.
    pub fn precision(&self, class: usize) -> f64 {
        self.count(class, class) as f64 / self.predicted(class) as f64
    }

    /// The harmonic mean of the precision and recall of `class`.
    pub fn f1(&self, class: usize) -> f64 {
        2.0 * self.count(class, class) as f64 / (self.actual(class) + self.predicted(class)) as f64
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        mean((0..self.classes).map(|class| self.recall(class)).filter(|recall| !recall.is_nan()))
    }

    /// The mean F1 of the classes that have rows or were predicted.
    pub fn macro_f1(&self) -> f64 {
        mean((0..self.classes).map(|class| self.f1(class)).filter(|f1| !f1.is_nan()))
    }
}

/// The share of `predicted` that equals `truth`.
pub fn accuracy(truth: &[u32], predicted: &[u32]) -> f64 {
    mean(pairs(truth, predicted).map(|(truth, predicted)| f64::from(truth == predicted)))
}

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

fn pairs<A: Copy, B: Copy>(truth: &[A], predicted: &[B]) -> impl Iterator<Item = (A, B)> {
    assert_eq!(truth.len(), predicted.len(), "one prediction for each true value");
    truth.iter().copied().zip(predicted.iter().copied())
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
    fn class_scores_match_a_hand_count() {
        let (truth, predicted) = ([0, 0, 0, 0, 1, 1], [0, 0, 0, 2, 1, 0]);
        let confusion = Confusion::new(4, &truth, &predicted);
        assert_eq!(confusion.accuracy(), 4.0 / 6.0);
        assert_eq!(accuracy(&truth, &predicted), 4.0 / 6.0);
        assert_eq!(confusion.balanced_accuracy(), (0.75 + 0.5) / 2.0);
        assert_eq!((confusion.precision(1), confusion.recall(1)), (1.0, 0.5));
        assert_eq!(confusion.macro_f1(), (0.75 + 2.0 / 3.0 + 0.0) / 3.0);
    }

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
