//! Finds the worst violators: those furthest on the wrong side of their group's level.
//!
//! The very worst tend to lie together, where the function is most wrong, and a few of them put
//! that right. So while variables are still finding their bounds, each has a random handicap.

use super::state::State;
use crate::parallel::*;
use crate::random::mix;

/// One row in this many is sampled. It is prime, so that a pattern in the rows seldom matches it.
const STRIDE: usize = 37;
/// A bar is set this many sampled violators lower than it needs to be, to allow for chance.
const SPARE: usize = 8;
/// The root of the largest handicap.
const HANDICAP: f32 = 1000.0;
const SAMPLED_PER_TASK: usize = 2048;

/// For the risers and the fallers of each group, some variables with their urgency.
type Lists = [Vec<(f32, u32)>; 4];

impl State<'_> {
    /// Up to `count` violators that are not `kept`, shared evenly among the risers and fallers of
    /// each group.
    pub(super) fn worst_violators(&self, mut count: usize, kept: &[u32]) -> Vec<u32> {
        let mut is_kept = vec![false; self.variables.len()];
        kept.iter().for_each(|&variable| is_kept[variable as usize] = true);
        let bars = self.bars(count, &is_kept);
        let runs = self.active.map_runs(|positions| self.violators(positions, bars, &is_kept));
        let length = |list: usize| runs.iter().map(|run| run[list].len()).sum::<usize>();
        let mut shares = [0, 1, 2, 3].map(|list| (length(list), list));
        shares.sort_unstable();
        for (index, (share, _)) in shares.iter_mut().enumerate() {
            *share = (*share).min(count / (4 - index));
            count -= *share;
        }
        let worst = |&(share, list): &(usize, usize)| {
            let mut list = joined(&runs, list);
            put_worst_first(&mut list, share);
            list.into_iter().take(share).map(|entry| entry.1)
        };
        if runs.len() == 1 {
            shares.iter().flat_map(worst).collect()
        } else {
            shares.par_iter().flat_map_iter(worst).collect()
        }
    }

    /// For each list, an urgency that rather more than `count` variables reach, going by a sample.
    fn bars(&self, count: usize, is_kept: &[bool]) -> [f32; 4] {
        let (positions, rank) = (self.active.positions(), count / STRIDE + SPARE);
        let open = [f32::NEG_INFINITY; 4];
        if positions.len() < 4 * rank * STRIDE {
            return open;
        }
        let sample: Vec<u32> = positions.iter().copied().step_by(STRIDE).collect();
        let runs =
            sample.par_chunks(SAMPLED_PER_TASK).map(|run| self.violators(run, open, is_kept));
        let runs: Vec<_> = runs.collect();
        [0, 1, 2, 3].map(|list| {
            let mut list = joined(&runs, list);
            put_worst_first(&mut list, rank);
            list.get(rank).map_or(f32::NEG_INFINITY, |entry| entry.0)
        })
    }

    /// The violators at `positions` that reach the bar of their list.
    fn violators(&self, positions: &[u32], bars: [f32; 4], is_kept: &[bool]) -> Lists {
        let (levels, unit) = ([0, 1].map(|group| self.scan.level(group)), self.scan.violation());
        let (mut lists, spread) =
            (Lists::default(), if self.is_filling() { HANDICAP } else { 0.0 });
        self.for_each_residual(positions, |index, variable, residual| {
            let (group, gain, loss) = self.problem.slopes(variable, residual);
            let (rises, falls) = (gain - levels[group], levels[group] - loss);
            let list = 2 * group + usize::from(falls > rises);
            let mut urgency = (rises.max(falls) * self.weight(index) / unit) as f32;
            // The worst pair always takes part, or a round might find nothing to do.
            let is_worst = (gain == self.scan.highest[group]) | (loss == self.scan.lowest[group]);
            // A branch on the urgency without its handicap would be mispredicted half the time.
            if (spread == 0.0) & (urgency < bars[list]) & !is_worst {
                return;
            }
            let chance = (mix(self.iterations, index as u64) >> 40) as f32 / (1 << 24) as f32;
            urgency = urgency.min(urgency / (1.0 + spread * chance).powi(2));
            if is_worst {
                urgency = 2.0 + chance;
            }
            if urgency < bars[list] {
                return;
            }
            let violates = (gain > self.scan.lowest[group]) | (loss < self.scan.highest[group]);
            if violates & !is_kept[index] {
                lists[list].push((urgency, index as u32));
            }
        });
        lists
    }
}

fn joined(runs: &[Lists], list: usize) -> Vec<(f32, u32)> {
    runs.iter().map(|run| &run[list][..]).collect::<Vec<_>>().concat()
}

/// Moves the `count` most urgent to the front, and the next one after them.
fn put_worst_first(list: &mut [(f32, u32)], count: usize) {
    if count < list.len() {
        list.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    }
}
