//! The rows that are still in play, and those that have been set aside.

use std::sync::Arc;

use crate::data::all_rows;
use crate::gram::{Columns, Gram};
use crate::parallel::*;

/// The near rows are restored whenever the violation has fallen by this factor.
const PROGRESS_TO_RESTORE: f64 = 8.0;
/// A pass over fewer rows than this is over before another thread wakes.
pub(super) const ROWS_PER_TASK: usize = 2048;

/// The rows whose residuals are kept up to date.
pub(super) struct Active {
    pub(super) positions: Vec<u32>,
    /// The active rows as columns, packed when first needed.
    pub(super) packed: Option<Box<dyn Columns>>,
    /// A cache of rows against the rows that were active when it was made.
    pub(super) cache: Option<Arc<dyn Gram>>,
    pub(super) departures: Vec<Departure>,
    /// The violation when the first of the near rows left.
    pub(super) violation_then: f64,
}

/// A change of the active rows: those that left, if any, and what moved until the next change.
pub(super) struct Departure {
    /// Rows that may well be needed again, and rows that are only looked at in the end.
    pub(super) near: Vec<u32>,
    pub(super) far: Vec<u32>,
    /// The coefficients, as they were then, of the rows that stayed. Only the latest departure has
    /// them all, and the others have those that changed before the next.
    pub(super) coefficients: Vec<(u32, f64)>,
}

impl Active {
    pub(super) fn everything(rows: usize) -> Self {
        Self {
            positions: all_rows(rows),
            packed: None,
            cache: None,
            departures: Vec::new(),
            violation_then: 0.0,
        }
    }

    pub(super) fn positions(&self) -> &[u32] {
        &self.positions
    }

    /// The results of `pass` on one run of the positions after another, made on all threads.
    pub(super) fn map_runs<R: Send>(&self, pass: impl Fn(&[u32]) -> R + Sync) -> Vec<R> {
        if self.positions.len() < 2 * ROWS_PER_TASK {
            return vec![pass(&self.positions)];
        }
        self.positions.par_chunks(ROWS_PER_TASK).map(&pass).collect()
    }

    pub(super) fn is_everything(&self) -> bool {
        self.departures.is_empty()
    }

    pub(super) fn lacks_near_rows(&self) -> bool {
        self.departures.iter().any(|departure| !departure.near.is_empty())
    }

    pub(super) fn has_cache(&self) -> bool {
        self.cache.is_some()
    }

    /// Whether the solution has moved so far on that some rows may be sorry they left.
    pub(super) fn is_outdated(&self, violation: f64) -> bool {
        self.lacks_near_rows() && violation * PROGRESS_TO_RESTORE < self.violation_then
    }
}
