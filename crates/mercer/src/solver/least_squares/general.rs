//! Solves A u = v where the kernel is not valid, so that A may be indefinite or unsymmetric.

use mercer_linalg::Lu;

use super::{Solved, System, gmres};
use crate::Result;
use crate::solver::watch::Limits;

/// By an LU factorisation. `None` if the budget or the time does not allow one, or A is singular.
pub(super) fn by_factorising(
    system: &System,
    sides: &[f64],
    limits: Limits,
) -> Result<Option<Solved>> {
    if !system.fits(8) {
        return Ok(None);
    }
    let n = system.size();
    let Some(matrix) = system.whole(true)? else { return Ok(None) };
    let sizes: Vec<f64> = matrix.chunks(n).map(largest).collect();
    let factor = Lu::new(matrix, n, &mut system.poll(system.is_timed()));
    system.context.check()?;
    // A pivot that is no larger than its own rounding error stands for a 0.
    let is_sound = |(pivot, size): (f64, &f64)| pivot.abs() > 4e-16 * n as f64 * size;
    let Some(factor) = factor.filter(|factor| factor.pivots().zip(&sizes).all(is_sound)) else {
        return Ok(None);
    };
    let mut solved = sides.to_vec();
    factor.solve(&mut solved);
    gmres::solve(system, sides, solved, &|vectors| factor.solve(vectors), limits).map(Some)
}

/// Whether the two triangles of A differ by at most this share of its largest entry.
pub(super) fn is_symmetric(system: &System, share: f64) -> Result<bool> {
    if system.is_valid {
        return Ok(true);
    }
    let (n, matrix) = (system.size(), system.whole(false)?.unwrap_or_default());
    let allowed = share * largest(&matrix);
    Ok((0..n).all(|i| (0..i).all(|j| (matrix[i * n + j] - matrix[j * n + i]).abs() <= allowed)))
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| value.abs().max(most))
}
