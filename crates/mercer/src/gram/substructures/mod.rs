//! Kernels on graphs and molecules, which count their parts and compare the counts.
//!
//! Each part that a sample has becomes a column of a sparse matrix, and the kernels on numbers do
//! the rest. A part that only a new row has gets a column beyond those, so that it counts in that
//! row's value with itself and in no other.
//!
//! min(a, b) is the number of t ≥ 1 with both a ≥ t and b ≥ t. So for molecules each occurrence of a
//! part has a column of its own, which holds 1, and `minmax` is Tanimoto's kernel on those bits.

mod dictionary;
mod paths;
mod shares;
mod subtrees;

use std::sync::Arc;

use hashbrown::HashMap;
use mercer_simd::{Function, Isa, Measure};

use self::dictionary::{Dictionary, Numbering, REMEDY, Tag};
use super::Gram;
use super::composite::Mapped;
use super::tanimoto::Tanimoto;
use super::vector::VectorGram;
use crate::data::{Block, Molecule};
use crate::kernel::{Substructure, molecule_in};
use crate::parallel::*;
use crate::sorting::sort_entries;
use crate::{Error, Graph, Graphs, Matrix, Result, Samples, Strings, memory};

/// How many entries are added to the counts between two checks of the memory.
const ENTRIES_BETWEEN_CHECKS: usize = 1 << 22;

/// The parts of some samples, and how often each sample has them.
pub(crate) struct Substructures {
    kind: Substructure,
    dictionary: Dictionary,
    counts: Matrix,
}

impl Substructures {
    pub(crate) fn new(kind: Substructure, samples: &Samples) -> Result<Self> {
        let nothing = Dictionary::default();
        let mut numbering = Numbering::after(&nothing);
        let (mut offsets, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        let mut next_check = ENTRIES_BETWEEN_CHECKS;
        for row in 0..samples.rows() {
            entries.extend(entries_of(kind, samples, row, &mut numbering)?);
            offsets.push(entries.0.len());
            if entries.0.len() >= next_check {
                next_check = entries.0.len() + ENTRIES_BETWEEN_CHECKS;
                let bytes = 12.0 * entries.0.len() as f64;
                memory::reserve(bytes, "counting the parts of the graphs", REMEDY)?;
            }
        }
        let dictionary = numbering.into_new();
        // A matrix of numbers needs a column, and graphs need not have any part.
        let counts = Matrix::sparse(dictionary.len().max(1), offsets, entries.0, entries.1)?;
        Ok(Self { kind, dictionary, counts })
    }

    pub(super) fn into_gram(self, isa: Isa) -> Result<Arc<dyn Gram>> {
        let Self { kind, dictionary, counts } = self;
        let inner: Arc<dyn Gram> = match kind {
            Substructure::Atoms { .. } => Arc::new(Tanimoto::new(isa, Measure::Dot, &counts)?),
            _ => Arc::new(VectorGram::new(isa, (Measure::Dot, Function::Identity), &counts)),
        };
        let width = counts.columns();
        Ok(Arc::new(Mapped::new(inner, move |new, rows| {
            let count = |&row: &u32| {
                entries_of(kind, new, row as usize, &mut Numbering::after(&dictionary))
            };
            // Gathered first, so that which error is reported does not depend on the threads.
            let rows: Vec<_> = rows.par_iter().map(count).collect();
            let rows = rows.into_iter().collect::<Result<Vec<_>>>()?;
            let ends = rows.iter().filter_map(|row| Some(row.last()?.0 as usize + 1));
            Ok(Matrix::from_entries(ends.fold(width, usize::max), rows).into())
        })))
    }
}

/// One row of the matrix of counts.
fn entries_of(
    kind: Substructure,
    samples: &Samples,
    row: usize,
    numbering: &mut Numbering,
) -> Result<Vec<(u32, f64)>> {
    let mut counts = HashMap::<u32, f64>::with_capacity(100);
    for_each_part(kind, samples, row, numbering, |part, _| {
        *counts.entry(part).or_default() += 1.0
    })?;
    let mut entries = Vec::from_iter(counts);
    sort_entries(&mut entries);
    if matches!(kind, Substructure::Atoms { .. }) {
        numbering.check_room(entries.iter().map(|entry| entry.1 as usize).sum())?;
        for at in 0..entries.len() {
            let (part, count) = (entries[at].0, std::mem::replace(&mut entries[at].1, 1.0));
            let repeat = |nth| (numbering.number(&[Tag::Repeat as u32, part, nth]), 1.0);
            entries.extend((1..count as u32).map(repeat));
        }
        sort_entries(&mut entries);
    }
    Ok(entries)
}

/// Calls `visit` with each occurrence of a part, and the two ends of a path or twice the root of a
/// subtree. Returns the number of nodes.
fn for_each_part(
    kind: Substructure,
    samples: &Samples,
    row: usize,
    numbering: &mut Numbering,
    visit: impl FnMut(u32, [usize; 2]),
) -> Result<usize> {
    let graph = || Ok::<_, Error>(only::<Graphs>(samples)?.row(row));
    match kind {
        Substructure::Subtrees { depth } => {
            let (graph, labels) = (graph()?, node_labels(graph()?, numbering)?);
            subtrees::for_each_subtree(graph.adjacency(), labels, depth, numbering, visit)?;
            Ok(graph.labels().rows())
        }
        Substructure::Paths => {
            let labels = node_labels(graph()?, numbering)?;
            paths::for_each_path(graph()?, &labels, numbering, visit)?;
            Ok(labels.len())
        }
        Substructure::Atoms { radius } => {
            let molecule = molecule_in(only::<Strings>(samples)?, row)?;
            let labels = atom_labels(&molecule, numbering)?;
            subtrees::for_each_subtree(&molecule.bonds, labels, radius, numbering, visit)?;
            Ok(molecule.atoms.len())
        }
    }
}

/// The one column of its type, which a resolved kernel is sure to find.
fn only<B: Block>(samples: &Samples) -> Result<&B> {
    let found = samples.blocks().iter().find_map(|block| block.get());
    found.ok_or_else(|| Error::Kernel("the rows lack the column that the kernel compares".into()))
}

fn node_labels(graph: &Graph, numbering: &mut Numbering) -> Result<Vec<u32>> {
    numbering.check_room(graph.labels().rows())?;
    let mut key = vec![Tag::Label as u32];
    let number = |label: &str| {
        key.truncate(1);
        key.extend(label.bytes().map(u32::from));
        numbering.number(&key)
    };
    Ok(graph.labels().iter().map(number).collect())
}

fn atom_labels(molecule: &Molecule, numbering: &mut Numbering) -> Result<Vec<u32>> {
    numbering.check_room(molecule.atoms.len())?;
    let labels = molecule.atoms.iter().enumerate().map(|(at, atom)| {
        numbering.number(&[
            Tag::Atom as u32,
            atom.element.into(),
            molecule.bonds.neighbours(at).len() as u32,
            atom.hydrogens as u32,
            atom.charge as u32,
            atom.in_ring.into(),
        ])
    });
    Ok(labels.collect())
}
