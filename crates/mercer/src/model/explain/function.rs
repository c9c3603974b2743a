//! The one decision function that an explanation is about.

use std::collections::BTreeMap;

use super::ExampleShare;
use super::choice::Choice;
use super::kernel_sum::KernelSum;
use crate::model::Model;
use crate::{Kernel, Result, Samples};

/// Σ βᵢ k(xᵢ, ·) + b, over the support vectors whose β is not 0.
pub(super) struct Function<'a> {
    pub(super) model: &'a Model,
    pub(super) basis: Samples,
    pub(super) beta: Vec<f64>,
    pub(super) intercept: f64,
    /// Where each row of `basis` is in the model's.
    positions: Vec<u32>,
    pub(super) choice: Choice,
}

impl<'a> Function<'a> {
    pub(super) fn new(model: &'a Model, choice: Choice) -> Self {
        let (mut terms, mut intercept) = (BTreeMap::new(), 0.0);
        for (function, sign) in choice.parts(model) {
            let row = model.coefficients().row(function);
            row.for_each(|i, c| *terms.entry(i as u32).or_insert(0.0) += sign * c);
            intercept += sign * model.intercepts()[function];
        }
        let (positions, beta): (Vec<_>, _) = terms.into_iter().filter(|t| t.1 != 0.0).unzip();
        let basis = model.support_vectors().select(&positions);
        Self { model, basis, beta, intercept, positions, choice }
    }

    pub(super) fn sum_with(&self, kernel: &Kernel) -> Result<KernelSum> {
        KernelSum::new(kernel, &self.basis, &self.beta)
    }

    pub(super) fn examples(&self, similarities: &[f64]) -> Vec<ExampleShare> {
        let example = |((&position, beta), &similarity): ((&u32, &f64), &f64)| ExampleShare {
            support_vector: position as usize,
            row: self.model.support().map(|rows| rows[position as usize] as usize),
            similarity,
            share: beta * similarity,
        };
        if self.model.parts.expansion.basis_is_weights {
            return Vec::new();
        }
        self.positions.iter().zip(&self.beta).zip(similarities).map(example).collect()
    }
}
