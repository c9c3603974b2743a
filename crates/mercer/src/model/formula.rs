//! An expansion on numbers as plain arithmetic, for exporters that compute it in other software.

use std::sync::Arc;

use mercer_simd::{Function, Measure};

use super::Expansion;
use crate::data::all_rows;
use crate::gram::{self, Rows};
use crate::kernel::{Node, Projection, Transform};
use crate::threads::in_pool;
use crate::{Kernel, Matrix, Result, Samples};

/// The values k(x, z) of a row of numbers x against each row z of a basis.
#[derive(Clone, Debug)]
pub enum Formula {
    /// A function of a measure, with the basis as it is after the maps above this leaf.
    Leaf(Measure, Function, Matrix),
    /// The same value for every pair.
    Constant(f64),
    /// The sum of the parts.
    Sum(Vec<Formula>),
    /// The product of the parts.
    Product(Vec<Formula>),
    /// A multiple.
    Scaled(f64, Box<Formula>),
    /// A whole power.
    Power(Box<Formula>, u32),
    /// exp k.
    Exp(Box<Formula>),
    /// k(x, z) / √(k(x, x) k(z, z)), or 0 where that is 0/0. It holds each k(z, z).
    Normalized(Box<Formula>, Vec<f64>),
    /// The inner formula on the image of x.
    Mapped(Box<Formula>, Map),
}

/// A map from a row of numbers to another.
#[derive(Clone, Debug)]
pub enum Map {
    /// These columns.
    Columns(Vec<u32>),
    /// Each column divided by its own length, or all by the only one.
    Lengths(Arc<[f64]>),
    /// The row times this matrix, which is given row after row.
    Linear(Arc<[Vec<f64>]>),
    /// Columns, each through the line that joins its (knot, height) pairs and is level beyond them.
    Curves(Vec<(u32, Vec<(f64, f64)>)>),
}

impl Expansion {
    /// The formula and the coefficients of each plain expansion that this one adds up, or `None` if
    /// the kernel is more than arithmetic on numbers.
    pub fn formulas(&self) -> Result<Option<Vec<(Formula, Matrix)>>> {
        let plain = match self.summands() {
            Some(summands) => summands.into_iter().map(|summand| summand.1).collect(),
            None => vec![self.clone()],
        };
        let with_formula = |each: Self| {
            Ok(Formula::of(&each.kernel, &each.basis)?.map(|formula| (formula, each.coefficients)))
        };
        in_pool(|| plain.into_iter().map(with_formula).collect())
    }
}

impl Formula {
    fn of(kernel: &Kernel, basis: &Samples) -> Result<Option<Self>> {
        let boxed = |inner: &Kernel, basis: &Samples| -> Result<_> {
            Ok(Self::of(inner, basis)?.map(Box::new))
        };
        let parts = || -> Result<Option<Vec<_>>> {
            kernel.children().iter().map(|part| Self::of(part, basis)).collect()
        };
        Ok(match &kernel.0 {
            Node::Leaf(_) => kernel
                .formula()
                .map(|(measure, function)| Self::Leaf(measure, function, basis.numbers().clone())),
            Node::Precomputed | Node::Custom(_) | Node::Features(_) => None,
            Node::Constant(value) => Some(Self::Constant(*value)),
            Node::Sum(_) => parts()?.map(Self::Sum),
            Node::Product(_) => parts()?.map(Self::Product),
            Node::Scaled(factor, inner) => boxed(inner, basis)?.map(|k| Self::Scaled(*factor, k)),
            Node::Power(inner, power) => boxed(inner, basis)?.map(|k| Self::Power(k, *power)),
            Node::Exp(inner) => boxed(inner, basis)?.map(Self::Exp),
            Node::Normalized(inner) => {
                let Some(formula) = boxed(inner, basis)? else { return Ok(None) };
                let own =
                    gram::build(inner, basis)?.diagonal(Rows::Own(&all_rows(basis.rows())))?;
                Some(Self::Normalized(formula, own))
            }
            Node::On(inner, columns) => {
                let projection = Projection::new(columns, basis)?;
                let chosen = projection.apply(basis, &all_rows(basis.rows()));
                boxed(inner, &chosen)?.map(|k| Self::Mapped(k, Map::Columns(projection.numbers)))
            }
            Node::Transformed(inner, transform) => boxed(inner, &transform.apply_to_all(basis)?)?
                .map(|k| Self::Mapped(k, Map::of(transform))),
        })
    }
}

impl Map {
    fn of(transform: &Transform) -> Self {
        match transform {
            Transform::Lengths(lengths) => Self::Lengths(Arc::clone(lengths)),
            Transform::Linear(matrix) => Self::Linear(Arc::clone(matrix)),
            Transform::Curves(curves) => Self::Curves(Vec::from_iter(curves.iter().map(|curve| {
                let points = curve.knots.iter().copied().zip(curve.heights.iter().copied());
                (curve.column as u32, points.collect())
            }))),
        }
    }
}
