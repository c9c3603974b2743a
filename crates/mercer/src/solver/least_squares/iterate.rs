//! Preconditioned conjugate gradients, on all right-hand sides in step.

use super::System;
use crate::Result;
use crate::gram::Precision;
use crate::solver::vectors::{add_scaled, dot};
use crate::solver::watch::{Limits, Watch};
use crate::solver::{Report, Status};

/// Solves A u = v for each of `sides`, until every residual is at most `tol` times its side.
pub(super) fn solve(
    system: &System,
    sides: &[f64],
    precondition: &dyn Fn(&mut [f64]),
    limits: Limits,
) -> Result<(Vec<f64>, Report)> {
    let n = system.size();
    let columns = system.gram.columns(system.rows, Precision::Double)?;
    let norms: Vec<f64> = sides.chunks(n).map(|v| dot(v, v).max(f64::MIN_POSITIVE)).collect();
    let worst = |residuals: &[f64]| {
        let relative = residuals.chunks(n).zip(&norms).map(|(r, norm)| (dot(r, r) / norm).sqrt());
        relative.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
    };
    let (mut solved, mut residuals) = (vec![0.0; sides.len()], sides.to_vec());
    let (mut searches, mut sizes) = (vec![0.0; sides.len()], vec![0.0; norms.len()]);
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
        searches = guesses;
        let images = system.times(columns.as_ref(), &searches)?;
        for (k, size) in sizes.iter().enumerate() {
            let span = k * n..(k + 1) * n;
            // No step where the side is solved, or an invalid kernel makes A indefinite.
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
    if status == Status::Converged && 1e-15 * system.trace * drift.fold(0.0, f64::max) > limits.tol
    {
        let mut residuals = system.times(columns.as_ref(), &solved)?;
        add_scaled(&mut residuals, -1.0, sides);
        report.violation = Some(worst(&residuals));
        if worst(&residuals) > limits.tol {
            report.status = Status::Stalled;
        }
    }
    Ok((solved, report))
}
