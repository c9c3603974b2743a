//! A round: fills the tile of kernel values among a working set, and has that set optimised.

use std::ops::Range;

use mercer_simd::{Aligned, PADDING, Real};

use super::round::{Round, Step};
use super::state::{State, overflow};
use super::working_set::WorkingSet;
use crate::Result;
use crate::gram::{Gram, Precision, Rows};
use crate::parallel::*;
use crate::threads::side_by_side;

pub(crate) const LARGEST_TILE_BYTES: usize = 64 << 20;
const CLEARED_PER_TASK: usize = 1 << 17;
/// A round ends when its own violation is this share of the whole problem's.
const SHARE_OF_VIOLATION: f64 = 0.1;
/// The same while it [is filling](State::is_filling), and where it has all the active variables.
const SHARE_WHILE_FILLING: f64 = 0.3;
const SHARE_IF_WHOLE: f64 = 0.001;
/// A filling round goes further as its tile outgrows this size, to repay the tile's values.
const CHEAP_TILE: f64 = 1024.0;
/// A round of them all does not stop within this factor of the aim, to leave another the rest.
const NEAR_TO_AIM: f64 = 10.0;
/// One of several parts goes this much further, since the others will disturb it.
const PART_THOROUGHNESS: f64 = 2.0;
/// A round that takes more steps than this for each variable is going slowly.
pub(super) const STEPS_PER_VARIABLE: usize = 8;
/// About what a step costs for each variable of the tile.
const CYCLES_PER_SCANNED: f64 = 2.0;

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

/// As [`Gram::fill_square`].
type Fill<T> = fn(&dyn Gram, &[u32], &[bool], &mut [T]) -> Result<()>;

impl Tiles {
    pub(super) fn optimise(&mut self, state: &mut State, parts: &[Vec<u32>]) -> Result<Round> {
        if state.precision == Precision::Single || state.allows_rough_tile(parts[0].len()) {
            self.double.clear();
            let fill: Fill<f32> = |gram, rows, on_trial, out| gram.fill_square(rows, on_trial, out);
            let round = optimise_parts(&mut self.single, state, parts, fill)?;
            if state.precision == Precision::Single || !round.steps.is_empty() {
                return Ok(round);
            }
        }
        self.single.clear();
        let fill: Fill<f64> =
            |gram, rows, _, out| gram.columns(rows, Precision::Double)?.fill(Rows::Own(rows), out);
        optimise_parts(&mut self.double, state, parts, fill)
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
        // Padding repeats the row before it, which keeps rows that are in order so.
        let mut last = 0;
        let each = members.iter().map(|member| {
            last = member.map_or(last, |variable| variable as usize);
            (problem.rows[problem.position(last)], state.variables[last].value == 0.0)
        });
        let (rows, is_on_trial): (Vec<u32>, Vec<bool>) = each.unzip();
        let most = if chosen.len() < state.chosen.len() { 0 } else { state.largest_tile() };
        let values = self.values.grow((rows.len().pow(2), most.pow(2)), |values, count| {
            values.par_extend(
                (0..count).into_par_iter().with_min_len(CLEARED_PER_TASK).map(|_| T::default()),
            );
        });
        if rows != self.rows {
            fill(source, &rows, &is_on_trial, values)?;
            self.rows = rows;
        }

        let is_whole = chosen.len() == state.active_variables();
        let most_steps =
            (STEPS_PER_VARIABLE * members.len()).max(if is_whole { 1000 } else { 0 }) as u64;
        let allowed = state.iterations_left();
        let mut set = WorkingSet::new(state, &members, groups, values);
        let share = match is_whole {
            true => SHARE_IF_WHOLE,
            false if state.is_filling() => (SHARE_WHILE_FILLING
                * (CHEAP_TILE / chosen.len() as f64).powi(2))
            .clamp(SHARE_OF_VIOLATION, SHARE_WHILE_FILLING),
            false => SHARE_OF_VIOLATION,
        };
        let goal = if chosen.len() < state.chosen.len() {
            let (_, own) = set.advance(0.0, 0, 0, None);
            let violation = state.scan.violation().min(own.gap());
            (SHARE_OF_VIOLATION * violation).max(state.aim()) / PART_THOROUGHNESS
        } else {
            let goal = share * state.scan.violation();
            let is_near = is_whole && goal < NEAR_TO_AIM * state.aim();
            if is_near { 0.9 * state.aim() } else { goal.max(0.9 * state.aim()) }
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
    let is_kept = state.gram.hints().keeps_rows;
    for group in 0..2 {
        let belongs =
            |&&variable: &&u32| state.problem.group(&state.variables[variable as usize]) == group;
        let start = members.len();
        members.extend(chosen.iter().filter(belongs).map(|&variable| Some(variable)));
        // Values are kept class by class, and are picked most quickly in that order.
        let class = |variable: u32| is_kept && state.variables[variable as usize].upper > 0.0;
        members[start..].sort_unstable_by_key(|member| {
            member.map(|v| u64::from(class(v)) << 32 | u64::from(v))
        });
        members.resize(members.len().next_multiple_of(PADDING), None);
        groups.extend((members.len() > start).then_some(start..members.len()));
    }
    (members, groups)
}
