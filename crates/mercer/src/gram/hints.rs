//! What a Gram matrix says about itself, so that its users can choose how to work with it.

use mercer_simd::Isa;

/// From this many cycles on, computing a value twice costs more than caching it once.
const EXPENSIVE: f64 = 3.0;

/// Facts that bear on speed alone. There are no defaults, so a Gram matrix that wraps another has
/// to say what becomes of each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hints<'a> {
    /// The instruction set that computes the values, and that work on them should use too.
    pub(crate) isa: Isa,
    /// About how many processor cycles one value takes.
    pub(crate) cost: f64,
    /// Whether the rows that it computes are kept, so that a solver need not keep them.
    pub(crate) keeps_rows: bool,
    /// Whether sums over many rows go through feature space, so quickly that no cache would gain.
    pub(crate) sums_quickly: bool,
    /// Whether [`Precision::Single`](super::Precision::Single) makes new rows any quicker.
    pub(crate) gains_from_single: bool,
    /// Each sample's place in an order that keeps near ones together, if the kernel is so narrow
    /// that far ones hardly interact.
    pub(crate) ranks: Option<&'a [u32]>,
}

impl Hints<'_> {
    /// The hints of values that are computed one by one in f64, from no other Gram matrix.
    pub(super) fn plain(isa: Isa, cost: f64) -> Self {
        Self {
            isa,
            cost,
            keeps_rows: false,
            sums_quickly: false,
            gains_from_single: false,
            ranks: None,
        }
    }

    /// Whether computing a value twice costs more than caching it once.
    pub(crate) fn is_expensive(self) -> bool {
        self.cost >= EXPENSIVE
    }
}
