//! How well scores tell one class from the rest, at every threshold.

use super::Metric;
use crate::Result;
use crate::model::Head;

/// The ROC, precision-recall and calibration curves of one class against the rest.
///
/// ```
/// use mercer::{Curves, Kernel, Labels, Matrix, Svc, Target};
///
/// let x = Matrix::from_rows(&[[0.0], [1.0], [5.0], [6.0]])?;
/// let model = Svc::new(Kernel::linear()).fit(&x, &[false, false, true, true])?;
///
/// let truth = Target::Classes(Labels::new([false, true, false, true]));
/// let curves = Curves::of(&model, &x, &truth, 1)?;
/// assert_eq!((curves.auc(), curves.points()[1].precision), (0.75, 0.5));
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Curves {
    /// From the highest score to the lowest.
    ties: Vec<Tie>,
    points: Vec<OperatingPoint>,
    positives: f64,
    negatives: f64,
    pub(super) are_probabilities: bool,
}

/// The rows that have one score.
#[derive(Clone, Copy, Debug)]
struct Tie {
    score: f64,
    positives: f64,
    negatives: f64,
}

/// What comes of giving the class to every row that scores `threshold` or more. A share of no rows
/// is NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// A probability if the model has those, and otherwise a decision value.
    pub threshold: f64,
    /// The share of the rows of the class that are given it.
    pub recall: f64,
    /// The share of the rows given the class that are of it.
    pub precision: f64,
    /// The share of the other rows that are given the class.
    pub false_positive_rate: f64,
}

/// Some rows that were given about the same probability.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// Their mean probability of the class.
    pub predicted: f64,
    /// The share of them that are of the class.
    pub observed: f64,
    /// How many there are.
    pub rows: usize,
}

impl Curves {
    /// From whether each row is of the class, and its score.
    pub(crate) fn new(rows: impl IntoIterator<Item = (bool, f64)>) -> Self {
        Self::weighted(rows.into_iter().map(|row| (row, 1.0)))
    }

    /// As [`Curves::new`], with each row counting as many times as its weight.
    pub(crate) fn weighted(rows: impl IntoIterator<Item = ((bool, f64), f64)>) -> Self {
        let tie = |((is_positive, score), weight)| match is_positive {
            true => Tie { score, positives: weight, negatives: 0.0 },
            false => Tie { score, positives: 0.0, negatives: weight },
        };
        Self::of_ties(rows.into_iter().map(tie).collect())
    }

    fn of_ties(mut ties: Vec<Tie>) -> Self {
        ties.sort_by(|a, b| b.score.total_cmp(&a.score));
        ties.dedup_by(|next, kept| {
            let is_tied = next.score == kept.score;
            if is_tied {
                kept.positives += next.positives;
                kept.negatives += next.negatives;
            }
            is_tied
        });
        let positives = ties.iter().map(|tie| tie.positives).sum::<f64>();
        let negatives = ties.iter().map(|tie| tie.negatives).sum::<f64>();
        let (mut right, mut wrong) = (0.0, 0.0);
        let points = ties.iter().map(|tie| {
            (right, wrong) = (right + tie.positives, wrong + tie.negatives);
            OperatingPoint {
                threshold: tie.score,
                recall: right / positives,
                precision: right / (right + wrong),
                false_positive_rate: wrong / negatives,
            }
        });
        Self { points: points.collect(), ties, positives, negatives, are_probabilities: false }
    }

    /// A point for each different score, from the highest to the lowest. The ROC curve is their
    /// recall against their false positive rate, from (0, 0) on.
    pub fn points(&self) -> &[OperatingPoint] {
        &self.points
    }

    /// The point at any `threshold`.
    pub fn at(&self, threshold: f64) -> OperatingPoint {
        match &self.points[..self.points.partition_point(|point| point.threshold >= threshold)] {
            [.., last] => OperatingPoint { threshold, ..*last },
            [] => OperatingPoint {
                threshold,
                recall: 0.0,
                precision: f64::NAN,
                false_positive_rate: 0.0,
            },
        }
    }

    /// The share of the rows that are of the class, which is the precision of guessing.
    pub fn positive_share(&self) -> f64 {
        self.positives / (self.positives + self.negatives)
    }

    /// The area under the ROC curve: the chance that a row of the class scores above another, a tie
    /// counting half. It is NaN unless there are rows of both kinds.
    pub fn auc(&self) -> f64 {
        let (mut above, mut wins) = (0.0, 0.0);
        for tie in &self.ties {
            wins += tie.negatives * (above + tie.positives / 2.0);
            above += tie.positives;
        }
        wins / (self.positives * self.negatives)
    }

    /// The mean, over the rows of the class, of the precision at each one's score. It is NaN unless
    /// there are rows of both kinds.
    pub fn average_precision(&self) -> f64 {
        let each = self.ties.iter().zip(&self.points).map(|(tie, at)| tie.positives * at.precision);
        if self.negatives > 0.0 { each.sum::<f64>() / self.positives } else { f64::NAN }
    }

    /// The rows in up to `bins` bins of about equal size, from the least probable to the most. There
    /// are none if the model has no probabilities.
    pub fn calibration(&self, bins: usize) -> Option<Vec<CalibrationBin>> {
        let (total, mut passed) = (self.positives + self.negatives, 0.0);
        let mut sums = vec![[0.0; 3]; bins.clamp(1, self.ties.len().max(1))];
        for tie in self.ties.iter().rev() {
            let rows = tie.positives + tie.negatives;
            let bin = ((passed + rows / 2.0) / total * sums.len() as f64) as usize;
            let [predicted, observed, count] = &mut sums[bin];
            *predicted += rows * tie.score;
            *observed += tie.positives;
            *count += rows;
            passed += rows;
        }
        let bin = |[predicted, observed, rows]: [f64; 3]| {
            let (predicted, observed) = (predicted / rows, observed / rows);
            (rows > 0.0).then_some(CalibrationBin { predicted, observed, rows: rows as usize })
        };
        self.are_probabilities.then(|| sums.into_iter().filter_map(bin).collect())
    }

