//! Scaling a column of numbers to a size near 1.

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
        })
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
        Spread::of_column(values, weights).affine(scaling)
    }

    pub(super) fn is_sound(self) -> bool {
        self.shift.is_finite() && self.scale.is_finite() && self.scale > 0.0
    }
}

/// The mean, standard deviation and range of a column.
pub(crate) struct Spread {
    pub(crate) mean: f64,
    deviation: f64,
    least: f64,
    most: f64,
}

impl Spread {
    pub(crate) fn of_column(values: &[f64], weights: Option<&[f64]>) -> Self {
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        Self::of(values.iter().enumerate().map(|(row, &value)| (value, weight(row))))
    }

    /// The spread of (value, weight) pairs.
    pub(super) fn of(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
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

    pub(crate) fn affine(&self, scaling: Scaling) -> Affine {
        let (low, high) = (self.least / 2.0, self.most / 2.0);
        let (shift, scale) = match scaling {
            Scaling::None => (0.0, 1.0),
            Scaling::Standard => (self.mean, self.deviation),
            Scaling::Range => (low + high, high - low),
        };
        Affine { shift, scale: if scale > 0.0 { scale } else { 1.0 } }
    }
}
