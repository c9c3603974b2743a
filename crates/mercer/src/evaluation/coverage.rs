//! How often prediction intervals hold the truth, and how wide they are.

use crate::Matrix;

/// Running sums over intervals. With several targets, each one's interval counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coverage {
    pub(super) wanted: f64,
    intervals: usize,
    inside: usize,
    widths: f64,
}

impl Coverage {
    pub(super) fn new(wanted: f64) -> Self {
        Self { wanted, intervals: 0, inside: 0, widths: 0.0 }
    }

    /// `ends` has a low and a high column for each column of `truth`.
    pub(super) fn add(&mut self, ends: &Matrix, truth: &Matrix) {
        for (&[low, high], truth) in ends.to_vec().as_chunks().0.iter().zip(truth.to_vec()) {
            self.intervals += 1;
            self.inside += usize::from((low..=high).contains(&truth));
            self.widths += high - low;
        }
    }

    pub(super) fn share_inside(self) -> Option<f64> {
        (self.intervals > 0).then(|| self.inside as f64 / self.intervals as f64)
    }

    pub(super) fn mean_width(self) -> Option<f64> {
        (self.intervals > 0).then(|| self.widths / self.intervals as f64)
    }
}
