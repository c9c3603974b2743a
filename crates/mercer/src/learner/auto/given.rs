//! Kernels for what curves cannot take in: text, rare categories, and very many columns.

use std::collections::HashSet;

use crate::data::Place;
use crate::planning::string_kernel;
use crate::solver::metric::Axis;
use crate::{Column, Kernel, Result, Samples};

/// The terms whose factor alone is learned. `has_more` says whether a column that varies has no axis.
pub(super) fn kernels(samples: &Samples, axes: &[Axis], has_more: bool) -> Result<Vec<Kernel>> {
    let width = samples.numbers().columns();
    let places: Vec<(usize, Place)> = match samples.fields() {
        Some(fields) => fields.iter().map(|field| field.place.clone()).enumerate().collect(),
        None => (0..samples.blocks().len()).map(|at| (width + at, Place::Block(at))).collect(),
    };
    let with_axis: HashSet<usize> = axes.iter().map(|axis| axis.column).collect();
    let (mut kernels, mut in_categories) = (Vec::new(), 0);
    for (position, place) in places {
        let kernel = match place {
            Place::Block(at) => match samples.blocks()[at].get() {
                Some(text) => string_kernel(text),
                None => samples.blocks()[at].kind().usual_kernel.parse()?,
            },
            // Rows of one category then share an effect, which few rows shrink towards 0.
            Place::Numbers(span)
                if has_more && span.len() > 2 && !span.clone().all(|j| with_axis.contains(&j)) =>
            {
                in_categories += span.filter(|column| !with_axis.contains(column)).count();
                Kernel::linear()
            }
            Place::Numbers(_) => continue,
        };
        // A lone block is found without its position, and so among any other layout of the columns.
        let is_lone = samples.blocks().len() == 1 && kernel != Kernel::linear();
        kernels.push(if is_lone { kernel } else { kernel.on([Column::Position(position)]) });
    }
    // Many weak columns, as in images or counts of words, can add up where none stands out.
    if has_more && width - in_categories - axes.len() > axes.len() / 4 {
        kernels.push(Kernel::default());
    }
    kernels.into_iter().map(|kernel| kernel.resolve_term(samples)).collect()
}
