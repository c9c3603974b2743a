//! Keeps the rows of a kernel that takes longer to compute than to read from memory.
//!
//! The samples are split into groups, such as classes, and a row is computed and kept a group at a
//! time, in single precision. Its values are the same whether it was kept or not, so neither the
//! budget nor the order of eviction changes a result.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use super::kept::{self, Groups, Keeper, Visit};
use crate::Result;
use crate::gram::{Columns, Gram, Hints, Precision, Rows};
use crate::parallel::*;

/// The bytes of rows fetched at a time.
const BYTES_PER_FETCH: usize = 16 << 20;
/// Copying fewer values than this is not worth waking another thread for.
const COPIED_PER_TASK: usize = 1 << 17;

#[derive(Clone)]
pub(crate) struct Cached(Arc<Cache>);

struct Cache {
    groups: Groups,
    store: Mutex<Store>,
    trial_rule: TrialRule,
}

/// Whether the values among so many rows on trial are computed alone, where a whole row has so many.
pub(super) type TrialRule = fn(usize, usize) -> bool;

/// A group and a row.
type Key = (u32, u32);

struct Store {
    /// The values, with the time of their last use.
    rows: HashMap<Key, (Arc<[f32]>, u64)>,
    clock: u64,
    bytes: usize,
    budget: usize,
}

impl Cached {
    pub(super) fn new(
        inner: Arc<dyn Gram>,
        groups: Vec<Vec<u32>>,
        budget: usize,
        trial_rule: TrialRule,
    ) -> Self {
        let store = Mutex::new(Store { rows: HashMap::new(), clock: 0, bytes: 0, budget });
        Self(Arc::new(Cache { groups: Groups::new(inner, groups), store, trial_rule }))
    }

    /// Frees the values between two groups, which will not be asked for again.
    pub(crate) fn release(&self, first: usize, second: usize) {
        let mut store = self.0.store();
        for (group, other) in [(first, second), (second, first)] {
            self.0.groups.members[other].iter().for_each(|&row| store.remove((group as u32, row)));
        }
    }
}

impl Cache {
    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The values that a whole row has, against the groups of these `rows`.
    fn width_for(&self, rows: &[u32]) -> usize {
        let places = rows.iter().filter_map(|&row| self.groups.place(row));
        let groups: BTreeSet<u32> = places.map(|place| place.0).collect();
        groups.into_iter().map(|group| self.groups.len(group)).sum()
    }
}

impl Keeper for Cache {
    fn groups(&self) -> &Groups {
        &self.groups
    }

    fn visit(&self, group: u32, rows: Rows, visit: Visit) -> Result<()> {
        let (width, is_own) = (self.groups.len(group), matches!(rows, Rows::Own(_)));
        let step = (BYTES_PER_FETCH / (4 * width)).max(48);
        for (first, indices) in (0..).step_by(step).zip(rows.indices().chunks(step)) {
            let mut store = self.store();
            let get = |&row: &u32| is_own.then(|| store.get((group, row))).flatten();
            let kept: Vec<_> = indices.iter().map(get).collect();
            drop(store);
            let missing = indices.iter().zip(&kept).filter(|(_, kept)| kept.is_none());
            let missing: Vec<u32> = missing.map(|(&row, _)| row).collect();
            let computed = self.groups.compute(group, rows.with_indices(&missing))?;
            let mut fresh = computed.chunks(width);
            let values = kept.iter().filter_map(|kept| kept.as_deref().or_else(|| fresh.next()));
            visit(first, &values.collect::<Vec<_>>());
            if is_own && !missing.is_empty() {
                let copies = computed.par_chunks(width).with_min_len(COPIED_PER_TASK / width);
                let copies: Vec<Arc<[f32]>> = copies.map(Arc::from).collect();
                let mut store = self.store();
                for (row, values) in missing.into_iter().zip(copies) {
                    store.insert((group, row), values);
                }
            }
        }
        Ok(())
    }
}

impl Store {
    fn get(&mut self, key: Key) -> Option<Arc<[f32]>> {
        self.clock += 1;
        let (values, used) = self.rows.get_mut(&key)?;
        *used = self.clock;
        Some(Arc::clone(values))
    }

