//! A kernel is a value: a tree whose leaves compare numbers or strings.

mod resolve;
mod string;
mod vector;

pub use string::{Alphabet, GapWeights};
pub(crate) use string::{Family, StringKernel};
pub use vector::Gamma;
pub(crate) use vector::VectorKernel;

/// A measure of similarity k(x, z) between two rows.
///
/// Its parameters are checked when it is used.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Kernel(pub(crate) Node);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Vector(VectorKernel),
    String(StringKernel),
    /// Each row holds its kernel values against the training rows.
    Precomputed,
    Sum(Vec<Kernel>),
    Product(Vec<Kernel>),
    Scaled(f64, Box<Kernel>),
    Power(Box<Kernel>, u32),
    Exp(Box<Kernel>),
    Normalized(Box<Kernel>),
    On(Box<Kernel>, Vec<Column>),
}

/// A column of the user's data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// By position, counted from 0.
    Position(usize),
    /// By name.
    Name(String),
}

impl Kernel {
    /// ⟨x, z⟩
    pub fn linear() -> Self {
        Self(Node::Vector(VectorKernel::Linear))
    }

    /// (γ⟨x, z⟩ + `coef0`)^`degree`
    pub fn polynomial(degree: u32, gamma: impl Into<Gamma>, coef0: f64) -> Self {
        Self(Node::Vector(VectorKernel::Polynomial { degree, gamma: gamma.into(), coef0 }))
    }

    /// exp(−γ‖x − z‖²)
    pub fn rbf(gamma: impl Into<Gamma>) -> Self {
        Self(Node::Vector(VectorKernel::Rbf { gamma: gamma.into() }))
    }

    /// exp(−γ‖x − z‖₁)
    pub fn laplacian(gamma: impl Into<Gamma>) -> Self {
        Self(Node::Vector(VectorKernel::Laplacian { gamma: gamma.into() }))
    }

    /// The Matérn kernel of smoothness `nu`, which is 0.5, 1.5 or 2.5.
    pub fn matern(nu: f64, length_scale: f64) -> Self {
        Self(Node::Vector(VectorKernel::Matern { nu, length_scale }))
    }

    /// exp(−γ Σ (xⱼ − zⱼ)² / (xⱼ + zⱼ)), for histograms.
    pub fn chi_squared(gamma: f64) -> Self {
        Self(Node::Vector(VectorKernel::ChiSquared { gamma }))
    }

    /// Σ min(xⱼ, zⱼ), for histograms.
    pub fn intersection() -> Self {
        Self(Node::Vector(VectorKernel::Intersection))
    }

    /// tanh(γ⟨x, z⟩ + `coef0`), which is not a valid kernel in general.
    pub fn sigmoid(gamma: impl Into<Gamma>, coef0: f64) -> Self {
        Self(Node::Vector(VectorKernel::Sigmoid { gamma: gamma.into(), coef0 }))
    }

    /// Takes each row to hold its kernel values against all the training rows, in order.
    pub fn precomputed() -> Self {
        Self(Node::Precomputed)
    }
}

/// The RBF kernel with [`Gamma::Scale`].
impl Default for Kernel {
    fn default() -> Self {
        Self::rbf(Gamma::Scale)
    }
}
