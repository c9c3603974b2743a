//! Kernels for what curves cannot take in: text, rare categories, and very many columns.

use super::columns::UsedColumn;
use crate::data::Place;
use crate::kernel::Node;
use crate::planning::block_kernel;
use crate::{Column, Kernel, Result, Samples};

/// The terms whose factor alone is learned, beside those on so many `axes`. `has_more` says whether
/// a column that varies has no axis.
pub(super) fn kernels(
    samples: &Samples,
    used: &[UsedColumn],
    (axes, has_more): (usize, bool),
) -> Result<Vec<Kernel>> {
    let mut kernels = Vec::new();
    for column in used {
        let own = [Column::Position(column.position)];
        match column.place {
            // A lone block is found without its position, and so among any layout of the columns.
            Place::Block(at) if samples.blocks().len() == 1 => {
                kernels.extend(of_block(samples, at)?)
            }
            Place::Block(at) => {
                kernels.extend(of_block(samples, at)?.into_iter().map(|term| term.on(own.clone())));
            }
            // Rows of one category then share an effect, which few rows shrink towards 0.
            Place::Numbers(_) if column.rare_categories > 0 => {
                kernels.push(Kernel::linear().on(own));
            }
            Place::Numbers(_) => {}
        }
    }
    // Many weak columns, as in images or counts of words, can add up where none stands out.
    let in_categories: usize = used.iter().map(|column| column.rare_categories).sum();
    if has_more && samples.numbers().columns() - in_categories - axes > axes / 4 {
        kernels.push(Kernel::default());
    }
    kernels.into_iter().map(|kernel| kernel.resolve_term(samples)).collect()
}

fn of_block(samples: &Samples, at: usize) -> Result<Vec<Kernel>> {
    let usual = block_kernel(&*samples.blocks()[at])?;
    // Some properties are nearly sums over atoms, and others turn on larger groups.
    Ok(match usual.any(&Node::reads_molecules) {
        true => (0..=2).map(Kernel::molecule).collect(),
        false => vec![usual],
    })
}
