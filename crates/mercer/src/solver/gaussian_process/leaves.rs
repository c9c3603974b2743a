//! The terms of a covariance that read the rows: what each keeps of them, and its values and
//! derivatives along one row of the matrix.

use std::borrow::Cow;
use std::sync::OnceLock;

use mercer_simd::radial::{Points, weigh_by_slopes};
use mercer_simd::{Function, Isa, Measure, PADDING, Real};

use super::differences::Varying;
use super::{Covariance, ForeignKernel, Profile, Term};
use crate::context::Context;
use crate::data::all_rows;
use crate::kernel::Projection;
use crate::solver::vectors::dot;
use crate::{Matrix, Result, Samples, gram};

/// On more columns, distances under one length are quicker to keep than to compute again.
const MOST_COLUMNS_RECOMPUTED: usize = 32;

/// A leaf with all that does not depend on θ.
pub(super) enum BoundLeaf<'a> {
    Radial(Profile, &'a [usize], Geometry<Vec<f64>>),
    Fixed(Vec<f64>),
    Varying(Varying<'a>),
    Foreign(&'a dyn ForeignKernel),
}

/// Where distances come from.
pub(super) enum Geometry<T> {
    /// The centred rows, column after column and padded.
    Points(Vec<f64>),
    /// A matrix of distances, and their factor.
    Distances(T, f64),
}

/// A leaf at one θ.
pub(super) enum Leaf<'a> {
    Radial {
        profile: Profile,
        lengths: &'a [usize],
        function: Function,
        geometry: Geometry<&'a [f64]>,
    },
    /// The whole matrix, and its derivative by the logarithm of each hyperparameter.
    Stored { values: Cow<'a, [f64]>, slopes: Vec<(usize, Vec<f64>)> },
    /// The whole matrix, and the weights that have reached each row from its diagonal on.
    Varying { term: &'a Varying<'a>, values: Vec<f64>, weights: Vec<OnceLock<Vec<f64>>> },
}

/// One row of an `n` × `n` matrix, from a little before its diagonal to a little after its end, so
/// that it fills whole vectors.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) row: usize,
    pub(super) n: usize,
    pub(super) isa: Isa,
}

impl Span {
    pub(super) fn first(self) -> usize {
        self.row - self.row % PADDING
    }

    pub(super) fn width(self) -> usize {
        self.n.next_multiple_of(PADDING) - self.first()
    }

    fn of(self, matrix: &[f64]) -> &[f64] {
        &matrix[self.row * self.n..][self.first()..self.n]
    }

    fn points(self, values: &[f64], profile: Profile) -> Points<'_> {
        Points {
            values,
            stride: self.n.next_multiple_of(PADDING),
            is_squared: profile.is_squared(),
        }
    }
}

impl Term {
    /// At most how many matrices over the rows its leaves keep, given the columns of numbers.
    pub(super) fn matrices(&self, columns: usize) -> usize {
        match self {
            Self::Radial(_, lengths) => usize::from(keeps_distances(lengths, columns)),
            Self::Kernel(_, own) if !own.is_empty() => 3,
            Self::Kernel(..) | Self::Foreign(_) => 1,
            _ => self.parts().iter().map(|part| part.matrices(columns)).sum(),
        }
    }

    /// Binds its leaves, from left to right.
    pub(super) fn bind<'a>(
        &'a self,
        samples: &Samples,
        leaves: &mut Vec<BoundLeaf<'a>>,
        context: &Context,
    ) -> Result<()> {
        let x = samples.numbers();
        let leaf = match self {
            Self::Radial(profile, lengths) if keeps_distances(lengths, x.columns()) => {
                let measure = if profile.is_squared() {
                    Measure::SquaredDistance
                } else {
                    Measure::Manhattan
                };
                let distances = gram::measures(measure, x, context)?;
                BoundLeaf::Radial(*profile, lengths, Geometry::Distances(distances, 1.0))
            }
            Self::Radial(profile, lengths) => {
                BoundLeaf::Radial(*profile, lengths, Geometry::Points(centred_columns(x)))
            }
            Self::Kernel(kernel, own) if own.is_empty() => {
                BoundLeaf::Fixed(kernel.matrix(samples, context)?)
            }
            Self::Kernel(kernel, own) => {
                BoundLeaf::Varying(Varying { kernel, own, samples: samples.clone() })
            }
            Self::Foreign(kernel) => BoundLeaf::Foreign(kernel.as_ref()),
            Self::On(inner, columns) => {
                let chosen = Projection::new(columns, samples)?.apply(samples, &all_rows(x.rows()));
                return inner.bind(&chosen, leaves, context);
            }
            _ => {
                return self
                    .parts()
                    .iter()
                    .try_for_each(|part| part.bind(samples, leaves, context));
            }
        };
        leaves.push(leaf);
        Ok(())
    }
}

fn keeps_distances(lengths: &[usize], columns: usize) -> bool {
    lengths.len() == 1 && columns > MOST_COLUMNS_RECOMPUTED
}

