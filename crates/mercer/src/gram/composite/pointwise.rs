//! f(k₁ · k₂ · …): products, powers and exponentials.

use std::sync::Arc;

use super::banded::Banded;
use super::{VALUES_PER_TASK, fill_merged};
use crate::gram::{Columns, Gram, Hints, Precision, Rows};
use crate::parallel::*;
use crate::{Error, Result};

/// What is done to the product.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::gram) enum Then {
    Keep,
    Raise(u32),
    Exp,
}

impl Then {
    fn apply(self, values: &mut [f64]) -> Result<()> {
        let finite = values.par_chunks_mut(VALUES_PER_TASK).all(|values| {
            match self {
                Self::Keep => {}
                Self::Raise(2) => values.iter_mut().for_each(|k| *k *= *k),
                Self::Raise(3) => values.iter_mut().for_each(|k| *k = k.powi(3)),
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

/// A function of the product of one or more Gram matrices.
pub(in crate::gram) struct Pointwise {
    factors: Vec<Arc<dyn Gram>>,
    then: Then,
    /// Whether the factors are as quick on small tiles as on large blocks. Strings and the user's
    /// functions are not, since they prepare each row anew for every call.
    in_tiles: bool,
}

impl Pointwise {
    pub(in crate::gram) fn new(factors: Vec<Arc<dyn Gram>>, then: Then, in_tiles: bool) -> Self {
        Self { factors, then, in_tiles }
    }
}

impl Gram for Pointwise {
    fn hints(&self) -> Hints<'_> {
        let factors: Vec<_> = self.factors.iter().map(|factor| factor.hints()).collect();
        let is_exp = self.then == Then::Exp;
        let own = match self.then {
            Then::Exp => 20.0,
            Then::Keep | Then::Raise(_) => 4.0,
        };
        Hints {
            isa: factors[0].isa,
            cost: own + factors.iter().map(|factor| factor.cost).sum::<f64>(),
            keeps_rows: false,
            sums_quickly: false,
            gains_from_single: !is_exp && factors.iter().any(|factor| factor.gains_from_single),
            ranks: factors.iter().find_map(|factor| factor.ranks),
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
        // The scales do not allow for how an exponential magnifies the error of its argument.
        let precision = if self.then == Then::Exp { Precision::Double } else { precision };
        let pack = |columns: &[u32]| -> Result<Box<dyn Columns>> {
            let factors = self.factors.iter().map(|factor| factor.columns(columns, precision));
            Ok(Box::new(Chosen { factors: factors.collect::<Result<_>>()?, then: self.then }))
        };
        if !self.in_tiles {
            return pack(columns);
        }
        Ok(Box::new(Banded::new(columns, self.hints(), pack)?))
    }
}

struct Chosen {
    factors: Vec<Box<dyn Columns>>,
    then: Then,
}

impl Columns for Chosen {
    fn width(&self) -> usize {
        self.factors[0].width()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        fill_merged(
            &self.factors,
            (rows, out),
            |factor, rows, out| factor.fill(rows, out),
            |a, b| a * b,
        )?;
        self.then.apply(out)
    }
}
