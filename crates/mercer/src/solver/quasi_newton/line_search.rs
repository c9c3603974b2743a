//! Finds a step that meets the strong Wolfe conditions, by the method of Moré and Thuente (1994).

use super::{Bounds, Objective, Point, difference, longest_step, projected};
use crate::Result;
use crate::solver::vectors::dot;

/// The share of the fall that the first slope promises, which a step has to deliver.
const SUFFICIENT_DECREASE: f64 = 1e-3;
/// The share of the first slope that may remain.
const REMAINING_SLOPE: f64 = 0.9;
/// A bracket that is this narrow, for its far end, is searched no further.
const NARROW: f64 = 0.1;
/// A bracket that has not shrunk to this share in two trials is halved.
const SHRINKAGE: f64 = 0.66;
const MOST_TRIALS: usize = 20;
const LONGEST_STEP: f64 = 1e10;

pub(super) enum Outcome {
    Moved(Point),
    /// Every step that is left to try could gain only a negligible amount.
    NothingToGain,
    Failed,
    OutOfTime,
}

/// The line from a point through a target, which lies at step 1.
pub(super) struct Line<'a> {
    from: &'a Point,
    target: Vec<f64>,
    direction: Vec<f64>,
    bounds: &'a [Bounds],
    first_step: f64,
    longest: f64,
}

/// The function and its slope at one step along the line.
#[derive(Clone, Copy)]
struct Trial {
    step: f64,
    value: f64,
    slope: f64,
}

/// The best trial so far, and one on the other side of a minimum once that is known.
#[derive(Clone, Copy)]
struct Bracket {
    best: Trial,
    other: Option<Trial>,
}

impl<'a> Line<'a> {
    /// The first line of all comes from no measured curvature, so its length means little.
    pub(super) fn new(
        from: &'a Point,
        target: Vec<f64>,
        bounds: &'a [Bounds],
        is_first: bool,
    ) -> Self {
        let direction = difference(&target, &from.x);
        let finite = bounds.iter().flatten().filter(|bound| bound.is_finite()).count();
        let longest = match is_first && finite > 0 {
            true => 1.0,
            false => longest_step(&from.x, &direction, bounds).clamp(1.0, LONGEST_STEP),
        };
        let first_step = match is_first && finite < 2 * bounds.len() {
            true => dot(&direction, &direction).sqrt().recip().min(longest),
            false => 1.0,
        };
        Self { from, target, direction, bounds, first_step, longest }
    }

    pub(super) fn search(mut self, objective: Objective, negligible: f64) -> Result<Outcome> {
        let slope = dot(&self.from.gradient, &self.direction);
        if slope >= 0.0 || slope.is_nan() {
            return Ok(Outcome::Failed);
        }
        let (demanded, mut step) = (SUFFICIENT_DECREASE * slope, self.first_step);
        let best = Trial { step: 0.0, value: self.from.value, slope };
        let (mut bracket, mut best_point) = (Bracket { best, other: None }, None);
        let (mut widths, mut has_turned) = ([2.0 * self.longest, self.longest], false);
        for _ in 0..MOST_TRIALS {
            let x = self.at(step);
            let Some((value, gradient)) = objective(&x)? else { return Ok(Outcome::OutOfTime) };
            let trial = Trial { step, value, slope: dot(&gradient, &self.direction) };
            if !(value.is_finite() && trial.slope.is_finite()) {
                step = bracket.best.step + 0.25 * (step - bracket.best.step);
                self.longest = step.max(bracket.best.step);
                continue;
            }
            let falls_enough = value <= self.from.value + step * demanded;
            let is_at_end = step == self.longest && trial.slope <= demanded;
            if falls_enough && (trial.slope.abs() <= -REMAINING_SLOPE * slope || is_at_end) {
                return Ok(Outcome::Moved(Point { x, value, gradient }));
            }
            has_turned |= falls_enough && trial.slope >= 0.0;
            // Until the line turns upwards, a fall that is too small counts as a rise.
            let is_tilted = !has_turned && !falls_enough && value <= bracket.best.value;
            step = bracket.include(trial, if is_tilted { demanded } else { 0.0 }).min(self.longest);
            if bracket.best.step == trial.step {
                best_point = Some(Point { x, value, gradient });
            }
            let Some(other) = bracket.other else { continue };
            let (low, high) =
                (bracket.best.step.min(other.step), bracket.best.step.max(other.step));
            if high - low >= SHRINKAGE * widths[0] || step.is_nan() {
                step = 0.5 * (low + high);
            }
            widths = [widths[1], high - low];
            let is_spent = step <= low || step >= high || high - low <= NARROW * high;
            if is_spent || -slope * high <= negligible {
                return Ok(best_point.map_or(Outcome::NothingToGain, Outcome::Moved));
            }
        }
        Ok(best_point.map_or(Outcome::Failed, Outcome::Moved))
    }

