//! The band about a fitted curve, within which new rows are likely to lie.

use mercer::Result;

use crate::draw::Point;
use crate::plane::Plane;
use crate::subject::Subject;

const COVERAGE: f64 = 0.95;

/// The lower and the upper edge of a band, each with a height for every point of the curve.
pub(super) struct Band {
    pub(super) edges: [Vec<f64>; 2],
    pub(super) label: &'static str,
}

impl Band {
    /// A support vector regressor's tube, or else the model's intervals, if it has either.
    pub(super) fn about(
        subject: &Subject,
        plane: &Plane,
        steps: &[Point],
        fitted: &[f64],
    ) -> Result<Option<Self>> {
        if let Some(half_width) = subject.tube() {
            let edges = [-half_width, half_width].map(|by| fitted.iter().map(|f| f + by).collect());
            return Ok(Some(Self { edges, label: "tube of ± ε" }));
        }
        if subject.bare.check_coverage(COVERAGE).is_err() {
            return Ok(None);
        }
        let ends = subject.bare.predict_intervals(plane.rows(subject, steps)?, COVERAGE)?.to_vec();
        let edges = [0, 1].map(|end| ends.iter().skip(end).step_by(2).copied().collect());
        Ok(Some(Self { edges, label: "95% interval" }))
    }
}
