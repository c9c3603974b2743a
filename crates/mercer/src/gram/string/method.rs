//! What each family of string kernels provides. It sees one strand at a time.

use crate::Result;

/// The most weights that a model in primal form may hold: 256 MB of them.
pub(super) const MOST_WEIGHTS: f64 = (1 << 25) as f64;

/// A string's letters, and its row if it is one of the samples as they stand.
#[derive(Clone, Copy)]
pub(super) struct Strand<'a> {
    pub(super) letters: &'a [u32],
    pub(super) own: Option<u32>,
}

/// The samples, and their coefficients, that make up one expansion Σ cⱼ k(xⱼ, ·).
pub(super) type Terms = Vec<(u32, f64)>;

/// The algorithm of one family, bound to the samples.
///
/// Once the job is cancelled, what cannot fail may skip its work. The caller then drops the result.
pub(super) trait Method: Send + Sync {
    /// About how many processor cycles one value takes.
    fn cost(&self) -> f64;

    /// Turns this method's values into the kernel's.
    fn factor(&self) -> f64 {
        1.0
    }

    /// Refuses a string that the kernel cannot take.
    fn check(&self, _row: u32, _letters: &[u32]) -> Result<()> {
        Ok(())
    }

    /// The value of `x` with `other`, or else with itself.
    fn between(&self, x: Strand, other: Option<&[u32]>) -> f64;

    /// Prepares the given samples to be the columns of a block.
    fn pack(&self, columns: &[u32]) -> Result<Box<dyn Packed>>;

    /// About how many cycles it takes to make the primal form of `functions` expansions of `terms`
    /// terms in all, and then to evaluate one row. `None` if they have no such form.
    fn primal_cost(&self, _functions: usize, _terms: usize) -> Option<(f64, f64)> {
        None
    }

    /// The expansions as weights in feature space, where [`Method::primal_cost`] allows it.
    fn primal(&self, _functions: &[Terms]) -> Option<Box<dyn Weights>> {
        None
    }
}

pub(super) trait Packed: Send + Sync {
    /// Adds the value of `row` with each column to `out`. What it adds for a column that is not
    /// `wanted` is arbitrary.
    fn add_row(&self, row: Strand, wanted: &dyn Fn(usize) -> bool, out: &mut [f64]);
}

pub(super) trait Weights: Send + Sync {
    /// Adds the value of each expansion at `row` to `out`.
    fn add_values(&self, row: Strand, out: &mut [f64]);
}
