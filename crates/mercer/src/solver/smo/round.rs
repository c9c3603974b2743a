//! What the inner level hands back to the outer one.

/// A variable that moved.
pub(super) struct Step {
    pub(super) variable: usize,
    pub(super) group: usize,
    pub(super) from: f64,
    pub(super) to: f64,
    /// As it was before the round.
    pub(super) residual: f64,
}

/// What a round has changed.
pub(super) struct Round {
    pub(super) steps: Vec<Step>,
    /// The change in Kβ at each active row, where the tile held them all.
    pub(super) changes: Option<Vec<f64>>,
    pub(super) iterations: u64,
    pub(super) parts: usize,
    /// The cycles spent on rounds that ran out of steps, since the last Newton step.
    pub(super) slow_cycles: f64,
}
