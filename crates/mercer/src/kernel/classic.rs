//! The five kernels that other SVM software has too, in a form that exporters can read.

use mercer_simd::{Function, Measure};

use super::{Kernel, Node};

/// One of LIBSVM's kernels, with the parameters of the [`Kernel`] of the same name.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ClassicKernel {
    Linear,
    Polynomial { degree: u32, gamma: f64, coef0: f64 },
    Rbf { gamma: f64 },
    Sigmoid { gamma: f64, coef0: f64 },
    Precomputed,
}

impl ClassicKernel {
    /// Which of them `kernel` is, if it is one and its γ is a number.
    pub fn of(kernel: &Kernel) -> Option<Self> {
        if kernel.0 == Node::Precomputed {
            return Some(Self::Precomputed);
        }
        Some(match kernel.formula()? {
            (Measure::Dot, Function::Identity) => Self::Linear,
            (Measure::Dot, Function::Polynomial { degree, gamma, coef0 }) => {
                Self::Polynomial { degree, gamma, coef0 }
            }
            (Measure::SquaredDistance, Function::Decay { gamma }) => Self::Rbf { gamma },
            (Measure::Dot, Function::Tanh { gamma, coef0 }) => Self::Sigmoid { gamma, coef0 },
            _ => return None,
        })
    }
}

impl From<ClassicKernel> for Kernel {
    fn from(kernel: ClassicKernel) -> Self {
        match kernel {
            ClassicKernel::Linear => Self::linear(),
            ClassicKernel::Polynomial { degree, gamma, coef0 } => {
                Self::polynomial(degree, gamma, coef0)
            }
            ClassicKernel::Rbf { gamma } => Self::rbf(gamma),
            ClassicKernel::Sigmoid { gamma, coef0 } => Self::sigmoid(gamma, coef0),
            ClassicKernel::Precomputed => Self::precomputed(),
        }
    }
}
