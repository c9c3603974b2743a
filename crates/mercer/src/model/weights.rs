//! The vector w of each decision function, and its length in feature space.

use std::collections::BTreeMap;

use super::Model;
use crate::gram::{self, Precision, Rows};
use crate::kernel::indicated_columns;
use crate::threads::in_pool;
use crate::{Error, Kernel, Matrix, Result, Samples, cancel, memory};

impl Model {
    /// w = Σ βᵢ xᵢ for a linear kernel: a row for each decision function.
    ///
    /// With a [preparation](Model::preparation), its columns are the prepared ones. For weights in
    /// the user's own units, see [`Explainer::monomial_weights`](crate::Explainer::monomial_weights).
    pub fn weights(&self) -> Result<Matrix> {
        if *self.kernel() != Kernel::linear() {
            return Err(Error::Unsupported(format!(
                "w is a vector over the columns only for the linear kernel, not for {}",
                self.kernel()
            )));
        }
        let (basis, beta) = (self.parts.expansion.basis.numbers(), self.coefficients());
        if basis.is_sparse() {
            let rows = (0..beta.rows()).map(|function| {
                cancel::check()?;
                let mut w = BTreeMap::new();
                beta.row(function).for_each(|i, c| {
                    basis.row(i).for_each(|j, x| *w.entry(j as u32).or_insert(0.0) += c * x);
                });
                Ok(Vec::from_iter(w))
            });
            return Ok(Matrix::from_entries(basis.columns(), rows.collect::<Result<Vec<_>>>()?));
        }
        let bytes = 8.0 * beta.rows() as f64 * basis.columns() as f64;
        memory::reserve(
            bytes,
            "a weight vector for each decision function",
            "use fewer classes or columns",
        )?;
        let mut weights = vec![0.0; beta.rows() * basis.columns()];
        for (function, w) in weights.chunks_mut(basis.columns().max(1)).enumerate() {
            cancel::check()?;
            beta.row(function).for_each(|i, c| basis.row(i).for_each(|j, x| w[j] += c * x));
        }
        Matrix::dense(beta.rows(), basis.columns(), weights)
    }

    /// ‖w‖ = √(βᵀKβ) in feature space, for each decision function. It is NaN where an invalid
    /// kernel makes βᵀKβ negative.
    pub fn weight_norms(&self) -> Result<Vec<f64>> {
        if *self.kernel() == Kernel::precomputed() {
            let advice = "‖w‖ needs the precomputed training matrix; pass that to margins";
            return Err(Error::Unsupported(advice.into()));
        }
        if *self.kernel() == Kernel::linear() {
            let w = self.weights()?;
            let square = |f| w.row(f).non_zeros().iter().map(|e| e.1 * e.1).sum::<f64>() + 0.0;
            return Ok((0..w.rows()).map(|function| square(function).sqrt()).collect());
        }
        // The feature spaces of summands are at right angles to one another.
        let mut norms = vec![0.0f64; self.intercepts().len()];
        for (_, summand) in self.summands() {
            let own = summand.norms_over(summand.support_vectors(), &|vector| vector)?;
            norms.iter_mut().zip(own).for_each(|(norm, own)| *norm = norm.hypot(own));
        }
        Ok(norms)
    }

    /// As [`Model::weight_norms`], where the rows `x` may be the precomputed training matrix.
    pub(super) fn norms_given(&self, x: &Samples) -> Result<Vec<f64>> {
        if *self.kernel() != Kernel::precomputed() {
            return self.weight_norms();
        }
        let k = x.numbers();
        let rows = indicated_columns(self.parts.expansion.basis.numbers()).unwrap_or_default();
        let mirrored = |pair: &[u32]| {
            let (i, j) = (pair[0] as usize, pair[1] as usize);
            (k.row(i).get(j) - k.row(j).get(i)).abs() <= 1e-5 * k.row(i).get(i).abs()
        };
        let is_training_matrix = k.rows() == self.parts.expansion.basis.numbers().columns()
            && rows.len() == self.parts.expansion.basis.rows()
            && rows.windows(2).all(mirrored);
        if !is_training_matrix {
            return Ok(vec![f64::NAN; self.intercepts().len()]);
        }
        self.norms_over(x, &|vector| rows[vector as usize])
    }

    /// The norms, where `row_of` finds each support vector among `samples`.
    fn norms_over(
        &self,
        samples: &Samples,
        row_of: &(dyn Fn(u32) -> u32 + Sync),
    ) -> Result<Vec<f64>> {
        in_pool(|| {
            let gram = gram::build(self.kernel(), samples)?;
            let norm = |function| {
                let terms = self.coefficients().row(function).non_zeros().into_iter();
                let (rows, beta): (Vec<_>, Vec<_>) = terms.map(|(i, c)| (row_of(i), c)).unzip();
                if rows.is_empty() {
                    return Ok(0.0);
                }
                let mut sums = vec![0.0; rows.len()];
                gram.columns(&rows, Precision::Double)?.times(
                    Rows::Own(&rows),
                    &beta,
                    &mut sums,
                )?;
                let square: f64 = beta.iter().zip(&sums).map(|(c, sum)| c * sum).sum();
                let rounded = square < 0.0 && self.kernel().is_valid_on(self.support_vectors());
                Ok(if rounded { 0.0 } else { square.sqrt() })
            };
            (0..self.intercepts().len()).map(norm).collect()
        })
    }
}
