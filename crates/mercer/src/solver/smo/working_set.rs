//! The inner level: SMO on a working set, whose kernel values are all at hand in one tile.

use std::ops::Range;

use mercer_simd::{Aligned, Extremes, Isa, PADDING, Real, Variables, Weighting};

use super::Variable;
use super::round::{Round, Step};
use super::state::{State, overflow};
use crate::Result;
use crate::gram::{Columns, Gram, Precision, Rows};
use crate::threads::side_by_side;

pub(crate) const LARGEST_TILE_BYTES: usize = 64 << 20;
/// A round ends when its own violation is this share of the whole problem's.
const SHARE_OF_VIOLATION: f64 = 0.1;
/// The same while it [is filling](State::is_filling), and where it has all the active variables.
const SHARE_WHILE_FILLING: f64 = 0.3;
const SHARE_IF_WHOLE: f64 = 0.001;
/// One of several parts goes this much further, since the others will disturb it.
const PART_THOROUGHNESS: f64 = 2.0;
/// A round that takes more steps than this for each variable is going slowly.
pub(super) const STEPS_PER_VARIABLE: usize = 8;
/// About what a step costs for each variable of the tile.
const CYCLES_PER_SCANNED: f64 = 2.0;
/// Weighted steps go on this long before the level, and the true violation, are looked at again.
const STEPS_PER_LEVEL: u64 = 64;
/// Stands in a tile's padding, and can move neither way.
const FIXED: Variable = Variable { target: 0.0, lower: 0.0, upper: 0.0, value: 0.0 };

/// Storage for tiles, kept from round to round: one for each part that is under way at a time.
#[derive(Default)]
pub(super) struct Tiles {
    single: Vec<Tile<f32>>,
    double: Vec<Tile<f64>>,
}

#[derive(Default)]
struct Tile<T> {
    rows: Vec<u32>,
    values: Aligned<T>,
}

type Fill<T> = fn(&dyn Columns, Rows, &mut [T]) -> Result<()>;

impl Tiles {
    pub(super) fn optimise(&mut self, state: &mut State, parts: &[Vec<u32>]) -> Result<Round> {
        if state.precision == Precision::Single {
            let fill: Fill<f32> = |columns, rows, out| columns.fill_single(rows, out);
            optimise_parts(&mut self.single, state, parts, fill)
        } else {
            self.single.clear();
            let fill: Fill<f64> = |columns, rows, out| columns.fill(rows, out);
            optimise_parts(&mut self.double, state, parts, fill)
        }
    }
}

fn optimise_parts<T: Real>(
    tiles: &mut Vec<Tile<T>>,
    state: &mut State,
    parts: &[Vec<u32>],
    fill: Fill<T>,
) -> Result<Round> {
    let source = state.source();
    let at_once = state.tiles_at_once(parts[0].len()).min(rayon::current_num_threads());
    tiles.resize_with(at_once.min(parts.len()), Tile::default);
    if let [whole] = parts {
        return tiles[0].optimise(state, source.as_ref(), whole, fill);
    }
    let rounds = side_by_side(tiles, parts.len(), |tile, part| {
        tile.optimise(state, source.as_ref(), &parts[part], fill)
    })?;
    Ok(Round {
        iterations: rounds.iter().map(|round| round.iterations).sum(),
        steps: rounds.into_iter().flat_map(|round| round.steps).collect(),
        changes: None,
        parts: parts.len(),
        slow_cycles: 0.0,
    })
}

