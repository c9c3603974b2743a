//! The kernel that suits a column or a table, where the user names none.

use super::Role;
use super::cells::{alphabet, mean_length, mean_of, sampled};
use super::molecules::are_smiles;
use crate::data::Block;
use crate::{Alphabet, Column, GapWeights, Kernel, Result, Strings, Table};

/// Up to this many letters in all, the gapped and mismatch kernels train in seconds.
const MOST_LETTERS_FOR_GAPPED: usize = 500_000;

/// RBF on the numbers, plus a kernel of its own kind on each other column.
pub(super) fn table_kernel(table: &Table, roles: &[Role]) -> Result<Kernel> {
    let (mut terms, mut numbers) = (Vec::new(), Vec::new());
    for (column, role) in table.columns().iter().zip(roles) {
        let name = Column::Name(column.name().into());
        match role {
            Role::Text => terms.push((string_kernel(&column.categories().0), vec![name])),
            Role::Block(kind) => terms.push((kind.usual_kernel.parse()?, vec![name])),
            Role::LeftOut(_) => {}
            _ => numbers.push(name),
        }
    }
    if !numbers.is_empty() {
        terms.insert(0, (Kernel::default(), numbers));
    }
    if terms.len() == 1 {
        return Ok(terms.remove(0).0);
    }
    let terms = terms.into_iter().map(|(kernel, columns)| kernel.on(columns));
    Ok(terms.reduce(|sum, term| sum + term).unwrap_or_default())
}

/// The kernel for one column of samples that are not numbers.
pub(crate) fn block_kernel(block: &dyn Block) -> Result<Kernel> {
    match block.get() {
        Some(text) => Ok(string_kernel(text)),
        None => block.kind().usual_kernel.parse(),
    }
}

/// A kernel that suits these distinct strings.
fn string_kernel(cells: &Strings) -> Kernel {
    if are_smiles(cells) {
        return Kernel::molecule(2);
    }
    let (alphabet, length) = (alphabet(cells), mean_length(cells));
    let is_small = length * cells.rows() as f64 <= MOST_LETTERS_FOR_GAPPED as f64;
    let kernel = match alphabet {
        Alphabet::Dna | Alphabet::Protein if are_aligned(cells) => {
            Kernel::weighted_degree(3, alphabet)
        }
        Alphabet::Dna if length < 30.0 => Kernel::spectrum_range(1, 4, alphabet),
        Alphabet::Dna if is_small => {
            Kernel::gapped(10, 6, 4, GapWeights::Count, Alphabet::DnaBothStrands)
        }
        Alphabet::Dna => Kernel::spectrum(6, Alphabet::DnaBothStrands),
        Alphabet::Protein if is_small && length >= 30.0 => Kernel::mismatch(5, 1, alphabet),
        Alphabet::Protein => Kernel::spectrum_range(1, 3, alphabet),
        _ if mean_of(cells, |cell| cell.chars().count()) < 20.0 => {
            Kernel::spectrum_range(1, 3, alphabet)
        }
        _ => Kernel::spectrum_range(3, 5, alphabet),
    };
    kernel.normalized()
}

/// Whether sequences seem aligned: they have one length, and at some position a letter is much
/// more common than it is overall.
fn are_aligned(cells: &Strings) -> bool {
    let length = cells.row(0).len();
    if length > 10_000 || cells.iter().any(|cell| cell.len() != length || !cell.is_ascii()) {
        return false;
    }
    let rows = sampled(cells).count() as f64;
    let (mut at_position, mut overall) = (vec![[0.0; 32]; length], [0.0; 32]);
    for cell in sampled(cells) {
        for (shares, byte) in at_position.iter_mut().zip(cell.bytes()) {
            // The low five bits tell letters apart, whatever their case.
            shares[usize::from(byte & 31)] += 1.0 / rows;
            overall[usize::from(byte & 31)] += 1.0 / (rows * length as f64);
        }
    }
    let by_chance = 2.0 / rows.sqrt();
    let stands_out = |shares: &[f64; 32]| {
        shares.iter().zip(overall).any(|(here, anywhere)| here - anywhere > 0.15 + by_chance)
    };
    // The first position does not count, since nearly all proteins begin with M.
    at_position.iter().skip(1).any(stands_out)
}
