//! The quickest way to find the Shapley values of one term of a kernel.

use mercer_simd::Measure;

use super::additive::Additive;
use super::coalitions::Coalitions;
use super::function::Function;
use super::players::{Players, Shares};
use super::product::Product;
use super::terms::{Leaf, Term};
use crate::context::Context;
use crate::kernel::Node;
use crate::{Kernel, Result, Samples};

pub(super) enum Game<'a> {
    Additive(Additive),
    Product(Product<'a>),
    Coalitions(Coalitions<'a>),
}

impl<'a> Game<'a> {
    pub(super) fn new(
        term: Term,
        function: &'a Function,
        background: &'a Samples,
        context: &'a Context,
    ) -> Result<Self> {
        let additive = match term.leaves.as_slice() {
            [Leaf { node, power: 1.0, .. }] => match node.formula() {
                Some((
                    measure @ (Measure::Dot | Measure::Minimum),
                    mercer_simd::Function::Identity,
                )) => Some(measure),
                _ => None,
            },
            _ => None,
        };
        let rates = Product::rates(&term.leaves);
        Ok(match (constant_factor(&term.kernel), additive, rates) {
            (Some(factor), Some(measure), _) => {
                let game = Additive::new(function, factor, measure, &term.leaves[0], background);
                Self::Additive(game)
            }
            (Some(factor), _, Some(rates)) => {
                Self::Product(Product { function, factor, rates, background, context })
            }
            _ => Self::Coalitions(Coalitions::new(term, function, background, context)?),
        })
    }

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

/// The c for which `kernel` is c times a product of powers of its leaves, if there is one.
fn constant_factor(kernel: &Kernel) -> Option<f64> {
    match &kernel.0 {
        node if node.formula().is_some() => Some(1.0),
        Node::On(inner, _) => constant_factor(inner),
        Node::Scaled(factor, inner) => Some(factor * constant_factor(inner)?),
        Node::Power(inner, power) => Some(constant_factor(inner)?.powf(f64::from(*power))),
        Node::Product(factors) => factors.iter().map(constant_factor).product(),
        _ => None,
    }
}
