//! The least-squares answer of least norm, for a matrix that is symmetric and singular.

use mercer_linalg::mirror_upper;

use super::{NOT_DEFINITE, Sides, Solution, System};
use crate::Result;
use crate::gram::Precision;
use crate::solver::Report;
use crate::solver::vectors::{add_scaled, dot};
use crate::solver::watch::overflow;

pub(super) fn solve(system: &System, sides: &Sides) -> Result<Solution> {
    let (n, roots) = (system.size(), &system.roots);
    let mut matrix = system.upper_triangle(Precision::Double, false, |v| v)?.unwrap_or_default();
    mirror_upper(&mut matrix, n);
    let size = matrix.chunks(n).map(|row| row.iter().map(|v| v.abs()).sum()).fold(0.0, f64::max);
    // An intercept takes up whatever lies along S 1, so that is projected out of both sides of A.
    let total = dot(roots, roots);
    let means: Vec<f64> = matrix.chunks(n).map(|row| dot(row, roots) / total).collect();
    if sides.intercept {
        let overall = dot(&means, roots) / total;
        for (i, row) in matrix.chunks_mut(n).enumerate() {
            add_scaled(row, -roots[i], &means);
            add_scaled(row, overall * roots[i] - means[i], roots);
        }
    }
    let eigen = system.decompose(matrix)?.ok_or_else(overflow)?;
    let negligible = size * f64::EPSILON * (n as f64).max(16.0);

    let mut solved = vec![0.0; sides.means.len() * n];
    for (u, side) in solved.chunks_mut(n).zip(sides.vectors.chunks(n)) {
        let pairs = eigen.values.iter().zip(eigen.vectors.chunks(n));
        for (value, vector) in pairs.filter(|(value, _)| value.abs() > negligible) {
            add_scaled(u, dot(vector, side) / value, vector);
        }
        if sides.intercept {
            add_scaled(u, -dot(roots, u) / total, roots);
        }
    }
    let shifts: Vec<f64> = solved.chunks(n).map(|u| dot(&means, u)).collect();
    // Projecting out S 1 leaves one eigenvalue of 0.
    let zeros = eigen.values.iter().filter(|value| value.abs() <= negligible).count();
    let notice = if eigen.values[0] < -negligible && zeros <= usize::from(sides.intercept) {
        NOT_DEFINITE
    } else {
        "the kernel matrix is singular, as it is when rows repeat, so the model is the \
         least-squares answer of least norm; raise alpha to make the answer unique"
    };
    let mut solution = sides.solution(system, solved, Report::default(), Some(notice.into()));
    if sides.intercept {
        add_scaled(&mut solution.intercepts, -1.0, &shifts);
    }
    Ok(solution)
}
