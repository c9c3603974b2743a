//! The kernel values of one set of rows, and how much of their differences survives rounding.
//!
//! Both statistics are the same about any origin of feature space, but their sums cancel if the
//! rows lie far from it. So the rows are moved where the kernel allows it, and a test that rounding
//! would still decide is refused.

use std::sync::Arc;

use mercer_simd::{Function, Measure};

use super::Statistics;
use crate::data::all_rows;
use crate::gram::{self, Gram, Precision, Rows};
use crate::kernel::{Node, Transform};
use crate::{Error, Kernel, Matrix, Result, Samples};

/// Statistics that span fewer roundings than this count as ties so often that p is too large.
const LEAST_ROUNDINGS: f64 = 100.0;
/// Rows lie far from the origin if their spread is under this share of their size.
const FAR: f64 = 1e-6;

pub(super) struct Variable {
    pub(super) gram: Arc<dyn Gram>,
    /// With the first row as the origin, the kernel is k(xᵢ, xⱼ) less the shifts of rows i and j.
    pub(super) shifts: Vec<f64>,
    /// The mean size of k(x, x) as it is computed, and about the first row.
    pub(super) size: f64,
    pub(super) spread: f64,
    has_different_numbers: bool,
}

impl Variable {
    /// Binds a resolved kernel to one or more rows.
    pub(super) fn new(kernel: &Kernel, samples: &Samples) -> Result<Self> {
        let (x, rows) = (samples.numbers(), all_rows(samples.rows()));
        let has_products = kernel.any(&|node| node.formula().is_some_and(|f| f.0 == Measure::Dot));
        let gram = match has_products && ignores_origin(kernel, true) {
            true => {
                gram::build(kernel, &samples.with_values(near_zero(x)?, samples.blocks().into())?)?
            }
            false => gram::build(kernel, samples)?,
        };
        let mut shifts = vec![0.0; rows.len()];
        gram.columns(&[0], Precision::Double)?.fill(Rows::Own(&rows), &mut shifts)?;
        let (diagonal, half) = (gram.diagonal(Rows::Own(&rows))?, shifts[0] / 2.0);
        shifts.iter_mut().for_each(|shift| *shift -= half);
        let moved = diagonal.iter().zip(&shifts).map(|(own, shift)| own - 2.0 * shift);
        let (size, spread) = (mean_size(&diagonal), mean_size(&Vec::from_iter(moved)));
        let first = x.row(0).non_zeros();
        let has_different_numbers = (1..x.rows()).any(|row| x.row(row).non_zeros() != first);
        Ok(Self { gram, shifts, size, spread, has_different_numbers })
    }

    /// Refuses `statistics` that are all alike only because this variable's values were rounded.
    pub(super) fn require_precision(&self, statistics: &Statistics) -> Result<()> {
        let Statistics { values, rounding } = statistics;
        let range = values.iter().map(|value| (value - values[0]).abs()).fold(0.0, f64::max);
        let is_far = self.has_different_numbers && self.spread < FAR * self.size;
        if is_far && range <= LEAST_ROUNDINGS * rounding {
            let problem = "the kernel's values on these rows are so nearly equal that rounding \
                           hides their differences; standardise the columns, or use a narrower \
                           kernel";
            return Err(Error::Data(problem.into()));
        }
        Ok(())
    }
}

fn mean_size(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs() / values.len() as f64).sum()
}

/// Whether moving all the rows leaves the values of `kernel` as they are. If it `may_shift`, they
/// may change by f(x) + f(z), as the linear kernel's do.
fn ignores_origin(kernel: &Kernel, may_shift: bool) -> bool {
    let parts = |may_shift| kernel.children().iter().all(|part| ignores_origin(part, may_shift));
    match &kernel.0 {
        Node::Leaf(_) => match kernel.formula() {
            Some((Measure::SquaredDistance | Measure::Manhattan, _)) => true,
            Some((Measure::Dot, Function::Identity | Function::Polynomial { degree: 1, .. })) => {
                may_shift
            }
            _ => kernel.0.reads_a_block(),
        },
        Node::Precomputed | Node::Custom(_) | Node::Features(_) => false,
        Node::Transformed(_, Transform::Curves(_)) => false,
        Node::Constant(_) | Node::Sum(_) | Node::Scaled(..) => parts(may_shift),
        Node::On(..) | Node::Transformed(..) => parts(may_shift),
        Node::Product(_) | Node::Power(..) | Node::Exp(_) | Node::Normalized(_) => parts(false),
    }
}

/// `x` with each column of one sign moved until it touches 0. Sparse rows stay sparse.
fn near_zero(x: &Matrix) -> Result<Matrix> {
    let mut origin = x.row(0).non_zeros();
    for row in (1..x.rows()).map(|row| x.row(row)) {
        origin.retain_mut(|(column, nearest)| {
            *nearest = row.get(*column as usize).clamp(nearest.min(0.0), nearest.max(0.0));
            *nearest != 0.0
        });
    }
    if origin.is_empty() {
        return Ok(x.clone());
    }
    let moved = |column: u32, value: f64| {
        let found = origin.binary_search_by_key(&column, |entry| entry.0);
        found.map_or(value, |at| value - origin[at].1)
    };
    match x.sparse_parts() {
        Some((offsets, columns, values)) => {
            let values = columns.iter().zip(values).map(|(&column, &value)| moved(column, value));
            Matrix::sparse(x.columns(), offsets.into(), columns.into(), values.collect())
        }
        None => {
            let cells = (0..x.columns() as u32).cycle().zip(x.to_vec());
            Matrix::dense(
                x.rows(),
                x.columns(),
                cells.map(|(at, value)| moved(at, value)).collect(),
            )
        }
    }
}
