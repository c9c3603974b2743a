//! Preconditioned conjugate gradients, on all right-hand sides in step.

use super::{Solved, System};
use crate::Result;
use crate::gram::Precision;
use crate::solver::Status;
use crate::solver::vectors::{add_scaled, dot};
use crate::solver::watch::{Limits, Watch};

/// By what share of their geometric mean the two products pᵀA q and qᵀA p may differ. The method
/// still converges on a matrix that is as unsymmetric as that, such as one rounded to f32.
const ASYMMETRY: f64 = 1e-3;

/// Solves A u = v for each of `sides`, until every residual is at most `tol` times its side.
///
/// `None` if a kernel that is not known to be valid proves to make A indefinite or unsymmetric.
pub(super) fn solve(
    system: &System,
    sides: &[f64],
    precondition: &dyn Fn(&mut [f64]),
    limits: Limits,
) -> Result<Option<Solved>> {
    let n = system.size();
    let columns = system.gram.columns(system.rows, Precision::Double)?;
    let norms: Vec<f64> = sides.chunks(n).map(|v| dot(v, v).max(f64::MIN_POSITIVE)).collect();
    let worst = |residuals: &[f64]| system.worst_residual(residuals, sides);
    let (mut solved, mut residuals) = (vec![0.0; sides.len()], sides.to_vec());
    let (mut searches, mut sizes) = (vec![0.0; sides.len()], vec![0.0; norms.len()]);
    let mut images = vec![0.0; sides.len()];
    let (mut watch, mut objective) = (Watch::new(system.context, limits, 20), 0.0);
    let status = loop {
        if let Some(status) = watch.verdict(worst(&residuals), objective)? {
            break status;
        }
        let mut guesses = residuals.clone();
        precondition(&mut guesses);
        for (k, size) in sizes.iter_mut().enumerate() {
            let span = k * n..(k + 1) * n;
            let next_size = dot(&residuals[span.clone()], &guesses[span.clone()]);
            if *size > 0.0 {
                add_scaled(&mut guesses[span.clone()], next_size / *size, &searches[span]);
            }
            *size = next_size;
        }
        let Some(next_images) = system.context.in_time(system.times(columns.as_ref(), &guesses))?
        else {
            break Status::TimeLimit;
        };
        if !system.is_valid && !looks_definite(n, (&searches, &images), (&guesses, &next_images)) {
            return Ok(None);
        }
        (searches, images) = (guesses, next_images);
        for (k, size) in sizes.iter().enumerate() {
            let span = k * n..(k + 1) * n;
            // No step where the side is solved, or rounding makes A seem indefinite.
            let curvature = dot(&searches[span.clone()], &images[span.clone()]);
            let step = if curvature <= 0.0 { 0.0 } else { size / curvature };
            add_scaled(&mut solved[span.clone()], step, &searches[span.clone()]);
            add_scaled(&mut residuals[span.clone()], -step, &images[span]);
            objective -= 0.5 * step * size / norms[k];
        }
    };
    let mut report = watch.report(status);
    // The residuals were updated, not computed, and drift once they near the rounding in A u.
    let drift = solved.chunks(n).zip(&norms).map(|(u, norm)| (dot(u, u) / norm).sqrt());
    let may_be_off =
        !system.is_valid || 1e-15 * system.trace * drift.fold(0.0, f64::max) > limits.tol;
    if status == Status::Converged && may_be_off {
        let residuals =
            system.context.in_time(system.residuals(columns.as_ref(), &solved, sides))?;
        report.violation = residuals.as_deref().map(worst);
        report.status = match report.violation {
            None => Status::TimeLimit,
            Some(violation) if violation > limits.tol => Status::Stalled,
            Some(_) => status,
        };
    }
    Ok(Some(Solved { vectors: solved, report }))
}

/// Whether A is symmetric and positive definite along the last two directions of each side. Each
/// pair holds the directions, and then their products with A.
fn looks_definite(n: usize, before: (&[f64], &[f64]), now: (&[f64], &[f64])) -> bool {
    (0..now.0.len()).step_by(n).all(|start| {
        let [p, ap, q, aq] = [before.0, before.1, now.0, now.1].map(|all| &all[start..start + n]);
        let allowed = ASYMMETRY * dot(p, ap).sqrt() * dot(q, aq).sqrt();
        dot(q, q) == 0.0 || (dot(q, aq) > 0.0 && (dot(p, aq) - dot(q, ap)).abs() <= allowed)
    })
}
