//! Checks a kernel against its training data, and fixes what it takes from them.

use super::{Gamma, Kernel, Node, VectorKernel};
use crate::error::require_non_negative;
use crate::{Matrix, Result, Samples};

impl Kernel {
    /// This kernel with every parameter checked and every γ a number. Rows count by `weights`.
    pub(crate) fn resolve(&self, samples: &Samples, weights: Option<&[f64]>) -> Result<Self> {
        let mut resolved = self.clone();
        if let Node::Vector(
            VectorKernel::Polynomial { gamma, .. }
            | VectorKernel::Rbf { gamma }
            | VectorKernel::Laplacian { gamma }
            | VectorKernel::Sigmoid { gamma, .. },
        ) = &mut resolved.0
        {
            let x = samples.numbers();
            let value = match *gamma {
                Gamma::Value(value) => value,
                Gamma::Auto => 1.0 / x.columns() as f64,
                Gamma::Scale => scale_gamma(x, weights),
            };
            require_non_negative("gamma", value)?;
            *gamma = Gamma::Value(value);
        }
        Ok(resolved)
    }
}

fn scale_gamma(x: &Matrix, weights: Option<&[f64]>) -> f64 {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let count = (0..x.rows()).map(weight).sum::<f64>() * x.columns() as f64;
    let average = |term: &dyn Fn(usize) -> f64| {
        (0..x.rows()).map(|row| weight(row) * term(row)).sum::<f64>() / count
    };
    let mean = average(&|row| {
        let mut sum = 0.0;
        x.row(row).for_each(|_, value| sum += value);
        sum
    });
    let variance = average(&|row| {
        let (mut sum, mut absent) = (0.0, x.columns());
        x.row(row).for_each(|_, value| {
            sum += (value - mean) * (value - mean);
            absent -= 1;
        });
        sum + absent as f64 * mean * mean
    });
    if variance > 0.0 { 1.0 / (x.columns() as f64 * variance) } else { 1.0 }
}
