//! A kernel is a value: a tree whose leaves compare numbers or strings.

mod algebra;
mod classic;
mod columns;
mod expression;
mod features;
mod knobs;
mod needs;
mod resolve;
mod string;
mod user;
mod vector;

pub use classic::ClassicKernel;
pub use columns::Column;
pub(crate) use columns::Projection;
pub use features::{Dimension, FeatureMap};
pub(crate) use features::{arrangements, binomial, for_each_tuple, monomial_name};
pub use needs::Needs;
pub(crate) use resolve::{indicated_columns, require_histograms};
pub use string::{Alphabet, GapWeights};
pub(crate) use string::{Family, StringKernel};
pub(crate) use user::{UserFeatures, UserKernel};
pub use vector::Gamma;
pub(crate) use vector::VectorKernel;

/// A measure of similarity k(x, z) between two rows.
///
/// Kernels combine by `+` and `*`, with each other or with a number of 0 or more, and by the methods
/// below. They parse from an expression, and print as one. Parameters are checked when the kernel
/// is parsed or used.
///
/// ```
/// use mercer::Kernel;
///
/// let kernel = Kernel::rbf(0.125).on(["age", "income"]) + 0.5 * Kernel::linear().pow(2);
/// assert_eq!(kernel, "on(rbf(sigma=2), age, income) + 0.5 * linear() ^ 2".parse()?);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Kernel(pub(crate) Node);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Vector(VectorKernel),
    String(StringKernel),
    /// Each row holds its kernel values against the training rows.
    Precomputed,
    Custom(UserKernel),
    Features(UserFeatures),
    Constant(f64),
    Sum(Vec<Kernel>),
    Product(Vec<Kernel>),
    Scaled(f64, Box<Kernel>),
    Power(Box<Kernel>, u32),
    Exp(Box<Kernel>),
    Normalized(Box<Kernel>),
    On(Box<Kernel>, Vec<Column>),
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

    /// Whether the algebra proves this kernel valid, whatever the data.
    pub(crate) fn is_valid_by_construction(&self) -> bool {
        !self.any(&|node| match node {
            Node::Vector(VectorKernel::Polynomial { coef0, .. }) => *coef0 < 0.0,
            Node::Vector(VectorKernel::Sigmoid { .. }) | Node::Custom(_) | Node::Precomputed => {
                true
            }
            Node::String(leaf) => !leaf.is_always_valid(),
            _ => false,
        })
    }

    /// The kernels that this one is made of.
    pub(crate) fn children(&self) -> &[Self] {
        match &self.0 {
            Node::Sum(parts) | Node::Product(parts) => parts,
            Node::Scaled(_, inner)
            | Node::Power(inner, _)
            | Node::Exp(inner)
            | Node::Normalized(inner)
            | Node::On(inner, _) => std::slice::from_ref(inner),
            _ => &[],
        }
    }

    fn children_mut(&mut self) -> &mut [Self] {
        match &mut self.0 {
            Node::Sum(parts) | Node::Product(parts) => parts,
            Node::Scaled(_, inner)
            | Node::Power(inner, _)
            | Node::Exp(inner)
            | Node::Normalized(inner)
            | Node::On(inner, _) => std::slice::from_mut(inner),
            _ => &mut [],
        }
    }

    /// Whether `test` holds for any node of the tree.
    pub(crate) fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(&self.0) || self.children().iter().any(|child| child.any(test))
    }
}

/// The RBF kernel with [`Gamma::Scale`].
impl Default for Kernel {
    fn default() -> Self {
        Self::rbf(Gamma::Scale)
    }
}
