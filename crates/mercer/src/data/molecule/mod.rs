//! A molecule from its SMILES, as a graph of heavy atoms that is the same for every spelling.
//!
//! Bond orders are dropped once the hydrogens are counted. So aromatic and Kekulé rings give one
//! graph, and nothing has to perceive aromaticity.

mod elements;
mod smiles;
mod valence;

use std::ops::Range;

use self::elements::HYDROGEN;
use super::Adjacency;
use crate::words::shortened;

/// The most bytes in one SMILES, which is enough for any protein.
const LONGEST_SMILES: usize = 1_000_000;
/// The characters of a SMILES that a message shows.
const SHOWN: usize = 60;

pub(crate) struct Molecule {
    /// In the order in which they are written.
    pub(crate) atoms: Vec<Atom>,
    pub(crate) bonds: Adjacency,
}

pub(crate) struct Atom {
    pub(crate) element: u8,
    pub(crate) hydrogens: i32,
    pub(crate) charge: i32,
    pub(crate) in_ring: bool,
    /// Its bytes in the SMILES.
    pub(crate) span: Range<usize>,
}

/// The byte at which a SMILES goes wrong, and how, as in "character 3 …".
struct Fault(usize, &'static str);

impl Molecule {
    /// The error is a clause that quotes `text` and names the character at fault.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        // ChemAxon's extensions follow a space, between bars, and say nothing that is used here.
        let end = text.find(" |").filter(|_| text.trim_end().ends_with('|'));
        let written = text[..end.unwrap_or(text.len())].trim_end();
        let start = written.len() - written.trim_start().len();
        match written.len() - start {
            0 => return Err("the SMILES is missing".into()),
            1..=LONGEST_SMILES => {}
            _ => return Err(format!("the SMILES is longer than {LONGEST_SMILES} characters")),
        }
        Self::read(text, start..written.len()).map_err(|Fault(at, problem)| {
            let (position, character) = (text[..at].chars().count() + 1, text[at..].chars().next());
            let shown = shortened(text, SHOWN);
            let character = character.unwrap_or_default();
            format!("{shown:?} is not valid SMILES: character {position}, {character:?}, {problem}")
        })
    }

    fn read(text: &str, span: Range<usize>) -> Result<Self, Fault> {
        let written = smiles::parse(text, span)?;
        let both_ways = written.bonds.iter().flat_map(|&(a, b, _)| [(a, b), (b, a)]);
        let bonds = Adjacency::new(written.atoms.len(), both_ways);
        if let Some(atom) = twice_joined(&bonds) {
            let at = written.atoms[atom].span.start;
            return Err(Fault(at, "begins an atom that is joined twice to another"));
        }
        let in_ring = bonds.on_cycles();
        let hydrogens = valence::hydrogens(&written, &bonds, &in_ring)?;
        let atoms = written.atoms.into_iter().zip(hydrogens).zip(in_ring);
        let atoms =
            atoms.map(|((smiles::Atom { element, charge, span, .. }, hydrogens), in_ring)| Atom {
                element,
                hydrogens,
                charge,
                in_ring,
                span,
            });
        let mut molecule = Self { atoms: atoms.collect(), bonds }.without_hydrogen_atoms();
        molecule.cancel_charges();
        Ok(molecule)
    }

    /// Counts each `[H]` with the atom that it is joined to.
    fn without_hydrogen_atoms(mut self) -> Self {
        let is_plain = |at: usize| {
            let Atom { element, hydrogens, charge, .. } = self.atoms[at];
            (element, hydrogens, charge, self.bonds.neighbours(at).len()) == (HYDROGEN, 0, 0, 1)
        };
        // Of the two atoms of H₂, the first stays.
        let owner = |at: usize| {
            let owner = is_plain(at).then(|| self.bonds.neighbours(at)[0] as usize);
            owner.filter(|&owner| owner < at || !is_plain(owner))
        };
        let owners: Vec<_> = (0..self.atoms.len()).map(owner).collect();
        if owners.iter().all(Option::is_none) {
            return self;
        }
        owners.iter().flatten().for_each(|&owner| self.atoms[owner].hydrogens += 1);
        let mut numbers = 0..;
        let places: Vec<Option<u32>> =
            owners.iter().map(|owner| owner.map_or_else(|| numbers.next(), |_| None)).collect();
        let mut bonds = Vec::new();
        for (at, place) in places.iter().enumerate() {
            let others = self.bonds.neighbours(at).iter().map(|&other| places[other as usize]);
            bonds.extend(others.filter_map(|other| place.zip(other)));
        }
        let kept = self.atoms.into_iter().zip(places).filter(|atom| atom.1.is_some());
        let atoms: Vec<_> = kept.map(|atom| atom.0).collect();
        Self { bonds: Adjacency::new(atoms.len(), bonds.into_iter()), atoms }
    }

    /// A positive atom and a negative one that hangs from it are another spelling of a multiple
    /// bond: `[N+](=O)[O-]` is `N(=O)=O`, and `[S+][O-]` is `S=O`.
    fn cancel_charges(&mut self) {
        let Self { atoms, bonds } = self;
        for centre in 0..atoms.len() {
            if atoms[centre].charge <= 0 {
                continue;
            }
            let mut ends = Vec::from_iter(bonds.neighbours(centre).iter().map(|&at| at as usize));
            ends.retain(|&at| atoms[at].charge == -1 && bonds.neighbours(at).len() == 1);
            // Which of them lose their charge must not depend on how they are written.
            ends.sort_unstable_by_key(|&at| (atoms[at].element, atoms[at].hydrogens));
            ends.truncate(atoms[centre].charge as usize);
            atoms[centre].charge -= ends.len() as i32;
            ends.into_iter().for_each(|at| atoms[at].charge = 0);
        }
    }
}

/// An atom that has two bonds to one other.
fn twice_joined(bonds: &Adjacency) -> Option<usize> {
    let mut seen_from = vec![usize::MAX; bonds.nodes()];
    (0..bonds.nodes()).find(|&atom| {
        let mut others = bonds.neighbours(atom).iter();
        others.any(|&other| std::mem::replace(&mut seen_from[other as usize], atom) == atom)
    })
}