    fn remove(&mut self, key: Key) {
        self.bytes -= self.rows.remove(&key).map_or(0, |(values, _)| size_of_val(&*values));
    }

    fn insert(&mut self, key: Key, values: Arc<[f32]>) {
        self.remove(key);
        self.bytes += size_of_val(&*values);
        self.rows.insert(key, (values, self.clock));
        if self.bytes > self.budget {
            // An eighth at a time, so that sorting costs little for each row.
            let mut by_age: Vec<_> = self.rows.iter().map(|(&key, row)| (row.1, key)).collect();
            by_age.sort_unstable_by(|a, b| b.cmp(a));
            while let Some((_, key)) = by_age.pop().filter(|_| self.bytes > self.budget / 8 * 7) {
                self.remove(key);
            }
        }
    }
}

impl Gram for Cached {
    fn hints(&self) -> Hints<'_> {
        // Kept rows are read most quickly in their own order, so ranks are of no use.
        Hints { keeps_rows: true, sums_quickly: false, ranks: None, ..self.0.groups.inner.hints() }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        self.0.groups.inner.diagonal(rows)
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        self.0.groups.inner.scales(rows)
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        kept::columns(self.0.clone(), columns, precision)
    }

    fn fill_square(&self, rows: &[u32], is_on_trial: &[bool], out: &mut [f32]) -> Result<()> {
        let (size, columns) = (rows.len(), self.columns(rows, Precision::Single)?);
        let on_trial = is_on_trial.iter().filter(|&&is| is).count();
        if !(self.0.trial_rule)(on_trial, self.0.width_for(rows)) {
            return columns.fill_single(Rows::Own(rows), out);
        }
        let (trial, proven): (Vec<usize>, Vec<usize>) = (0..size).partition(|&at| is_on_trial[at]);
        let [trial_rows, proven_rows] =
            [&trial, &proven].map(|places| Vec::from_iter(places.iter().map(|&at| rows[at])));
        columns.fill_single(Rows::Own(&proven_rows), &mut out[..proven.len() * size])?;
        for (index, &at) in proven.iter().enumerate().rev() {
            out.copy_within(index * size..(index + 1) * size, at * size);
        }
        let mut among = vec![0.0; trial.len() * trial.len()];
        self.0.groups.inner.fill_square(&trial_rows, &vec![true; trial.len()], &mut among)?;
        for (&at, values) in trial.iter().zip(among.chunks(trial.len())) {
            trial.iter().zip(values).for_each(|(&other, &value)| out[at * size + other] = value);
            proven.iter().for_each(|&other| out[at * size + other] = out[other * size + at]);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gram::planner::trial_rule;
    use crate::random::Random;
    use crate::{Kernel, Matrix, gram, with_threads};

    #[test]
    fn rows_on_trial_get_their_values_and_are_not_kept() {
        let mut random = Random::new(0);
        let x = Matrix::dense(1000, 3, (0..3000).map(|_| random.normal()).collect()).unwrap();
        let rows: Vec<u32> = (0..40).map(|at| at * 77 % 1000).collect();
        let wanted = Kernel::rbf(0.2).gram(x.select(&rows)).unwrap().to_vec();
        let inner = gram::build(&Kernel::rbf(0.2), &x.into()).unwrap();
        for (has_trials, every, kept) in
            [(true, 1, 0), (true, 4, 30), (true, 99, 40), (false, 4, 40)]
        {
            let groups = vec![(0..300).collect(), (300..1000).collect()];
            let cache = Cached::new(Arc::clone(&inner), groups, 1 << 20, trial_rule(has_trials));
            let is_on_trial: Vec<bool> = (0..40).map(|at| (at + 1) % every == 0).collect();
            let mut found = vec![f32::NAN; 40 * 40];
            with_threads(2, || cache.fill_square(&rows, &is_on_trial, &mut found)).unwrap();
            assert!(found.iter().zip(&wanted).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-6));
            assert_eq!(cache.0.store().rows.len(), 2 * kept);
        }
    }
}
