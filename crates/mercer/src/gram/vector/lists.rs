//! Sparse rows, or the inverted index of some, in two flat arrays.

use mercer_simd::Real;

/// List `i` is `entries[bounds[i]..bounds[i + 1]]`.
pub(super) struct Lists<T> {
    pub(super) bounds: Vec<usize>,
    pub(super) entries: Vec<(u32, T)>,
}

impl<T: Real> Lists<T> {
    pub(super) fn new() -> Self {
        Self { bounds: vec![0], entries: Vec::new() }
    }

    /// Ends the list that entries were last added to.
    pub(super) fn close_row(&mut self) {
        self.bounds.push(self.entries.len());
    }

    #[inline]
    pub(super) fn row(&self, index: usize) -> &[(u32, T)] {
        &self.entries[self.bounds[index]..self.bounds[index + 1]]
    }

    /// For each of `columns` columns, the rows that have it.
    pub(super) fn transposed(&self, columns: usize) -> Self {
        // Counts go two places on, so that filling the lists leaves their bounds behind.
        let mut bounds = vec![0; columns + 2];
        self.entries.iter().for_each(|&(column, _)| bounds[column as usize + 2] += 1);
        (2..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
        let mut entries = vec![(0, T::of(0.0)); self.entries.len()];
        for row in 0..self.bounds.len() - 1 {
            for &(column, value) in self.row(row) {
                let next = &mut bounds[column as usize + 1];
                entries[*next] = (row as u32, value);
                *next += 1;
            }
        }
        bounds.pop();
        Self { bounds, entries }
    }
}
