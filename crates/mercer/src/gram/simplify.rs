//! Algebra that turns a composite kernel into one function of one measure, which is computed in a
//! single fused pass: a product of RBF kernels is an RBF kernel, for one.

use mercer_simd::{Function, Measure};

use crate::Kernel;
use crate::kernel::{Node, Reads};

/// `factor` × `function`(`measure`).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ClosedForm {
    pub(super) factor: f64,
    pub(super) measure: Measure,
    pub(super) function: Function,
}

impl ClosedForm {
    /// The closed form of a resolved kernel, if it has one. Kernels on histograms are left alone,
    /// since they check each new row.
    pub(super) fn of(kernel: &Kernel) -> Option<Self> {
        let form = match &kernel.0 {
            Node::Leaf(leaf) if leaf.reads() == Reads::Numbers => {
                let (measure, function) = kernel.formula()?;
                Self { factor: 1.0, measure, function }
            }
            Node::Scaled(factor, inner) => {
                Self::of(inner).map(|form| Self { factor: factor * form.factor, ..form })?
            }
            Node::Power(inner, power) => Self::of(inner)?.raised(*power)?,
            Node::Product(factors) => {
                let (first, rest) = factors.split_first()?;
                rest.iter().try_fold(Self::of(first)?, |all, one| all.times(Self::of(one)?))?
            }
            Node::Normalized(inner) => Self::of(inner)?.normalized()?,
            _ => return None,
        };
        form.factor.is_normal().then_some(form)
    }

    fn raised(self, power: u32) -> Option<Self> {
        let function = match self.function {
            _ if power == 0 => return None,
            Function::Decay { gamma } => decay(gamma * f64::from(power))?,
            _ => {
                let (gamma, coef0, degree) = self.polynomial()?;
                Function::Polynomial { gamma, coef0, degree: degree.checked_mul(power)? }
            }
        };
        Some(Self { factor: self.factor.powf(power.into()), function, ..self })
    }

    fn times(self, other: Self) -> Option<Self> {
        let function = match (self.function, other.function) {
            _ if self.measure != other.measure => return None,
            (Function::Decay { gamma: a }, Function::Decay { gamma: b }) => decay(a + b)?,
            _ => {
                let ((gamma, coef0, a), second) = (self.polynomial()?, other.polynomial()?);
                let degree =
                    a.checked_add(second.2).filter(|_| (gamma, coef0) == (second.0, second.1))?;
                Function::Polynomial { gamma, coef0, degree }
            }
        };
        Some(Self { factor: self.factor * other.factor, function, ..self })
    }

    /// A function of a distance has the same k(x, x) for every row.
    fn normalized(self) -> Option<Self> {
        let (is_distance, own) = (self.measure.term(1.0, 1.0) == 0.0, self.function.value(0.0));
        (is_distance && own > 0.0).then(|| Self { factor: 1.0 / own, ..self })
    }

    /// γ, c and the degree, if the function is (γ⟨x, z⟩ + c)^degree.
    fn polynomial(self) -> Option<(f64, f64, u32)> {
        match (self.measure, self.function) {
            (Measure::Dot, Function::Identity) => Some((1.0, 0.0, 1)),
            (Measure::Dot, Function::Polynomial { gamma, coef0, degree }) => {
                Some((gamma, coef0, degree))
            }
            _ => None,
        }
    }
}

fn decay(gamma: f64) -> Option<Function> {
    gamma.is_finite().then_some(Function::Decay { gamma })
}
