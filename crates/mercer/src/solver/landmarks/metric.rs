//! The inverse Hessian as the solver knows it: a sample's, corrected by recent steps (L-BFGS).

use mercer_linalg::{Cholesky, View, add_upper_product};

use super::{Point, Problem, Question, Stage, question};
use crate::Result;
use crate::context::Context;
use crate::solver::vectors::{add_scaled, dot};
use crate::solver::watch::overflow;

/// The fewest rows to sample for each landmark.
const SAMPLE_PER_LANDMARK: f64 = 6.0;
/// About the multiplications that a core does in a cycle, in a product of matrices.
const PRODUCTS_PER_CYCLE: f64 = 12.0;
/// The steps after which the Hessian is taken again in any case.
const MOST_STEPS: usize = 20;

pub(super) struct Metric {
    factor: Cholesky,
    /// The total curvature when the Hessian was taken.
    curvature: f64,
    /// By what share that may change before the Hessian is worth taking again.
    slack: f64,
    /// Each step since, and the change in the gradient over it.
    steps: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Metric {
    pub(super) fn new(
        problem: &Problem,
        stage: Stage,
        at: &Point,
        context: &Context,
    ) -> Result<Self> {
        let (penalty, (count, curvature)) = (problem.penalty, at.curved);
        let (m, width) = (penalty.size, penalty.size + 1);
        // As many rows as take the time of a gradient, which keeps the cost at rows × m.
        let affordable =
            problem.rows * stage.share * penalty.cost * 4.0 * PRODUCTS_PER_CYCLE / m as f64;
        let rate = (affordable.max(SAMPLE_PER_LANDMARK * m as f64) / count).min(1.0);
        let (share, coefficients) = (stage.share * rate, at.coefficients.clone());
        let packed =
            (problem.ask)(&Question { goal: stage.goal, share, hessian: true, coefficients })?;
        let mut hessian = question::unpack(packed, width, at.factor / rate)?;

        if rate < 1.0 {
            // A sample can miss a rare kind of row, so each landmark also stands for a few rows.
            let rows: Vec<f64> =
                penalty.matrix.chunks(m).flat_map(|row| [row, &[1.0]].concat()).collect();
            let (rows, each) =
                (View::new(&rows, m, width), 0.5 * (1.0 - rate) * curvature / (rate * count));
            add_upper_product(&mut hessian, each, rows.transposed(), rows);
        }
        for (row, own) in hessian.chunks_mut(width).zip(penalty.matrix.chunks(m)) {
            add_scaled(row, 1.0, own);
            if !problem.intercept {
                row[m] = 0.0;
            }
        }
        if hessian[width * width - 1] == 0.0 {
            // No row holds b in place, so it is given the scale of the scores.
            hessian[width * width - 1] = 1.0 / penalty.matrix[0].max(1e-100);
        }

        let mut jitter = 1e-15 * (m as f64).sqrt();
        let factor = loop {
            hessian.iter_mut().step_by(width + 1).for_each(|entry| *entry *= 1.0 + jitter);
            match Cholesky::new(hessian.clone(), width, &mut || context.check().is_err()) {
                Ok(factor) => break factor,
                Err(_) if jitter > 1.0 => return Err(overflow()),
                Err(_) => jitter *= 30.0,
            }
            context.check()?;
        };
        let slack = if count + m as f64 / 3.0 <= affordable { 0.0 } else { 0.25 };
        Ok(Self { factor, curvature, slack, steps: Vec::new() })
    }

    pub(super) fn is_stale(&self, at: &Point) -> bool {
        (at.curved.1 - self.curvature).abs() > self.slack * self.curvature
            || self.steps.len() >= MOST_STEPS
    }

    pub(super) fn learn(&mut self, from: &Point, to: &Point) {
        let minus = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>();
        let step = minus(&to.coefficients, &from.coefficients);
        let change = minus(&to.gradient, &from.gradient);
        if dot(&step, &change) > 0.0 {
            self.steps.push((step, change));
        }
    }

    /// Minus the inverse Hessian times `gradient`, by the two-loop recursion.
    pub(super) fn direction(&self, gradient: &[f64]) -> Vec<f64> {
        let mut direction: Vec<f64> = gradient.iter().map(|entry| -entry).collect();
        let mut amounts = Vec::new();
        for (step, change) in self.steps.iter().rev() {
            let amount = dot(step, &direction) / dot(step, change);
            add_scaled(&mut direction, -amount, change);
            amounts.push(amount);
        }
        self.factor.solve(&mut direction);
        for ((step, change), amount) in self.steps.iter().zip(amounts.iter().rev()) {
            let back = dot(change, &direction) / dot(step, change);
            add_scaled(&mut direction, amount - back, step);
        }
        direction
    }
}
