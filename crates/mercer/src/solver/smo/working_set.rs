//! The inner level: SMO on a working set, whose kernel values are all at hand in one tile.

use std::ops::Range;

use mercer_simd::{Aligned, Extremes, Isa, Real, Variables, Weighting};

use super::Variable;
use super::momentum::Momentum;
use super::state::State;

/// Weighted steps go on this long before the level, and the true violation, are looked at again.
const STEPS_PER_LEVEL: u64 = 64;
/// Stands in a tile's padding, and can move neither way.
const FIXED: Variable = Variable { target: 0.0, lower: 0.0, upper: 0.0, value: 0.0 };

pub(super) struct WorkingSet<'a, T> {
    pub(super) isa: Isa,
    pub(super) variables: Vec<Variable>,
    pub(super) groups: Vec<Range<usize>>,
    pub(super) tube: f64,
    tile: &'a [T],
    diagonal: Aligned<T>,
    /// Less its group's level, so that f32 spends its digits where the choices are made.
    pub(super) residual: Aligned<T>,
    rise: Aligned<T>,
    fall: Aligned<T>,
    /// See [`State::weights`].
    weights: Option<Aligned<T>>,
    /// A curvature under this is rounding error.
    pub(super) flat: f64,
}

impl<'a, T: Real> WorkingSet<'a, T> {
    pub(super) fn new(
        state: &State,
        members: &[Option<u32>],
        groups: Vec<Range<usize>>,
        tile: &'a [T],
    ) -> Self {
        let size = members.len();
        let [diagonal, residual, rise, fall] = [(); 4].map(|()| Aligned::zeros(size));
        let variables = members
            .iter()
            .map(|member| member.map_or(FIXED, |v| state.variables[v as usize]))
            .collect();
        let (isa, tube) = (state.context.isa, state.problem.tube);
        let weights = state.weights.as_ref().map(|_| {
            let mut weights = Aligned::zeros(size);
            for (weight, member) in weights.iter_mut().zip(members) {
                *weight = T::of(member.map_or(1.0, |variable| state.weight(variable as usize)));
            }
            weights
        });
        let mut set = Self {
            isa,
            variables,
            groups,
            tube,
            tile,
            diagonal,
            residual,
            rise,
            fall,
            weights,
            flat: 0.0,
        };
        let mut smallest = f64::INFINITY;
        for (slot, member) in members.iter().enumerate() {
            set.diagonal[slot] = tile[slot * size + slot];
            let own: f64 = set.diagonal[slot].into();
            smallest = if own == 0.0 { smallest } else { smallest.min(own.abs()) };
            if let Some(variable) = *member {
                let level = state.scan.level(state.problem.group(&set.variables[slot]));
                set.residual[slot] = T::of(state.residual(variable as usize) - level);
            }
            set.mark(slot);
        }
        set.flat = T::EPSILON * if smallest.is_finite() { smallest } else { 1.0 };
        set
    }

