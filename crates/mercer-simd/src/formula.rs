//! A vector kernel is a function of a measure. These are their plain definitions, which every
//! vector path is tested against.

/// Every float from here on is a whole number, so a distance that overflows counts as this one.
pub(crate) const WHOLE_TURNS: f64 = 1e18;

/// A sum over the columns of two rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Σ x·z
    Dot,
    /// Σ (x − z)²
    SquaredDistance,
    /// Σ |x − z|
    Manhattan,
    /// Σ (x − z)² / (x + z), where 0/0 is 0
    ChiSquared,
    /// Σ min(x, z)
    Minimum,
}

impl Measure {
    /// What one column adds.
    #[inline]
    pub fn term(self, x: f64, z: f64) -> f64 {
        match self {
            Self::Dot => x * z,
            Self::SquaredDistance => (x - z) * (x - z),
            Self::Manhattan => (x - z).abs(),
            Self::ChiSquared => (x - z) * (x - z) / (x + z).max(f64::MIN_POSITIVE),
            Self::Minimum => x.min(z),
        }
    }
}

/// What turns a measure m into a kernel value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    /// m
    Identity,
    /// (γm + c)^degree
    Polynomial { gamma: f64, coef0: f64, degree: u32 },
    /// tanh(γm + c)
    Tanh { gamma: f64, coef0: f64 },
    /// exp(−γm)
    Decay { gamma: f64 },
    /// (1 + linear·r + quadratic·r²) exp(−r), where r = √(γm)
    Matern { gamma: f64, linear: f64, quadratic: f64 },
    /// exp(−γ sin²(π√m / period))
    Periodic { period: f64, gamma: f64 },
    /// (1 + γm)^−α
    RationalQuadratic { gamma: f64, alpha: f64 },
}

impl Function {
    /// The kernel value for the measure `m`.
    pub fn value(self, m: f64) -> f64 {
        match self {
            Self::Identity => m,
            Self::Polynomial { gamma, coef0, degree } => (gamma * m + coef0).powf(degree.into()),
            Self::Tanh { gamma, coef0 } => (gamma * m + coef0).tanh(),
            Self::Decay { gamma } => (-gamma * m).exp(),
            Self::Matern { gamma, linear, quadratic } => {
                let r = (gamma * m).sqrt();
                (1.0 + linear * r + quadratic * r * r) * (-r).exp()
            }
            Self::Periodic { period, gamma } => {
                let turns = (m.sqrt() / period).min(WHOLE_TURNS);
                (-gamma * (std::f64::consts::PI * (turns - turns.round())).sin().powi(2)).exp()
            }
            Self::RationalQuadratic { gamma, alpha } => {
                (-alpha * (gamma * m).min(f64::MAX).ln_1p()).exp()
            }
        }
    }
}
