//! Learns the spread σ(x) of a regression's errors, and each held-out error over its own spread.
//!
//! ln σ is a ridge regression of the errors' logarithms, on landmarks among the rows and on a curve
//! of the prediction. No row's score uses a spread that was fitted to that row, or to its group.

use mercer_linalg::Cholesky;

use super::HeldOut;
use super::smoother::{self, Smoothed};
use crate::context::Context;
use crate::kernel::Warp;
use crate::model::{Head, HeldOutErrors, Intervals, Parts};
use crate::random::Random;
use crate::sorting::Sort;
use crate::{Folds, Kernel, LearnerKind, Matrix, Model, Result, Samples, cancel};

/// This many errors fix a coverage to a fifth of a percent, and each takes room in the model file.
const MOST_ROWS: usize = 20_000;
/// Fewer errors say too little of where they are large, so their intervals have one width.
const FEWEST_ROWS_FOR_A_SPREAD: usize = 50;
const MOST_LANDMARKS: usize = 200;
const PARTS: usize = 5;
const KNOTS: usize = 9;
/// This share of the mean error is added to each, so that those near 0 do not sway the logarithm.
const ERROR_FLOOR: f64 = 0.25;
/// The sizes of the curve's features and of the constant one, beside the kernel's, which is about 1.
/// The larger a feature, the less the penalty holds it back.
const RAMP_SIZE: f64 = 0.5;
const CONSTANT_SIZE: f64 = 100.0;
/// σ is raised to the largest of these whose intervals are on average within `WIDTH_TO_SPARE` of
/// the narrowest. At 0 they have one width, as in split conformal prediction.
const POWERS: [f64; 6] = [0.0, 0.25, 0.5, 0.75, 1.0, 1.25];
const WIDTH_TO_SPARE: f64 = 1.03;

/// The held-out rows that are used, one part after another.
struct Sample {
    /// Positions among the held-out rows.
    positions: Vec<usize>,
    rows: Vec<u32>,
    sizes: Vec<usize>,
    /// Some of `rows`, drawn from all the parts.
    landmarks: Vec<u32>,
}

/// Nyström's features of the sample: L⁻¹ k(Z, x), where L Lᵀ = k(Z, Z) on the landmarks Z.
struct Features {
    kernel: Kernel,
    landmarks: Samples,
    factor: Cholesky,
    values: Vec<f64>,
}

pub(super) fn learn(held_out: &HeldOut, kernel: &Kernel, context: &Context) -> Result<Intervals> {
    let sample = Sample::draw(held_out, context.seed());
    let features = context.in_time(Features::new(held_out.samples, &sample, kernel))?.flatten();
    let truths = held_out.target.select(&sample.rows).columns()?;
    let weights: Vec<f64> = sample.rows.iter().map(|&row| held_out.weight(row)).collect();
    let (mut errors, mut coefficients) = (Vec::new(), Vec::new());
    for (target, truth) in truths.iter().enumerate() {
        context.check_observer()?;
        let predicted =
            sample.positions.iter().map(|at| held_out.values[at * truths.len() + target]);
        let predicted: Vec<f64> = predicted.collect();
        let sizes: Vec<f64> = truth.iter().zip(&predicted).map(|(y, f)| (y - f).abs()).collect();
        let spread = Spread::fit(&sizes, &predicted, features.as_ref(), &sample.sizes);
        let least_and_largest =
            |[least, largest]: [f64; 2], &s: &f64| [least.min(s), largest.max(s)];
        errors.push(HeldOutErrors {
            limits: spread.held_out.iter().fold([0.0; 2], least_and_largest),
            scores: equally_weighted(scores(&sizes, &spread.held_out, 1.0), &weights),
            by_prediction: Warp { column: target, knots: spread.knots, heights: spread.heights },
        });
        coefficients.extend(spread.of_features);
    }
    let is_used = coefficients.iter().any(|&weight| weight != 0.0);
    let spread = features.filter(|_| is_used).map(|features| features.model(coefficients));
    Ok(Intervals { spread: spread.transpose()?, errors })
}

