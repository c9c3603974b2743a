//! Rows packed so that a tile reads them in order.

use crate::{Aligned, Isa};

/// Lengths given to vector routines are multiples of this, which every vector's length divides.
pub const PADDING: usize = 16;

/// Vectors across a panel for dense rows: with 6 rows, the tile fills most of the registers.
pub(crate) const fn dense_vectors(vector_bytes: usize) -> usize {
    if vector_bytes == 64 || cfg!(target_arch = "aarch64") { 4 } else { 2 }
}

/// Vectors across a panel for one sparse row: enough to hide the latency of a multiply-add.
pub(crate) const SPARSE_VECTORS: usize = 8;

/// Rows, transposed in panels a few vectors wide.
///
/// A panel holds one line of offsets, from which each row's measure starts, and then one line for
/// each of the `depth` columns. Rows past the last are 0.
#[derive(Debug)]
pub struct Panels<T> {
    values: Aligned<T>,
    pub(crate) isa: Isa,
    pub(crate) width: usize,
    pub(crate) depth: usize,
    padded_rows: usize,
}

impl<T: Copy + Default> Panels<T> {
    /// Zeros, laid out to meet [`DenseRows`](crate::DenseRows).
    pub fn for_dense(isa: Isa, rows: usize, depth: usize) -> Self {
        Self::new(isa, rows, depth, dense_vectors(isa.vector_bytes()))
    }

    /// Zeros, laid out to meet [`SparseRows`](crate::SparseRows).
    pub fn for_sparse(isa: Isa, rows: usize, depth: usize) -> Self {
        Self::new(isa, rows, depth, SPARSE_VECTORS)
    }

    fn new(isa: Isa, rows: usize, depth: usize, vectors: usize) -> Self {
        let width = vectors * isa.vector_bytes() / size_of::<T>();
        let padded_rows = rows.next_multiple_of(width.max(PADDING));
        Self { values: Aligned::zeros(padded_rows * (depth + 1)), isa, width, depth, padded_rows }
    }

    /// The number of rows, rounded up to whole panels and to [`PADDING`].
    pub fn padded_rows(&self) -> usize {
        self.padded_rows
    }

    /// The fewest rows that a strip can span.
    pub fn step(&self) -> usize {
        self.width.max(PADDING)
    }

    /// Sets a row's offset and the given columns.
    #[inline]
    pub fn set(&mut self, row: usize, offset: T, entries: impl Iterator<Item = (usize, T)>) {
        let width = self.width;
        let lines = &mut self.values[row / width * width * (self.depth + 1) + row % width..];
        lines[0] = offset;
        entries.for_each(|(column, value)| lines[(column + 1) * width] = value);
    }

    /// The panels that hold `count` rows from row `first` on.
    #[inline(always)]
    pub(crate) fn span(&self, first: usize, count: usize) -> std::slice::ChunksExact<'_, T> {
        assert!(first.is_multiple_of(self.width) && count.is_multiple_of(self.width));
        let lines = self.depth + 1;
        self.values[first * lines..][..count * lines].chunks_exact(self.width * lines)
    }
}
