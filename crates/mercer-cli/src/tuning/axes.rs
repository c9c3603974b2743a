//! What is searched: the values that the user lists, or a range that the data suggests.

use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::Result;
use mercer::internal::Parameters;
use mercer::{Kernel, LearnerKind};

use crate::training::{Dataset, Prepared};

/// The rows from which the size of a kernel's values is judged.
const ROWS_SAMPLED: usize = 64;

/// `NAME=VALUE,VALUE,…`
#[derive(Clone, Debug)]
pub(crate) struct GridAxis {
    pub(crate) name: String,
    pub(crate) values: Vec<f64>,
}

impl FromStr for GridAxis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) =
            text.split_once('=').ok_or("give a name and its values, as in C=1,10,100")?;
        let number = |value: &str| match value.trim().split_once('^') {
            Some((base, power)) => Some(base.parse::<f64>().ok()?.powf(power.parse().ok()?)),
            None => value.trim().parse().ok(),
        };
        let mut values = Vec::new();
        for value in list.split(',') {
            let parsed = number(value).filter(|value| !value.is_nan());
            values.push(
                parsed.ok_or_else(|| format!("{value:?} is not a number, such as 0.5 or 2^-3"))?,
            );
        }
        values.sort_by(f64::total_cmp);
        values.dedup();
        let name = if name.trim() == "c" { "C" } else { name.trim() };
        Ok(Self { name: name.into(), values })
    }
}

/// A parameter whose values double from one step to the next.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub(crate) name: &'static str,
    /// The exponent at step 0.
    pub(super) centre: i32,
    /// The steps of the first grid, of which every second one is taken.
    pub(super) start: RangeInclusive<i32>,
    /// The steps that the search may widen to.
    pub(super) limits: RangeInclusive<i32>,
}

impl Axis {
    /// An axis for the learner's main parameter and one for γ, unless the user has fixed them.
    pub(crate) fn open(
        dataset: &Dataset,
        whole: &Prepared,
        given: &Parameters,
    ) -> Result<Vec<Self>> {
        let gamma = dataset.kernel.open_gamma(&whole.samples, whole.weights.as_deref())?;
        // Doubling a kernel is the same as doubling C, or halving α.
        let size = exponent(typical_value(&dataset.kernel, whole)?);
        let axis = |name, centre, start, limits| Self { name, centre, start, limits };
        let strength = match dataset.goal.learner {
            LearnerKind::Perceptron | LearnerKind::OneClass => None,
            LearnerKind::NuSvc => Some(axis("nu", -2, -4..=2, -10..=6)),
            LearnerKind::Ridge => Some(axis("alpha", size, -8..=0, -24..=14)),
            _ => Some(axis("C", -size, -2..=6, -12..=16)),
        };
        let strength = strength.filter(|axis| !given.contains_key(axis.name));
        let width = gamma.map(|gamma| axis("gamma", exponent(gamma), -4..=2, -16..=12));
        Ok(strength.into_iter().chain(width).collect())
    }

    pub(super) fn value(&self, step: i32) -> f64 {
        let power = 2f64.powi(self.centre + step);
        // ν has to stay under 1, so it is its odds that double.
        if self.name == "nu" { (1e4 * power / (1.0 + power)).round() / 1e4 } else { power }
    }
}

fn exponent(value: f64) -> i32 {
    if value.is_normal() && value > 0.0 { value.log2().round() as i32 } else { 0 }
}

/// The mean of k(x, x) over some rows.
fn typical_value(kernel: &Kernel, whole: &Prepared) -> Result<f64> {
    let all = whole.samples.rows();
    let rows: Vec<u32> = (0..all as u32).step_by(all.div_ceil(ROWS_SAMPLED).max(1)).collect();
    let diagonal: Vec<f64> = if *kernel == Kernel::precomputed() {
        rows.iter()
            .map(|&row| whole.samples.numbers().row(row as usize).get(row as usize))
            .collect()
    } else {
        kernel
            .gram(whole.samples.select(&rows))?
            .to_vec()
            .into_iter()
            .step_by(rows.len() + 1)
            .collect()
    };
    Ok(diagonal.iter().sum::<f64>() / rows.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_takes_numbers_and_powers() {
        let axis: GridAxis = "c=10, 2^-2,1e1,inf".parse().unwrap();
        assert_eq!((axis.name.as_str(), &axis.values[..]), ("C", &[0.25, 10.0, f64::INFINITY][..]));
        for bad in ["C", "C=", "C=1,,2", "C=nan", "C=2^x"] {
            assert!(bad.parse::<GridAxis>().is_err(), "{bad}");
        }
    }
}
