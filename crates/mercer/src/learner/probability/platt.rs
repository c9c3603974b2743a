//! Platt's sigmoid, fitted by Newton's method as Lin, Lin and Weng (2007) advise.

use crate::model::Sigmoid;

const MOST_STEPS: usize = 100;
const GRADIENT_TOLERANCE: f64 = 1e-11;
/// The flattest slope, for values of size 1. Held-out values that point the wrong way are noise,
/// and must not turn the order of the probabilities against that of the decision values.
const FLATTEST_SLOPE: f64 = -1e-3;

/// A row's decision value, from a function that was trained without it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Observation {
    pub(crate) value: f64,
    /// Whether the row is of the class that high values mean.
    pub(crate) high: bool,
    pub(crate) weight: f64,
}

/// Minimises Σ w (log(1 + exp(z)) − (1 − t) z) over z = a f + b. The targets t are 0 and 1, each
/// moved inward by 1 / (n + 2), where n is the class's entry in `counts` (low, then high).
pub(crate) fn fit(observations: &[Observation], counts: [f64; 2]) -> Sigmoid {
    let total: f64 = observations.iter().map(|o| o.weight).sum();
    let mean = |term: &dyn Fn(&Observation) -> f64| {
        observations.iter().map(|o| o.weight / total * term(o)).sum::<f64>()
    };
    let targets = [1.0 / (counts[0] + 2.0), (counts[1] + 1.0) / (counts[1] + 2.0)];
    let centre = mean(&|o| o.value);
    let spread = mean(&|o| (o.value - centre).powi(2)).sqrt();
    let prior = mean(&|o| targets[usize::from(o.high)]);
    let flat = ((1.0 - prior) / prior).ln();
    if !(spread > 1e-12 * centre.abs() && spread.is_finite()) {
        return Sigmoid { a: 0.0, b: if flat.is_finite() { flat } else { 0.0 } };
    }
    let standardised = |o: &Observation| Point {
        value: (o.value - centre) / spread,
        target: targets[usize::from(o.high)],
        weight: o.weight / total,
    };
    let points: Vec<_> = observations.iter().map(standardised).collect();
    let mut best = minimise(&points, Sigmoid { a: 0.0, b: flat });
    if best.a > FLATTEST_SLOPE {
        best = Sigmoid { a: FLATTEST_SLOPE, b: flat };
    }
    Sigmoid { a: best.a / spread, b: best.b - best.a * centre / spread }
}

/// As [`fit`] with b = 0, so that the more probable class is the one that the value's sign votes
/// for. Both targets are moved inward by 1 / (`count` + 2).
pub(super) fn fit_slope(observations: &[Observation], count: f64) -> Sigmoid {
    // With each row's mirror image beside it, the best sigmoid passes through the origin.
    let mirrored = |&o: &Observation| [o, Observation { value: -o.value, high: !o.high, ..o }];
    let both: Vec<_> = observations.iter().flat_map(mirrored).collect();
    Sigmoid { b: 0.0, ..fit(&both, [count; 2]) }
}

struct Point {
    value: f64,
    target: f64,
    weight: f64,
}

/// The loss at one sigmoid, with its first and second derivatives in (a, b).
#[derive(Default)]
struct Local {
    loss: f64,
    gradient: [f64; 2],
    hessian: [f64; 3],
}

fn minimise(points: &[Point], mut sigmoid: Sigmoid) -> Sigmoid {
    let mut here = expand(points, sigmoid);
    for _ in 0..MOST_STEPS {
        let ([ga, gb], [aa, ab, bb]) = (here.gradient, here.hessian);
        if ga.abs().max(gb.abs()) < GRADIENT_TOLERANCE {
            break;
        }
        let (aa, bb) = (aa + 1e-14, bb + 1e-14);
        let determinant = aa * bb - ab * ab;
        let (da, db) = ((ab * gb - bb * ga) / determinant, (ab * ga - aa * gb) / determinant);
        // Near the optimum the gain is below the loss's rounding error, and the full step is right.
        let allowed = |length: f64| here.loss + 1e-4 * length * (ga * da + gb * db) + 1e-13;
        let accepted = (0..40).map(|halvings| 0.5f64.powi(halvings)).find_map(|length| {
            let next = Sigmoid { a: sigmoid.a + length * da, b: sigmoid.b + length * db };
            let there = expand(points, next);
            (there.loss <= allowed(length)).then_some((next, there))
        });
        let Some(next) = accepted else { break };
        (sigmoid, here) = next;
    }
    sigmoid
}

fn expand(points: &[Point], sigmoid: Sigmoid) -> Local {
    let mut sum = Local::default();
    for &Point { value, target, weight } in points {
        let z = sigmoid.a * value + sigmoid.b;
        let [low, high] = sigmoid.both(value);
        sum.loss += weight * (z.max(0.0) - low.max(high).ln() - (1.0 - target) * z);
        let (slope, curvature) = (weight * (target - high), weight * low * high);
        sum.gradient[0] += slope * value;
        sum.gradient[1] += slope;
        sum.hessian[0] += curvature * value * value;
        sum.hessian[1] += curvature * value;
        sum.hessian[2] += curvature;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both_classes(value: f64, high_share: f64) -> [Observation; 2] {
        [(true, high_share), (false, 1.0 - high_share)].map(|(high, weight)| Observation {
            value,
            high,
            weight,
        })
    }

    #[test]
    fn recovers_the_sigmoid_that_made_the_data_at_any_scale() {
        for scale in [1e-6, 1.0, 1e6] {
            let truth = Sigmoid { a: -1.7 / scale, b: 0.4 };
            let values = (-20..30).map(|step| f64::from(step) * scale / 10.0);
            let seen: Vec<_> = values.flat_map(|f| both_classes(f, truth.both(f)[1])).collect();
            let found = fit(&seen, [1e15; 2]);
            assert!((found.a / truth.a - 1.0).abs() < 1e-8 && (found.b - truth.b).abs() < 1e-8);
        }
    }

    #[test]
    fn two_rows_meet_their_targets() {
        let seen = [(-1.0, false), (1.0, true)].map(|(value, high)| Observation {
            value,
            high,
            weight: 1.0,
        });
        assert!((fit(&seen, [1.0; 2]).both(1.0)[1] - 2.0 / 3.0).abs() < 1e-9);
    }

    #[test]
    fn values_that_say_nothing_give_the_prior() {
        let constant = fit(&both_classes(3.0, 0.2), [1e15; 2]);
        assert!((constant.both(3.0)[1] - 0.2).abs() < 1e-9);
        let backwards = fit(&[both_classes(-1.0, 0.9), both_classes(1.0, 0.1)].concat(), [9.0; 2]);
        assert!(backwards.a < 0.0 && (backwards.both(1.0)[1] - 0.5).abs() < 1e-3);
    }
}
