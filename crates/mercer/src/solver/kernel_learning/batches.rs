//! Drawing the rows of a batch.
//!
//! A random batch is far sparser than the whole data, and alone it would teach only the broad shape
//! of the function. So every other batch is a neighbourhood, which is as dense as the data.

use crate::data::all_rows;
use crate::random::Random;

/// One row in this many of a neighbourhood comes from anywhere, to hold the broad shape in place.
const ONE_FAR_ROW_IN: usize = 8;

pub(super) struct Batches {
    random: Random,
    order: Vec<u32>,
    size: usize,
    /// Every row under the current kernel, column after column.
    pub(super) points: Vec<f32>,
    drawn: usize,
}

impl Batches {
    pub(super) fn new(rows: usize, size: usize, seed: u64) -> Self {
        Self {
            random: Random::new(seed),
            order: all_rows(rows),
            size: size.min(rows),
            points: Vec::new(),
            drawn: 0,
        }
    }

    /// Whether every batch holds all the rows.
    pub(super) fn are_whole(&self) -> bool {
        self.size == self.order.len()
    }

    pub(super) fn draw(&mut self) -> Vec<u32> {
        self.drawn += 1;
        let (rows, is_local) =
            (self.order.len(), self.drawn.is_multiple_of(2) && !self.points.is_empty());
        let anywhere = if is_local { self.size / ONE_FAR_ROW_IN } else { self.size };
        for at in 0..anywhere {
            self.order.swap(at, at + self.random.below(rows - at));
        }
        if is_local && !self.are_whole() {
            let (centre, mut distances) = (self.order[0] as usize, vec![0.0f32; rows]);
            for column in self.points.chunks(rows) {
                let own = column[centre];
                distances
                    .iter_mut()
                    .zip(column)
                    .for_each(|(sum, other)| *sum += (own - other) * (own - other));
            }
            let distance = |row: &u32| distances[*row as usize];
            self.order[anywhere..].select_nth_unstable_by(self.size - anywhere, |a, b| {
                distance(a).total_cmp(&distance(b)).then(a.cmp(b))
            });
        }
        let mut batch = self.order[..self.size].to_vec();
        batch.sort_unstable();
        batch
    }
}
