//! The inverse Hessian as the solver knows it: a sample's, corrected by recent steps (L-BFGS).
//!
//! One very long row swamps the sums of the Hessian, and rounding then hides what the other rows
//! add. The sums are in that case taken again, in the coordinates that the first factor gives, where
//! no row is long. This is shifted CholeskyQR (Fukaya et al., 2020).

use mercer_linalg::{Cholesky, View};

use super::products::{PRODUCTS_PER_CYCLE, add_symmetric_product, product};
use super::{Point, Problem, Question, Stage, question};
use crate::Result;
use crate::context::Context;
use crate::solver::vectors::{add_scaled, dot};
use crate::solver::watch::overflow;

/// The fewest rows to sample for each landmark.
const SAMPLE_PER_LANDMARK: f64 = 6.0;
/// The steps after which the Hessian is taken again in any case.
const MOST_STEPS: usize = 20;

/// Where the Hessian's diagonal is this many times the penalty's, its rounding errors are a few
/// thousandths of the penalty, and begin to hide directions that the rows could fit.
const STEEP: f64 = 1e11;
/// Where it is this many times what rows of typical length would make it, a few long rows make up
/// nearly all of it, and no sample can stand for them.
const DOMINATED: f64 = 1e4;
/// Beyond this, even the second sums lose them.
const TOO_STEEP: f64 = 1e27;

pub(super) struct InverseHessian {
    factor: Cholesky,
    /// If `factor` is not that of the Hessian H itself, the matrix U for which it is that of Uᵀ H U.
    coordinates: Option<Vec<f64>>,
    /// Whether rounding may hide directions in which the objective can still fall.
    pub(super) is_unreliable: bool,
    /// The total curvature when the Hessian was taken.
    curvature: f64,
    /// By what share that may change before the Hessian is worth taking again.
    slack: f64,
    /// Each step since, and the change in the gradient over it.
    steps: Vec<(Vec<f64>, Vec<f64>)>,
}

/// The rows that a Hessian is summed over.
struct Sample<'a> {
    problem: &'a Problem<'a>,
    stage: Stage,
    at: &'a Point,
    /// The share of the stage's rows.
    rate: f64,
}

impl InverseHessian {
    /// With `takes_all`, every row of the stage is summed, whatever that costs.
    pub(super) fn new(
        (problem, stage): (&Problem, Stage),
        at: &Point,
        takes_all: bool,
        context: &Context,
    ) -> Result<Self> {
        let (penalty, (count, curvature)) = (problem.penalty, at.curved);
        let (m, width) = (penalty.size, penalty.size + 1);
        // As many rows as take the time of a gradient, which keeps the cost at rows × m.
        let affordable =
            problem.rows * stage.share * penalty.cost * 4.0 * PRODUCTS_PER_CYCLE / m as f64;
        let wanted = if takes_all { count } else { affordable.max(SAMPLE_PER_LANDMARK * m as f64) };
        let sample = Sample { problem, stage, at, rate: (wanted / count).min(1.0) };

        let hessian = sample.hessian(None)?;
        let ratios = hessian.iter().step_by(width + 1).zip(penalty.diagonal()).map(|(h, k)| h / k);
        let steepness = ratios.fold(0.0, f64::max);
        let has_long_rows = steepness > DOMINATED * (1.0 + curvature * penalty.typical);
        if has_long_rows && sample.rate < 1.0 {
            drop(hessian);
            return Self::new((problem, stage), at, true, context);
        }
        let (mut factor, mut coordinates) = (factorise(hessian, width, context)?, None);
        if steepness > STEEP {
            let mut inverse = vec![0.0; width * width];
            inverse.iter_mut().step_by(width + 1).for_each(|entry| *entry = 1.0);
            factor.solve_lower(&mut inverse);
            factor = factorise(sample.hessian(Some(&inverse))?, width, context)?;
            coordinates = Some(inverse);
        }
        // A long row that has left the loss would otherwise go on holding its score in place.
        let is_exact = has_long_rows || count + m as f64 / 3.0 <= affordable;
        let (slack, is_unreliable) = (if is_exact { 0.0 } else { 0.25 }, steepness > TOO_STEEP);
        Ok(Self { factor, coordinates, is_unreliable, curvature, slack, steps: Vec::new() })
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
        direction = self.solve(direction);
        for ((step, change), amount) in self.steps.iter().zip(amounts.iter().rev()) {
            let back = dot(change, &direction) / dot(step, change);
            add_scaled(&mut direction, amount - back, step);
        }
        direction
    }

