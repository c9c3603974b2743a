//! The user's columns that a learned kernel reads.

use std::collections::BTreeSet;

use crate::Samples;
use crate::data::Place;
use crate::solver::kernel_learning::Axis;

pub(super) struct UsedColumn {
    /// Among the fields, or else among all the numbers and then the blocks.
    pub(super) position: usize,
    pub(super) place: Place,
    /// How many of its indicators have no axis, if it is a column of categories.
    pub(super) rare_categories: usize,
}

/// Every block, and every column that has one of `axes` or rare categories. `has_more` says whether
/// any column that varies has no axis.
pub(super) fn used(samples: &Samples, axes: &[Axis], has_more: bool) -> Vec<UsedColumn> {
    let with_axis: BTreeSet<usize> = axes.iter().map(|axis| axis.column).collect();
    let places: Vec<(usize, Place)> = match samples.fields() {
        Some(fields) => fields.iter().map(|field| field.place.clone()).enumerate().collect(),
        None => {
            let width = samples.numbers().columns();
            let blocks = (0..samples.blocks().len()).map(|at| (width + at, Place::Block(at)));
            with_axis.iter().map(|&j| (j, Place::Numbers(j..j + 1))).chain(blocks).collect()
        }
    };
    let if_used = |(position, place): (usize, Place)| {
        let Place::Numbers(span) = &place else {
            return Some(UsedColumn { position, place, rare_categories: 0 });
        };
        let axes = with_axis.range(span.clone()).count();
        // Of two categories, either indicator says all that the other does.
        let may_be_rare = has_more && span.len() > 2 && samples.holds_categories(position);
        let rare_categories = if may_be_rare { span.len() - axes } else { 0 };
        (axes + rare_categories > 0).then_some(UsedColumn { position, place, rare_categories })
    };
    places.into_iter().filter_map(if_used).collect()
}
