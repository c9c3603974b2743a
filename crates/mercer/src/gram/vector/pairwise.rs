//! The measure between two rows, a column at a time, for the pairs on which a short cut cancels.

use std::cmp::Ordering;

use mercer_simd::Measure;

use crate::Row;

/// The measure by its definition, over the columns that either row has.
pub(super) fn merged(measure: Measure, mut x: &[(u32, f64)], z: Row) -> f64 {
    let mut sum = 0.0;
    z.for_each(|column, z| {
        let mut beside = 0.0;
        while let [(first, value), rest @ ..] = x {
            match (*first as usize).cmp(&column) {
                Ordering::Less => sum += measure.term(*value, 0.0),
                Ordering::Equal => beside = *value,
                Ordering::Greater => break,
            }
            x = rest;
        }
        sum += measure.term(beside, z);
    });
    sum + x.iter().map(|entry| measure.term(entry.1, 0.0)).sum::<f64>()
}