/// Centring keeps the digits of differences, such as those of years, when they are scaled.
fn centred_columns(x: &Matrix) -> Vec<f64> {
    let (n, stride) = (x.rows(), x.rows().next_multiple_of(PADDING));
    let mut points = vec![0.0; stride * x.columns()];
    (0..n)
        .for_each(|row| x.row(row).for_each(|column, value| points[column * stride + row] = value));
    for column in points.chunks_mut(stride) {
        let mean = column.iter().map(|value| value / n as f64).sum::<f64>();
        column[..n].iter_mut().for_each(|value| *value -= mean);
    }
    points
}

impl BoundLeaf<'_> {
    /// The leaf at θ. `rows` are the positions of its rows among the training rows.
    pub(super) fn at(
        &self,
        (covariance, theta): (&Covariance, &[f64]),
        rows: &[u32],
        with_slopes: bool,
        context: &Context,
    ) -> Result<Leaf<'_>> {
        let values = covariance.values_at(theta);
        Ok(match self {
            &Self::Radial(profile, lengths, ref geometry) => {
                let geometry = match geometry {
                    Geometry::Points(points) => {
                        let columns = points.chunks(rows.len().next_multiple_of(PADDING));
                        let mut scaled = Vec::with_capacity(points.len());
                        for (column, &length) in columns.zip(lengths.iter().cycle()) {
                            let factor = values[length].recip();
                            scaled.extend(column.iter().map(|value| value * factor));
                        }
                        Geometry::Points(scaled)
                    }
                    Geometry::Distances(distances, _) => Geometry::Distances(
                        &distances[..],
                        values[lengths[0]].powf(-degree(profile)),
                    ),
                };
                Leaf::Radial { profile, lengths, function: profile.function(&values), geometry }
            }
            Self::Fixed(matrix) => Leaf::Stored { values: matrix.into(), slopes: Vec::new() },
            Self::Varying(term) => {
                let weights = vec![OnceLock::new(); rows.len()];
                Leaf::Varying { term, values: term.matrix(&values, context)?, weights }
            }
            Self::Foreign(kernel) => {
                let mut matrices = kernel.matrices(theta, rows, with_slopes)?;
                let slopes = covariance.free.iter().copied().zip(matrices.split_off(1)).collect();
                Leaf::Stored { values: matrices.remove(0).into(), slopes }
            }
        })
    }
}

/// The power of a length by which it divides the measure of distance.
fn degree(profile: Profile) -> f64 {
    if profile.is_squared() { 2.0 } else { 1.0 }
}

impl Leaf<'_> {
    /// Writes its values along the span, and the distances that [`Leaf::backward`] needs.
    pub(super) fn forward(&self, span: Span, values: &mut [f64], distances: &mut [f64]) {
        let copy = |matrix: &[f64], factor: f64, out: &mut [f64]| {
            let (row, padding) = out.split_at_mut(span.n - span.first());
            row.iter_mut().zip(span.of(matrix)).for_each(|(slot, value)| *slot = factor * value);
            padding.fill(0.0);
        };
        match self {
            Self::Stored { values: matrix, .. } => copy(matrix, 1.0, values),
            Self::Varying { values: matrix, .. } => copy(matrix, 1.0, values),
            Self::Radial { profile, function, geometry, .. } => {
                match geometry {
                    Geometry::Points(points) => {
                        span.points(points, *profile).distances(span.isa, span.row, distances);
                    }
                    Geometry::Distances(matrix, factor) => copy(matrix, *factor, distances),
                }
                values.copy_from_slice(distances);
                f64::apply(span.isa, *function, values);
            }
        }
    }

    /// Adds Σⱼ `weights[j]` ∂kⱼ/∂log h to the gradient, for each of its hyperparameters h, or else
    /// keeps the weights until it has those of every row. It uses them up.
    pub(super) fn backward(
        &self,
        span: Span,
        (values, distances): (&[f64], &[f64]),
        weights: &mut [f64],
        gradient: &mut [f64],
    ) {
        let (profile, lengths, function, geometry) = match self {
            Self::Radial { profile, lengths, function, geometry } => {
                (*profile, *lengths, function, geometry)
            }
            Self::Stored { slopes, .. } => {
                return slopes
                    .iter()
                    .for_each(|(at, slope)| gradient[*at] += dot(weights, span.of(slope)));
            }
            Self::Varying { weights: kept, .. } => {
                let own = &weights[span.row - span.first()..span.n - span.first()];
                kept[span.row].get_or_init(|| own.to_vec());
                return;
            }
        };
        let [by_distance, by_shape] =
            weigh_by_slopes(span.isa, *function, distances, values, weights);
        match profile {
            Profile::RationalQuadratic(alpha) => gradient[alpha] += by_shape,
            // Its γ is 2 / length_scale².
            Profile::Periodic(width) => gradient[width] -= 2.0 * by_shape,
            Profile::Rbf | Profile::Laplacian | Profile::Matern(_) => {}
        }
        let mut by_column = vec![by_distance];
        if let (Geometry::Points(points), [_, _, ..]) = (geometry, lengths) {
            by_column = vec![0.0; lengths.len()];
            span.points(points, profile).add_weighted_terms(
                span.isa,
                span.row,
                weights,
                &mut by_column,
            );
        }
        lengths.iter().zip(by_column).for_each(|(&at, sum)| gradient[at] -= degree(profile) * sum);
    }
}
