//! A kernel as a sum of terms, and the columns that each of them reads.

use super::function::Function;
use crate::data::Kind;
use crate::kernel::{Node, Projection};
use crate::{Kernel, Result, Samples};

/// A term of a kernel's sum.
pub(super) struct Term {
    /// The term as a kernel on whole rows.
    pub(super) kernel: Kernel,
    pub(super) leaves: Vec<Leaf>,
}

/// A leaf of a term, and the columns that it sees.
#[derive(Clone)]
pub(super) struct Leaf {
    pub(super) node: Node,
    /// In increasing order. `None` is all of them.
    pub(super) numbers: Option<Vec<u32>>,
    pub(super) blocks: Vec<usize>,
    /// The product of the powers that it is raised to.
    pub(super) power: f64,
}

impl Leaf {
    pub(super) fn reads_number(&self, column: u32) -> bool {
        (self.node.reads_numbers()
            || self.node.is_transformed()
            || self.node.is_user()
            || self.node == Node::Precomputed)
            && self.numbers.as_ref().is_none_or(|columns| columns.binary_search(&column).is_ok())
    }

    /// Whether it reads the block `index`, which is of this kind.
    pub(super) fn reads_block(&self, index: usize, kind: &Kind) -> bool {
        (self.node.reads_kind(kind) || self.node.is_user()) && self.blocks.contains(&index)
    }
}

impl Term {
    pub(super) fn all(function: &Function) -> Result<Vec<Self>> {
        let shape = function.basis.select(&[]);
        let blocks = (0..shape.blocks().len()).collect();
        let whole = Leaf { node: Node::Constant(1.0), numbers: None, blocks, power: 1.0 };
        let term = |kernel: Kernel| {
            let mut leaves = Vec::new();
            gather(&kernel, &shape, &whole, &mut leaves)?;
            Ok(Self { kernel, leaves })
        };
        split(function.model.kernel()).into_iter().map(term).collect()
    }
}

/// The kernels whose sum is `kernel`, with factors and choices of columns moved inside.
fn split(kernel: &Kernel) -> Vec<Kernel> {
    match &kernel.0 {
        Node::Sum(terms) => terms.iter().flat_map(split).collect(),
        Node::Scaled(factor, inner) => split(inner).into_iter().map(|k| *factor * k).collect(),
        Node::On(inner, columns) => {
            split(inner).into_iter().map(|k| k.on(columns.clone())).collect()
        }
        _ => vec![kernel.clone()],
    }
}

/// Lists the leaves of `kernel`, which sees the columns of `scope`, laid out as in `shape`.
fn gather(kernel: &Kernel, shape: &Samples, scope: &Leaf, leaves: &mut Vec<Leaf>) -> Result<()> {
    match &kernel.0 {
        Node::On(inner, columns) => {
            let projection = Projection::new(columns, shape)?;
            let source = |&j: &u32| scope.numbers.as_ref().map_or(j, |outer| outer[j as usize]);
            let numbers = Some(projection.numbers.iter().map(source).collect());
            let blocks = projection.blocks.iter().map(|&index| scope.blocks[index]).collect();
            let scope = Leaf { numbers, blocks, ..scope.clone() };
            gather(inner, &projection.apply(shape, &[]), &scope, leaves)
        }
        Node::Power(inner, power) => {
            let scope = Leaf { power: scope.power * f64::from(*power), ..scope.clone() };
            gather(inner, shape, &scope, leaves)
        }
        // A map may mix the columns, so what lies inside it counts as one leaf on them all.
        node if kernel.children().is_empty() || node.is_transformed() => {
            let mut leaf = Leaf { node: node.clone(), ..scope.clone() };
            leaf.numbers.iter_mut().for_each(|columns| columns.sort_unstable());
            leaves.push(leaf);
            Ok(())
        }
        _ => kernel.children().iter().try_for_each(|part| gather(part, shape, scope, leaves)),
    }
}