    /// The inverse of the sampled Hessian times `vector`.
    fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        let Some(coordinates) = &self.coordinates else {
            self.factor.solve(&mut vector);
            return vector;
        };
        let width = vector.len();
        let mut turned = mercer_linalg::product(
            View::new(&vector, 1, width),
            View::new(coordinates, width, width),
        );
        self.factor.solve(&mut turned);
        coordinates.chunks(width).map(|row| dot(row, &turned)).collect()
    }
}

impl Sample<'_> {
    /// The upper triangle of the Hessian H, or of Uᵀ H U where U is `coordinates`.
    fn hessian(&self, coordinates: Option<&[f64]>) -> Result<Vec<f64>> {
        let Self { problem, stage, at, rate } = *self;
        let (penalty, (count, curvature)) = (problem.penalty, at.curved);
        let (m, width) = (penalty.size, penalty.size + 1);
        let packed = (problem.ask)(&Question {
            goal: stage.goal,
            share: stage.share * rate,
            hessian: true,
            coefficients: at.coefficients.clone(),
            coordinates: coordinates.map(<[f64]>::to_vec),
        })?;
        let mut hessian = question::unpack(packed, width, at.factor / rate)?;

        if rate < 1.0 {
            // A sample can miss a rare kind of row, so each landmark also stands for a few rows.
            let row = |j: usize| [&penalty.matrix[j * m..][..m], &[1.0]].concat();
            let mut rows: Vec<f64> = penalty.ordinary().into_iter().flat_map(row).collect();
            if let Some(u) = coordinates {
                rows = product(&rows, u, width)?;
            }
            let each = 0.5 * (1.0 - rate) * curvature / (rate * count);
            add_symmetric_product(&mut hessian, each, (&rows, &rows), width)?;
        }
        if let Some(u) = coordinates {
            let u = &u[..m * width];
            let image = product(&penalty.matrix, u, width)?;
            add_symmetric_product(&mut hessian, 1.0, (u, &image), width)?;
        } else {
            let rows = hessian.chunks_mut(width).zip(penalty.matrix.chunks(m));
            rows.for_each(|(row, own)| add_scaled(row, 1.0, own));
        }
        if !problem.intercept {
            hessian.chunks_mut(width).take(m).for_each(|row| row[m] = 0.0);
        }
        if hessian[width * width - 1] == 0.0 {
            // No row holds b in place, so it is given the scale of the scores.
            hessian[width * width - 1] = coordinates.map_or(1.0 / penalty.typical, |_| 1.0);
        }
        Ok(hessian)
    }
}

/// Factorises a matrix that is positive definite but for rounding.
fn factorise(mut matrix: Vec<f64>, size: usize, context: &Context) -> Result<Cholesky> {
    let diagonal: Vec<f64> = matrix.iter().step_by(size + 1).map(|entry| entry.abs()).collect();
    let mut jitter = 1e-15 * (size as f64).sqrt();
    loop {
        let entries = matrix.iter_mut().step_by(size + 1).zip(&diagonal);
        entries.for_each(|(entry, own)| *entry += jitter * own);
        match Cholesky::new(matrix.clone(), size, &mut |_| context.check().is_err()) {
            Ok(factor) => return Ok(factor),
            Err(_) if jitter > 1e3 => return Err(overflow()),
            Err(_) => jitter *= 30.0,
        }
        context.check()?;
    }
}
