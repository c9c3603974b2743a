//! One triangle of a kernel matrix in single precision, which grows by a strip of columns at a time.

use mercer_simd::{Isa, Real};

use crate::Result;
use crate::gram::{Gram, Precision, Rows};
use crate::parallel::*;

/// The columns of a strip. A square of this side stays in a core's own cache.
pub(super) const STRIP: usize = 256;
/// The strips are divided among this many sums, however many threads there are, so that a product
/// does not depend on them.
const SUMS: usize = 16;

/// Strip s holds K(i, j) for its own columns j and every row i up to its last, row after row.
#[derive(Default)]
pub(super) struct Triangle {
    strips: Vec<Vec<f32>>,
    size: usize,
}

impl Triangle {
    /// The number of rows whose values are known.
    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// Adds the next strip of the matrix over `rows`.
    pub(super) fn grow(&mut self, gram: &dyn Gram, rows: &[u32]) -> Result<()> {
        let (start, end) = (self.size, rows.len().min(self.size + STRIP));
        // The last strip repeats its last column, and the copies meet only zeros.
        let columns: Vec<u32> = (start..start + STRIP).map(|at| rows[at.min(end - 1)]).collect();
        let mut values = mercer_simd::zeros((start + STRIP) * STRIP);
        let packed = gram.columns(&columns, Precision::Single)?;
        packed.fill_single(Rows::Own(&rows[..end]), &mut values[..end * STRIP])?;
        self.strips.push(values);
        self.size = end;
        Ok(())
    }

    pub(super) fn get(&self, i: usize, j: usize) -> f32 {
        let (row, column) = (i.min(j), i.max(j));
        self.strips[column / STRIP][row * STRIP + column % STRIP]
    }

    pub(super) fn strip(&self, index: usize) -> &[f32] {
        &self.strips[index]
    }

    /// K v for each of `vectors`, over the first `size` rows and columns.
    pub(super) fn times(&self, isa: Isa, size: usize, vectors: &[f64]) -> Vec<f64> {
        let padded = size.next_multiple_of(STRIP);
        let mut single = vec![0.0; vectors.len() / size * padded];
        for (single, vector) in single.chunks_mut(padded).zip(vectors.chunks(size)) {
            single.iter_mut().zip(vector).for_each(|(slot, &value)| *slot = value as f32);
        }
        let strips = &self.strips[..padded / STRIP];
        let add_up = |first: usize| {
            let (mut sums, mut by_row) = (vec![0.0; single.len()], [0.0; STRIP]);
            for (index, strip) in strips.iter().enumerate().skip(first).step_by(SUMS) {
                let own = index * STRIP..(index + 1) * STRIP;
                for (top, square) in (0..).step_by(STRIP).zip(strip.chunks(STRIP * STRIP)) {
                    for (sums, vector) in sums.chunks_mut(padded).zip(single.chunks(padded)) {
                        let rows = top..top + STRIP;
                        f32::add_column_sums(
                            isa,
                            square,
                            &vector[rows.clone()],
                            &mut sums[own.clone()],
                        );
                        if rows != own {
                            f32::row_sums(isa, square, &vector[own.clone()], &mut by_row);
                            f64::add_scaled(isa, 1.0, &by_row, &mut sums[rows]);
                        }
                    }
                }
            }
            sums
        };
        let parts: Vec<_> =
            (0..SUMS.min(strips.len())).into_par_iter().with_max_len(1).map(add_up).collect();
        let mut out = vec![0.0; vectors.len()];
        for part in &parts {
            for (out, sums) in out.chunks_mut(size).zip(part.chunks(padded)) {
                f64::add_scaled(isa, 1.0, &sums[..size], out);
            }
        }
        out
    }
}
