//! Maps that the numbers of a row go through before a kernel compares them: a learned metric.

use std::sync::Arc;

use super::parameter::require_length;
use super::{Kernel, Leaf, Node};
use crate::data::all_rows;
use crate::{Error, Matrix, Result, Row, Samples, cancel, memory};

const ROWS_BETWEEN_CHECKS: usize = 256;

/// A map from the numbers of a row to other numbers. A clone shares it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Transform {
    /// Each column divided by its own length, or all by the only one. The kernel inside is a leaf.
    Lengths(Arc<[f64]>),
    /// The row times this matrix, which is given row after row.
    Linear(Arc<[Vec<f64>]>),
    /// One value for each curve.
    Curves(Arc<[Warp]>),
}

/// A piecewise linear function of one column, which is level beyond its first and last knots.
#[derive(Clone, Debug, PartialEq)]
pub struct Warp {
    /// Counted from 0, among the columns of numbers.
    pub column: usize,
    /// In rising order.
    pub knots: Vec<f64>,
    /// The function's value at each knot.
    pub heights: Vec<f64>,
}

impl Kernel {
    /// This kernel on the rows times `matrix`, which has a row for each column of numbers.
    pub fn projected<R: AsRef<[f64]>>(self, matrix: &[R]) -> Self {
        self.transformed(Transform::Linear(matrix.iter().map(|row| row.as_ref().into()).collect()))
    }

    /// This kernel on the rows with each column divided by its own length.
    ///
    /// `Kernel::rbf(0.5).with_lengths(&[1.0, 5.0])` is `rbf(length_scale=[1, 5])`.
    pub fn with_lengths(self, lengths: &[f64]) -> Self {
        if self.0.leaf().is_some_and(Leaf::takes_lengths) {
            return self.transformed(Transform::Lengths(lengths.into()));
        }
        let entry = |i: usize, j: usize| if i == j { lengths[i].recip() } else { 0.0 };
        let row = |i| Vec::from_iter((0..lengths.len()).map(|j| entry(i, j)));
        self.projected(&Vec::from_iter((0..lengths.len()).map(row)))
    }

    /// This kernel on some of the columns, each put through its curve.
    pub(crate) fn warped(self, curves: Vec<Warp>) -> Self {
        self.transformed(Transform::Curves(curves.into()))
    }

    fn transformed(self, transform: Transform) -> Self {
        Self(Node::Transformed(Box::new(self), transform))
    }
}

impl Warp {
    pub(crate) fn at(&self, value: f64) -> f64 {
        let above = self.knots.partition_point(|&knot| knot <= value);
        if above == 0 || above == self.knots.len() {
            return self.heights[above.saturating_sub(1)];
        }
        // Halved, so that knots of any size have a finite difference.
        let (low, high) = (self.knots[above - 1] / 2.0, self.knots[above] / 2.0);
        let along = if high > low { (value / 2.0 - low) / (high - low) } else { 0.0 };
        self.heights[above - 1] * (1.0 - along) + self.heights[above] * along
    }

    fn is_sound(&self) -> bool {
        let is_finite = self.knots.iter().chain(&self.heights).all(|value| value.is_finite());
        let is_paired = !self.knots.is_empty() && self.knots.len() == self.heights.len();
        is_finite && is_paired && self.knots.is_sorted_by(|a, b| a < b)
    }
}

impl Transform {
    /// Checks what can be checked without data.
    pub(super) fn check(&self) -> Result<()> {
        let problem = match self {
            Self::Linear(rows)
                if rows.first().is_none_or(|first| {
                    first.is_empty() || rows.iter().any(|row| row.len() != first.len())
                }) =>
            {
                "projected(...) needs a matrix whose rows all have the same length, 1 or more"
            }
            Self::Linear(rows) if rows.iter().flatten().any(|value| !value.is_finite()) => {
                "the matrix of projected(...) must hold finite numbers"
            }
            Self::Curves(curves) if curves.is_empty() || !curves.iter().all(Warp::is_sound) => {
                "warped(...) needs one or more curves, each with finite knots in rising order and \
                 a height for each knot"
            }
            Self::Lengths(lengths) => {
                return lengths
                    .iter()
                    .try_for_each(|&length| require_length("length_scale", length));
            }
            Self::Linear(_) | Self::Curves(_) => return Ok(()),
        };
        Err(Error::Kernel(problem.into()))
    }

