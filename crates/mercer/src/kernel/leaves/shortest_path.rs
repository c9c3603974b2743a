//! The shortest-path kernel on graphs.

use crate::Kernel;
use crate::data::GRAPHS;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::routine::{Routine, Substructure};

pub(super) static DEFINITION: Definition = Definition {
    names: &["shortest_path"],
    parameters: &[],
    check: |_| Ok(()),
    reads: Reads::One(&GRAPHS),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |_| Routine::Substructures(Substructure::Paths),
    features: |_| Ok(Features::Infinite),
};

impl Kernel {
    /// On [`Graphs`](crate::Graphs), the dot product of the counts of (label, label, distance),
    /// over the ordered pairs of nodes that a path joins.
    pub fn shortest_path() -> Self {
        Self::leaf(&DEFINITION, &[])
    }
}
