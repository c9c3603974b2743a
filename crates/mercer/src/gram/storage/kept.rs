//! Columns whose values are picked out of rows that are kept in single precision.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use mercer_simd::{Isa, add_scaled_rows};

use crate::Result;
use crate::gram::{Columns, Gram, Precision, Rows};
use crate::parallel::*;
use crate::threads::get_or_build;

/// Reading fewer values than this is not worth waking another thread for.
const VALUES_PER_TASK: usize = 1 << 17;
/// The sums of this many columns stay in the first-level cache.
const SUMS_PER_TASK: usize = 2048;

/// The samples of a Gram matrix in groups, such as classes. A row is kept a group at a time.
pub(super) struct Groups {
    pub(super) inner: Arc<dyn Gram>,
    pub(super) members: Vec<Vec<u32>>,
    packed: Vec<OnceLock<Box<dyn Columns>>>,
    /// Each sample's group and its position there.
    places: Vec<Option<(u32, u32)>>,
    pub(super) isa: Isa,
}

impl Groups {
    pub(super) fn new(inner: Arc<dyn Gram>, members: Vec<Vec<u32>>) -> Self {
        let end = members.iter().flatten().max().map_or(0, |&last| last as usize + 1);
        let mut places = vec![None; end];
        for (samples, group) in members.iter().zip(0..) {
            for (&sample, at) in samples.iter().zip(0..) {
                places[sample as usize] = Some((group, at));
            }
        }
        let packed = members.iter().map(|_| OnceLock::new()).collect();
        Self { isa: inner.hints().isa, inner, members, packed, places }
    }

    pub(super) fn place(&self, sample: u32) -> Option<(u32, u32)> {
        self.places.get(sample as usize).copied().flatten()
    }

    pub(super) fn len(&self, group: u32) -> usize {
        self.members[group as usize].len()
    }

    /// The values of `rows` against a group, one row after another.
    pub(super) fn compute(&self, group: u32, rows: Rows) -> Result<Vec<f32>> {
        let mut values = vec![0.0; rows.len() * self.len(group)];
        self.fill(group, rows, &mut values).map(|()| values)
    }

    /// As [`Groups::compute`], into `out`.
    pub(super) fn fill(&self, group: u32, rows: Rows, out: &mut [f32]) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let pack = || self.inner.columns(&self.members[group as usize], Precision::Single);
        get_or_build(&self.packed[group as usize], pack)?.fill_single(rows, out)
    }
}

/// Takes the position of the first of some rows, and the values of each against one group.
pub(super) type Visit<'a> = &'a mut dyn FnMut(usize, &[&[f32]]);

/// A place where rows are kept.
pub(super) trait Keeper: Send + Sync + 'static {
    fn groups(&self) -> &Groups;

    /// Hands `visit` one run of `rows` after another.
    fn visit(&self, group: u32, rows: Rows, visit: Visit) -> Result<()>;
}

/// [`Gram::columns`], out of the rows of `keeper` if they serve.
pub(super) fn columns(
    keeper: Arc<dyn Keeper>,
    columns: &[u32],
    precision: Precision,
) -> Result<Box<dyn Columns>> {
    let (groups, mut picks) = (keeper.groups(), BTreeMap::<u32, Vec<_>>::new());
    for (&sample, column) in columns.iter().zip(0..) {
        match groups.place(sample).filter(|_| precision == Precision::Single) {
            Some((group, at)) => picks.entry(group).or_default().push((column, at)),
            None => return groups.inner.columns(columns, precision),
        }
    }
    Ok(Box::new(KeptColumns { keeper, picks: picks.into_iter().collect(), width: columns.len() }))
}

struct KeptColumns {
    keeper: Arc<dyn Keeper>,
    /// For each group, the columns that it supplies and their positions in it.
    picks: Vec<(u32, Vec<(u32, u32)>)>,
    width: usize,
}

impl KeptColumns {
    fn gather<T: From<f32> + Send>(&self, rows: Rows, out: &mut [T]) -> Result<()> {
        self.picks.iter().try_for_each(|(group, picks)| {
            // A pick costs about as much as reading a cache line of the row.
            let least = VALUES_PER_TASK / self.keeper.groups().len(*group).min(16 * picks.len());
            let (start, end) = (picks[0].0 as usize, picks[picks.len() - 1].0 as usize + 1);
            self.keeper.visit(*group, rows, &mut |first, kept| {
                let outs = out[first * self.width..].par_chunks_mut(self.width);
                outs.zip(kept).with_min_len(least).for_each(|(out, &values)| {
                    if end - start == picks.len() {
                        let each = out[start..end].iter_mut().zip(picks);
                        return each
                            .for_each(|(slot, pick)| *slot = values[pick.1 as usize].into());
                    }
                    for &(column, at) in picks {
                        out[column as usize] = values[at as usize].into();
                    }
                });
            })
        })
    }
}

impl Columns for KeptColumns {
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
        let groups = self.keeper.groups();
        for (group, picks) in &self.picks {
            if 8 * picks.len() < groups.len(*group) {
                self.keeper.visit(*group, rows, &mut |first, kept| {
                    for (values, weight) in kept.iter().zip(&weights[first..]) {
                        for &(column, at) in picks {
                            out[column as usize] += weight * f64::from(values[at as usize]);
                        }
                    }
                })?;
                continue;
            }
            let mut sums = vec![0.0; groups.len(*group)];
            self.keeper.visit(*group, rows, &mut |first, kept| {
                let least = VALUES_PER_TASK / (SUMS_PER_TASK * kept.len().max(1));
                let tasks = sums.par_chunks_mut(SUMS_PER_TASK).enumerate().with_min_len(least);
                tasks.for_each(|(task, sums)| {
                    add_scaled_rows(
                        groups.isa,
                        &weights[first..],
                        kept,
                        task * SUMS_PER_TASK,
                        sums,
                    );
                });
            })?;
            picks.iter().for_each(|&(column, at)| out[column as usize] += sums[at as usize]);
        }
        Ok(())
    }
}
