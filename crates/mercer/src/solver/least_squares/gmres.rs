//! Restarted GMRES (Saad and Schultz, 1986), which solves A u = v for any A that has an inverse.
//!
//! Each cycle finds the step of least residual among the combinations of r, A r, A² r, …, where r is
//! the residual so far. A cycle is judged by its true residual, never by its own estimate.

use super::{Solved, System};
use crate::Result;
use crate::gram::{Columns, Precision};
use crate::solver::vectors::{add_scaled, dot};
use crate::solver::watch::{Limits, Watch};
use crate::solver::{Report, Status};

/// Short cycles can stagnate on an indefinite matrix, so their vectors may take this many bytes
/// whatever the budget.
const LEAST_BYTES: usize = 64 << 20;
const SHORTEST_CYCLE: usize = 50;
/// The residual can stay level for many steps and then fall, as the spectrum is being found.
const PATIENCE: u32 = 200;
/// A cycle that leaves this share of the residual would only be repeated by the next.
const STAGNANT: f64 = 0.999;
/// A vector with no more than this share outside the earlier ones is rounding error there.
const DEPENDENT: f64 = 1e-14;

/// Improves `solved` until the residual of each of `sides` is at most `tol` times that side.
pub(super) fn solve(
    system: &System,
    sides: &[f64],
    mut solved: Vec<f64>,
    precondition: &dyn Fn(&mut [f64]),
    limits: Limits,
) -> Result<Solved> {
    let n = system.size();
    let columns = system.gram.columns(system.rows, Precision::Double)?;
    let longest = (system.context.memory.max(LEAST_BYTES) / (12 * n)).max(SHORTEST_CYCLE).min(n);
    let gmres = Gmres { system, columns: columns.as_ref(), precondition, limits, longest };
    let Some(residuals) =
        system.context.in_time(system.residuals(gmres.columns, &solved, sides))?
    else {
        return Ok(Solved { vectors: solved, report: Report::of(Status::TimeLimit) });
    };
    let each = solved.chunks_mut(n).zip(sides.chunks(n)).zip(residuals.chunks(n));
    let reports = each.map(|((u, side), residual)| gmres.improve(u, side, residual.to_vec()));
    let report = Report::side_by_side(&reports.collect::<Result<Vec<_>>>()?);
    Ok(Solved { vectors: solved, report })
}

struct Gmres<'a> {
    system: &'a System<'a>,
    columns: &'a dyn Columns,
    precondition: &'a dyn Fn(&mut [f64]),
    limits: Limits,
    /// The most steps in a cycle.
    longest: usize,
}

impl Gmres<'_> {
    fn improve(&self, u: &mut [f64], side: &[f64], mut residual: Vec<f64>) -> Result<Report> {
        let scale = norm(side).max(f64::MIN_POSITIVE);
        let mut watch = Watch::new(self.system.context, self.limits, PATIENCE);
        let mut is_stagnant = false;
        loop {
            let before = norm(&residual);
            let verdict = watch.verdict(before / scale, before / scale)?;
            if let Some(status) = verdict.or(is_stagnant.then_some(Status::Stalled)) {
                return Ok(watch.report(status));
            }
            let mut next = self.cycle(&residual, scale, &mut watch)?;
            add_scaled(&mut next, 1.0, u);
            let left = self.system.residuals(self.columns, &next, side);
            let Some(left) = self.system.context.in_time(left)? else {
                // With no time for the true residual, the cycle's own estimate has to do.
                if norm(&next).is_finite() {
                    u.copy_from_slice(&next);
                }
                return Ok(watch.report(Status::TimeLimit));
            };
            is_stagnant = norm(&left).is_nan() || norm(&left) >= STAGNANT * before;
            if norm(&left) < before {
                u.copy_from_slice(&next);
                residual = left;
            }
        }
    }

    /// The step that takes most off `residual`.
    fn cycle(&self, residual: &[f64], scale: f64, watch: &mut Watch) -> Result<Vec<f64>> {
        let mut space = Krylov::new(residual);
        while let Some(mut vector) = space.newest() {
            (self.precondition)(&mut vector);
            let image = self.system.times(self.columns, &vector);
            let Some(image) = self.system.context.in_time(image)? else { break };
            space.extend(image);
            let left = space.least_residual() / scale;
            if space.triangle.len() >= self.longest || watch.verdict(left, left)?.is_some() {
                break;
            }
        }
        let mut step = space.best_combination(residual.len());
        (self.precondition)(&mut step);
        Ok(step)
    }
}

/// An orthonormal basis, with the least-squares problem over it kept triangular by rotations.
struct Krylov {
    basis: Vec<Vec<f64>>,
    /// The columns of the triangle: one for each vector whose image is known.
    triangle: Vec<Vec<f64>>,
    /// The cosine and sine of each rotation.
    rotations: Vec<(f64, f64)>,
    /// The first residual, rotated. Its last entry is what no combination removes.
    side: Vec<f64>,
}

impl Krylov {
    fn new(residual: &[f64]) -> Self {
        let length = norm(residual);
        let basis = vec![residual.iter().map(|entry| entry / length).collect()];
        Self { basis, triangle: Vec::new(), rotations: Vec::new(), side: vec![length] }
    }

    /// The vector whose image is needed next, if the space can still grow.
    fn newest(&self) -> Option<Vec<f64>> {
        self.basis.get(self.triangle.len()).cloned()
    }

    fn least_residual(&self) -> f64 {
        self.side[self.triangle.len()].abs()
    }

    /// Takes in the image of the newest vector.
    fn extend(&mut self, mut image: Vec<f64>) {
        let (noise, last) = (DEPENDENT * norm(&image), self.triangle.len());
        let mut column = Vec::with_capacity(last + 1);
        for vector in &self.basis {
            let along = dot(vector, &image);
            add_scaled(&mut image, -along, vector);
            column.push(along);
        }
        for (at, &(cos, sin)) in self.rotations.iter().enumerate() {
            let (upper, lower) = (column[at], column[at + 1]);
            (column[at], column[at + 1]) = (cos * upper + sin * lower, cos * lower - sin * upper);
        }
        let outside = norm(&image);
        let pivot = column[last].hypot(outside);
        if pivot.is_nan() || pivot <= noise {
            // A is singular on this space, and the newest vector adds nothing.
            return self.basis.truncate(last);
        }
        let (cos, sin) = (column[last] / pivot, outside / pivot);
        column[last] = pivot;
        self.triangle.push(column);
        self.rotations.push((cos, sin));
        self.side.push(-sin * self.side[last]);
        self.side[last] *= cos;
        if outside > noise {
            self.basis.push(image.iter().map(|entry| entry / outside).collect());
        }
    }

    fn best_combination(mut self, length: usize) -> Vec<f64> {
        let mut sum = vec![0.0; length];
        for (at, (column, vector)) in self.triangle.iter().zip(&self.basis).enumerate().rev() {
            let amount = self.side[at] / column[at];
            add_scaled(&mut self.side[..at], -amount, column);
            add_scaled(&mut sum, amount, vector);
        }
        sum
    }
}

fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}
