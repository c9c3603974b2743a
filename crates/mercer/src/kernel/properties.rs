//! What holds for a whole kernel, from what its leaves say about themselves.

use mercer_simd::{Function, Measure};

use super::definition::{Definiteness, Reads};
use super::{Kernel, Node, Projection, Routine, StringKernel, Substructure, Transform};
use crate::Samples;
use crate::data::{Kind, TEXT};

impl Kernel {
    /// Whether the algebra proves this kernel valid, whatever the data.
    fn is_valid_by_construction(&self) -> bool {
        !self.any(&Node::is_unknown) && self.has_one_optimum()
    }

    /// Whether the algebra proves this kernel valid on any rows with the columns of `samples`.
    pub(crate) fn is_valid_on(&self, samples: &Samples) -> bool {
        match &self.0 {
            _ if self.is_valid_by_construction() => true,
            Node::Leaf(leaf) => leaf.definiteness().is_valid_on(samples.numbers().columns()),
            Node::On(inner, columns) => Projection::new(columns, samples)
                .is_ok_and(|projection| inner.is_valid_on(&projection.apply(samples, &[]))),
            Node::Transformed(inner, transform) => {
                transform.apply(samples, &[]).is_ok_and(|shape| inner.is_valid_on(&shape))
            }
            node => {
                !node.is_unknown() && self.children().iter().all(|part| part.is_valid_on(samples))
            }
        }
    }

    /// Whether the solver ends in the same place from any start. A kernel that is not valid may
    /// have several optima; the user's own is taken to be valid.
    pub(crate) fn has_one_optimum(&self) -> bool {
        !self.any(&|node| {
            node.leaf().is_some_and(|leaf| !leaf.definiteness().is_valid_on(usize::MAX))
        })
    }

    /// Whether any labelling of distinct rows is separable under this kernel.
    pub(crate) fn separates_distinct_rows(&self) -> bool {
        self.0.leaf().is_some_and(|leaf| leaf.definiteness() == Definiteness::Strict)
    }

    /// See [`Node::formula`].
    pub(crate) fn formula(&self) -> Option<(Measure, Function)> {
        self.0.formula()
    }

    /// See [`Node::string_kernel`].
    pub(crate) fn string_kernel(&self) -> Option<StringKernel> {
        self.0.string_kernel()
    }
}

impl Node {
    /// The measure and the function of it, if this is a resolved leaf on numbers.
    pub(crate) fn formula(&self) -> Option<(Measure, Function)> {
        match self.routine()? {
            Routine::Formula(measure, function) => Some((measure, function)),
            _ => None,
        }
    }

    /// What `gram::string` computes, if this is a leaf on strings.
    pub(crate) fn string_kernel(&self) -> Option<StringKernel> {
        match self.routine()? {
            Routine::Strings(kernel) => Some(kernel),
            _ => None,
        }
    }

    /// What it counts, if it is a leaf on graphs or molecules.
    pub(crate) fn substructure(&self) -> Option<Substructure> {
        match self.routine()? {
            Routine::Substructures(kind) => Some(kind),
            _ => None,
        }
    }

    pub(crate) fn reads_molecules(&self) -> bool {
        self.reads_text() && matches!(self.substructure(), Some(Substructure::Atoms { .. }))
    }

    pub(crate) fn reads_numbers(&self) -> bool {
        matches!(self.reads(), Some(Reads::Numbers | Reads::Histograms | Reads::Fingerprints))
    }

    /// Whether it is a leaf on a column of any kind other than numbers.
    pub(crate) fn reads_a_block(&self) -> bool {
        matches!(self.reads(), Some(Reads::One(_)))
    }

    pub(crate) fn reads_text(&self) -> bool {
        self.reads_kind(&TEXT)
    }

    pub(crate) fn reads_kind(&self, kind: &Kind) -> bool {
        matches!(self.reads(), Some(Reads::One(own)) if own == kind)
    }

    pub(crate) fn is_user(&self) -> bool {
        matches!(self, Self::Custom(_) | Self::Features(_))
    }

    /// Whether nothing is known of its values, not even that they are symmetric.
    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self, Self::Custom(_) | Self::Precomputed)
    }

    pub(super) fn chooses_columns(&self) -> bool {
        matches!(self, Self::On(..) | Self::Transformed(_, Transform::Curves(_)))
    }

    pub(crate) fn is_transformed(&self) -> bool {
        matches!(self, Self::Transformed(..))
    }

    fn reads(&self) -> Option<Reads> {
        self.leaf().map(|leaf| leaf.reads())
    }

    pub(super) fn routine(&self) -> Option<Routine> {
        self.leaf()
            .filter(|leaf| leaf.arguments.open_parameter().is_none())
            .map(|leaf| leaf.routine())
    }
}

impl Definiteness {
    /// Whether every Gram matrix on so many columns of numbers is positive semi-definite.
    pub(super) fn is_valid_on(self, columns: usize) -> bool {
        match self {
            Self::Strict | Self::Semi => true,
            Self::OnOneColumn => columns <= 1,
            Self::Indefinite => false,
        }
    }
}
