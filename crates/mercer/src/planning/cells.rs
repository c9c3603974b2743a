//! What a sample of a column's cells of text looks like.

use crate::{Alphabet, Strings};

/// The cells that are read to tell text from sequences.
const CELLS_SAMPLED: usize = 2000;

pub(super) fn sampled(cells: &Strings) -> impl Iterator<Item = &str> + Clone {
    cells.iter().step_by(cells.rows().div_ceil(CELLS_SAMPLED).max(1))
}

pub(super) fn mean_of(cells: &Strings, measure: impl Fn(&str) -> usize) -> f64 {
    sampled(cells).map(measure).sum::<usize>() as f64 / sampled(cells).count().max(1) as f64
}

pub(super) fn mean_length(cells: &Strings) -> f64 {
    mean_of(cells, str::len)
}

pub(super) fn alphabet(cells: &Strings) -> Alphabet {
    let length = mean_length(cells);
    let share = |letters: &[u8]| {
        let known = |byte: &u8| letters.contains(&byte.to_ascii_uppercase());
        mean_of(cells, |cell| cell.bytes().filter(known).count()) / length
    };
    if length >= 6.0 && share(b"ACGTUN-") >= 0.95 {
        Alphabet::Dna
    } else if length >= 8.0 && share(b"ACDEFGHIKLMNPQRSTVWYX-*") >= 0.98 {
        Alphabet::Protein
    } else {
        Alphabet::Text
    }
}
