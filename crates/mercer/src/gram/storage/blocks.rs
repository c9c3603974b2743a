//! The whole matrix of one pair of small classes after another.
//!
//! Half of it is the mirror image of the other half, and a class's own block serves all its pairs.
//! A large block is also computed far more quickly than a few rows at a time, so this is less work
//! than a cache, unless very few rows are ever asked for.

use std::sync::Arc;

use mercer_simd::transposed;

use super::kept::{self, Groups, Keeper, Visit};
use crate::Result;
use crate::gram::{Columns, Gram, Hints, Precision, Rows};
use crate::parallel::*;

/// The values within each class.
pub(crate) struct ClassBlocks {
    groups: Groups,
    own: Vec<Vec<f32>>,
}

impl ClassBlocks {
    pub(crate) fn new(inner: Arc<dyn Gram>, classes: Vec<Vec<u32>>) -> Result<Arc<Self>> {
        let groups = Groups::new(inner, classes);
        let block =
            |(class, rows): (usize, &Vec<u32>)| groups.compute(class as u32, Rows::Own(rows));
        let own = groups.members.par_iter().enumerate().map(block).collect::<Result<_>>()?;
        Ok(Arc::new(Self { groups, own }))
    }

    /// The Gram matrix, with every value among the rows of two classes at hand.
    pub(crate) fn pair(self: &Arc<Self>, classes: [usize; 2]) -> Result<Arc<dyn Gram>> {
        let [first, second] = classes.map(|class| class as u32);
        let across = self.groups.compute(second, Rows::Own(&self.groups.members[classes[0]]))?;
        let back = transposed(self.groups.isa, &across, self.groups.len(second));
        let pair =
            Pair { blocks: Arc::clone(self), classes: [first, second], between: [across, back] };
        Ok(Arc::new(PairGram(Arc::new(pair))))
    }
}

struct Pair {
    blocks: Arc<ClassBlocks>,
    classes: [u32; 2],
    /// The rows of each class against the other.
    between: [Vec<f32>; 2],
}

impl Pair {
    fn row(&self, sample: u32, group: u32) -> Option<&[f32]> {
        let (class, at) = self.blocks.groups.place(sample)?;
        let block = match [class, group] {
            _ if class == group => &self.blocks.own[class as usize],
            both if both == self.classes => &self.between[0],
            _ if [group, class] == self.classes => &self.between[1],
            _ => return None,
        };
        let width = self.blocks.groups.len(group);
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