    /// The threshold on probabilities that is best by `metric`, midway between two rows. Of equally
    /// good ones it is the nearest to ½. There is none unless there are rows of both kinds.
    pub(crate) fn best_threshold(&self, metric: Metric) -> Option<f64> {
        let share = Some(self.positive_share()).filter(|share| *share > 0.0 && *share < 1.0)?;
        let merit = |threshold: f64| {
            let OperatingPoint { recall, false_positive_rate, .. } = self.at(threshold);
            let (right, wrong) = (share * recall, (1.0 - share) * false_positive_rate);
            let merit = match metric {
                Metric::F1 => 2.0 * right / (share + right + wrong),
                Metric::BalancedAccuracy => (recall + 1.0 - false_positive_rate) / 2.0,
                _ => right + 1.0 - share - wrong,
            };
            // Rounding makes a tie of scores that differ only by the order of a sum.
            (merit as f32, -(threshold - 0.5).abs())
        };
        let scores = self.ties.iter().map(|tie| tie.score);
        let edges: Vec<f64> = [1.0].into_iter().chain(scores).chain([0.0]).collect();
        let between = edges.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        between.reduce(|best, next| if merit(next) > merit(best) { next } else { best })
    }
}

/// How strongly one row's decision `values` speak for each label, against all the others: its
/// probability if the head has those, and otherwise its lead over the strongest other.
pub(super) fn scores_of_labels(head: &Head, values: &[f64]) -> Result<Vec<f64>> {
    if head.has_probabilities() {
        return head.probabilities(values);
    }
    let Some(vote) = head.as_vote() else { return Ok(vec![-values[0], values[0]]) };
    if vote.has_function_per_class() {
        return Ok(values.to_vec());
    }
    let classes = 0..vote.classes.len();
    let least_lead = |class| {
        let others = classes.clone().filter(|&other| other != class);
        others.map(|other| vote.lead(values, class, other)).fold(f64::INFINITY, f64::min)
    };
    Ok(classes.clone().map(least_lead).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Confusion;

    #[test]
    fn rows_of_one_class_have_no_area_and_no_threshold() {
        let curves = Curves::new([(true, 0.0), (true, 1.0)]);
        assert!(curves.auc().is_nan() && curves.average_precision().is_nan());
        assert_eq!(curves.best_threshold(Metric::F1), None);
    }

    #[test]
    fn the_curves_match_a_hand_count() {
        let rows = [(true, 0.875), (false, 0.625), (true, 0.625), (false, 0.125)];
        let curves = Curves { are_probabilities: true, ..Curves::new(rows) };
        let shares = |at: OperatingPoint| [at.recall, at.precision, at.false_positive_rate];
        assert_eq!(shares(curves.at(0.7)), [0.5, 1.0, 0.0]);
        assert_eq!(shares(curves.at(0.625)), [1.0, 2.0 / 3.0, 0.5]);
        assert_eq!(curves.average_precision(), (1.0 + 2.0 / 3.0) / 2.0);
        let bins = curves.calibration(4).unwrap();
        let bins: Vec<_> = bins.iter().map(|bin| (bin.predicted, bin.observed, bin.rows)).collect();
        assert_eq!(bins, [(0.125, 0.0, 1), (0.625, 0.5, 2), (0.875, 1.0, 1)]);
    }

    fn rows() -> impl Strategy<Value = Vec<(bool, f64)>> {
        prop::collection::vec((any::<bool>(), 1..8), 0..30).prop_map(|rest| {
            let rows = [(false, 3), (true, 4)].into_iter().chain(rest);
            rows.map(|(side, score)| (side, f64::from(score) / 8.0)).collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn auc_is_the_share_of_pairs_in_order(rows in rows()) {
            let of = |side| rows.iter().filter(move |row| row.0 == side).map(|row| row.1);
            let win = |p: f64, n: f64| f64::from(p > n) + f64::from(p == n) / 2.0;
            let wins: Vec<_> = of(true).flat_map(|p| of(false).map(move |n| win(p, n))).collect();
            let expected = wins.iter().sum::<f64>() / wins.len() as f64;
            prop_assert!((Curves::new(rows).auc() - expected).abs() < 1e-12);
        }

        #[test]
        fn no_threshold_beats_the_best(rows in rows()) {
            let confusion = |threshold: f64| {
                let sides = rows.iter().map(|row| (u32::from(row.0), u32::from(row.1 >= threshold)));
                let (truth, predicted): (Vec<_>, Vec<_>) = sides.unzip();
                Confusion::new(2, &truth, &predicted)
            };
            for metric in [Metric::Accuracy, Metric::BalancedAccuracy, Metric::F1] {
                let score = |confusion: &Confusion| match metric {
                    Metric::Accuracy => confusion.accuracy(),
                    Metric::BalancedAccuracy => confusion.balanced_accuracy(),
                    _ => confusion.f1(1),
                };
                let best = Curves::new(rows.clone()).best_threshold(metric).unwrap();
                for other in (0..=8).map(|step| f64::from(step) / 8.0) {
                    prop_assert!(score(&confusion(best)) >= score(&confusion(other)) - 1e-6);
                }
            }
        }
    }
}
