//! The values of a feature map.

use super::plan::Plan;
use super::{arrangements, for_each_tuple};
use crate::data::all_rows;
use crate::{Matrix, Samples};

impl Plan {
    /// One feature after another, each with a value for every row.
    pub(super) fn values(&self, x: &Samples) -> Vec<f64> {
        let rows = x.rows();
        match self {
            _ if rows == 0 => Vec::new(),
            Self::Closed(..) => unreachable!("a plan is found buildable before it is built"),
            Self::Columns(_) => by_column(x.numbers()),
            Self::Given(features, _) => by_column(features),
            Self::Constant(value) => vec![*value; rows],
            Self::Fourier(fourier) => fourier.values(x.numbers()),
            Self::Joined(factor, parts) => {
                parts.iter().flat_map(|part| part.values(x)).map(|value| factor * value).collect()
            }
            Self::Outer(parts) => parts.iter().fold(vec![1.0; rows], |left, part| {
                let right = part.values(x);
                let pairs = left.chunks(rows).flat_map(|a| a.iter().cycle().zip(&right));
                pairs.map(|(a, b)| a * b).collect()
            }),
            Self::Monomials { inner, series, ordered } => {
                let (inner, mut values) =
                    (inner.values(x), Vec::with_capacity(self.count() * rows));
                for (power, coefficient) in series.terms() {
                    for_each_tuple(inner.len() / rows, power, *ordered, |tuple| {
                        let (start, repeats) =
                            (values.len(), if *ordered { 1.0 } else { arrangements(tuple) });
                        values.resize(start + rows, (coefficient * repeats).sqrt());
                        for &index in tuple {
                            scale_rows(&mut values[start..], &inner[index * rows..][..rows]);
                        }
                    });
                }
                values
            }
            Self::Damped(gamma, inner) => {
                let mut values = inner.values(x);
                let columns = by_column(x.numbers());
                let lengths = squared_lengths(&columns, rows);
                scale_rows(&mut values, &Vec::from_iter(lengths.map(|s| (-gamma * s).exp())));
                values
            }
            Self::Normalized(inner) => {
                let mut values = inner.values(x);
                let scale = |square: f64| if square > 0.0 { square.sqrt().recip() } else { 0.0 };
                let scales: Vec<_> = squared_lengths(&values, rows).map(scale).collect();
                scale_rows(&mut values, &scales);
                values
            }
            Self::Transformed(rows, inner) => inner.values(rows),
            Self::On(projection, inner) => inner.values(&projection.apply(x, &all_rows(rows))),
        }
    }
}

fn by_column(x: &Matrix) -> Vec<f64> {
    let mut values = vec![0.0; x.rows() * x.columns()];
    (0..x.rows()).for_each(|i| x.row(i).for_each(|j, value| values[j * x.rows() + i] = value));
    values
}

fn scale_rows(features: &mut [f64], scales: &[f64]) {
    for feature in features.chunks_mut(scales.len()) {
        feature.iter_mut().zip(scales).for_each(|(value, scale)| *value *= scale);
    }
}

fn squared_lengths(features: &[f64], rows: usize) -> impl Iterator<Item = f64> {
    (0..rows).map(move |row| features.iter().skip(row).step_by(rows).map(|v| v * v).sum())
}