impl<T: Real> Tile<T> {
    fn optimise(
        &mut self,
        state: &State,
        source: &dyn Gram,
        chosen: &[u32],
        fill: Fill<T>,
    ) -> Result<Round> {
        let problem = state.problem;
        let (members, groups) = arrange(state, chosen);
        // Padding repeats the last row, which keeps rows that are in order so.
        let last = chosen.iter().copied().max().unwrap_or_default();
        let position =
            |member: &Option<u32>| problem.position(member.unwrap_or(last) as usize) as u32;
        let positions: Vec<u32> = members.iter().map(position).collect();
        let rows = problem.rows_at(&positions);
        let values = self.values.scratch(rows.len() * rows.len());
        if rows != self.rows {
            fill(source.columns(&rows, state.precision)?.as_ref(), Rows::Own(&rows), values)?;
            self.rows = rows;
        }

        let is_whole = chosen.len() * state.fitted.len()
            == state.active.positions().len() * state.variables.len();
        let most_steps =
            (STEPS_PER_VARIABLE * members.len()).max(if is_whole { 1000 } else { 0 }) as u64;
        let allowed = state.iterations_left();
        let mut set = WorkingSet::new(state, &members, groups, values);
        let share = match is_whole {
            true => SHARE_IF_WHOLE,
            false if state.is_filling() => SHARE_WHILE_FILLING,
            false => SHARE_OF_VIOLATION,
        };
        let goal = if chosen.len() < state.chosen.len() {
            let (_, own) = set.advance(0.0, 0, 0, None);
            let violation = state.scan.violation().min(own.gap());
            (SHARE_OF_VIOLATION * violation).max(state.aim()) / PART_THOROUGHNESS
        } else {
            (share * state.scan.violation()).max(0.9 * state.aim())
        };
        let iterations = set.descend([goal, share, 0.9 * state.aim()], most_steps.min(allowed));
        let mut slow_cycles = state.slow_cycles;
        if iterations == most_steps && iterations < allowed {
            slow_cycles += CYCLES_PER_SCANNED * iterations as f64 * members.len() as f64;
            if set.newton_step(slow_cycles, state.context.memory) {
                slow_cycles = 0.0;
            }
        }
        if !set.variables.iter().all(|variable| variable.value.is_finite()) {
            return Err(overflow());
        }

        let mut round =
            Round { steps: Vec::new(), changes: None, iterations, parts: 1, slow_cycles };
        let mut changes = vec![0.0; members.len()];
        for (slot, member) in members.iter().enumerate() {
            let Some(variable) = member.map(|variable| variable as usize) else { continue };
            let (from, to) = (state.variables[variable].value, set.variables[slot].value);
            if to != from {
                let (group, residual) =
                    (problem.group(&set.variables[slot]), state.residual(variable));
                round.steps.push(Step { variable, group, from, to, residual });
                if is_whole {
                    T::add_scaled(set.isa, to - from, set.row(slot), &mut changes);
                }
            }
        }
        let first_of_row = |(member, change): (&Option<u32>, f64)| {
            member.filter(|&v| (v as usize) < state.fitted.len()).zip(Some(change))
        };
        round.changes = is_whole.then(|| {
            let mut by_row: Vec<_> = members.iter().zip(changes).filter_map(first_of_row).collect();
            by_row.sort_by_key(|change| change.0);
            by_row.into_iter().map(|change| change.1).collect()
        });
        Ok(round)
    }
}

/// The chosen variables by group, each group padded to whole vectors, and the groups' spans.
fn arrange(state: &State, chosen: &[u32]) -> (Vec<Option<u32>>, Vec<Range<usize>>) {
    let (mut members, mut groups) = (Vec::new(), Vec::new());
    for group in 0..2 {
        let belongs =
            |&&variable: &&u32| state.problem.group(&state.variables[variable as usize]) == group;
        let start = members.len();
        members.extend(chosen.iter().filter(belongs).map(|&variable| Some(variable)));
        members[start..].sort_unstable();
        members.resize(members.len().next_multiple_of(PADDING), None);
        groups.extend((members.len() > start).then_some(start..members.len()));
    }
    (members, groups)
}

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
    fn new(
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
    fn advance(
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
    fn descend(&mut self, [goal, share, aim]: [f64; 3], most_steps: u64) -> u64 {
        let mut steps = 0;
        if self.weights.is_some() {
            let weighted_goal = share * self.advance(0.0, 0, 0, self.levels()).1.gap();
            // A plain step before each run of weighted ones makes sure of progress.
            while steps < most_steps && self.take_steps(aim, None, steps + 1, &mut steps) > aim {
                let until = most_steps.min(steps + STEPS_PER_LEVEL);
                self.take_steps(weighted_goal, self.levels(), until, &mut steps);
                if steps < until {
                    break;
                }
            }
        }
        self.take_steps(goal, None, most_steps, &mut steps);
        steps
    }

    /// Counts `steps` up to `until` at most, and returns the violation that is left. That is the
    /// weighted one if there are `levels`.
    fn take_steps(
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

    /// Raises variable `i` against its best partner in `span`. Returns the step and the two.
    #[inline]
    fn move_pair(&mut self, i: usize, span: Range<usize>) -> Option<(f64, usize, usize)> {
        let (row, gain) = (self.row(i), self.gain(i));
        let Self { residual, rise, fall, diagonal, .. } = self;
        let group = Variables {
            residual: &mut residual[span.clone()],
            rise: &rise[span.clone()],
            fall: &fall[span.clone()],
        };
        let riser = [T::of(gain), diagonal[i], T::of(self.flat)];
        let kernel = [&diagonal[span.clone()], &row[span.clone()]];
        let j = span.start + T::partner(self.isa, &group, kernel, riser);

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
