//! The confusion matrix, and the scores that follow from it.

use super::metric::mean_of_known;

/// How often each class was predicted for the rows of each true class.
///
/// A class is its position in [`Model::classes`](crate::Model::classes). For a one-class model, 0
/// is an outlier and 1 an ordinary row. The next position, [`Confusion::classes`], stands for all
/// the labels that the model never saw, and a later one panics. A share of no rows is NaN.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion {
    /// The number of classes, and one more for unknown labels.
    side: usize,
    counts: Vec<u64>,
}

impl Confusion {
    /// Counts the pairs of `truth` and `predicted`, which are of one length.
    #[doc(hidden)]
    pub fn new(classes: usize, truth: &[u32], predicted: &[u32]) -> Self {
        let mut confusion = Self::empty(classes);
        confusion.add(truth, predicted);
        confusion
    }

    pub(super) fn empty(classes: usize) -> Self {
        Self { side: classes + 1, counts: vec![0; (classes + 1).pow(2)] }
    }

    pub(super) fn add(&mut self, truth: &[u32], predicted: &[u32]) {
        assert_eq!(truth.len(), predicted.len(), "one prediction for each true class");
        for (&truth, &predicted) in truth.iter().zip(predicted) {
            self.counts[truth as usize * self.side..][..self.side][predicted as usize] += 1;
        }
    }

    /// The number of classes that the model knows.
    pub fn classes(&self) -> usize {
        self.side - 1
    }

    /// How many rows of class `truth` were given class `predicted`.
    pub fn count(&self, truth: usize, predicted: usize) -> u64 {
        self.counts[truth * self.side..][..self.side][predicted]
    }

    /// How many rows are of `class`.
    pub fn actual(&self, class: usize) -> u64 {
        (0..self.side).map(|predicted| self.count(class, predicted)).sum()
    }

    /// How many rows were given `class`.
    pub fn predicted(&self, class: usize) -> u64 {
        (0..self.side).map(|truth| self.count(truth, class)).sum()
    }

    /// How many rows were given their own class.
    pub fn correct(&self) -> u64 {
        (0..self.side).map(|class| self.count(class, class)).sum()
    }

    /// How many rows have a label that the model never saw.
    pub fn unknown(&self) -> u64 {
        self.actual(self.classes())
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

    /// The share of rows that were given their own class.
    pub fn accuracy(&self) -> f64 {
        self.correct() as f64 / self.rows() as f64
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        mean_of_known((0..self.side).map(|class| self.recall(class)))
    }

    /// The mean F1 of the classes that have rows or were predicted.
    pub fn macro_f1(&self) -> f64 {
        mean_of_known((0..self.side).map(|class| self.f1(class)))
    }

    pub(super) fn rows(&self) -> u64 {
        self.counts.iter().sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn class_scores_match_a_hand_count() {
        let (truth, predicted) = ([0, 0, 0, 0, 1, 1], [0, 0, 0, 2, 1, 0]);
        let confusion = Confusion::new(4, &truth, &predicted);
        assert_eq!(confusion.accuracy(), 4.0 / 6.0);
        assert_eq!(confusion.balanced_accuracy(), (0.75 + 0.5) / 2.0);
        assert_eq!((confusion.precision(1), confusion.recall(1)), (1.0, 0.5));
        assert_eq!(confusion.macro_f1(), (0.75 + 2.0 / 3.0 + 0.0) / 3.0);
    }
}
