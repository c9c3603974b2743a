//! The quadratic model of the function about a point, and about where it is least within the bounds.

use std::collections::VecDeque;

use mercer_linalg::Cholesky;

use super::{Bounds, Point, difference, longest_step, projected, room};
use crate::solver::vectors::{add_scaled, dot};
use crate::sorting::Sort;

/// A step, and the change of the gradient over it.
pub(super) struct Correction {
    step: Vec<f64>,
    change: Vec<f64>,
}

impl Correction {
    /// `None` unless the function curves upwards between the points.
    pub(super) fn between(from: &Point, to: &Point) -> Option<Self> {
        let (step, change) = (difference(&to.x, &from.x), difference(&to.gradient, &from.gradient));
        let least = -f64::EPSILON * dot(&step, &from.gradient);
        (dot(&step, &change) > least.max(0.0)).then_some(Self { step, change })
    }
}

/// gᵀd + ½ dᵀBd, for a step d from the point.
pub(super) struct Quadratic<'a> {
    point: &'a Point,
    /// B, row after row.
    curvature: Vec<f64>,
}

impl<'a> Quadratic<'a> {
    /// B is a multiple of the identity after a BFGS update for each correction. The multiple comes
    /// from the latest correction, or else is `assumed`.
    pub(super) fn new(point: &'a Point, corrections: &VecDeque<Correction>, assumed: f64) -> Self {
        let size = point.x.len();
        let measured =
            |last: &Correction| dot(&last.change, &last.change) / dot(&last.step, &last.change);
        let mut model = Self { point, curvature: vec![0.0; size * size] };
        let multiple = corrections.back().map_or(assumed, measured);
        model.curvature.iter_mut().step_by(size + 1).for_each(|entry| *entry = multiple);
        for Correction { step, change } in corrections {
            let expected = model.times(step);
            let (old, new) = (dot(step, &expected), dot(step, change));
            for (i, row) in model.curvature.chunks_mut(size).enumerate() {
                add_scaled(row, -expected[i] / old, &expected);
                add_scaled(row, change[i] / new, change);
            }
        }
        model
    }

    /// Newton's step from the Cauchy point, over the variables that are not at a bound there. `None`
    /// if rounding has spoilt B.
    pub(super) fn minimum(&self, bounds: &[Bounds]) -> Option<Vec<f64>> {
        let (Point { x, gradient, .. }, size) = (self.point, bounds.len());
        let (cauchy, free) = self.cauchy_point(bounds);
        let slope = self.gradient_at(&cauchy);
        let reduced =
            free.iter().flat_map(|i| free.iter().map(move |j| self.curvature[i * size + j]));
        let mut step = Vec::from_iter(free.iter().map(|&i| -slope[i]));
        Cholesky::new(reduced.collect(), free.len(), &mut |_| false).ok()?.solve(&mut step);
        let mut direction = vec![0.0; size];
        free.iter().zip(step).for_each(|(&i, step)| direction[i] = step);
        let along =
            |share: f64| projected((0..size).map(|i| cauchy[i] + share * direction[i]), bounds);
        let whole = along(1.0);
        let is_downhill = dot(&difference(&whole, x), gradient) <= 0.0;
        Some(if is_downhill {
            whole
        } else {
            along(longest_step(&cauchy, &direction, bounds).min(1.0))
        })
    }

    /// The first minimum along the steepest descent, which bends wherever a variable meets its bound,
    /// and the variables that have not met one by then.
    fn cauchy_point(&self, bounds: &[Bounds]) -> (Vec<f64>, Vec<usize>) {
        let Point { x, gradient, .. } = self.point;
        let mut direction = Vec::from_iter(gradient.iter().map(|g| -g));
        let arrival = |i: usize| match bounds[i].contains(&x[i]) && gradient[i] == 0.0 {
            true => 0.0,
            false => room(x[i], -gradient[i], bounds[i]),
        };
        let mut order = Vec::from_iter(0..x.len());
        order.sort_rising(|&i| arrival(i));
        let (mut reached, mut time, mut stopped) = (x.clone(), 0.0, 0);
        for &next in &order {
            let leg = arrival(next) - time;
            if leg > 0.0 {
                let slope = dot(&self.gradient_at(&reached), &direction);
                let to_minimum = (-slope / dot(&direction, &self.times(&direction))).max(0.0);
                add_scaled(&mut reached, to_minimum.min(leg), &direction);
                if to_minimum < leg {
                    break;
                }
                time += leg;
            }
            if direction[next] != 0.0 {
                reached[next] = bounds[next][usize::from(direction[next] > 0.0)];
            }
            (direction[next], stopped) = (0.0, stopped + 1);
        }
        (reached, order.split_off(stopped))
    }

    fn gradient_at(&self, x: &[f64]) -> Vec<f64> {
        let mut gradient = self.times(&difference(x, &self.point.x));
        add_scaled(&mut gradient, 1.0, &self.point.gradient);
        gradient
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        self.curvature.chunks(vector.len()).map(|row| dot(row, vector)).collect()
    }
}
