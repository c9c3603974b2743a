//! The whole matrix of one pair of small classes after another.
//!
//! Half of it is the mirror image of the other half, and a class's own block serves all its pairs.
//! A large block is also computed far more quickly than a few rows at a time, so this is less work
//! than a cache, unless very few rows are ever asked for.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mercer_simd::{Aligned, transpose};

use super::kept::{self, Groups, Keeper, Visit};
use crate::Result;
use crate::gram::{Columns, Gram, Hints, Precision, Rows};
use crate::parallel::*;

/// The values within each class.
pub(crate) struct ClassBlocks {
    groups: Groups,
    own: Vec<Vec<f32>>,
    /// The memory of pairs that are done. Fresh pages would take longer than transposing a block.
    spare: Mutex<Vec<Aligned<f32>>>,
}

impl ClassBlocks {
    pub(crate) fn new(inner: Arc<dyn Gram>, classes: Vec<Vec<u32>>) -> Result<Arc<Self>> {
        let groups = Groups::new(inner, classes);
        let block =
            |(class, rows): (usize, &Vec<u32>)| groups.compute(class as u32, Rows::Own(rows));
        let own = groups.members.par_iter().enumerate().map(block).collect::<Result<_>>()?;
        Ok(Arc::new(Self { groups, own, spare: Mutex::default() }))
    }

    /// The Gram matrix, with every value among the rows of two classes at hand.
    pub(crate) fn pair(self: &Arc<Self>, classes: [usize; 2]) -> Result<Arc<dyn Gram>> {
        let [first, second] = classes.map(|class| class as u32);
        let (rows, width) = (&self.groups.members[classes[0]], self.groups.len(second));
        let mut between = self.spare().pop().unwrap_or_default();
        let (across, back) =
            between.scratch(2 * rows.len() * width).split_at_mut(rows.len() * width);
        self.groups.fill(second, Rows::Own(rows), across)?;
        transpose(self.groups.isa, across, width, back);
        let pair = Pair { blocks: Arc::clone(self), classes: [first, second], between };
        Ok(Arc::new(PairGram(Arc::new(pair))))
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Aligned<f32>>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Pair {
    blocks: Arc<ClassBlocks>,
    classes: [u32; 2],
    /// The rows of the first class against the second, and then those of the second against it.
    between: Aligned<f32>,
}

impl Drop for Pair {
    fn drop(&mut self) {
        self.blocks.spare().push(std::mem::take(&mut self.between));
    }
}

impl Pair {
    fn row(&self, sample: u32, group: u32) -> Option<&[f32]> {
        let (class, at) = self.blocks.groups.place(sample)?;
        let width = self.blocks.groups.len(group);
        let block = match [class, group] {
            _ if class == group => &self.blocks.own[class as usize][..],
            both if both == self.classes => &self.between,
            _ if [group, class] == self.classes => {
                &self.between[width * self.blocks.groups.len(class)..]
            }
            _ => return None,
        };
        Some(&block[at as usize * width..][..width])
    }
}

impl Keeper for Pair {
    fn groups(&self) -> &Groups {
        &self.blocks.groups
    }

    fn visit(&self, group: u32, rows: Rows, visit: Visit) -> Result<()> {
        let kept = match rows {
            Rows::Own(own) => own.iter().map(|&row| self.row(row, group)).collect(),
            Rows::New(..) => None::<Vec<_>>,
        };
        let mut computed = Vec::new();
        if kept.is_none() {
            computed = self.groups().compute(group, rows)?;
        }
        visit(0, &kept.unwrap_or_else(|| computed.chunks(self.groups().len(group)).collect()));
        Ok(())
    }
}

struct PairGram(Arc<Pair>);

impl Gram for PairGram {
    fn hints(&self) -> Hints<'_> {
        Hints {
            keeps_rows: true,
            sums_quickly: false,
            ranks: None,
            ..self.0.groups().inner.hints()
        }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        self.0.groups().inner.diagonal(rows)
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        self.0.groups().inner.scales(rows)
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        kept::columns(self.0.clone(), columns, precision)
    }
}