    pub(super) fn row(&self, slot: usize) -> &'a [T] {
        &self.tile[slot * self.variables.len()..][..self.variables.len()]
    }

    /// Records which ways a variable can move.
    #[inline]
    pub(super) fn mark(&mut self, slot: usize) {
        self.rise[slot] = T::of(self.variables[slot].rise(self.tube));
        self.fall[slot] = T::of(self.variables[slot].fall(self.tube));
    }

    /// Passes a step on to the residuals, and returns the group that then violates most: by the
    /// weighted distances from `levels`, if they are given.
    #[inline]
    pub(super) fn advance(
        &mut self,
        step: f64,
        raised: usize,
        lowered: usize,
        levels: Option<[f64; 2]>,
    ) -> (Range<usize>, Extremes) {
        let rows = [self.row(raised), self.row(lowered)];
        let mut worst = (0..0, Extremes { riser: 0, highest: 0.0, lowest: 0.0 });
        for (group, span) in self.groups.iter().enumerate() {
            let variables = Variables {
                residual: &mut self.residual[span.clone()],
                rise: &self.rise[span.clone()],
                fall: &self.fall[span.clone()],
            };
            let weighting = self.weights.as_ref().zip(levels).map(|(weights, levels)| Weighting {
                weights: &weights[span.clone()],
                level: T::of(levels[group]),
            });
            let rows = rows.map(|row| &row[span.clone()]);
            let extremes = T::advance(self.isa, variables, T::of(step), rows, weighting);
            if extremes.gap() > worst.1.gap() {
                worst = (span.clone(), extremes);
            }
        }
        worst
    }

    /// The weighted mean gain of each group's free variables, if variables have weights.
    fn levels(&self) -> Option<[f64; 2]> {
        let (weights, mut levels) = (self.weights.as_ref()?, [0.0; 2]);
        for (level, span) in levels.iter_mut().zip(&self.groups) {
            let (mut sum, mut total) = (0.0, 0.0);
            for slot in
                span.clone().filter(|&slot| self.rise[slot].into() == self.fall[slot].into())
            {
                let weight = weights[slot].into().powi(2);
                (sum, total) = (sum + weight * self.gain(slot), total + weight);
            }
            *level = if total > 0.0 { sum / total } else { 0.0 };
        }
        Some(levels)
    }

    /// What the objective gains for each unit that a variable rises.
    #[inline]
    pub(super) fn gain(&self, slot: usize) -> f64 {
        self.residual[slot].into() + self.rise[slot].into()
    }

    /// Moves one pair of variables after another until the violation is `goal`, and the weighted
    /// violation is `share` of what it was or the plain one is at its `aim`. Returns the steps.
    pub(super) fn descend(&mut self, [goal, share, aim]: [f64; 3], most_steps: u64) -> u64 {
        let (mut steps, mut momentum) = (0, Momentum::new(self));
        if self.weights.is_some() {
            let weighted_goal = share * self.advance(0.0, 0, 0, self.levels()).1.gap();
            // A plain step before each run of weighted ones makes sure of progress.
            while steps < most_steps && self.take_steps(aim, None, steps + 1, &mut steps) > aim {
                let until = most_steps.min(steps + STEPS_PER_LEVEL);
                self.take_steps(weighted_goal, self.levels(), until, &mut steps);
                if steps < until {
                    break;
                }
                momentum.leap(self, steps);
            }
        }
        loop {
            let until = most_steps.min(momentum.due());
            if self.take_steps(goal, None, until, &mut steps) <= goal
                || steps < until
                || steps == most_steps
            {
                return steps;
            }
            momentum.leap(self, steps);
        }
    }

    /// Counts `steps` up to `until` at most, and returns the violation that is left. That is the
    /// weighted one if there are `levels`.
    pub(super) fn take_steps(
        &mut self,
        goal: f64,
        levels: Option<[f64; 2]>,
        until: u64,
        steps: &mut u64,
    ) -> f64 {
        let (mut span, mut extremes) = self.advance(0.0, 0, 0, levels);
        while *steps < until && extremes.gap() > goal {
            let Some((step, i, j)) = self.move_pair(span.start + extremes.riser, span) else {
                break;
            };
            *steps += 1;
            (span, extremes) = self.advance(step, i, j, levels);
        }
        extremes.gap()
    }

    /// The best variable in `span` to lower against one that rises with some gain, given two terms
    /// of each one's loss.
    #[inline]
    pub(super) fn partner(
        &self,
        losses: [&[T]; 2],
        (riser, gain): (usize, f64),
        span: &Range<usize>,
    ) -> usize {
        let kernel = [&self.diagonal[span.clone()], &self.row(riser)[span.clone()]];
        let riser = [T::of(gain), self.diagonal[riser], T::of(self.flat)];
        span.start + T::partner(self.isa, losses, kernel, riser)
    }

    /// Raises variable `i` against its best partner in `span`. Returns the step and the two.
    #[inline]
    fn move_pair(&mut self, i: usize, span: Range<usize>) -> Option<(f64, usize, usize)> {
        let (row, gain) = (self.row(i), self.gain(i));
        let Self { residual, fall, diagonal, .. } = &*self;
        let j = self.partner([&residual[span.clone()], &fall[span.clone()]], (i, gain), &span);

        let slope = gain - (residual[j].into() + fall[j].into());
        let own = diagonal[i].into() + diagonal[j].into();
        let curvature = (own - 2.0 * row[j].into()).max(self.flat).max(T::EPSILON * own.abs());
        let (raised, lowered) = (self.variables[i], self.variables[j]);
        let step = (slope / curvature)
            .min(raised.ceiling() - raised.value)
            .min(lowered.value - lowered.floor());
        if slope.is_nan() || step <= 0.0 || i == j {
            return None;
        }
        self.variables[i].advance(step);
        self.variables[j].advance(-step);
        self.mark(i);
        self.mark(j);
        Some((step, i, j))
    }
}
