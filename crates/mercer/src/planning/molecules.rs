//! Telling a column of SMILES from names, codes and sequences.

use super::cells::sampled;
use crate::data::{Molecule, Values, loose_key};
use crate::{Strings, TableColumn};

/// The share of its different cells that must be valid for a column to hold molecules.
const LEAST_VALID: f64 = 0.8;
/// Words such as "CONS" can be valid too, but seldom have a ring, a branch or a chain of carbon.
const LEAST_WITH_STRUCTURE: f64 = 0.2;
/// More different molecules than this are not categories, however often they repeat.
const MOST_CATEGORIES: usize = 50;

/// Whether these different cells are SMILES, but for a few slips.
pub(super) fn are_smiles(cells: &Strings) -> bool {
    let filled = || sampled(cells).filter(|cell| !cell.is_empty());
    let valid = Vec::from_iter(filled().filter(|cell| Molecule::parse(cell).is_ok()));
    let with_structure = valid.iter().filter(|cell| has_structure(cell));
    !valid.is_empty()
        && valid.len() as f64 >= LEAST_VALID * filled().count() as f64
        && with_structure.count() as f64 >= LEAST_WITH_STRUCTURE * valid.len() as f64
}

fn has_structure(smiles: &str) -> bool {
    smiles.contains(['(', '[', '=', '#', '1']) || smiles.contains("CC")
}

/// Whether a column holds molecules. A few that often repeat, as solvents do, are categories unless
/// the column's name says otherwise.
pub(super) fn holds_molecules(column: &TableColumn) -> bool {
    let Values::Text { distinct, codes } = column.values() else { return false };
    let is_varied = 2 * distinct.rows() > codes.len() || distinct.rows() > MOST_CATEGORIES;
    let is_named = || loose_key(column.name()).contains("smiles");
    distinct.rows() > 1 && (is_varied || is_named()) && are_smiles(distinct)
}
