//! Counts the hydrogens that SMILES leaves out, and refuses atoms that cannot exist.
//!
//! An aromatic atom with room to spare has one double bond in any Kekulé form. So its hydrogens
//! follow from its own bonds, with no need to find that form.

use super::Fault;
use super::elements::{self, Hypervalence, WILDCARD};
use super::smiles::{Atom, Bond, Written};
use crate::data::Adjacency;

/// What the bonds of one atom add up to.
#[derive(Clone, Default)]
struct Bonding {
    orders: i32,
    /// The part of `orders` that goes to metals, and so may be dative.
    to_metals: i32,
    has_multiple_bond: bool,
    has_aromatic_bond: bool,
}

/// The hydrogens on each atom, besides those that are written as atoms.
pub(super) fn hydrogens(
    written: &Written,
    adjacency: &Adjacency,
    in_ring: &[bool],
) -> Result<Vec<i32>, Fault> {
    let atoms = &written.atoms;
    let (mut counts, mut unpaired) = (vec![0; atoms.len()], vec![false; atoms.len()]);
    for (at, (atom, bonding)) in atoms.iter().zip(bondings(written)).enumerate() {
        let is_aromatic = atom.is_aromatic || bonding.has_aromatic_bond;
        if is_aromatic && !in_ring[at] {
            return Err(Fault(atom.span.start, "begins an aromatic atom that is in no ring"));
        }
        counts[at] = atom.hydrogens.unwrap_or_else(|| implied(atom, &bonding, is_aromatic));
        let Some(electrons) = elements::outer_electrons(atom.element) else { continue };
        let electrons = electrons - atom.charge;
        let excess = bonding.orders + counts[at] - electrons.min(8 - electrons).max(0);
        unpaired[at] = is_aromatic && (excess < 0 || excess % 2 == 1);
        let excess = excess + i32::from(unpaired[at]) - bonding.to_metals;
        let is_allowed = match elements::hypervalence(atom.element) {
            Hypervalence::ByMultipleBonds if bonding.has_multiple_bond => {
                excess % 2 == 0 && excess <= 2 * electrons - 8
            }
            hypervalence => matches!(hypervalence, Hypervalence::Freely),
        };
        if excess > 0 && !is_allowed {
            return Err(Fault(
                atom.span.start,
                "begins an atom with too many bonds for its charge",
            ));
        }
    }
    let has_unknown_ring =
        atoms.iter().zip(in_ring).any(|(a, &ring)| ring && a.element == WILDCARD);
    match odd_system(adjacency, unpaired).filter(|_| !has_unknown_ring) {
        Some(at) => Err(Fault(
            atoms[at].span.start,
            "begins aromatic rings that have no Kekulé form, as when [nH] is written as n",
        )),
        None => Ok(counts),
    }
}

fn bondings(Written { atoms, bonds }: &Written) -> Vec<Bonding> {
    let mut bondings = vec![Bonding::default(); atoms.len()];
    for &(a, b, bond) in bonds {
        let order = if let Bond::Order(order) = bond { order } else { 1 };
        for (own, other) in [(a, b), (b, a)] {
            let (bonding, other) = (&mut bondings[own as usize], atoms[other as usize].element);
            let is_metal = other != WILDCARD && elements::outer_electrons(other).is_none();
            bonding.orders += order;
            bonding.to_metals += if is_metal { order } else { 0 };
            bonding.has_multiple_bond |= order > 1;
            bonding.has_aromatic_bond |= bond == Bond::Aromatic;
        }
    }
    bondings
}

/// The hydrogens of an atom without brackets.
fn implied(atom: &Atom, bonding: &Bonding, is_aromatic: bool) -> i32 {
    let mut room = elements::normal_valences(atom.element).iter().map(|v| v - bonding.orders);
    if is_aromatic {
        return room.next().map_or(0, |room| (room - i32::from(!bonding.has_multiple_bond)).max(0));
    }
    room.find(|&room| room >= 0).unwrap_or(0)
}

/// The first of an odd number of joined atoms that each need one double bond among themselves.
fn odd_system(adjacency: &Adjacency, mut unpaired: Vec<bool>) -> Option<usize> {
    let mut waiting = Vec::new();
    (0..unpaired.len()).find(|&first| {
        let mut size = 0;
        waiting.push(first as u32);
        while let Some(atom) = waiting.pop() {
            if std::mem::take(&mut unpaired[atom as usize]) {
                size += 1;
                waiting.extend(adjacency.neighbours(atom as usize));
            }
        }
        size % 2 == 1
    })
}
