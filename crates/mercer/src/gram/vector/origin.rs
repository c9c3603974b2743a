//! A point from which most rows differ in few columns. Distances are the same from any origin, and
//! from this one a standardised indicator, or a count that is mostly 0, is sparse again.

use crate::data::Entries;
use crate::parallel::*;
use crate::{Matrix, Row};

const VALUES_PER_TASK: usize = 1 << 16;

/// The columns in which the origin is not 0, in order, with its values there.
#[derive(Clone, Default)]
pub(super) struct Origin(pub(super) Vec<(u32, f64)>);

impl Origin {
    /// Calls `visit(column, difference)` where `row` differs from the origin, from left to right.
    #[inline(always)]
    pub(super) fn for_each_difference(&self, row: Row, mut visit: impl FnMut(usize, f64)) {
        let mut rest = &self.0[..];
        if let Entries::Dense(values) = row.0 {
            // Whole runs between the origin's columns, so that most values meet a single test.
            let mut start = 0;
            for &(column, usual) in rest {
                let (column, end) = (column as usize, values.len().min(column as usize));
                for_each_non_zero(&values[start.min(end)..end], start, &mut visit);
                let difference = values.get(column).unwrap_or(&0.0) - usual;
                if difference != 0.0 {
                    visit(column, difference);
                }
                start = column + 1;
            }
            return for_each_non_zero(&values[start.min(values.len())..], start, &mut visit);
        }
        row.for_each(
            #[inline(always)]
            |column, mut value| {
                while let [(first, usual), later @ ..] = rest
                    && *first as usize <= column
                {
                    if *first as usize == column {
                        value -= usual;
                    } else {
                        visit(*first as usize, -usual);
                    }
                    rest = later;
                }
                if value != 0.0 {
                    visit(column, value);
                }
            },
        );
        rest.iter().for_each(|&(column, value)| visit(column as usize, -value));
    }

    /// The differences of the rows of `x` from the origin, which are a copy only if need be.
    pub(super) fn differences(&self, x: &Matrix) -> Matrix {
        if x.is_sparse() && self.0.is_empty() {
            return x.clone();
        }
        let of_row = |row| {
            let mut entries = Vec::with_capacity(64);
            self.for_each_difference(x.row(row), |column, value| {
                entries.push((column as u32, value))
            });
            entries
        };
        let least = VALUES_PER_TASK / x.columns().clamp(1, 1024);
        let rows: Vec<_> = (0..x.rows()).into_par_iter().with_min_len(least).map(of_row).collect();
        Matrix::from_entries(x.columns(), rows)
    }
}

/// Calls `visit(first + position, value)` for each of `values` that is not 0.
#[inline(always)]
fn for_each_non_zero(values: &[f64], first: usize, visit: &mut impl FnMut(usize, f64)) {
    for (run, first) in values.chunks(64).zip((first..).step_by(64)) {
        // A mask takes no branches, which would be mispredicted at every entry.
        let mut mask =
            run.iter().rev().fold(0u64, |mask, &value| mask << 1 | u64::from(value != 0.0));
        while mask != 0 {
            let at = mask.trailing_zeros() as usize;
            visit(first + at, run[at]);
            mask &= mask - 1;
        }
    }
}
