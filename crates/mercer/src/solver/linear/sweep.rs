//! Coordinate descent: sweeps in random order, which set aside the coordinates that are at rest.

use crate::Result;
use crate::data::all_rows;
use crate::random::Random;
use crate::solver::watch::Watch;
use crate::solver::{Report, Status};

/// A visit may read a million values, or ten.
const VISITS_BETWEEN_CHECKS: usize = 256;

/// What happened at one coordinate.
pub(super) enum Visit {
    /// It is held at a bound by more than the threshold, and is likely to stay.
    AtRest,
    /// It was this far from optimal, and moving it lowered the objective by `gain`.
    Moved { violation: f64, gain: f64 },
}

/// Calls `visit(coordinate, threshold)` until no violation is above `scale` · `tol`.
///
/// An iteration is as many visits as there are coordinates, however few are still in play.
pub(super) fn descend(
    coordinates: usize,
    scale: f64,
    mut watch: Watch,
    mut visit: impl FnMut(usize, f64) -> Visit,
) -> Result<Report> {
    let mut random = Random::new(watch.context.seed());
    let mut active = all_rows(coordinates);
    let (mut threshold, mut violation, mut objective) = (f64::INFINITY, f64::INFINITY, 0.0);
    // The visits since the last iteration began, and since the last sweep over all coordinates.
    let (mut visits, mut partial_visits) = (coordinates, 0);
    loop {
        let sees_all = active.len() == coordinates;
        if visits >= coordinates {
            if let Some(status) = watch.verdict(violation / scale, objective)? {
                return Ok(watch.report(status));
            }
            visits = 0;
        }
        random.shuffle(&mut active);
        visits += active.len();
        partial_visits = if sees_all { 0 } else { partial_visits + active.len() };
        let (mut worst, mut kept) = (0.0f64, 0);
        for at in 0..active.len() {
            if (at + 1).is_multiple_of(VISITS_BETWEEN_CHECKS) && watch.context.is_overdue()? {
                return Ok(watch.report(Status::TimeLimit));
            }
            if let Visit::Moved { violation, gain } = visit(active[at] as usize, threshold) {
                (worst, objective) = (worst.max(violation), objective - gain);
                active[kept] = active[at];
                kept += 1;
            }
        }
        active.truncate(kept);
        // Only a sweep over all of them can show convergence, or that some are at rest no longer.
        let met = worst <= watch.tol() * scale;
        if sees_all || !met {
            (violation, threshold) = (worst, worst);
        }
        if met || partial_visits > 10 * coordinates {
            active = all_rows(coordinates);
        }
    }
}
