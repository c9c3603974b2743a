//! f(k₁ · k₂ · …): products, powers and exponentials.

use std::sync::Arc;

use rayon::prelude::*;

use super::fill_merged;
use crate::gram::{Columns, Gram, Precision, Rows};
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
    fn cost(&self) -> f64 {
        let own = if self.then == Then::Exp { 20.0 } else { 4.0 };
        own + self.factors.iter().map(|factor| factor.cost()).sum::<f64>()
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let mut diagonal = vec![1.0; rows.len()];
        for factor in &self.factors {
            diagonal.iter_mut().zip(factor.diagonal(rows)?).for_each(|(all, one)| *all *= one);
        }
        self.then.apply(&mut diagonal)?;
        Ok(diagonal)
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
