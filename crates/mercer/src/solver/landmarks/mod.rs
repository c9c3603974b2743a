//! Minimises ½‖f‖² + Σ lossᵢ(f(xᵢ) + b) over the functions f = Σ βⱼ k(zⱼ, ·) of m landmarks zⱼ.
//!
//! The solver keeps nothing about the rows. It sends a [`Question`] to wherever they are and gets
//! back a sum over them, of size m or m², so one solver serves a machine and a cluster.
//!
//! Gradients are exact, and cost rows × m. The Hessian would cost rows × m², so it is taken from a
//! sample and only preconditions quasi-Newton steps, much as in Falkon (Rudi et al., 2017). The
//! first steps are made on a small share of the rows.

mod hessian;
mod penalty;
mod products;
mod question;

use hessian::InverseHessian;
pub(crate) use penalty::Penalty;
pub(crate) use question::{Goal, Question, Shard};

use super::vectors::{add_scaled, dot};
use super::watch::{Limits, Watch, overflow};
use super::{Report, Status};
use crate::Result;
use crate::context::Context;

/// How many times more rows each stage sees than the one before.
const GROWTH: f64 = 8.0;
/// What the stages before the last are solved to.
const ROUGH_TOL: f64 = 2e-2;
/// The widths over which a one-class hinge is rounded, stage by stage, as shares of a score.
const ROUNDINGS: [f64; 4] = [1.0, 0.2, 0.04, 0.01];

/// The points that a line search tries before it settles for any that is lower.
const MOST_TRIALS: u32 = 20;
/// The C, for a kernel of size 1, above which it is approached from smaller ones in a few stages.
/// Started afresh, a steep loss brings its rows into play a few at a time.
const GENTLE_C: f64 = 100.0;
/// A step that is cut to under this length shows that the Hessian is out of date.
const SHORT_STEP: f64 = 0.3;
/// One that is cut to under this has met a long or heavy row, which a sample is likely to miss.
const BARRED_STEP: f64 = 0.01;
/// A step that fails even at this length is barred by a row at the very edge of its loss, whose
/// score moves so fast that no step can land on that edge.
const BLOCKED_STEP: f64 = 1e-6;
/// A function that can have gained only this share of the objective is 0 but for rounding.
const NEGLIGIBLE_GAIN: f64 = 1e-20;

/// Sums the answers of all the rows to a question.
pub(crate) type Ask<'a> = &'a (dyn Fn(&Question) -> Result<Vec<f64>> + Sync);

/// One function to fit.
pub(crate) struct Problem<'a> {
    pub(crate) penalty: &'a Penalty,
    pub(crate) goal: Goal,
    pub(crate) intercept: bool,
    /// About how many rows take part.
    pub(crate) rows: f64,
    pub(crate) ask: Ask<'a>,
}

/// The objective and its gradient at some coefficients, of which b is the last.
struct Point {
    coefficients: Vec<f64>,
    objective: f64,
    /// The size of the objective's terms.
    size: f64,
    /// ‖f‖².
    squared_norm: f64,
    gradient: Vec<f64>,
    /// The rows on which the loss curves: how many, and their total curvature.
    curved: (f64, f64),
    /// What the rows' sums were multiplied by.
    factor: f64,
}

/// Where a line search ended.
struct Step {
    to: Point,
    length: f64,
    /// The nearest point that was too far, if even a tiny step was.
    blocked: Option<Point>,
}

/// The share of the rows that a stage sees, and what it asks of them.
#[derive(Clone, Copy)]
struct Stage {
    share: f64,
    goal: Goal,
}

