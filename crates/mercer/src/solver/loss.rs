//! One shape for the hinge, the ε-insensitive loss and least squares, plain or squared.

/// What a row's score f costs: nothing between `low` and `high`, and beyond them the energy of a
/// spring whose force is capped.
///
/// With no cap that is a squared loss. With infinite stiffness it is `cap` times the distance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loss {
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) stiffness: f64,
    pub(crate) cap: f64,
}

/// The scores that cost a row of the positive class, or of the negative, nothing.
pub(crate) fn beyond_margin(positive: bool) -> (f64, f64) {
    if positive { (1.0, f64::INFINITY) } else { (f64::NEG_INFINITY, -1.0) }
}

impl Loss {
    /// `c` times the distance from the interval, or times its square.
    pub(crate) fn new((low, high): (f64, f64), c: f64, squared: bool) -> Self {
        let (stiffness, cap) = if squared { (2.0 * c, f64::INFINITY) } else { (f64::INFINITY, c) };
        Self { low, high, stiffness, cap }
    }

    /// How far the score has to rise to cost nothing; negative if it has to fall.
    #[inline]
    pub(crate) fn shortfall(&self, score: f64) -> f64 {
        positive_part(self.low - score) - positive_part(score - self.high)
    }

    #[inline]
    pub(crate) fn value(&self, score: f64) -> f64 {
        let distance = self.shortfall(score).abs();
        // A class of weight 0 has no stiffness.
        if distance == 0.0 || self.stiffness == 0.0 {
            return 0.0;
        }
        let force = (self.stiffness * distance).min(self.cap);
        force * (distance - 0.5 * force / self.stiffness)
    }

    /// Minus the derivative, which is also the row's dual variable. Needs a finite stiffness.
    #[inline]
    pub(crate) fn force(&self, score: f64) -> f64 {
        (self.stiffness * self.shortfall(score)).max(-self.cap).min(self.cap)
    }

    /// The second derivative. Needs a finite stiffness.
    #[inline]
    pub(crate) fn curvature(&self, score: f64) -> f64 {
        let outside = (score <= self.low) | (score >= self.high);
        let elastic = self.stiffness * self.shortfall(score).abs() < self.cap;
        if outside & elastic { self.stiffness } else { 0.0 }
    }

    /// The row's term in the maximised dual objective, where its variable is `beta`.
    pub(crate) fn dual_value(&self, beta: f64) -> f64 {
        if beta == 0.0 {
            return 0.0;
        }
        beta * (if beta > 0.0 { self.low } else { self.high } - 0.5 * beta / self.stiffness)
    }
}

#[inline]
fn positive_part(value: f64) -> f64 {
    if value > 0.0 { value } else { 0.0 }
}
