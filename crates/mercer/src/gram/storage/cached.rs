//! Keeps the rows of a kernel that takes longer to compute than to read from memory.
//!
//! The samples are split into groups, such as classes, and a row is computed and kept a group at a
//! time, in single precision. Its values are the same whether it was kept or not, so neither the
//! budget nor the order of eviction changes a result.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use mercer_simd::{Isa, Real};

use crate::Result;
use crate::gram::{Columns, Gram, Hints, Precision, Rows};
use crate::threads::get_or_build;

/// The bytes of rows fetched at a time.
const BYTES_PER_FETCH: usize = 16 << 20;

#[derive(Clone)]
pub(crate) struct Cached(Arc<Cache>);

struct Cache {
    inner: Arc<dyn Gram>,
    isa: Isa,
    groups: Vec<Group>,
    /// Each sample's group and its position there.
    places: Vec<Option<(u32, u32)>>,
    store: Mutex<Store>,
}

struct Group {
    samples: Vec<u32>,
    packed: OnceLock<Box<dyn Columns>>,
}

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
    pub(super) fn new(inner: Arc<dyn Gram>, groups: Vec<Vec<u32>>, budget: usize) -> Self {
        let end = groups.iter().flatten().max().map_or(0, |&last| last as usize + 1);
        let mut places = vec![None; end];
        for (samples, group) in groups.iter().zip(0..) {
            samples
                .iter()
                .zip(0..)
                .for_each(|(&sample, at)| places[sample as usize] = Some((group, at)));
        }
        let groups =
            groups.into_iter().map(|samples| Group { samples, packed: OnceLock::new() }).collect();
        let store = Mutex::new(Store { rows: HashMap::new(), clock: 0, bytes: 0, budget });
        Self(Arc::new(Cache { isa: inner.hints().isa, inner, groups, places, store }))
    }

    /// Frees the values between two groups, which will not be asked for again.
    pub(crate) fn release(&self, first: usize, second: usize) {
        let mut store = self.0.store();
        for (group, other) in [(first, second), (second, first)] {
            self.0.groups[other].samples.iter().for_each(|&row| store.remove((group as u32, row)));
        }
    }
}

impl Cache {
    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn packed(&self, group: u32) -> Result<&dyn Columns> {
        let Group { samples, packed } = &self.groups[group as usize];
        Ok(get_or_build(packed, || self.inner.columns(samples, Precision::Single))?.as_ref())
    }

    /// Calls `visit(position in rows, values against the group)` for each of `rows`, in order.
    fn visit(&self, group: u32, rows: Rows, mut visit: impl FnMut(usize, &[f32])) -> Result<()> {
        let packed = self.packed(group)?;
        let (width, is_own) = (packed.width(), matches!(rows, Rows::Own(_)));
        let step = (BYTES_PER_FETCH / (4 * width)).max(48);
        for (chunk, indices) in rows.indices().chunks(step).enumerate() {
            let mut store = self.store();
            let kept: Vec<_> = indices
                .iter()
                .map(|&row| is_own.then(|| store.get((group, row))).flatten())
                .collect();
            drop(store);
            let missing = indices.iter().zip(&kept).filter(|(_, kept)| kept.is_none());
            let missing: Vec<u32> = missing.map(|(&row, _)| row).collect();
            let mut computed = vec![0.0; missing.len() * width];
            packed.fill_single(rows.with_indices(&missing), &mut computed)?;
            let mut fresh = computed.chunks(width);
            for (at, kept) in kept.iter().enumerate() {
                visit(
                    chunk * step + at,
                    kept.as_deref().or_else(|| fresh.next()).unwrap_or_default(),
                );
            }
            for (&row, values) in missing.iter().zip(computed.chunks(width)).filter(|_| is_own) {
                let values = Arc::from(values);
                self.store().insert((group, row), values);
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
        Hints { keeps_rows: true, sums_quickly: false, ranks: None, ..self.0.inner.hints() }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        self.0.inner.diagonal(rows)
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        self.0.inner.scales(rows)
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        let mut picks = std::collections::BTreeMap::<u32, Vec<_>>::new();
        for (&sample, column) in columns.iter().zip(0..) {
            match self.0.places.get(sample as usize) {
                Some(&Some((group, at))) if precision == Precision::Single => {
                    picks.entry(group).or_default().push((column, at));
                }
                _ => return self.0.inner.columns(columns, precision),
            }
        }
        let picks = picks.into_iter().collect();
        Ok(Box::new(CachedColumns { cache: Arc::clone(&self.0), picks, width: columns.len() }))
    }
}

struct CachedColumns {
    cache: Arc<Cache>,
    /// For each group, the columns that it supplies and their positions in it.
    picks: Vec<(u32, Vec<(u32, u32)>)>,
    width: usize,
}

impl CachedColumns {
    fn gather<T: From<f32>>(&self, rows: Rows, out: &mut [T]) -> Result<()> {
        self.picks.iter().try_for_each(|(group, picks)| {
            self.cache.visit(*group, rows, |row, values| {
                let out = &mut out[row * self.width..][..self.width];
                picks
                    .iter()
                    .for_each(|&(column, at)| out[column as usize] = values[at as usize].into());
            })
        })
    }
}

impl Columns for CachedColumns {
    fn width(&self) -> usize {
        self.width
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.gather(rows, out)
    }

    fn fill_single(&self, rows: Rows, out: &mut [f32]) -> Result<()> {
        self.gather(rows, out)
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        let isa = self.cache.isa;
        for (group, picks) in &self.picks {
            let length = self.cache.groups[*group as usize].samples.len();
            if 8 * picks.len() < length {
                self.cache.visit(*group, rows, |row, values| {
                    for &(column, at) in picks {
                        out[column as usize] += weights[row] * f64::from(values[at as usize]);
                    }
                })?;
                continue;
            }
            let mut sums = vec![0.0; length];
            self.cache.visit(*group, rows, |row, values| {
                f32::add_scaled(isa, weights[row], values, &mut sums)
            })?;
            picks.iter().for_each(|&(column, at)| out[column as usize] += sums[at as usize]);
        }
        Ok(())
    }
}
