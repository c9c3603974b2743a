//! Kernels on numbers. Each is a function of one measure: a dot product or a distance.

use mercer_simd::{Function, Measure};

use crate::error::{require_non_negative, require_positive};
use crate::{Error, Result};

/// A kernel's γ, or the rule that takes it from the training data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gamma {
    /// This number.
    Value(f64),
    /// 1 / (columns × the variance of all the values), as scikit-learn's `"scale"`.
    Scale,
    /// 1 / columns, as scikit-learn's `"auto"`.
    Auto,
}

impl From<f64> for Gamma {
    fn from(value: f64) -> Self {
        Self::Value(value)
    }
}

impl Gamma {
    /// The number in a resolved kernel.
    pub(crate) fn value(self) -> f64 {
        match self {
            Self::Value(value) => value,
            Self::Scale | Self::Auto => unreachable!("a kernel is resolved before it is used"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum VectorKernel {
    Linear,
    Polynomial { degree: u32, gamma: Gamma, coef0: f64 },
    Rbf { gamma: Gamma },
    Laplacian { gamma: Gamma },
    Matern { nu: f64, length_scale: f64 },
    ChiSquared { gamma: f64 },
    Intersection,
    Sigmoid { gamma: Gamma, coef0: f64 },
}

impl VectorKernel {
    /// Its name in an expression.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Polynomial { .. } => "poly",
            Self::Rbf { .. } => "rbf",
            Self::Laplacian { .. } => "laplacian",
            Self::Matern { .. } => "matern",
            Self::ChiSquared { .. } => "chi2",
            Self::Intersection => "intersection",
            Self::Sigmoid { .. } => "sigmoid",
        }
    }

    pub(crate) fn takes_histograms(self) -> bool {
        matches!(self, Self::ChiSquared { .. } | Self::Intersection)
    }

    /// Its γ, if that may be a rule.
    pub(super) fn gamma_mut(&mut self) -> Option<&mut Gamma> {
        match self {
            Self::Polynomial { gamma, .. }
            | Self::Rbf { gamma }
            | Self::Laplacian { gamma }
            | Self::Sigmoid { gamma, .. } => Some(gamma),
            _ => None,
        }
    }

    pub(super) fn gamma(mut self) -> Option<Gamma> {
        self.gamma_mut().copied()
    }

    pub(super) fn check(self) -> Result<()> {
        if let Some(Gamma::Value(gamma)) = self.gamma() {
            require_non_negative("gamma", gamma)?;
        }
        match self {
            Self::Polynomial { coef0, .. } | Self::Sigmoid { coef0, .. } if !coef0.is_finite() => {
                Err(Error::parameter("coef0", "a finite number", coef0))
            }
            Self::Matern { nu, .. } if ![0.5, 1.5, 2.5].contains(&nu) => {
                Err(Error::parameter("nu", "0.5, 1.5 or 2.5", nu))
            }
            Self::Matern { length_scale, .. } => require_length("length_scale", length_scale),
            Self::ChiSquared { gamma } => require_non_negative("gamma", gamma),
            _ => Ok(()),
        }
    }

    /// The measure and the function of it that make up a resolved kernel.
    pub(crate) fn formula(self) -> (Measure, Function) {
        match self {
            Self::Linear => (Measure::Dot, Function::Identity),
            Self::Polynomial { degree, gamma, coef0 } => {
                (Measure::Dot, Function::Polynomial { gamma: gamma.value(), coef0, degree })
            }
            Self::Rbf { gamma } => {
                (Measure::SquaredDistance, Function::Decay { gamma: gamma.value() })
            }
            Self::Laplacian { gamma } => {
                (Measure::Manhattan, Function::Decay { gamma: gamma.value() })
            }
            Self::Matern { nu, length_scale } => {
                let gamma = 2.0 * nu / (length_scale * length_scale);
                let linear = if nu > 1.0 { 1.0 } else { 0.0 };
                let quadratic = if nu > 2.0 { 1.0 / 3.0 } else { 0.0 };
                (Measure::SquaredDistance, Function::Matern { gamma, linear, quadratic })
            }
            Self::ChiSquared { gamma } => (Measure::ChiSquared, Function::Decay { gamma }),
            Self::Intersection => (Measure::Minimum, Function::Identity),
            Self::Sigmoid { gamma, coef0 } => {
                (Measure::Dot, Function::Tanh { gamma: gamma.value(), coef0 })
            }
        }
    }
}

/// A length enters its kernel as 1 / length², which has to be finite.
pub(super) fn require_length(name: &'static str, length: f64) -> Result<()> {
    require_positive(name, length)?;
    if length < 1e-150 {
        return Err(Error::parameter(name, "1e-150 or more", format!("{length:e}")));
    }
    Ok(())
}
