//! Kernels on numbers. Each is a function of one measure: a dot product or a distance.

use mercer_simd::{Function, Measure};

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
