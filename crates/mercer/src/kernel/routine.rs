//! A named kernel in the form that `gram` computes.

use mercer_simd::{Function, Measure};

use super::string::StringKernel;

/// How a kernel's values are computed. Exports and exact explanations go by this too: a kernel is
/// LIBSVM's RBF, or a product over columns, just when its formula is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Routine {
    /// A function of a dot product or a distance, from `mercer-simd`.
    Formula(Measure, Function),
    /// m(x, z) / (m(x, x) + m(z, z) − m(x, z)), for a measure m that is no distance.
    Tanimoto(Measure),
    /// A comparison of the counts of these parts of graphs or molecules.
    Substructures(Substructure),
    /// One of the methods in `gram::string`.
    Strings(StringKernel),
    /// The sum over all alignments of two series.
    Alignment { sigma: f64, band: Option<usize> },
}

/// The most rounds of refinement. Labels stop changing after as many as a graph is wide.
pub(super) const MOST_ROUNDS: u32 = 100;

/// The parts that a kernel on graphs or molecules counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Substructure {
    /// Of a graph, what lies within 0 to `depth` edges of each node.
    Subtrees { depth: u32 },
    /// Of a graph, the shortest path between each two nodes.
    Paths,
    /// Of a molecule, what lies within 0 to `radius` bonds of each atom.
    Atoms { radius: u32 },
}
