//! A last factor on the functions and a shift of each, from their values on held-out rows.

use mercer_linalg::Cholesky;

use super::Outputs;
use crate::solver::kernel_learning::to_probabilities;

/// How many rows' worth of belief there is that the functions are right as they are.
const PRIOR: f64 = 2.0;
const NEWTON_STEPS: usize = 30;
/// Classes that the held-out rows separate would otherwise be given an ever larger factor.
const LARGEST_FACTOR: f64 = 4.0;

/// The factor, and then the shift of each function, that minimise the loss on `rows`.
///
/// The loss is the log loss of classes, or half the squared error, and `values` come row by row.
pub(super) fn calibrate(
    outputs: &Outputs,
    weights: &[f64],
    rows: &[u32],
    values: &[f64],
) -> Vec<f64> {
    let size = 1 + outputs.targets.len();
    let start: Vec<f64> = (0..size).map(|at| f64::from(at == 0)).collect();
    let state = |link: &[f64]| {
        let mut gradient: Vec<f64> =
            link.iter().zip(&start).map(|(now, first)| PRIOR * (now - first)).collect();
        let mut loss = gradient.iter().map(|slope| slope * slope / (2.0 * PRIOR)).sum::<f64>();
        let mut hessian = vec![0.0; size * size];
        hessian.iter_mut().step_by(size + 1).for_each(|entry| *entry = PRIOR);
        for (&row, values) in rows.iter().zip(values.chunks(size - 1)) {
            let (weight, mut fitted) = (weights[row as usize], linked(link, values));
            loss += weight * outputs.loss(row, &fitted);
            if !outputs.classes.is_empty() {
                to_probabilities(&mut fitted);
            }
            for (a, &own) in fitted.iter().enumerate() {
                let error = weight * (own - outputs.truth(row, a));
                (gradient[0], gradient[1 + a]) =
                    (gradient[0] + error * values[a], gradient[1 + a] + error);
                for (b, &other) in fitted.iter().enumerate() {
                    let bend = weight
                        * if outputs.classes.is_empty() {
                            1.0
                        } else {
                            own * (f64::from(a == b) - other)
                        };
                    hessian[0] += bend * values[a] * values[b];
                    hessian[1 + b] += bend * values[a];
                    hessian[(1 + a) * size + 1 + b] += bend;
                }
            }
        }
        (loss, gradient, hessian)
    };
    let (mut link, (mut loss, mut step, mut hessian)) = (start.clone(), state(&start));
    for _ in 0..NEWTON_STEPS {
        let Ok(factor) = Cholesky::new(hessian, size, &mut |_| false) else { break };
        factor.solve(&mut step);
        let shortened = (0..8).map(|halvings| {
            let mut next: Vec<f64> = link
                .iter()
                .zip(&step)
                .map(|(now, step)| now - step / f64::from(1 << halvings))
                .collect();
            // A factor above 0 keeps the order of the rows.
            next[0] = next[0].clamp(1e-3, LARGEST_FACTOR);
            (state(&next), next)
        });
        let Some((better, next)) = shortened.into_iter().find(|(state, _)| state.0 < loss - 1e-9)
        else {
            break;
        };
        (link, (loss, step, hessian)) = (next, better);
    }
    link
}

/// One row's `values` after the factor and the shifts of `link`.
pub(super) fn linked(link: &[f64], values: &[f64]) -> Vec<f64> {
    values.iter().zip(&link[1..]).map(|(value, shift)| link[0] * value + shift).collect()
}
