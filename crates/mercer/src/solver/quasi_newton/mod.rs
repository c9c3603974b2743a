//! Minimises a smooth function of a few variables, each between two bounds:
//!
//! ```text
//! minimise f(x)   subject to   lᵢ ≤ xᵢ ≤ uᵢ
//! ```
//!
//! This is L-BFGS-B (Byrd, Lu, Nocedal and Zhu, 1995, with the projection of Morales and Nocedal,
//! 2011). Its constants are those that SciPy uses, so from one start both tend to reach the same
//! local minimum. One value of f costs far more here than a dense matrix over the variables, so the
//! curvature is such a matrix and needs no compact form.

mod line_search;
mod quadratic;

use std::collections::VecDeque;

use line_search::{Line, Outcome};
use quadratic::{Correction, Quadratic};

use super::vectors::dot;
use crate::{Result, Status};

/// The latest steps, from which the curvature is estimated.
const CORRECTIONS: usize = 10;
/// The largest projected gradient that counts as 0.
const FLAT: f64 = 1e-5;

/// The lowest and the highest value of a variable. Either may be infinite.
pub(crate) type Bounds = [f64; 2];

/// f and its gradient at some x, or `None` if there is no time left. f is infinite where it is
/// undefined.
pub(crate) type Objective<'a> = &'a mut dyn FnMut(&[f64]) -> Result<Option<(f64, Vec<f64>)>>;

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// A step that lowers f by less than this share of it is the last.
    pub(crate) tol: f64,
    pub(crate) max_iter: u64,
    /// Whether the first step has a length of at most 1. Otherwise, if every bound is finite, it is
    /// the whole gradient, which often lands on a bound.
    pub(crate) starts_gently: bool,
}

pub(crate) struct Minimum {
    pub(crate) x: Vec<f64>,
    pub(crate) value: f64,
    pub(crate) status: Status,
    pub(crate) iterations: u64,
}

#[derive(Clone)]
struct Point {
    x: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
}

pub(crate) fn minimise(
    objective: Objective,
    start: &[f64],
    bounds: &[Bounds],
    rules: Rules,
) -> Result<Minimum> {
    let x = projected(start.iter().copied(), bounds);
    let Some((value, gradient)) = objective(&x)? else {
        return Ok(Minimum { x, value: f64::INFINITY, status: Status::TimeLimit, iterations: 0 });
    };
    let (mut point, mut iterations) = (Point { x, value, gradient }, 0);
    let mut corrections = VecDeque::new();
    let status = loop {
        if !point.value.is_finite() {
            break Status::Stalled;
        } else if point.projected_gradient(bounds) <= FLAT {
            break Status::Converged;
        } else if iterations >= rules.max_iter {
            break Status::IterationLimit;
        }
        let steepness = dot(&point.gradient, &point.gradient).sqrt();
        let curvature = if rules.starts_gently { steepness.max(1.0) } else { 1.0 };
        let target = Quadratic::new(&point, &corrections, curvature).minimum(bounds);
        let negligible = rules.tol * point.value.abs().max(1.0);
        let outcome = match target {
            Some(target) => {
                Line::new(&point, target, bounds, iterations == 0).search(objective, negligible)?
            }
            None => Outcome::Failed,
        };
        match outcome {
            Outcome::Moved(next) => {
                corrections.extend(Correction::between(&point, &next));
                corrections.drain(..corrections.len().saturating_sub(CORRECTIONS));
                let gain = point.value - next.value;
                (point, iterations) = (next, iterations + 1);
                if gain <= negligible {
                    break Status::Converged;
                }
            }
            Outcome::OutOfTime => break Status::TimeLimit,
            _ if !corrections.is_empty() => corrections.clear(),
            Outcome::NothingToGain => break Status::Converged,
            Outcome::Failed => break Status::Stalled,
        }
    };
    Ok(Minimum { x: point.x, value: point.value, status, iterations })
}

impl Point {
    fn projected_gradient(&self, bounds: &[Bounds]) -> f64 {
        let moved = projected(self.x.iter().zip(&self.gradient).map(|(x, g)| x - g), bounds);
        moved.iter().zip(&self.x).map(|(moved, x)| (moved - x).abs()).fold(0.0, f64::max)
    }
}

fn projected(x: impl Iterator<Item = f64>, bounds: &[Bounds]) -> Vec<f64> {
    x.zip(bounds).map(|(x, &[low, high])| x.max(low).min(high)).collect()
}

fn difference(to: &[f64], from: &[f64]) -> Vec<f64> {
    to.iter().zip(from).map(|(to, from)| to - from).collect()
}

/// The multiple of `direction` that takes one variable from `x` to a bound.
fn room(x: f64, direction: f64, [low, high]: Bounds) -> f64 {
    let bound = if direction < 0.0 { low } else { high };
    if direction == 0.0 { f64::INFINITY } else { ((bound - x) / direction).max(0.0) }
}

/// The largest multiple of `direction` that keeps `x` within its bounds.
fn longest_step(x: &[f64], direction: &[f64], bounds: &[Bounds]) -> f64 {
    (0..x.len()).map(|i| room(x[i], direction[i], bounds[i])).fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: Rules = Rules { tol: 1e-15, max_iter: 200, starts_gently: false };
    const FREE: Bounds = [f64::NEG_INFINITY, f64::INFINITY];

    fn rosenbrock(x: &[f64]) -> Result<Option<(f64, Vec<f64>)>> {
        let (valley, along) = (x[1] - x[0] * x[0], 1.0 - x[0]);
        let gradient = vec![-400.0 * x[0] * valley - 2.0 * along, 200.0 * valley];
        Ok(Some((100.0 * valley * valley + along * along, gradient)))
    }

    #[test]
    fn it_follows_a_curved_valley_to_its_end_or_to_a_bound() {
        for (bounds, wanted) in [([FREE; 2], [1.0, 1.0]), ([[-2.0, 0.5], [-2.0, 2.0]], [0.5, 0.25])]
        {
            let found = minimise(&mut rosenbrock, &[-1.2, 1.0], &bounds, RULES).unwrap();
            assert!(found.status == Status::Converged && found.iterations < 50);
            assert!(difference(&found.x, &wanted).iter().all(|gap| gap.abs() < 1e-5));
        }
    }

    #[test]
    fn it_backs_away_from_where_the_function_is_undefined() {
        let mut fenced = |x: &[f64]| {
            let value = if x[0] < 4.0 { 50.0 * (x[0] - 3.0).powi(2) } else { f64::INFINITY };
            Ok(Some((value, vec![100.0 * (x[0] - 3.0)])))
        };
        let found = minimise(&mut fenced, &[0.0], &[[-100.0, 100.0]], RULES).unwrap();
        assert!((found.x[0] - 3.0).abs() < 1e-6);
    }
}