impl Problem<'_> {
    /// Returns the coefficients, of which b is the last.
    pub(crate) fn solve(&self, limits: Limits, context: &Context) -> Result<(Vec<f64>, Report)> {
        let (stages, mut coefficients) = self.plan();
        let (mut report, quiet) = (Report::default(), context.part(context.memory));
        let mut iterations = 0;
        for (at, &stage) in stages.iter().enumerate() {
            let max_iter = limits.max_iter - iterations;
            let mut watch = if at + 1 == stages.len() {
                let spare = if self.rows * self.penalty.size as f64 <= 1e5 { 20 } else { 0 };
                Watch::new(context, Limits { max_iter, ..limits }, 3).polishing(spare)
            } else {
                Watch::new(&quiet, Limits { max_iter, tol: limits.tol.max(ROUGH_TOL) }, 3)
            };
            let ended = context.in_time(self.descend(stage, &mut coefficients, &mut watch))?;
            report = ended
                .unwrap_or_else(|| Report { violation: None, ..watch.report(Status::TimeLimit) });
            iterations += report.iterations.unwrap_or(0);
            if report.status == Status::TimeLimit && at + 1 < stages.len() {
                (report.objective, report.violation) = (None, None);
                break;
            }
        }
        Ok((coefficients, Report { iterations: Some(iterations), ..report }))
    }

    /// The stages, and the coefficients to start from.
    fn plan(&self) -> (Vec<Stage>, Vec<f64>) {
        let m = self.penalty.size;
        let enough = |share: &f64| share * self.rows >= (4.0 * m as f64).max(2000.0);
        let smaller = std::iter::successors(Some(1.0), |share| Some(share / GROWTH).filter(enough));
        let mut stages: Vec<_> = smaller.map(|share| Stage { share, goal: self.goal }).collect();
        stages.reverse();
        let Goal::Outliers { nu, .. } = self.goal else {
            let steepness = (self.goal.kinked_cost() * self.penalty.typical / GENTLE_C).max(1.0);
            let (count, first) = (steepness.log10().ceil().min(10.0), stages[0]);
            let gentler = (0..count as u32).map(|at| {
                let goal = first.goal.times(steepness.powf(f64::from(at) / count - 1.0));
                Stage { goal, ..first }
            });
            return (gentler.chain(stages).collect(), vec![0.0; m + 1]);
        };
        // From the landmarks' mean, with a hinge that is rounded less and less.
        let ordinary = self.penalty.ordinary();
        let each = 1.0 / ordinary.len() as f64;
        let sizes = |&i: &usize| ordinary.iter().map(move |j| self.penalty.matrix[i * m + j].abs());
        let mean = ordinary.iter().flat_map(sizes).sum::<f64>() * each * each;
        stages.splice(..0, [stages[0]; ROUNDINGS.len() - 1]);
        for (at, stage) in stages.iter_mut().enumerate() {
            let width = mean * ROUNDINGS[at.min(ROUNDINGS.len() - 1)];
            stage.goal = Goal::Outliers { nu: nu.max(1.0 / (stage.share * self.rows)), width };
        }
        let mut start = vec![0.0; m];
        ordinary.iter().for_each(|&j| start[j] = each);
        start.push(-mean);
        (stages, start)
    }

    /// Improves `best` step by step, so that it is of use even if this is cut off.
    fn descend(&self, stage: Stage, best: &mut Vec<f64>, watch: &mut Watch) -> Result<Report> {
        let context = watch.context;
        let mut point = self.evaluate(stage, best.clone())?;
        let mut takes_all = false;
        let mut hessian = InverseHessian::new((self, stage), &point, takes_all, context)?;
        loop {
            let direction = hessian.direction(&point.gradient);
            // Twice the gain that the quadratic model expects.
            let decrement = -dot(&direction, &point.gradient);
            let violation =
                if decrement == 0.0 { 0.0 } else { decrement.abs() / self.scale_of_gains(&point) };
            if let Some(status) = watch.verdict(violation, point.objective)? {
                let status =
                    if hessian.is_unreliable { status.max(Status::Stalled) } else { status };
                return Ok(Report { objective: Some(point.objective), ..watch.report(status) });
            }
            let Step { to: next, length: step, blocked } =
                self.search(stage, &point, &direction)?;
            takes_all |= step < BARRED_STEP;
            best.clone_from(&next.coefficients);
            if step < SHORT_STEP || hessian.is_stale(&next) {
                drop(hessian);
                // Just past the edge, the row that blocks the way curves, and so is held in place.
                let at = blocked.as_ref().unwrap_or(&next);
                hessian = InverseHessian::new((self, stage), at, takes_all, context)?;
            } else {
                hessian.learn(&point, &next);
            }
            point = next;
        }
    }

    /// What a further gain is measured against: the objective, or if that is less, about the most
    /// that the function can have gained over a constant. Under a small C or a small kernel, that is
    /// a tiny share of the objective, and `tol` alone would accept the constant.
    fn scale_of_gains(&self, at: &Point) -> f64 {
        let gain = at.squared_norm * (1.0 + 0.5 * self.penalty.variance * at.curved.1);
        at.size.min(gain.max(NEGLIGIBLE_GAIN * at.size))
    }

    /// Takes a whole step if that lowers the objective. If not, it looks for a point near the lowest
    /// on the way, where the rows that barred the step have come into play.
    fn search(&self, stage: Stage, from: &Point, direction: &[f64]) -> Result<Step> {
        let slope = dot(&from.gradient, direction);
        // Each end of the bracket is a step, with the objective and its slope there.
        let (mut near, mut far) = ((0.0, from.objective, slope), (1.0, f64::NAN, f64::NAN));
        let (mut step, mut trials, mut blocked) = (1.0, 0, None);
        loop {
            let mut coefficients = from.coefficients.clone();
            add_scaled(&mut coefficients, step, direction);
            let next = self.evaluate(stage, coefficients)?;
            let here = (step, next.objective, dot(&next.gradient, direction));
            // The objective is convex, so a slope that is still steep shows a fall too small to see.
            let fell =
                next.objective - from.objective <= 0.01 * step * slope || here.2 <= 0.01 * slope;
            let is_rounding = -step * slope <= 1e-13 * from.size;
            trials += 1;
            if is_rounding
                || (fell && (step == 1.0 || here.2 > 0.5 * slope || trials > MOST_TRIALS))
            {
                return Ok(Step { to: next, length: step, blocked });
            }
            if !fell && here.2 > 0.0 && step <= BLOCKED_STEP {
                blocked = Some(next);
            }
            *(if fell { &mut near } else { &mut far }) = here;
            // The lowest point of a curve that follows the near tangent and then bends evenly.
            let width = far.0 - near.0;
            let (rise, turn) = (far.1 - near.1 - width * near.2, far.2 - near.2);
            let back = 2.0 * rise * far.2 / (turn * turn) / width;
            // Where that lies behind the bracket, the curve is a corner, at which the tangents meet.
            let back = if back > 1.001 { rise / (turn * width) } else { back };
            let back = if back > 0.1 && trials <= MOST_TRIALS { back.min(0.999) } else { 0.5 };
            if trials > MOST_TRIALS {
                near = (0.0, from.objective, slope);
            }
            step = far.0 - back * (far.0 - near.0);
        }
    }

    fn evaluate(&self, Stage { share, goal }: Stage, coefficients: Vec<f64>) -> Result<Point> {
        let m = self.penalty.size;
        let question = Question { goal, share, hessian: false, coefficients, coordinates: None };
        let mut gradient = (self.ask)(&question)?;
        let [loss, weight, count, curvature] = question::take_totals(&mut gradient, m)?;
        let (coefficients, b) = (question.coefficients.clone(), question.coefficients[m]);
        // One class: the mean loss over ν, plus b.
        let (factor, pull) = match goal {
            Goal::Outliers { nu, .. } if weight > 0.0 => (1.0 / (nu * weight), 1.0),
            _ => (1.0, 0.0),
        };
        gradient.iter_mut().for_each(|entry| *entry *= -factor);
        gradient[m] = if self.intercept { gradient[m] + pull } else { 0.0 };
        let values = self.penalty.times(&coefficients);
        add_scaled(&mut gradient, 1.0, &values);
        let squared_norm = dot(&values, &coefficients);
        let size = factor * loss + 0.5 * squared_norm;
        if !size.is_finite() {
            return Err(overflow());
        }
        let (objective, curved) = (size + pull * b, (count, factor * curvature));
        Ok(Point { coefficients, objective, size, squared_norm, gradient, curved, factor })
    }
}
