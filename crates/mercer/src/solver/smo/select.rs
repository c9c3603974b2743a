//! Chooses the working set: free variables kept from the last round, and the worst violators.

use super::state::State;
use super::working_set::LARGEST_TILE_BYTES;
use crate::gram::Precision;

const LARGEST: usize = 2048;
/// A tile this small is allowed whatever the memory budget.
const SMALLEST: usize = 32;

impl State<'_> {
    /// The bytes that the tile may take.
    fn tile_budget(&self) -> usize {
        (self.control.memory / if self.may_cache() { 8 } else { 1 }).min(LARGEST_TILE_BYTES)
    }

    pub(super) fn cache_budget(&self) -> usize {
        self.control.memory - self.tile_budget()
    }

    /// Few variables a round waste fewer steps; many let the free ones settle among themselves.
    fn working_set_size(&mut self, variables: usize) -> usize {
        let bytes = if self.precision == Precision::Single { 4 } else { 8 };
        let largest = (self.tile_budget() / bytes).isqrt().clamp(SMALLEST, LARGEST);
        let is_dear = self.gram.is_dear();
        let is_cached = self.source().keeps_rows() || self.gram.sums_quickly();
        let least = match variables {
            _ if is_cached => 192,
            ..4000 => 192,
            4000..20_000 => 512,
            _ => 1024,
        };
        let wanted = if is_cached {
            least.max(self.scan.free / 2).min(512)
        } else {
            least.max(2 * self.scan.free)
        };
        let all_at_once =
            2 * variables <= 3 * wanted || (is_dear && (!is_cached || variables <= 512));
        if all_at_once && variables <= largest { variables } else { wanted.min(largest) }
    }

    pub(super) fn select(&mut self) {
        let problem = self.problem;
        let count = self.active.positions().len() * (self.variables.len() / self.fitted.len());
        let size = self.working_set_size(count);
        let active =
            self.active.positions().iter().flat_map(|&position| problem.variables_of(position));
        if size >= count {
            self.chosen = active.map(|variable| variable as u32).collect();
            return;
        }
        let mut chosen = std::mem::take(&mut self.chosen);
        chosen.retain(|&variable| self.variables[variable as usize].is_free());
        chosen.drain(..chosen.len().saturating_sub(size / 2));
        let mut taken = vec![false; self.variables.len()];
        chosen.iter().for_each(|&variable| taken[variable as usize] = true);

        // Risers and fallers of each group, by how far they are on the wrong side of its level.
        let levels = [0, 1].map(|group| self.scan.level(group));
        let mut lists: [Vec<(f32, u32)>; 4] = Default::default();
        for variable in active.filter(|&variable| !taken[variable]) {
            let (group, gain, loss) = self.slopes(variable);
            let (rises, falls) = (gain - levels[group], levels[group] - loss);
            if (gain > self.scan.lowest[group]) | (loss < self.scan.highest[group]) {
                let urgency = rises.max(falls) / self.scan.violation();
                lists[2 * group + usize::from(falls > rises)]
                    .push((-urgency as f32, variable as u32));
            }
        }
        lists.sort_by_key(Vec::len);
        for (index, list) in lists.iter_mut().enumerate() {
            let share = (size - chosen.len()) / (4 - index);
            if share < list.len() {
                list.select_nth_unstable_by(share, |a, b| a.0.total_cmp(&b.0));
            }
            chosen.extend(list.iter().take(share).map(|entry| entry.1));
        }
        self.chosen = chosen;
    }
}
