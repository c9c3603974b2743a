//! Chooses the working set: free variables kept from the last round, and the worst violators.

use super::split::PART_SIZE;
use super::state::State;
use super::tile::{LARGEST_TILE_BYTES, STEPS_PER_VARIABLE};
use crate::gram::Precision;
use crate::parallel::*;
use crate::sorting::Sort;

const LARGEST: usize = 4096;
/// A working set has this many variables more than are free, or twice as many if that is less.
const MOST_BESIDE_FREE: usize = 1024;
/// A working set grows by up to this many variables, if it then has all that are active.
const MOST_TO_ROUND_UP: usize = 128;
/// Larger working sets are cut into parts, where the kernel allows it.
const LARGEST_UNSPLIT: usize = 2048;
/// The largest working set where rows are kept, whose updates cost little.
const LARGEST_WITH_ROWS_KEPT: usize = 1024;
/// With fewer rows, a round costs more than the kernel values that it could save.
const FEWEST_ROWS_TO_FILL: usize = 4000;
/// A tile this small is allowed whatever the memory budget.
const SMALLEST: usize = 32;
/// Under a time limit, a round may take about this many cycles for each second of it. That leaves
/// one core time for some rounds, where a single large one would be cut off with nothing learned.
const CYCLES_FOR_A_ROUND: f64 = 5e8;

impl State<'_> {
    /// The bytes that the tile may take.
    fn tile_budget(&self) -> usize {
        (self.context.memory / if self.may_cache() { 8 } else { 1 }).min(LARGEST_TILE_BYTES)
    }

    pub(super) fn cache_budget(&self) -> usize {
        self.context.memory - self.tile_budget()
    }

    /// The most variables that one tile may have.
    pub(super) fn largest_tile(&self) -> usize {
        let bytes = if self.precision == Precision::Single { 4 } else { 8 };
        (self.tile_budget() / bytes).isqrt().min(self.largest_in_time()).clamp(SMALLEST, LARGEST)
    }

    /// The most variables whose steps the time limit lets a round pass on to the active rows.
    fn largest_in_time(&self) -> usize {
        let (Some(limit), hints) = (self.context.time_limit(), self.gram.hints()) else {
            return LARGEST;
        };
        // Sums through feature space, and under a narrow kernel, take far less than their values.
        if hints.sums_quickly || hints.ranks.is_some() {
            return LARGEST;
        }
        let each = hints.cost * self.active.positions().len() as f64;
        (CYCLES_FOR_A_ROUND * limit.as_secs_f64().max(1.0) / each) as usize
    }

    /// How many tiles of `size` variables fit in the budget together.
    pub(super) fn tiles_at_once(&self, size: usize) -> usize {
        let share = if self.may_cache() { self.tile_budget() } else { self.context.memory };
        (share / (size_of::<f64>() * size * size).max(1)).max(1)
    }

    /// The size of the working set and the number of its parts, where it pays to have several.
    fn split_size(&mut self, variables: usize) -> Option<(usize, usize)> {
        let part = PART_SIZE.min(self.largest_tile());
        let wanted = (2 * self.scan.free).max(variables / 32).min(variables);
        let parts = wanted.div_ceil(part).min(self.split.allowed());
        // Near a limit on the iterations, one part is the only way to meet it exactly.
        let has_room = self.iterations_left() >= (STEPS_PER_VARIABLE * 2 * wanted) as u64;
        let pays = wanted > LARGEST_UNSPLIT
            && self.gram.hints().ranks.is_some()
            && !self.source().hints().keeps_rows;
        (pays && has_room && parts > 1).then_some((wanted.min(parts * part), parts))
    }

    /// Few variables a round waste fewer steps; many let the free ones settle among themselves.
    fn working_set_size(&mut self, variables: usize) -> usize {
        let largest = self.largest_tile();
        let is_expensive = self.gram.hints().is_expensive();
        let is_cached = self.source().hints().keeps_rows || self.gram.hints().sums_quickly;
        let least = match variables {
            _ if is_cached => 192,
            ..4000 => 192,
            4000..8000 => 512,
            _ => 1024,
        };
        let free = self.scan.free;
        let wanted = least.max(match self.gram.hints().ranks {
            _ if is_cached => (free + free / 4).min(LARGEST_WITH_ROWS_KEPT),
            Some(_) => (2 * free).min(LARGEST_UNSPLIT),
            None => free + free.min(MOST_BESIDE_FREE),
        });
        let spare = if is_cached { wanted / 2 } else { (wanted / 2).min(MOST_TO_ROUND_UP) };
        // The values are worth keeping, but f64 or the budget rules out a cache.
        let lacks_cache = self.precision == Precision::Double || self.may_cache();
        let all_at_once = variables <= wanted + spare
            || (is_expensive && if is_cached { variables <= 512 } else { lacks_cache });
        if all_at_once && variables <= largest { variables } else { wanted.min(largest) }
    }

    /// Whether most steps still take variables to their bounds, and each costs a row of kernel
    /// values against many others. Rounds then make do with less, and spread their choices.
    pub(super) fn is_filling(&self) -> bool {
        let hints = self.gram.hints();
        let pays_for_rows = !(hints.keeps_rows || hints.sums_quickly || self.active.has_cache());
        pays_for_rows
            && hints.ranks.is_none()
            && self.fitted.len() >= FEWEST_ROWS_TO_FILL
            && self.scan.free < MOST_BESIDE_FREE
    }

    /// Chooses the next working set, and returns its parts.
    pub(super) fn select(&mut self) -> Vec<Vec<u32>> {
        let count = self.active_variables();
        let (size, parts) =
            self.split_size(count).unwrap_or_else(|| (self.working_set_size(count), 1));
        let mut chosen = std::mem::take(&mut self.chosen);
        if size >= count {
            chosen.clear();
            self.problem.for_each_variable(self.active.positions(), |v| chosen.push(v as u32));
        } else {
            chosen.retain(|&variable| self.variables[variable as usize].is_free());
            chosen.drain(..chosen.len().saturating_sub(size / 2));
            let violators = self.worst_violators(size - chosen.len(), &chosen);
            chosen.extend(violators);
        }
        self.chosen = chosen;
        self.cut(parts.min(self.chosen.len() / 2).max(1))
    }

    /// Cuts the working set into `count` parts.
    ///
    /// A part keeps its own sum, so each is made of two runs of near rows: one whose variables want
    /// to rise on the whole, and one whose variables want to fall.
    fn cut(&self, count: usize) -> Vec<Vec<u32>> {
        if count == 1 {
            return vec![self.chosen.clone()];
        }
        let placed = |&variable: &u32| (self.problem.position(variable as usize) as u32, variable);
        let mut placed = Vec::from_iter(self.chosen.iter().map(placed));
        placed.par_sort_unstable();
        let chosen = Vec::from_iter(placed.into_iter().map(|each| each.1));
        let levels = [0, 1].map(|group| self.scan.midpoint(group));
        let pull = |&variable: &u32| {
            let (group, gain, loss) = self.slopes(variable as usize);
            (gain - levels[group]).max(0.0) + (loss - levels[group]).min(0.0)
        };
        let edge = |index: usize| index * chosen.len() / (2 * count);
        let mut runs: Vec<(f64, &[u32])> = (0..2 * count)
            .into_par_iter()
            .map(|index| &chosen[edge(index)..edge(index + 1)])
            .map(|run| (run.iter().map(pull).sum(), run))
            .collect();
        runs.sort_rising(|run| run.0);
        runs.iter().zip(runs.iter().rev()).take(count).map(|(a, b)| [a.1, b.1].concat()).collect()
    }
}
