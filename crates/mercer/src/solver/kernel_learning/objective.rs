//! What the descent lowers on a batch, and its gradient W by the entries of the batch's matrix.

use mercer_linalg::{View, product_single, symmetric_product_single};

use super::inverse::Inverse;

/// Errors count in full up to about this many times their root mean square, and then less.
const OUTLYING: f32 = 1.5;

/// What a kernel is learned for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Objective {
    /// A robust square of the leave-one-out errors of ridge.
    Squares,
    /// The log loss of a softmax of ridge's leave-one-out predictions of class indicators.
    Softmax,
    /// The marginal likelihood of one target with normal noise. It is steadier on few rows.
    Likelihood,
    /// The marginal likelihood of two classes under a probit link.
    Probit,
}

/// The slope of the robust loss by each prediction, whose errors come output after output.
pub(super) fn squares(errors: &[f32], weights: &[f64]) -> Vec<f32> {
    let each = || errors.iter().zip(weights.iter().cycle().map(|&weight| weight as f32));
    let (total, mass) =
        each().fold((0.0, 0.0), |(total, mass), (e, w)| (total + w * e * e, mass + w));
    let (mean, outputs) = ((total / mass).max(1e-12), (errors.len() / weights.len()) as f32);
    each()
        .map(|(e, w)| {
            -w * e / (mean * outputs) / (1.0 + e * e / (mean * OUTLYING * OUTLYING)).sqrt()
        })
        .collect()
}

/// The slope of the log loss by each prediction, and then by each of `link`: the logarithm of a
/// factor on the predictions, and an offset for each output. A lone output stands for two classes.
pub(super) fn softmax(
    predictions: &[f32],
    (classes, weights): (&[u32], &[f64]),
    link: &[f64],
) -> (Vec<f32>, Vec<f64>) {
    let (rows, outputs, factor) = (weights.len(), link.len() - 1, link[0].exp());
    let (mut by_prediction, mut by_link) = (vec![0.0; predictions.len()], vec![0.0; link.len()]);
    for (row, (&class, weight)) in classes.iter().zip(weights).enumerate() {
        let scaled = |output: usize| factor * f64::from(predictions[output * rows + row]);
        let mut probabilities: Vec<f64> =
            (0..outputs).map(|output| scaled(output) + link[1 + output]).collect();
        to_probabilities(&mut probabilities);
        for (output, probability) in probabilities.into_iter().enumerate() {
            let is_own = class as usize == if outputs == 1 { 1 } else { output };
            let slope = weight * (probability - f64::from(is_own));
            by_prediction[output * rows + row] = (factor * slope) as f32;
            by_link[0] += slope * scaled(output);
            by_link[1 + output] += slope;
        }
    }
    (by_prediction, by_link)
}

/// Turns log-odds into probabilities. A lone value is the second class's against the first.
pub(crate) fn to_probabilities(logits: &mut [f64]) {
    let floor = if logits.len() == 1 { 0.0 } else { f64::NEG_INFINITY };
    let most = logits.iter().copied().fold(floor, f64::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - most).exp());
    let total = logits.iter().sum::<f64>() + (floor - most).exp();
    logits.iter_mut().for_each(|share| *share /= total);
}

/// Sets `out` to W for a loss with these `slopes` by the leave-one-out predictions y − β / diag P.
///
/// A change dA moves P by −P dA P, so W = P D P + (U βᵀ + β Uᵀ) / 2, where U = P (slopes / diag P)
/// and D is the diagonal of −Σ slopes β / (diag P)².
pub(super) fn through_leave_one_out(
    inverse: &mut Inverse,
    beta: &[f32],
    slopes: &[f32],
    out: &mut [f32],
) {
    let diagonal: Vec<f32> = inverse.diagonal().collect();
    let (rows, outputs) = (diagonal.len(), beta.len() / diagonal.len());
    let relative: Vec<f32> =
        slopes.iter().zip(diagonal.iter().cycle()).map(|(g, p)| g / p).collect();
    let mut middle = vec![0.0; rows];
    for (at, (g, beta)) in relative.iter().zip(beta).enumerate() {
        middle[at % rows] -= g * beta / diagonal[at % rows];
    }
    let halves: Vec<f32> = inverse.times(&relative).iter().map(|u| u / 2.0).collect();
    for ((scaled, row), d) in
        inverse.spare.chunks_mut(rows).zip(inverse.values.chunks(rows)).zip(&middle)
    {
        scaled.iter_mut().zip(row).for_each(|(slot, p)| *slot = d * p);
    }
    let (p, scaled) =
        (View::new(&inverse.values, rows, rows), View::new(&inverse.spare, rows, rows));
    symmetric_product_single(out, p.transposed(), scaled);
    let (left, right) = ([&halves, beta].concat(), [beta, &halves].concat());
    let rest = product_single(
        View::new(&left, 2 * outputs, rows).transposed(),
        View::new(&right, 2 * outputs, rows),
    );
    out.iter_mut().zip(rest).for_each(|(sum, more)| *sum += more);
}

/// Sets `out` to W = (P − β βᵀ) / 2, that of the negative log marginal likelihood.
pub(super) fn through_likelihood(inverse: &Inverse, beta: &[f32], out: &mut [f32]) {
    for ((out, row), own) in
        out.chunks_mut(beta.len()).zip(inverse.values.chunks(beta.len())).zip(beta)
    {
        out.iter_mut().zip(row).zip(beta).for_each(|((w, p), other)| *w = (p - own * other) / 2.0);
    }
}
