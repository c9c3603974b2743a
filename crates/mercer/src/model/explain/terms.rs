//! A kernel as a sum of terms, and the game that each is played as.

use mercer_simd::Measure;

use super::additive::Additive;
use super::coalitions::Coalitions;
use super::function::Function;
use super::players::{Players, Shares};
use super::product::Product;
use crate::context::Context;
use crate::kernel::{Node, Projection, VectorKernel};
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
    pub(super) texts: Vec<usize>,
    /// The product of the powers that it is raised to.
    pub(super) power: f64,
}

impl Leaf {
    pub(super) fn reads_number(&self, column: u32) -> bool {
        !matches!(self.node, Node::String(_) | Node::Constant(_))
            && self.numbers.as_ref().is_none_or(|columns| columns.binary_search(&column).is_ok())
    }

    pub(super) fn reads_text(&self, index: usize) -> bool {
        (self.node.reads_text() || self.node.is_user()) && self.texts.contains(&index)
    }
}

pub(super) enum Game<'a> {
    Additive(Additive),
    Product(Product<'a>),
    Coalitions(Coalitions<'a>),
}

impl Game<'_> {
    /// Adds the Shapley values of the one row of `x` to `shares`, and says whether they are exact.
    pub(super) fn play(&self, x: &Samples, players: &Players, shares: &mut Shares) -> Result<bool> {
        match self {
            Self::Additive(game) => game.play(x.numbers().row(0), players, shares),
            Self::Product(game) => game.play(x.numbers().row(0), players, shares)?,
            Self::Coalitions(game) => return game.play(x, players, shares),
        }
        Ok(true)
    }
}

impl Term {
    pub(super) fn all(function: &Function) -> Result<Vec<Self>> {
        let shape = function.basis.select(&[]);
        let texts = (0..shape.texts().len()).collect();
        let whole = Leaf { node: Node::Constant(1.0), numbers: None, texts, power: 1.0 };
        let term = |kernel: Kernel| {
            let mut leaves = Vec::new();
            gather(&kernel, &shape, &whole, &mut leaves)?;
            Ok(Self { kernel, leaves })
        };
        split(function.model.kernel()).into_iter().map(term).collect()
    }

    pub(super) fn game<'a>(
        self,
        function: &'a Function,
        background: &'a Samples,
        context: &'a Context,
    ) -> Result<Game<'a>> {
        let additive = match self.leaves.as_slice() {
            [Leaf { node: Node::Vector(leaf), power: 1.0, .. }] => match leaf {
                VectorKernel::Linear => Some(Measure::Dot),
                VectorKernel::Intersection => Some(Measure::Minimum),
                _ => None,
            },
            _ => None,
        };
        let rates = Product::rates(&self.leaves);
        Ok(match (constant_factor(&self.kernel), additive, rates) {
            (Some(factor), Some(measure), _) => {
                let game = Additive::new(function, factor, measure, &self.leaves[0], background);
                Game::Additive(game)
            }
            (Some(factor), _, Some(rates)) => {
                Game::Product(Product { function, factor, rates, background, context })
            }
            _ => Game::Coalitions(Coalitions::new(self, function, background, context)?),
        })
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
            let texts = projection.texts.iter().map(|&index| scope.texts[index]).collect();
            let scope = Leaf { numbers, texts, ..scope.clone() };
            gather(inner, &projection.apply(shape, &[]), &scope, leaves)
        }
        Node::Power(inner, power) => {
            let scope = Leaf { power: scope.power * f64::from(*power), ..scope.clone() };
            gather(inner, shape, &scope, leaves)
        }
        node if kernel.children().is_empty() => {
            let mut leaf = Leaf { node: node.clone(), ..scope.clone() };
            leaf.numbers.iter_mut().for_each(|columns| columns.sort_unstable());
            leaves.push(leaf);
            Ok(())
        }
        _ => kernel.children().iter().try_for_each(|part| gather(part, shape, scope, leaves)),
    }
}

/// The c for which `kernel` is c times a product of powers of its leaves, if there is one.
fn constant_factor(kernel: &Kernel) -> Option<f64> {
    match &kernel.0 {
        Node::Vector(_) => Some(1.0),
        Node::On(inner, _) => constant_factor(inner),
        Node::Scaled(factor, inner) => Some(factor * constant_factor(inner)?),
        Node::Power(inner, power) => Some(constant_factor(inner)?.powf(f64::from(*power))),
        Node::Product(factors) => factors.iter().map(constant_factor).product(),
        _ => None,
    }
}
