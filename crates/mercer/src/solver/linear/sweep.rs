//! Coordinate descent: sweeps in random order, which set aside the coordinates that are at rest.

use crate::Result;
use crate::data::all_rows;
use crate::random::Random;
use crate::solver::Report;
use crate::solver::watch::Watch;

/// What happened at one coordinate.
pub(super) enum Visit {
    /// It is held at a bound by more than the threshold, and is likely to stay.
    AtRest,
    /// It was this far from optimal, and moving it lowered the objective by `gain`.
    Moved { violation: f64, gain: f64 },
}

/// Calls `visit(coordinate, threshold)` until no violation is above `scale` · `tol`.
pub(super) fn descend(
    coordinates: usize,
    scale: f64,
    mut watch: Watch,
    mut visit: impl FnMut(usize, f64) -> Visit,
) -> Result<Report> {
    let mut random = Random::new(watch.control.seed());
    let mut active = all_rows(coordinates);
    let (mut threshold, mut violation, mut objective) = (f64::INFINITY, f64::INFINITY, 0.0);
    loop {
        if let Some(status) = watch.verdict(violation / scale, objective)? {
            return Ok(watch.report(status));
        }
        random.shuffle(&mut active);
        let saw_all = active.len() == coordinates;
        let (mut worst, mut kept) = (0.0f64, 0);
        for at in 0..active.len() {
            if at % 4096 == 4095 {
                watch.control.check()?;
            }
            if let Visit::Moved { violation, gain } = visit(active[at] as usize, threshold) {
                (worst, objective) = (worst.max(violation), objective - gain);
                active[kept] = active[at];
                kept += 1;
            }
        }
        active.truncate(kept);
        if saw_all || worst > watch.tol() * scale {
            (violation, threshold) = (worst, worst);
        } else {
            // Only a sweep over all of them can show convergence.
            active = all_rows(coordinates);
        }
    }
}
