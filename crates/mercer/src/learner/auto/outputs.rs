//! The target as the experts see it: one or more outputs with a variance near 1.

use crate::data::{Affine, pick};
use crate::model::{Head, Scheme, Sigmoid};
use crate::solver::kernel_learning::to_probabilities;
use crate::{Result, Scaling, Target, memory};

/// Far below its midpoint a sigmoid is an exponential, so sigmoids with this offset make a softmax
/// once they are divided by their sum.
const SOFTMAX_OFFSET: f64 = 40.0;

pub(super) struct Outputs {
    /// Each output on every row: the target, or an indicator for each class. Two classes need one.
    pub(super) targets: Vec<Vec<f64>>,
    /// Each row's class, or nothing for a regression.
    pub(super) classes: Vec<u32>,
    /// From a regression's output back to the target's units.
    pub(super) unit: Affine,
    pub(super) head: Head,
}

impl Outputs {
    /// Takes the scale from `rows`.
    pub(super) fn new(target: &Target, rows: &[u32], weights: &[f64]) -> Result<Self> {
        let weights = pick(weights, rows);
        let scaling = |y: &[f64]| Affine::learn(Scaling::Standard, &pick(y, rows), Some(&weights));
        let Target::Classes(labels) = target else {
            let y = target.single()?;
            let unit = scaling(&y);
            let targets = vec![y.iter().map(|&y| unit.apply(y)).collect()];
            return Ok(Self { targets, classes: Vec::new(), unit, head: Head::regress() });
        };
        let (classes, count) = (labels.indices(), labels.classes().len());
        memory::reserve(
            64.0 * classes.len() as f64 * count as f64,
            "an output for each class",
            "use an SVM",
        )?;
        let indicator =
            |class| classes.iter().map(|&own| f64::from(own == class)).collect::<Vec<_>>();
        let mut targets: Vec<_> = labels.against_the_rest().map(indicator).collect();
        let means: Vec<f64> = targets.iter().map(|y| scaling(y).shift).collect();
        // One scale for all, so that a rare class's indicator does not outweigh the others.
        let scale = (means.iter().map(|p| p * (1.0 - p)).sum::<f64>() / means.len() as f64)
            .sqrt()
            .max(1e-6);
        targets
            .iter_mut()
            .zip(means)
            .for_each(|(y, mean)| y.iter_mut().for_each(|y| *y = (*y - mean) / scale));
        let sigmoid = Sigmoid { a: -1.0, b: if count == 2 { 0.0 } else { SOFTMAX_OFFSET } };
        let mut head = Head::vote(labels.classes().to_vec(), Scheme::OneVsRest);
        head.calibrate(Some(crate::model::Calibration::Sigmoids(vec![sigmoid; targets.len()])))?;
        Ok(Self { targets, classes: classes.into(), unit: Affine::IDENTITY, head })
    }

    /// What a perfect model gives `output` on `row`: the target, or a probability of 0 or 1.
    pub(super) fn truth(&self, row: u32, output: usize) -> f64 {
        match self.classes.get(row as usize) {
            Some(&class) => {
                f64::from(class as usize == if self.targets.len() == 1 { 1 } else { output })
            }
            None => self.targets[output][row as usize],
        }
    }

    /// The log loss, or half the squared error, of one row's `values`.
    pub(super) fn loss(&self, row: u32, values: &[f64]) -> f64 {
        let Some(&class) = self.classes.get(row as usize) else {
            return (values[0] - self.truth(row, 0)).powi(2) / 2.0;
        };
        let mut probabilities =
            if let [only] = values { vec![0.0, *only] } else { values.to_vec() };
        to_probabilities(&mut probabilities);
        -probabilities[class as usize].max(1e-300).ln()
    }

    /// The values of the best model that reads no column, given `rows`.
    pub(super) fn baseline(&self, rows: &[u32], weights: &[f64]) -> Vec<f64> {
        let total: f64 = rows.iter().map(|&row| weights[row as usize]).sum();
        let sum = |output| {
            rows.iter().map(|&row| weights[row as usize] * self.truth(row, output)).sum::<f64>()
        };
        match self.targets.len() {
            _ if self.classes.is_empty() => vec![sum(0) / total],
            1 => vec![((sum(0) + 0.5) / (total - sum(0) + 0.5)).ln()],
            count => (0..count).map(|output| ((sum(output) + 0.5) / total).ln()).collect(),
        }
    }
}
