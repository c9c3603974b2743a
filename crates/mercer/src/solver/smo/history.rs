//! What the rules for stopping remember from one round to the next.

#[derive(Default)]
pub(super) struct Watch {
    /// Whether the last round moved nothing.
    pub(super) stuck: bool,
    /// Whether an earlier one did. No rows leave after that, so the next such round is the last.
    pub(super) was_stuck: bool,
    /// The iteration at which the violation came under the tolerance.
    pub(super) acceptable_since: Option<u64>,
    pub(super) worst_violation: f64,
    pub(super) fraction: f64,
}

impl Watch {
    /// Starts afresh, after a change that may let the solver go on.
    pub(super) fn forgive(&mut self) {
        (self.stuck, self.was_stuck) = (false, false);
    }
}

/// What is known of the size of a problem's values.
pub(super) struct Unit {
    /// What the tolerance is multiplied by.
    pub(super) value: f64,
    /// The same, before rounding errors are allowed for. It only ever falls.
    pub(super) wanted: f64,
    /// The variance in feature space of the rows, once it was needed.
    pub(super) variance: Option<f64>,
}

impl Unit {
    pub(super) fn new(at_most: f64) -> Self {
        Self { value: at_most, wanted: at_most, variance: None }
    }
}

#[derive(Default)]
pub(super) struct Refinement {
    /// What is taken off the tolerance to allow for errors in the residuals.
    pub(super) allowance: f64,
    /// Each row's scale.
    pub(super) scales: Vec<f64>,
    /// How far off each row's residual may be.
    pub(super) errors: Vec<f64>,
    /// Each row's coefficient at the last check.
    pub(super) coefficients: Vec<f64>,
    /// The rows that every check recomputes, so that they show the errors made since the last.
    pub(super) probes: Vec<u32>,
    pub(super) checks: u32,
}
