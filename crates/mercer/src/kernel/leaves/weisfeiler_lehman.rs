//! The Weisfeiler-Lehman subtree kernel on graphs.

use crate::Kernel;
use crate::data::GRAPHS;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::Parameter;
use crate::kernel::routine::{MOST_ROUNDS, Routine, Substructure};

pub(super) static DEFINITION: Definition = Definition {
    names: &["wl"],
    parameters: &[Parameter::whole("depth", 3, 0, |_| MOST_ROUNDS)],
    check: |_| Ok(()),
    reads: Reads::One(&GRAPHS),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |given| Routine::Substructures(Substructure::Subtrees { depth: given.whole("depth") }),
    features: |_| Ok(Features::Infinite),
};

impl Kernel {
    /// On [`Graphs`](crate::Graphs), the dot product of the counts of labels over rounds 0 to
    /// `depth`. Each round gives a node a label for its own together with those of its neighbours.
    pub fn weisfeiler_lehman(depth: u32) -> Self {
        Self::leaf(&DEFINITION, &[("depth", depth.into())])
    }
}
