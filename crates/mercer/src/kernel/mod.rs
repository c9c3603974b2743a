//! A kernel is a value: a tree whose leaves are named kernels, joined by the rules of `algebra`.

mod algebra;
mod arguments;
mod classic;
mod columns;
mod continuous;
mod definition;
mod expression;
mod features;
mod gamma;
mod leaf;
mod leaves;
pub(crate) mod letters;
mod needs;
mod parameter;
mod paths;
mod properties;
mod resolve;
mod routine;
mod sigma;
mod smiles;
mod string;
mod transform;
mod user;

pub use classic::ClassicKernel;
pub use columns::Column;
pub(crate) use columns::Projection;
pub(crate) use definition::Reads;
pub use features::{Dimension, FeatureMap};
pub(crate) use features::{arrangements, binomial, for_each_tuple, monomial_name};
pub use gamma::Gamma;
pub(crate) use leaf::Leaf;
pub(crate) use letters::letters_of;
pub(crate) use resolve::{indicated_columns, require_histograms};
pub(crate) use routine::{Routine, Substructure};
pub(crate) use smiles::{InvalidSmiles, molecule_in, require_molecules};
pub use string::{Alphabet, GapWeights};
pub(crate) use string::{Family, StringKernel};
pub(crate) use transform::Transform;
pub use transform::Warp;
pub(crate) use user::{UserFeatures, UserKernel};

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
    /// A named kernel.
    Leaf(Leaf),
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
    /// A kernel on the numbers after a map.
    Transformed(Box<Kernel>, Transform),
}

impl Kernel {
    /// Takes each row to hold its kernel values against all the training rows, in order.
    pub fn precomputed() -> Self {
        Self(Node::Precomputed)
    }

    /// The kernels that this one is made of.
    pub(crate) fn children(&self) -> &[Self] {
        match &self.0 {
            Node::Sum(parts) | Node::Product(parts) => parts,
            Node::Scaled(_, inner)
            | Node::Power(inner, _)
            | Node::Exp(inner)
            | Node::Normalized(inner)
            | Node::Transformed(inner, _)
            | Node::On(inner, _) => std::slice::from_ref(inner),
            Node::Leaf(_)
            | Node::Precomputed
            | Node::Custom(_)
            | Node::Features(_)
            | Node::Constant(_) => &[],
        }
    }

    fn children_mut(&mut self) -> &mut [Self] {
        match &mut self.0 {
            Node::Sum(parts) | Node::Product(parts) => parts,
            Node::Scaled(_, inner)
            | Node::Power(inner, _)
            | Node::Exp(inner)
            | Node::Normalized(inner)
            | Node::Transformed(inner, _)
            | Node::On(inner, _) => std::slice::from_mut(inner),
            Node::Leaf(_)
            | Node::Precomputed
            | Node::Custom(_)
            | Node::Features(_)
            | Node::Constant(_) => &mut [],
        }
    }

    /// Whether `test` holds for any node of the tree.
    pub(crate) fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(&self.0) || self.children().iter().any(|child| child.any(test))
    }
}

impl Node {
    fn leaf(&self) -> Option<&Leaf> {
        if let Self::Leaf(leaf) = self { Some(leaf) } else { None }
    }
}

/// The RBF kernel with [`Gamma::Scale`].
impl Default for Kernel {
    fn default() -> Self {
        Self::rbf(Gamma::Scale)
    }
}
