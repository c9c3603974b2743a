//! Rows as a learner takes them.

use super::features::Features;
use crate::data::{Affine, Findings};
use crate::{Matrix, Preparation, Result, Samples, Scaling, Target};

/// Some rows, under a preparation that was learned from them alone.
pub(crate) struct Prepared {
    pub(crate) preparation: Preparation,
    pub(crate) samples: Samples,
    /// A regression target is standardised by `preparation.targets()`.
    pub(crate) target: Target,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) findings: Findings,
}

impl Prepared {
    /// Prepares `rows` of `features`. `target` and `weights` have a value for each of them.
    pub(super) fn learn(
        features: &Features,
        rows: &[u32],
        mut target: Target,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        let mut findings = Findings::default();
        let (preparation, samples) = features.learn(rows, weights.as_deref(), &mut findings)?;
        let mut affines = Vec::new();
        if let Target::Values(values) = &mut target
            && preparation.scaling() != Scaling::None
        {
            (*values, affines) = standardised(values, weights.as_deref())?;
        }
        let preparation = preparation.with_targets(affines);
        Ok(Self { preparation, samples, target, weights, findings })
    }
}

fn standardised(targets: &Matrix, weights: Option<&[f64]>) -> Result<(Matrix, Vec<Affine>)> {
    let (mut values, width) = (targets.to_vec(), targets.columns());
    let learn = |column| {
        let column: Vec<f64> = values.iter().skip(column).step_by(width).copied().collect();
        Affine::learn(Scaling::Standard, &column, weights)
    };
    let affines: Vec<_> = (0..width).map(learn).collect();
    values.iter_mut().zip(affines.iter().cycle()).for_each(|(y, affine)| *y = affine.apply(*y));
    Ok((Matrix::dense(targets.rows(), width, values)?, affines))
}
