//! Eigenvalues and eigenvectors of symmetric matrices.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{ColMut, MatMut, MatRef, Par};

/// A = Σ λᵢ vᵢ vᵢᵀ.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The λᵢ, smallest first.
    pub values: Vec<f64>,
    /// Row i is the unit vector vᵢ.
    pub vectors: Vec<f64>,
}

/// Decomposes an `n` × `n` matrix on one thread, reading only its upper triangle. Needs memory for
/// about four more such matrices. `None` if a value is not finite, or the iteration fails.
pub fn symmetric_eigen(matrix: &[f64], n: usize) -> Option<Eigen> {
    let mut vectors = vec![0.0; n * n];
    let values = decompose(matrix, n, Some(&mut vectors))?;
    Some(Eigen { values, vectors })
}

/// As [`symmetric_eigen`], but faster for leaving out the vectors.
pub fn symmetric_eigenvalues(matrix: &[f64], n: usize) -> Option<Vec<f64>> {
    decompose(matrix, n, None)
}

fn decompose(matrix: &[f64], n: usize, vectors: Option<&mut [f64]>) -> Option<Vec<f64>> {
    let mut values = vec![0.0; n];
    if n == 0 {
        return Some(values);
    }
    if (0..n).any(|i| matrix[i * n + i..(i + 1) * n].iter().any(|v| !v.is_finite())) {
        return None;
    }
    let wanted = if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let scratch = self_adjoint_evd_scratch::<f64>(n, wanted, Par::Seq, Default::default());
    self_adjoint_evd(
        MatRef::from_column_major_slice(matrix, n, n),
        ColMut::from_slice_mut(&mut values).as_diagonal_mut(),
        vectors.map(|vectors| MatMut::from_column_major_slice_mut(vectors, n, n)),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .ok()?;
    values.iter().all(|v| v.is_finite()).then_some(values)
}