    /// Checks that it suits the columns of `samples`.
    pub(super) fn check_columns(&self, samples: &Samples) -> Result<()> {
        let columns = samples.numbers().columns();
        let problem = match self {
            Self::Linear(rows) if rows.len() != columns => format!(
                "the matrix of projected(...) has {} rows, and the data has {columns} columns of \
                 numbers; give it a row for each",
                rows.len()
            ),
            Self::Curves(curves) if curves.iter().any(|curve| curve.column >= columns) => format!(
                "warped(...) has a curve for a column beyond the {columns} columns of numbers; \
                 prepare the rows as they were when the kernel was learned"
            ),
            Self::Lengths(lengths) if ![1, columns].contains(&lengths.len()) => format!(
                "length_scale has {} lengths, and the data has {columns} columns of numbers; give \
                 one for each",
                lengths.len()
            ),
            Self::Lengths(_) | Self::Linear(_) | Self::Curves(_) => return Ok(()),
        };
        Err(Error::Kernel(problem))
    }

    /// Every row of `samples`, transformed.
    pub(crate) fn apply_to_all(&self, samples: &Samples) -> Result<Samples> {
        self.apply(samples, &all_rows(samples.rows()))
    }

    /// The given rows, transformed. Each row's sums are its own, so other rows cannot change them.
    pub(crate) fn apply(&self, samples: &Samples, rows: &[u32]) -> Result<Samples> {
        let x = samples.numbers();
        let transformed = match self {
            Self::Lengths(lengths) => divided(&x.select(rows), lengths),
            Self::Linear(matrix) => dense(x, rows, matrix[0].len(), |row, out| {
                row.for_each(|column, value| {
                    let weights = matrix.get(column).into_iter().flatten();
                    out.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += value * weight);
                })
            }),
            Self::Curves(curves) => dense(x, rows, curves.len(), |row, out| {
                out.iter_mut()
                    .zip(curves.iter())
                    .for_each(|(slot, c)| *slot = c.at(row.get(c.column)));
            }),
        };
        transformed.map(Samples::from).map_err(|error| match error {
            Error::Data(_) => Error::Data(
                "the kernel's lengths or matrix overflow on these rows; scale the columns".into(),
            ),
            other => other,
        })
    }
}

/// `width` values from `write` for each of `rows`.
fn dense(
    x: &Matrix,
    rows: &[u32],
    width: usize,
    write: impl Fn(Row, &mut [f64]),
) -> Result<Matrix> {
    memory::reserve(8.0 * rows.len() as f64 * width as f64, "the transformed rows", "use fewer")?;
    let mut values = vec![0.0; rows.len() * width];
    for (rows, out) in
        rows.chunks(ROWS_BETWEEN_CHECKS).zip(values.chunks_mut(ROWS_BETWEEN_CHECKS * width))
    {
        cancel::check()?;
        rows.iter()
            .zip(out.chunks_mut(width))
            .for_each(|(&row, out)| write(x.row(row as usize), out));
    }
    Matrix::dense(rows.len(), width, values)
}

/// Sparse rows stay sparse. One that is wider than the lengths keeps its further values.
fn divided(x: &Matrix, lengths: &[f64]) -> Result<Matrix> {
    let length = |column: usize| {
        if let [only] = lengths { *only } else { *lengths.get(column).unwrap_or(&1.0) }
    };
    match x.sparse_parts() {
        Some((offsets, columns, values)) => {
            let values = values.iter().zip(columns).map(|(value, &j)| value / length(j as usize));
            Matrix::sparse(x.columns(), offsets.into(), columns.into(), values.collect())
        }
        None => {
            let values =
                x.to_vec().into_iter().enumerate().map(|(at, v)| v / length(at % x.columns()));
            Matrix::dense(x.rows(), x.columns(), values.collect())
        }
    }
}
