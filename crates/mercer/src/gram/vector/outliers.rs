//! Keeps a few far rows from taking the short cut through dot products away from all the others.
//!
//! ‖x‖² + ‖z‖² − 2⟨x, z⟩ cancels only if both rows are far from the centre and near each other.
//! Standardised columns with long tails have a few such pairs, and those are computed again.

use std::ops::Range;

use mercer_simd::{Measure, Real};

use super::Formula;
use super::pairwise::merged;
use super::strip::Strip;
use crate::{Matrix, Row};

/// One row in this many may be an outlier. Were they all near each other, their pairs would then
/// take a small share of the time.
const ROWS_PER_OUTLIER: usize = 16;
/// An RBF value under e to the minus this power is negligible, however wrong its digits are.
const VANISHING_EXPONENT: f64 = 45.0;
/// A distance through dot products is off by less than this share of the rows' squared lengths.
const CANCELLATION: f64 = 1e-3;

/// The rows of a bucket that are too far from the centre for the short cut.
#[derive(Default)]
pub(super) struct Outliers {
    members: Vec<Outlier>,
    /// The squared length beyond which a row is an outlier.
    bar: f64,
    /// The squared distance beyond which kernel values vanish.
    reach: f64,
}

struct Outlier {
    /// In the bucket.
    place: usize,
    /// In the matrix.
    row: u32,
    length2: f64,
}

impl Outliers {
    /// The largest of `lengths2` that is within `bar`, if there is a bar and few are beyond it.
    pub(super) fn inner_radius2(lengths2: &[f64], bar: Option<f64>) -> Option<f64> {
        let bar = bar?;
        let inner = || lengths2.iter().copied().filter(|&length2| length2 <= bar);
        let are_few = (lengths2.len() - inner().count()) * ROWS_PER_OUTLIER <= lengths2.len();
        let are_tame = lengths2.iter().all(|&length2| Formula::is_tame(length2));
        (are_few && are_tame).then(|| inner().fold(0.0, f64::max))
    }

    /// Those of `rows`, given with their squared lengths from the centre, that are beyond `bar`.
    pub(super) fn new(
        formula: Formula,
        rows: impl Iterator<Item = (u32, f64)>,
        bar: Option<f64>,
    ) -> Self {
        let Some((bar, gamma)) = bar.zip(formula.rbf_gamma()) else { return Self::default() };
        let all = rows.enumerate().map(|(place, (row, length2))| Outlier { place, row, length2 });
        let members = all.filter(|member| member.length2 > bar).collect();
        Self { members, bar, reach: VANISHING_EXPONENT / gamma }
    }

    /// Corrects a strip of squared distances from the bucket's rows, which are rows of `x`.
    /// `length2` takes a place in the strip, and `row` the query that is there.
    pub(super) fn mend<'a, T: Real>(
        &self,
        x: &Matrix,
        Strip { queries, span, values }: &mut Strip<T>,
        length2: impl Fn(usize) -> f64,
        row: impl Fn(usize) -> Row<'a>,
    ) {
        if self.members.is_empty() {
            return;
        }
        for (place, distances) in values.chunks_mut(span.len()).enumerate() {
            if length2(place) > self.bar {
                self.mend_row(x, (row(queries[place] as usize), length2(place)), span, distances);
            }
        }
    }

    fn mend_row<T: Real>(
        &self,
        x: &Matrix,
        (query, length2): (Row, f64),
        span: &Range<usize>,
        distances: &mut [T],
    ) {
        let mut entries = None;
        for member in self.members.iter().filter(|member| span.contains(&member.place)) {
            let distance = &mut distances[member.place - span.start];
            if (*distance).into() < self.reach + CANCELLATION * (length2 + member.length2) {
                let entries = entries.get_or_insert_with(|| query.non_zeros());
                let other = x.row(member.row as usize);
                *distance = T::of(merged(Measure::SquaredDistance, entries, other));
            }
        }
    }
}