    fn at(&self, step: f64) -> Vec<f64> {
        if step == 1.0 {
            return self.target.clone();
        }
        projected(self.from.x.iter().zip(&self.direction).map(|(x, d)| x + step * d), self.bounds)
    }
}

impl Bracket {
    /// Takes in a trial and returns the next step, judging by the function less `tilt` × step.
    fn include(&mut self, trial: Trial, tilt: f64) -> f64 {
        let (best, new) = (self.best.tilted(tilt), trial.tilted(tilt));
        let nearer = |to: f64, a: f64, b: f64| (a - to).abs() < (b - to).abs();
        if new.value > best.value {
            self.other = Some(trial);
            let (cubic, quadratic) = (best.cubic_minimum(new), best.quadratic_minimum(new));
            return if nearer(best.step, cubic, quadratic) {
                cubic
            } else {
                0.5 * (cubic + quadratic)
            };
        }
        let previous = std::mem::replace(&mut self.best, trial);
        let secant = new.step + new.slope / (new.slope - best.slope) * (best.step - new.step);
        if new.slope * best.slope.signum() < 0.0 {
            self.other = Some(previous);
            let cubic = new.cubic_minimum(best);
            return if nearer(new.step, secant, cubic) { cubic } else { secant };
        }
        let stride = new.step - best.step;
        let end = self.other.map_or(new.step + 4.0 * stride, |other| other.step);
        if new.slope.abs() >= best.slope.abs() {
            return self.other.map_or(end, |other| new.cubic_minimum(other.tilted(tilt)));
        }
        // The slope flattens, so the minimum lies further on, if the cubic has one at all.
        let cubic = Some(new.cubic_minimum(best)).filter(|step| (step - new.step) * stride > 0.0);
        let cubic = cubic.unwrap_or(end);
        if self.other.is_none() {
            let further = if nearer(new.step, secant, cubic) { cubic } else { secant };
            let least = if best.step == 0.0 { 0.0 } else { new.step + 1.1 * stride };
            return further.min(end).max(least);
        }
        let step = if nearer(new.step, cubic, secant) { cubic } else { secant };
        let limit = new.step + SHRINKAGE * (end - new.step);
        if stride > 0.0 { step.min(limit) } else { step.max(limit) }
    }
}

impl Trial {
    fn tilted(self, tilt: f64) -> Self {
        Self { value: self.value - tilt * self.step, slope: self.slope - tilt, ..self }
    }

    /// Where the cubic with both values and both slopes is least. NaN if it has no minimum.
    fn cubic_minimum(self, other: Self) -> f64 {
        let span = other.step - self.step;
        let theta = 3.0 * (self.value - other.value) / span + self.slope + other.slope;
        let size = theta.abs().max(self.slope.abs()).max(other.slope.abs());
        let square = (theta / size).powi(2) - (self.slope / size) * (other.slope / size);
        let root = (size * square.sqrt()).copysign(span);
        self.step + span * (root - self.slope + theta) / (2.0 * root - self.slope + other.slope)
    }

    /// Where the parabola with both values and this slope is least.
    fn quadratic_minimum(self, other: Self) -> f64 {
        let span = other.step - self.step;
        self.step + 0.5 * span * self.slope / ((self.value - other.value) / span + self.slope)
    }
}
