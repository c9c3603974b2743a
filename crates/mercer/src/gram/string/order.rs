//! The order in which strings are best packed.

use crate::Samples;
use crate::data::all_rows;
use crate::sorting::Sort;

/// The rows from the shortest to the longest, since a panel takes as long as its longest string.
pub(in crate::gram) fn by_length(samples: &Samples) -> Vec<u32> {
    let mut order = all_rows(samples.rows());
    let length = |&row: &u32| samples.texts().iter().map(move |text| text.row(row as usize).len());
    order.sort_rising(|row| length(row).sum::<usize>());
    order
}
