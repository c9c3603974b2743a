//! f(k₁ · k₂ · …): products, powers and exponentials.

use std::sync::Arc;

use rayon::prelude::*;

use super::fill_merged;
use crate::gram::{Columns, Gram, Hints, Precision, Rows};
use crate::{Error, Result};

/// The values that one thread takes at a time.
const CHUNK: usize = 1 << 14;

/// What is done to the product.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::gram) enum Then {
    Keep,
    Raise(u32),
    Exp,
}

impl Then {
    fn apply(self, values: &mut [f64]) -> Result<()> {
        let finite = values.par_chunks_mut(CHUNK).all(|values| {
            match self {
                Self::Keep => {}
                Self::Raise(2) => values.iter_mut().for_each(|k| *k *= *k),
                Self::Raise(power) => match i32::try_from(power) {
                    Ok(power) => values.iter_mut().for_each(|k| *k = k.powi(power)),
                    Err(_) => values.iter_mut().for_each(|k| *k = k.powf(power.into())),
                },
                Self::Exp => values.iter_mut().for_each(|k| *k = k.exp()),
            }
            values.iter().fold(true, |all, k| all & k.is_finite())
        });
        finite.then_some(()).ok_or_else(|| {
            Error::Data(
                "the kernel overflows; scale the columns, or scale or normalize what is inside \
                 its product, power or exp"
                    .into(),
            )
        })
    }
}

/// A function of the product of one or more Gram matrices, or of their columns.
pub(in crate::gram) struct Pointwise<T> {
    factors: Vec<T>,
    then: Then,
}

impl<T> Pointwise<T> {
    pub(in crate::gram) fn new(factors: Vec<T>, then: Then) -> Self {
        Self { factors, then }
    }
}

impl Gram for Pointwise<Arc<dyn Gram>> {
    fn hints(&self) -> Hints<'_> {
        let factors: Vec<_> = self.factors.iter().map(|factor| factor.hints()).collect();
        let own = if self.then == Then::Exp { 20.0 } else { 4.0 };
        Hints {
            cost: own + factors.iter().map(|factor| factor.cost).sum::<f64>(),
            keeps_rows: false,
            sums_quickly: false,
            gains_from_single: self.then == Then::Keep
                && factors.iter().any(|factor| factor.gains_from_single),
            ranks: None,
        }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let mut diagonal = vec![1.0; rows.len()];
        for factor in &self.factors {
            diagonal.iter_mut().zip(factor.diagonal(rows)?).for_each(|(all, one)| *all *= one);
        }
        self.then.apply(&mut diagonal)?;
        Ok(diagonal)
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        let mut scales = vec![1.0; rows.len()];
        for factor in &self.factors {
            scales.iter_mut().zip(factor.scales(rows)?).for_each(|(all, one)| *all *= one);
        }
        let then = |scale: f64| match self.then {
            Then::Keep => scale,
            Then::Raise(power) => scale.powf(power.into()),
            // s(x) s(z) ≤ (s(x)² + s(z)²) / 2
            Then::Exp => (scale * scale / 2.0).exp(),
        };
        Ok(scales.into_iter().map(then).collect())
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        // A power or an exponential magnifies the error of its argument.
        let precision = if self.then == Then::Keep { precision } else { Precision::Double };
        let factors = self.factors.iter().map(|factor| factor.columns(columns, precision));
        Ok(Box::new(Pointwise::new(factors.collect::<Result<_>>()?, self.then)))
    }
}

impl Columns for Pointwise<Box<dyn Columns>> {
    fn width(&self) -> usize {
        self.factors[0].width()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        fill_merged(&self.factors, rows, out, |a, b| a * b)?;
        self.then.apply(out)
    }
}
