//! The errors of predicted numbers, and the scores that follow from them.

/// Running sums over true and predicted numbers, which take the same room for any number of rows.
/// Every score is NaN on no rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Residuals {
    rows: f64,
    squared_error: f64,
    absolute_error: f64,
    /// Of the true values and of the predicted ones.
    means: [f64; 2],
    /// Sums of squares and of products about those means. Welford's update keeps them accurate
    /// where the means are large.
    squares: [f64; 2],
    products: f64,
}

impl Residuals {
    /// The errors of `predicted`, which has a number for each of `truth`.
    pub fn of(truth: &[f64], predicted: &[f64]) -> Self {
        assert_eq!(truth.len(), predicted.len(), "one prediction for each true value");
        let mut residuals = Self::default();
        truth.iter().zip(predicted).for_each(|(&truth, &value)| residuals.add(truth, value));
        residuals
    }

    /// Adds one row.
    pub fn add(&mut self, truth: f64, predicted: f64) {
        let share_before = self.rows / (self.rows + 1.0);
        self.rows += 1.0;
        self.squared_error += (truth - predicted).powi(2);
        self.absolute_error += (truth - predicted).abs();
        let steps = [truth - self.means[0], predicted - self.means[1]];
        for (at, step) in steps.into_iter().enumerate() {
            self.means[at] += step / self.rows;
            self.squares[at] += share_before * step * step;
        }
        self.products += share_before * steps[0] * steps[1];
    }

    /// The mean squared error.
    pub fn mse(&self) -> f64 {
        self.squared_error / self.rows
    }

    /// The root of the mean squared error.
    pub fn rmse(&self) -> f64 {
        self.mse().sqrt()
    }

    /// The mean absolute error.
    pub fn mae(&self) -> f64 {
        self.absolute_error / self.rows
    }

    /// R²: the share of the truth's variance that the predictions account for. A constant truth
    /// gives 1 if it is met exactly and 0 if not, as in scikit-learn.
    pub fn r2(&self) -> f64 {
        let (error, variance) = (self.mse(), self.squares[0] / self.rows);
        if variance == 0.0 { f64::from(error == 0.0) } else { 1.0 - error / variance }
    }

    /// The square of Pearson's correlation, which LIBSVM reports in place of R².
    pub fn squared_correlation(&self) -> f64 {
        self.products.powi(2) / (self.squares[0] * self.squares[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_match_a_hand_count_at_any_offset() {
        for offset in [0.0, 1e9] {
            let shifted = |values: [f64; 4]| values.map(|value| value + offset);
            let found =
                Residuals::of(&shifted([1.0, 2.0, 3.0, 6.0]), &shifted([1.0, 3.0, 3.0, 3.0]));
            assert_eq!((found.mse(), found.mae()), (2.5, 1.0));
            assert!((found.r2() - (1.0 - 2.5 / 3.5)).abs() < 1e-7);
            assert!((found.squared_correlation() - 16.0 / 42.0).abs() < 1e-7);
        }
    }

    #[test]
    fn a_constant_truth_is_met_or_missed() {
        assert_eq!(Residuals::of(&[2.0, 2.0], &[2.0, 2.0]).r2(), 1.0);
        assert_eq!(Residuals::of(&[0.1; 3], &[0.1, 0.1, 0.2]).r2(), 0.0);
        assert!(Residuals::default().r2().is_nan());
    }
}