impl Sample {
    fn draw(held_out: &HeldOut, seed: u64) -> Self {
        let mut positions = Vec::from_iter(0..held_out.rows.len());
        Random::new(seed).shuffle(&mut positions);
        positions.truncate(MOST_ROWS);
        let rows_at = |all: &[usize]| Vec::from_iter(all.iter().map(|&at| held_out.rows[at]));
        let landmarks = rows_at(&positions[..MOST_LANDMARKS.min(positions.len() / 4)]);
        // The parts are runs in the order of these keys, and rows with one key stay together.
        let keys = held_out.folds.and_then(Folds::keys);
        if let Some(keys) = &keys {
            positions.sort_rising(|&at| keys[held_out.rows[at] as usize]);
        }
        let rows = rows_at(&positions);
        let is_tied =
            |a: &u32, b: &u32| keys.as_ref().is_some_and(|k| k[*a as usize] == k[*b as usize]);
        let (mut sizes, mut passed) = (vec![0; PARTS], 0);
        for tied in rows.chunk_by(is_tied) {
            sizes[(passed + tied.len() / 2) * PARTS / rows.len()] += tied.len();
            passed += tied.len();
        }
        sizes.retain(|&size| size > 0);
        Self { positions, rows, sizes, landmarks }
    }
}

impl Features {
    /// The kernel is the model's own plus an RBF on all the numbers, since the noise may depend on
    /// columns that the prediction ignores. There are no features if neither can be had.
    fn new(samples: &Samples, sample: &Sample, own: &Kernel) -> Result<Option<Self>> {
        if sample.rows.len() < FEWEST_ROWS_FOR_A_SPREAD || *own == Kernel::precomputed() {
            return Ok(None);
        }
        cancel::check()?;
        let (landmarks, count) = (samples.select(&sample.landmarks), sample.landmarks.len());
        let mut terms = Vec::new();
        // The spread is saved as an expression, which cannot hold a function of the user's.
        if own.is_valid_on(samples) && own.user_functions().is_empty() {
            let diagonal = own.gram(&landmarks)?.to_vec().into_iter().step_by(count + 1);
            let factor = count as f64 / diagonal.sum::<f64>();
            terms.extend(factor.is_normal().then(|| factor * own.clone()));
        }
        // A kernel has to read every column that is not a number.
        if samples.is_numeric() || !terms.is_empty() {
            terms.extend(standardised_rbf(landmarks.numbers()));
        }
        let Some(kernel) = terms.into_iter().reduce(|sum, term| sum + term) else {
            return Ok(None);
        };
        let kernel = kernel.resolve(&landmarks, None)?;
        let mut gram = kernel.gram(&landmarks)?.to_vec();
        gram.iter_mut().step_by(count + 1).for_each(|entry| *entry += 1e-4);
        let Ok(factor) = Cholesky::new(gram, count, &mut |_| false) else { return Ok(None) };
        let mut values = kernel.gram_between(samples.select(&sample.rows), &landmarks)?.to_vec();
        factor.solve_lower(&mut values);
        Ok(Some(Self { kernel, landmarks, factor, values }))
    }

    /// The expansion that has these weights on the features, for one target after another.
    fn model(self, mut weights: Vec<f64>) -> Result<Model> {
        self.factor.solve_upper(&mut weights);
        let Self { kernel, landmarks, .. } = self;
        let targets = weights.len() / landmarks.rows();
        let (beta, b) = (Matrix::dense(targets, landmarks.rows(), weights)?, vec![0.0; targets]);
        Model::from_parts(Parts::new(
            LearnerKind::Ridge,
            Head::regress(),
            kernel,
            landmarks,
            beta,
            b,
        ))
    }
}

/// An RBF kernel under which each column counts alike. Indicators and sparse rows stay as they are.
fn standardised_rbf(x: &Matrix) -> Option<Kernel> {
    if x.is_sparse() || x.columns() == 0 {
        return (x.columns() > 0).then(Kernel::default);
    }
    let length = |column: usize| {
        let values = || (0..x.rows()).map(|row| x.row(row).get(column));
        let mean = values().sum::<f64>() / x.rows() as f64;
        let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / x.rows() as f64;
        let has_three_values = || {
            let (least, largest) = (values().reduce(f64::min), values().reduce(f64::max));
            values().any(|value| Some(value) != least && Some(value) != largest)
        };
        if variance.is_normal() && has_three_values() { variance.sqrt() } else { 1.0 }
    };
    let lengths: Vec<f64> = (0..x.columns()).map(length).collect();
    Some(Kernel::rbf(1.0 / x.columns() as f64).with_lengths(&lengths))
}

/// ln σ for one target, which is about 0 on a typical row.
struct Spread {
    of_features: Vec<f64>,
    knots: Vec<f64>,
    heights: Vec<f64>,
    /// On each row of the sample, by a fit without that row's part.
    held_out: Vec<f64>,
}

