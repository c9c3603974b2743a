//! The inverse of a batch's matrix, from which every row's leave-one-out prediction follows.

use mercer_linalg::{View, invert_single, product_single};

/// P = A⁻¹ less its part along the intercept, where A = K + diag(noise). Then P y holds the ridge
/// coefficients, and (P y)ᵢ / Pᵢᵢ is the error on row i of a fit to all the other rows.
#[derive(Default)]
pub(super) struct Inverse {
    pub(super) values: Vec<f32>,
    pub(super) spare: Vec<f32>,
    size: usize,
}

impl Inverse {
    /// Inverts the matrix, or returns false if rounding has made it indefinite.
    pub(super) fn compute(&mut self, kernel: &[f32], noise: &[f64]) -> bool {
        let size = noise.len();
        self.size = size;
        self.values.clear();
        self.values.extend(&kernel[..size * size]);
        self.spare.resize(size * size, 0.0);
        self.values
            .iter_mut()
            .step_by(size + 1)
            .zip(noise)
            .for_each(|(k, &noise)| *k += noise as f32);
        if !invert_single(&mut self.values, &mut self.spare, size) {
            return false;
        }
        let unit = self.times(&vec![1.0; size]);
        let total: f32 = unit.iter().sum();
        for (row, own) in self.values.chunks_mut(size).zip(&unit) {
            row.iter_mut().zip(&unit).for_each(|(entry, other)| *entry -= own / total * other);
        }
        total > 0.0 && self.diagonal().all(|entry| entry > 0.0)
    }

    /// P v for each of `vectors`.
    pub(super) fn times(&self, vectors: &[f32]) -> Vec<f32> {
        let size = self.size;
        product_single(
            View::new(vectors, vectors.len() / size, size),
            View::new(&self.values, size, size),
        )
    }

    pub(super) fn diagonal(&self) -> impl Iterator<Item = f32> + Clone {
        self.values.iter().step_by(self.size + 1).copied()
    }
}
