//! Momentum for the inner level, after Nesterov (1983).
//!
//! Once most variables have found their bounds, steps on pairs zigzag along a valley. So after each
//! run of steps, from β₀ to β₁, the variables leap on to β₁ + t (β₁ − β₀). The residuals are linear
//! in β, so they follow with no kernel values at all. A variable that would cross its bound hands
//! the excess to the nearest free one, which keeps the sum and changes the function least.

use std::ops::Range;

use mercer_simd::{Aligned, Real};

use super::working_set::WorkingSet;

/// A run has a step for every so many free variables, and for every so many of the whole set.
const FREE_PER_STEP: usize = 4;
const VARIABLES_PER_STEP: usize = 16;
const FEWEST_STEPS: usize = 24;
/// There is no leap after a run in which more than this share of the steps met a bound.
const MOST_AT_BOUNDS: f64 = 0.25;
/// t is what would gain most were there no bounds, if that is within these.
const SHORTEST: f64 = 0.1;
const LONGEST: f64 = 0.8;
/// A leap may lose ground, but is undone unless it leaves this share of what its run gained.
const LEAST_GAIN_KEPT: f64 = 0.1;

/// The values and the residuals of a working set at one moment.
struct Point<T> {
    values: Vec<f64>,
    residuals: Vec<T>,
}

/// What a move d from one point to another has done.
#[derive(Default)]
struct Way {
    /// What the objective gained.
    gain: f64,
    /// dᵀKd.
    curvature: f64,
    /// The variables that moved, and are not free.
    stopped: usize,
}

pub(super) struct Momentum<T> {
    /// Where the last run ended.
    last_end: Point<T>,
    /// What the leap from there gained.
    leap_gain: f64,
    /// The counts of steps at which the run under way began, and will end.
    run: Range<u64>,
}

impl<T: Real> Momentum<T> {
    pub(super) fn new(set: &WorkingSet<T>) -> Self {
        // An easy round is over before this, and would gain nothing for the price of a leap.
        let first_run = FEWEST_STEPS.max(set.variables.len() / 2) as u64;
        Self { last_end: set.point(), leap_gain: 0.0, run: 0..first_run }
    }

    /// The count of steps at which the next leap is due.
    pub(super) fn due(&self) -> u64 {
        self.run.end
    }

    /// Ends a run, if `steps` have been taken and that is enough.
    pub(super) fn leap(&mut self, set: &mut WorkingSet<T>, steps: u64) {
        if steps < self.due() {
            return;
        }
        let before = std::mem::replace(&mut self.last_end, set.point());
        let way = set.way_from(&before);
        let run_gain = way.gain - std::mem::take(&mut self.leap_gain);
        let share = (way.gain / way.curvature - 0.5).min(LONGEST);
        let most_stopped = MOST_AT_BOUNDS * (steps - self.run.start) as f64;
        if way.curvature > 0.0 && share >= SHORTEST && way.stopped as f64 <= most_stopped {
            let gain = set.go_on(&before, share).then(|| set.way_from(&self.last_end).gain);
            match gain.filter(|gain| run_gain + gain > LEAST_GAIN_KEPT * run_gain) {
                Some(gain) => self.leap_gain = gain,
                None => set.return_to(&self.last_end),
            }
        }
        self.run = steps..steps + set.run_length();
    }
}

impl<T: Real> WorkingSet<'_, T> {
    fn point(&self) -> Point<T> {
        let values = self.variables.iter().map(|variable| variable.value).collect();
        Point { values, residuals: self.residual.to_vec() }
    }

    fn return_to(&mut self, point: &Point<T>) {
        self.residual.copy_from_slice(&point.residuals);
        for (slot, &value) in point.values.iter().enumerate() {
            self.variables[slot].value = value;
            self.mark(slot);
        }
    }

    fn run_length(&self) -> u64 {
        let free = self.variables.iter().filter(|variable| variable.is_free()).count();
        (free / FREE_PER_STEP).max(self.variables.len() / VARIABLES_PER_STEP).max(FEWEST_STEPS)
            as u64
    }

    fn way_from(&self, point: &Point<T>) -> Way {
        let mut way = Way::default();
        let values = self.variables.iter().zip(&point.values);
        for ((now, &then), (&after, &before)) in
            values.zip(self.residual.iter().zip(&point.residuals))
        {
            let (step, after, before) = (now.value - then, after.into(), before.into());
            way.gain += step * (before + after) / 2.0 - self.tube * (now.value.abs() - then.abs());
            way.curvature += step * (before - after);
            way.stopped += usize::from((step != 0.0) & !now.is_free());
        }
        way
    }

    /// Repeats this `share` of the way from `point`. Returns whether the sums could be kept.
    fn go_on(&mut self, point: &Point<T>, share: f64) -> bool {
        for (now, &then) in self.residual.iter_mut().zip(&point.residuals) {
            *now += T::of(share * ((*now).into() - then.into()));
        }
        self.groups.clone().into_iter().all(|span| {
            let mut excesses = Vec::new();
            let mut barred = Aligned::zeros(span.len());
            for (slot, barred) in span.clone().zip(barred.iter_mut()) {
                let wanted = share * (self.variables[slot].value - point.values[slot]);
                if wanted != 0.0 {
                    let excess = wanted - self.move_if_free(slot, wanted);
                    excesses.extend((excess != 0.0).then_some((slot, excess)));
                }
                *barred = T::of(if self.variables[slot].is_free() { 0.0 } else { f64::INFINITY });
            }
            excesses.into_iter().all(|excess| self.hand_over(excess, &span, &mut barred))
        })
    }

    /// Moves a free variable as much of a step as its bounds allow, and returns how much that is.
    fn move_if_free(&mut self, slot: usize, wanted: f64) -> f64 {
        let variable = &mut self.variables[slot];
        if !variable.is_free() {
            return 0.0;
        }
        let step =
            wanted.max(variable.floor() - variable.value).min(variable.ceiling() - variable.value);
        variable.advance(step);
        if !variable.is_free() {
            self.mark(slot);
        }
        step
    }

    /// Gives the nearest free variables in `span` a step that the residuals have as one of `slot`.
    /// `barred` is +∞ for those that are not free, and otherwise 0.
    fn hand_over(
        &mut self,
        (slot, mut excess): (usize, f64),
        span: &Range<usize>,
        barred: &mut [T],
    ) -> bool {
        while excess != 0.0 {
            // Among partners that all have the same slope, the best is the nearest.
            let taker = self.partner([barred, barred], (slot, 1.0), span);
            let step = self.move_if_free(taker, excess);
            if step == 0.0 {
                return false;
            }
            self.advance(step, taker, slot, None);
            if !self.variables[taker].is_free() {
                barred[taker - span.start] = T::of(f64::INFINITY);
            }
            excess -= step;
        }
        true
    }
}
