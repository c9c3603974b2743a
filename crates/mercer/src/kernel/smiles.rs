//! Which columns a kernel reads as molecules, and which of their cells are not valid SMILES.

use super::{Kernel, Node, Projection};
use crate::data::{Molecule, all_rows};
use crate::{Error, Result, Samples, Strings, cancel};

/// A cell that a kernel reads as a molecule, and that holds none.
#[derive(Clone, Debug)]
pub(crate) struct InvalidSmiles {
    /// Counted from 0.
    pub(crate) row: usize,
    /// As in `, column "smiles": "C(" is not valid SMILES: …`, to follow the place of the row.
    pub(crate) problem: String,
}

impl Kernel {
    /// The rows of `x`, counted from 0, that a [`Kernel::molecule`] in this kernel would refuse.
    pub fn invalid_smiles(&self, x: impl Into<Samples>) -> Result<Vec<usize>> {
        Ok(self.invalid_cells(&x.into())?.into_iter().map(|cell| cell.row).collect())
    }

    /// What it takes its columns of text for, in the words of a summary.
    #[doc(hidden)]
    pub fn texts_are_read_as(&self) -> &'static str {
        let reads_strings = self.any(&|node| node.reads_text() && !node.reads_molecules());
        match (reads_strings, self.any(&Node::reads_molecules)) {
            (_, false) => "strings",
            (false, true) => "molecules",
            (true, true) => "strings or molecules",
        }
    }

    /// The first such cell in each of those rows.
    pub(crate) fn invalid_cells(&self, samples: &Samples) -> Result<Vec<InvalidSmiles>> {
        let (blocks, mut invalid) = (self.molecule_blocks(samples)?, Vec::new());
        for row in (0..samples.rows()).take_while(|_| !blocks.is_empty()) {
            cancel::check()?;
            invalid.extend(InvalidSmiles::in_row(samples, &blocks, row));
        }
        Ok(invalid)
    }

    pub(super) fn require_valid_smiles(&self, samples: &Samples) -> Result<()> {
        match &self.molecule_blocks(samples)?[..] {
            [] => Ok(()),
            blocks => require_molecules(samples, blocks, &all_rows(samples.rows())),
        }
    }

    /// The positions, among the blocks of `samples`, of those that are read as molecules.
    pub(crate) fn molecule_blocks(&self, samples: &Samples) -> Result<Vec<usize>> {
        let blocks = samples.blocks();
        Ok(match &self.0 {
            _ if !self.any(&Node::reads_molecules) => Vec::new(),
            Node::Leaf(_) => {
                let texts = (0..blocks.len()).filter(|&at| blocks[at].get::<Strings>().is_some());
                // Among several, the kernel is refused for not saying which.
                texts.filter(|_| samples.texts().len() == 1).collect()
            }
            Node::On(inner, columns) => {
                let projection = Projection::new(columns, samples)?;
                let chosen = inner.molecule_blocks(&projection.apply(samples, &[]))?;
                chosen.into_iter().map(|at| projection.blocks[at]).collect()
            }
            _ => {
                let each = self.children().iter().map(|part| part.molecule_blocks(samples));
                let mut all = each.collect::<Result<Vec<_>>>()?.concat();
                all.sort_unstable();
                all.dedup();
                all
            }
        })
    }
}

impl InvalidSmiles {
    fn in_row(samples: &Samples, blocks: &[usize], row: usize) -> Option<Self> {
        blocks.iter().find_map(|&block| {
            let cell = samples.blocks()[block].get::<Strings>()?.row(row);
            let problem = Molecule::parse(cell).err()?;
            let problem = match samples.block_name(block) {
                Some(name) => format!(", column {name:?}: {problem}"),
                None => format!(": {problem}"),
            };
            Some(Self { row, problem })
        })
    }

    fn into_error(self) -> Error {
        let Self { row, problem } = self;
        Error::Data(format!("row {row} (counting from 0){problem}; correct it or drop the row"))
    }
}

/// Refuses the first of `rows` that holds no molecule in one of `blocks`.
pub(crate) fn require_molecules(samples: &Samples, blocks: &[usize], rows: &[u32]) -> Result<()> {
    rows.iter().take_while(|_| !blocks.is_empty()).try_for_each(|&row| {
        let invalid = InvalidSmiles::in_row(samples, blocks, row as usize);
        invalid.map_or_else(cancel::check, |invalid| Err(invalid.into_error()))
    })
}

pub(crate) fn molecule_in(cells: &Strings, row: usize) -> Result<Molecule> {
    let refuse = |problem| InvalidSmiles { row, problem: format!(": {problem}") }.into_error();
    Molecule::parse(cells.row(row)).map_err(refuse)
}
