//! Scaling a column of numbers to a size near 1.

use super::Curve;

/// How the numbers in each column are scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scaling {
    /// Not at all.
    None,
    /// To mean 0 and standard deviation 1.
    Standard,
    /// To [−1, 1].
    Range,
    /// By a logarithm, and then standardised. It suits skewed amounts, such as incomes. Near 0 the
    /// curve is straight, so zeros and negative values are fine. Dates are only standardised.
    Log,
    /// To ranks, which are uniform, and then standardised. It suits any skew, and tames outliers.
    /// Dates are only standardised.
    Quantile,
}

/// The scaling of one column: a curve, and then a shift and a stretch.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaler {
    /// What a value goes through first.
    pub curve: Curve,
    /// What the curve's height goes through.
    pub affine: Affine,
}

/// The map x ↦ (x − `shift`) / `scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    /// The value that becomes 0.
    pub shift: f64,
    /// The distance that becomes 1, which is above 0.
    pub scale: f64,
}

/// What has been done to a column, as in "3 columns standardised".
impl std::fmt::Display for Scaling {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::None => "not scaled",
            Self::Standard => "standardised",
            Self::Range => "scaled to [-1, 1]",
            Self::Log => "standardised on a log scale",
            Self::Quantile => "standardised as ranks",
        })
    }
}

impl Scaling {
    /// Whether it sends columns through curves, and so is more than a shift and a stretch.
    #[doc(hidden)]
    pub fn has_curves(self) -> bool {
        matches!(self, Self::Log | Self::Quantile)
    }
}

impl From<Affine> for Scaler {
    fn from(affine: Affine) -> Self {
        Self { curve: Curve::Straight, affine }
    }
}

impl Scaler {
    /// Leaves a value as it is.
    pub const IDENTITY: Self = Self { curve: Curve::Straight, affine: Affine::IDENTITY };

    /// The scaler of (value, weight) `pairs` with this `spread`, and the value that is at the mean
    /// once they are scaled.
    pub(crate) fn learn(
        scaling: Scaling,
        pairs: impl Iterator<Item = (f64, f64)> + Clone,
        spread: &Spread,
    ) -> (Self, f64) {
        if !scaling.has_curves() || spread.is_constant() {
            return (spread.affine(scaling).into(), spread.mean);
        }
        let curve = Curve::learn(scaling, pairs.clone());
        let heights: Vec<_> = pairs.map(|(value, weight)| (curve.apply(value), weight)).collect();
        let heights = Spread::of(heights.iter().copied());
        let middle = curve.undo(heights.mean).clamp(spread.least, spread.most);
        (Self { curve, affine: heights.affine(scaling) }, middle)
    }

    /// From the user's units to the kernel's.
    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        self.affine.apply(self.curve.apply(value))
    }

    /// From the kernel's units to the user's.
    pub fn undo(&self, scaled: f64) -> f64 {
        self.curve.undo(self.affine.undo(scaled))
    }

    /// The value with the fewest digits that scales to within `tolerance` of `scaled`.
    pub fn undo_roundly(&self, scaled: f64, tolerance: f64) -> f64 {
        let value = self.undo(scaled);
        let rounded = (0..15).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
        let is_near = |&round: &f64| (self.apply(round) - scaled).abs() <= tolerance;
        [0.0].into_iter().chain(rounded).find(is_near).unwrap_or(value)
    }

    /// Whether it is only a shift and a stretch.
    pub fn is_affine(&self) -> bool {
        self.curve == Curve::Straight
    }

    pub(super) fn is_sound(&self) -> bool {
        self.curve.is_sound() && self.affine.is_sound()
    }
}

impl Affine {
    /// Leaves a value as it is.
    pub const IDENTITY: Self = Self { shift: 0.0, scale: 1.0 };

    /// From the user's units to the kernel's.
    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        (value - self.shift) / self.scale
    }

    /// From the kernel's units to the user's.
    pub fn undo(self, scaled: f64) -> f64 {
        scaled * self.scale + self.shift
    }

    /// The scaling of `values`, of which those that are NaN or have weight 0 count for nothing.
    pub fn learn(scaling: Scaling, values: &[f64], weights: Option<&[f64]>) -> Self {
        Spread::of(weighted(values, weights)).affine(scaling)
    }

    pub(super) fn is_sound(self) -> bool {
        self.shift.is_finite() && self.scale.is_finite() && self.scale > 0.0
    }
}

/// Each value with its weight, which is 1 where there are none.
pub(crate) fn weighted(
    values: &[f64],
    weights: Option<&[f64]>,
) -> impl Iterator<Item = (f64, f64)> + Clone {
    let weight = move |row: usize| weights.map_or(1.0, |weights| weights[row]);
    values.iter().enumerate().map(move |(row, &value)| (value, weight(row)))
}

/// The mean, standard deviation and range of a column.
pub(crate) struct Spread {
    mean: f64,
    pub(crate) deviation: f64,
    least: f64,
    most: f64,
}

impl Spread {
    /// The spread of (value, weight) pairs.
    pub(crate) fn of(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let pairs = pairs.filter(|&(value, weight)| !value.is_nan() && weight > 0.0);
        let (mut least, mut most, mut total) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
        for (value, weight) in pairs.clone() {
            (least, most, total) = (least.min(value), most.max(value), total + weight);
        }
        if least >= most {
            let only = if least == most { least } else { 0.0 };
            return Self { mean: only, deviation: 0.0, least: only, most: only };
        }
        // Sums are taken on [−1, 1], where squares neither overflow nor vanish.
        let unit = Self { mean: 0.0, deviation: 0.0, least, most }.affine(Scaling::Range);
        let scaled = pairs.map(|(value, weight)| (unit.apply(value), weight));
        let mean = scaled.clone().map(|(value, weight)| value * weight).sum::<f64>() / total;
        let squares: f64 = scaled.map(|(value, weight)| (value - mean).powi(2) * weight).sum();
        let deviation = (squares / total).sqrt() * unit.scale;
        Self { mean: unit.undo(mean), deviation, least, most }
    }

    pub(super) fn is_constant(&self) -> bool {
        self.least == self.most
    }

    fn affine(&self, scaling: Scaling) -> Affine {
        let (low, high) = (self.least / 2.0, self.most / 2.0);
        let (shift, scale) = match scaling {
            Scaling::None => (0.0, 1.0),
            Scaling::Standard | Scaling::Log | Scaling::Quantile => (self.mean, self.deviation),
            Scaling::Range => (low + high, high - low),
        };
        Affine { shift, scale: if scale > 0.0 { scale } else { 1.0 } }
    }
}
