//! A piece of a block that is small enough to stay in the first-level cache.

use std::ops::Range;

/// The values of some queries against some of a bucket's rows.
pub(super) struct Strip<'a, T> {
    pub(super) queries: &'a [u32],
    /// The bucket's rows, which may run into its padding.
    pub(super) span: Range<usize>,
    pub(super) values: &'a mut [T],
}