impl Spread {
    /// `errors` are the sizes of the errors of `predicted`, in parts of `parts` rows.
    fn fit(
        errors: &[f64],
        predicted: &[f64],
        features: Option<&Features>,
        parts: &[usize],
    ) -> Self {
        let (values, count) = features.map_or((&[][..], 0), |f| (&f.values, f.landmarks.rows()));
        let knots = knots(predicted);
        let mut design = Vec::new();
        for (row, prediction) in predicted.iter().enumerate() {
            design.extend(&values[row * count..][..count]);
            design.push(CONSTANT_SIZE);
            let along =
                |ends: &[f64]| ((prediction - ends[0]) / (ends[1] - ends[0])).clamp(0.0, 1.0);
            design.extend(knots.windows(2).map(|ends| RAMP_SIZE * along(ends)));
        }
        let width = count + knots.len();
        let is_learnable = errors.len() >= FEWEST_ROWS_FOR_A_SPREAD && parts.len() > 1;
        let smoothed = centred_logarithms(errors).filter(|_| is_learnable);
        let smoothed = smoothed.and_then(|logs| smoother::fit((&design, width), &logs, parts));
        let Smoothed { mut weights, mut held_out } = smoothed.unwrap_or_else(|| Smoothed {
            weights: vec![0.0; width],
            held_out: vec![0.0; errors.len()],
        });
        let power = best_power(errors, &held_out);
        weights.iter_mut().chain(&mut held_out).for_each(|value| *value *= power);
        let (of_curve, mut height) = (weights.split_off(count), 0.0);
        let heights = of_curve.iter().enumerate().map(|(knot, weight)| {
            height += weight * if knot == 0 { CONSTANT_SIZE } else { RAMP_SIZE };
            height
        });
        Self { of_features: weights, knots, heights: heights.collect(), held_out }
    }
}

/// Quantiles of `values`, from the first percentile to the last, without repeats.
fn knots(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let share = |knot: usize| 0.01 + 0.98 * knot as f64 / (KNOTS - 1) as f64;
    let mut knots =
        Vec::from_iter((0..KNOTS).map(|knot| sorted[(share(knot) * sorted.len() as f64) as usize]));
    knots.dedup();
    knots
}

/// There are none if every error is 0.
fn centred_logarithms(errors: &[f64]) -> Option<Vec<f64>> {
    let mean = |all: &[f64]| all.iter().sum::<f64>() / all.len() as f64;
    let unit = Some(mean(errors)).filter(|unit| unit.is_normal())?;
    let logs: Vec<f64> = errors.iter().map(|error| (error / unit + ERROR_FLOOR).ln()).collect();
    let centre = mean(&logs);
    Some(logs.iter().map(|log| log - centre).collect())
}

fn scores(errors: &[f64], log_spreads: &[f64], power: f64) -> Vec<f64> {
    errors.iter().zip(log_spreads).map(|(error, log)| error * (-power * log).exp()).collect()
}

/// Widths are compared over the coverages from 85% to 95%, since one quantile alone is noisy.
fn best_power(errors: &[f64], log_spreads: &[f64]) -> f64 {
    let widths = POWERS.map(|power| {
        let mut scores = scores(errors, log_spreads, power);
        scores.sort_unstable_by(f64::total_cmp);
        let quantiles = &scores[scores.len() * 85 / 100..=scores.len() * 95 / 100];
        quantiles.iter().sum::<f64>() * log_spreads.iter().map(|s| (power * s).exp()).sum::<f64>()
    });
    let allowed = WIDTH_TO_SPARE * widths.into_iter().fold(f64::INFINITY, f64::min);
    widths.iter().rposition(|&width| width <= allowed).map_or(0.0, |at| POWERS[at])
}

/// As many evenly spaced quantiles of the weighted `scores` as there are of those. With equal
/// weights, they are the scores in rising order.
fn equally_weighted(scores: Vec<f64>, weights: &[f64]) -> Vec<f64> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let mut rows: Vec<_> = scores.into_iter().zip(weights.iter().map(|w| w / largest)).collect();
    rows.sort_rising(|row| row.0);
    let step = rows.iter().map(|row| row.1).sum::<f64>() / rows.len() as f64;
    let (mut quantiles, mut passed) = (Vec::new(), 0.0);
    for (score, weight) in rows {
        passed += weight;
        quantiles.resize((passed / step).round() as usize, score);
    }
    quantiles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weight_counts_as_copies_of_a_score() {
        assert_eq!(equally_weighted(vec![3.0, 1.0, 2.0], &[0.1; 3]), [1.0, 2.0, 3.0]);
        let weighted = equally_weighted(vec![1.0, 2.0, 3.0, 4.0], &[2.0, 1e-9, 1e-9, 6.0]);
        assert_eq!(weighted, [1.0, 4.0, 4.0, 4.0]);
    }
}
