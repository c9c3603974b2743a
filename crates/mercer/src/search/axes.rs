//! The parameters that an automatic search varies, over the ranges that the data suggests.

use std::ops::RangeInclusive;

use crate::dataset::Prepared;
use crate::learner::{Scale, SearchRange};
use crate::{Kernel, Learner, Result};

/// The rows from which the size of a kernel's values is judged. Only its power of 2 matters.
const ROWS_SAMPLED: usize = 64;
/// Each parameter that a kernel may leave to the data, with the steps from its rule's value at which
/// the search starts, and those past which the kernel's matrix is all but constant or diagonal. Both
/// rules give too large a value more often than too small a one.
const OPEN_PARAMETERS: [(&str, RangeInclusive<i32>, RangeInclusive<i32>); 2] =
    [("gamma", -4..=2, -16..=12), ("sigma", -2..=2, -8..=6)];

/// A parameter whose values double from one step to the next.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub(super) name: &'static str,
    /// The steps of the first round, of which every second one is taken.
    pub(super) start: RangeInclusive<i32>,
    /// The steps that the search may widen to.
    pub(super) limits: RangeInclusive<i32>,
    /// The exponent at step 0.
    centre: i32,
    /// How a learner's parameter follows from an exponent. Without it, the value is that power of 2.
    range: Option<&'static SearchRange>,
}

impl Axis {
    /// An axis for the learner's main parameter and one each for γ and σ, unless they have been set.
    pub(super) fn all_for(learner: &Learner, rows: &Prepared) -> Result<Vec<Self>> {
        let kernel = learner.kernel();
        let mut axes = Vec::new();
        if let Some((spec, range)) = learner.about().strength()
            && !learner.is_given(spec.name)
        {
            let centre = range.centre(exponent(typical_value(kernel, rows)?));
            let (start, limits) = (range.start.clone(), range.limits.clone());
            axes.push(Self { name: spec.name, start, limits, centre, range: Some(range) });
        }
        for (name, start, limits) in OPEN_PARAMETERS {
            let value = kernel.open_value(name, &rows.samples, rows.weights.as_deref())?;
            axes.extend(
                value.map(|value| Self::powers_of_two(name, exponent(value), start, limits)),
            );
        }
        Ok(axes)
    }

    pub(super) fn powers_of_two(
        name: &'static str,
        centre: i32,
        start: RangeInclusive<i32>,
        limits: RangeInclusive<i32>,
    ) -> Self {
        Self { name, start, limits, centre, range: None }
    }

    pub(super) fn value(&self, step: i32) -> f64 {
        let exponent = self.centre + step;
        self.range.map_or(2f64.powi(exponent), |range| range.value(exponent))
    }

    /// Whether this is a share of the rows, which can be too large for the rarest class.
    pub(super) fn is_share(&self) -> bool {
        self.range.is_some_and(|range| range.scale == Scale::Odds)
    }
}

fn exponent(value: f64) -> i32 {
    if value.is_normal() && value > 0.0 { value.log2().round() as i32 } else { 0 }
}

/// The mean of k(x, x) over some of the rows.
fn typical_value(kernel: &Kernel, Prepared { samples, .. }: &Prepared) -> Result<f64> {
    let all = samples.rows();
    let rows: Vec<u32> = (0..all as u32).step_by(all.div_ceil(ROWS_SAMPLED).max(1)).collect();
    let diagonal: Vec<f64> = if *kernel == Kernel::precomputed() {
        rows.iter().map(|&row| samples.numbers().row(row as usize).get(row as usize)).collect()
    } else {
        kernel.gram(samples.select(&rows))?.to_vec().into_iter().step_by(rows.len() + 1).collect()
    };
    Ok(diagonal.iter().sum::<f64>() / rows.len() as f64)
}
