//! Conformal prediction intervals, normalised by how large a row's error is likely to be
//! (Papadopoulos et al., 2002).
//!
//! The interval of a row x is f(x) ± q σ(x). The spread σ was learned from held-out errors, and q is
//! a quantile of those errors over their own spreads.

use super::{Model, Posterior};
use crate::data::Affine;
use crate::kernel::Warp;
use crate::words::{counted, grouped};
use crate::{Error, Matrix, Result, Samples};

/// What a regression model knows of its errors on rows that it had not seen.
#[derive(Clone, Debug)]
pub struct Intervals {
    /// The part of ln σ that depends on the prepared row: a function for each target.
    pub spread: Option<Model>,
    /// One for each target.
    pub errors: Vec<HeldOutErrors>,
}

/// The errors of one target.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOutErrors {
    /// The part of ln σ that depends on the prediction.
    pub by_prediction: Warp,
    /// The least and the largest ln σ. Nothing is known of spreads beyond those that were seen.
    pub limits: [f64; 2],
    /// Each held-out row's |error| / σ, in rising order.
    pub scores: Vec<f64>,
}

impl Model {
    /// Whether [`Model::predict_intervals`] works on this model.
    pub fn has_intervals(&self) -> bool {
        self.parts.intervals.is_some() || self.gaussian().is_some()
    }

    /// For each row of `x`, the low and the high end of an interval that holds its true target with
    /// the probability `coverage`, such as 0.9. Several targets have two columns each.
    ///
    /// The model must come from [`Calibrated`](crate::Calibrated) or from an
    /// [`AutoRegressor`](crate::AutoRegressor). The probability is an average over new rows that are
    /// like the training rows, and no promise for each of them.
    ///
    /// A [`GaussianProcessRegressor`](crate::GaussianProcessRegressor) needs no calibration. Without
    /// one, its intervals come from its own variance and noise.
    pub fn predict_intervals(&self, x: impl Into<Samples>, coverage: f64) -> Result<Matrix> {
        self.check_coverage(coverage)?;
        let x = self.prepared(x)?;
        self.intervals_around(&x, &self.decision_values(&x)?, coverage)
    }

    /// As [`Model::predict_intervals`], for a caller that has the `predictions` for `x` already.
    #[doc(hidden)]
    pub fn intervals_around(
        &self,
        x: &Samples,
        predictions: &Matrix,
        coverage: f64,
    ) -> Result<Matrix> {
        self.check_coverage(coverage)?;
        let (x, values) = (self.prepared(x)?, predictions.to_vec());
        let half_widths = match self.gaussian() {
            Some(posterior) => posterior.half_widths(&x, coverage)?,
            None => self.conformal()?.half_widths(&x, &values, coverage)?,
        };
        let ends = values.iter().zip(half_widths).flat_map(|(y, half)| [y - half, y + half]);
        Matrix::dense(x.rows(), 2 * predictions.columns(), ends.collect())
    }

    /// Says why the model cannot give intervals of this `coverage`, if it cannot.
    #[doc(hidden)]
    pub fn check_coverage(&self, coverage: f64) -> Result<()> {
        if !(coverage > 0.0 && coverage < 1.0) {
            return Err(Error::parameter("coverage", "between 0 and 1, such as 0.9", coverage));
        }
        if self.gaussian().is_some() {
            return Ok(());
        }
        self.conformal()?.errors.iter().try_for_each(|errors| errors.quantile(coverage).map(drop))
    }

    /// The posterior, if the intervals come from that.
    fn gaussian(&self) -> Option<Posterior<'_>> {
        let is_own = self.parts.intervals.is_none() && self.task() == super::Task::Regress;
        self.posterior().ok().filter(|_| is_own)
    }

    fn conformal(&self) -> Result<&Intervals> {
        let problem = match self.task() {
            super::Task::Regress => {
                "this model was trained without intervals; train it again with them, as \
                 `mercer.calibrate` does in Python"
            }
            _ => "only a regression model has intervals, and this is not one",
        };
        self.parts.intervals.as_ref().ok_or_else(|| Error::Unsupported(problem.into()))
    }
}

impl Intervals {
    /// q σ for each target of one prepared row after another.
    fn half_widths(&self, x: &Samples, predictions: &[f64], coverage: f64) -> Result<Vec<f64>> {
        let mut widths = match &self.spread {
            Some(spread) => spread.decision_values(x)?.to_vec(),
            None => vec![0.0; predictions.len()],
        };
        for (target, errors) in self.errors.iter().enumerate() {
            let (quantile, [least, largest]) = (errors.quantile(coverage)?, errors.limits);
            let own = widths.iter_mut().zip(predictions).skip(target).step_by(self.errors.len());
            for (width, &prediction) in own {
                let log_spread = *width + errors.by_prediction.at(prediction);
                *width = quantile * log_spread.clamp(least, largest).exp();
            }
        }
        Ok(widths)
    }

    /// Goes from the standardised targets of a fit to their own units.
    pub(super) fn undo(&mut self, targets: &[Affine]) {
        for (errors, unit) in self.errors.iter_mut().zip(targets) {
            errors.by_prediction.knots.iter_mut().for_each(|knot| *knot = unit.undo(*knot));
            errors.scores.iter_mut().for_each(|score| *score *= unit.scale.abs());
        }
    }

    /// Whether these could be the intervals of so many functions of rows like `basis`.
    pub(super) fn suit(&self, functions: usize, basis: &Samples) -> bool {
        let suits = |spread: &Model| {
            spread.intercepts().len() == functions
                && spread.support_vectors().shape() == basis.shape()
                && spread.preparation().is_none()
        };
        self.errors.len() == functions
            && self.errors.iter().all(HeldOutErrors::is_sound)
            && self.spread.as_ref().is_none_or(suits)
    }
}

impl HeldOutErrors {
    /// The ⌈(n + 1) `coverage`⌉-th of the n scores, which a new row's score is that likely not to pass.
    pub fn quantile(&self, coverage: f64) -> Result<f64> {
        // Without the margin, 0.9 × 10 could round up to 10.
        let at_least = |count: f64| (count - 1e-9).ceil() as usize;
        let rank = at_least(coverage * (self.scores.len() + 1) as f64).max(1);
        self.scores.get(rank - 1).copied().ok_or_else(|| Error::Parameter {
            name: "coverage",
            problem: format!(
                "{coverage} takes the errors of {} held-out rows, and this model knows those of \
                 {}; ask for less, or train on more rows",
                grouped(at_least(coverage / (1.0 - coverage))),
                counted(self.scores.len(), "row")
            ),
        })
    }

    fn is_sound(&self) -> bool {
        let Warp { knots, heights, .. } = &self.by_prediction;
        let rises = |all: &[f64]| all.is_sorted() && all.iter().all(|value| value.is_finite());
        [&knots[..], &self.limits, &self.scores].into_iter().all(rises)
            && self.scores.first().is_some_and(|&least| least >= 0.0)
            && !knots.is_empty()
            && knots.len() == heights.len()
            && heights.iter().all(|height| height.is_finite())
    }
}
