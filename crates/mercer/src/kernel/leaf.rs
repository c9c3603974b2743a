//! A leaf of a kernel's tree: a named kernel with values for its parameters.

use std::fmt;

use super::arguments::Arguments;
use super::definition::{Definiteness, Definition, Reads};
use super::features::Features;
use super::parameter::{Parameter, Value};
use super::{Kernel, Node, Routine};
use crate::Result;

#[derive(Clone)]
pub(crate) struct Leaf {
    definition: &'static Definition,
    pub(super) arguments: Arguments,
}

impl Kernel {
    /// A named kernel, which is checked when it is used. Parameters not `given` take their defaults.
    pub(super) fn leaf(definition: &'static Definition, given: &[(&str, Value)]) -> Self {
        let mut leaf = Leaf::with_defaults(definition);
        leaf.arguments.store(given);
        Self(Node::Leaf(leaf))
    }
}

impl Leaf {
    pub(super) fn with_defaults(definition: &'static Definition) -> Self {
        Self { definition, arguments: Arguments::defaults(definition.parameters) }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.definition.names[0]
    }

    pub(super) fn takes_lengths(&self) -> bool {
        self.definition.unit_length.is_some()
    }

    pub(crate) fn reads(&self) -> Reads {
        self.definition.reads
    }

    pub(super) fn definiteness(&self) -> Definiteness {
        (self.definition.definiteness)(&self.arguments)
    }

    /// How to compute this leaf, which has to be resolved.
    pub(crate) fn routine(&self) -> Routine {
        (self.definition.routine)(&self.arguments)
    }

    pub(super) fn features(&self) -> Result<Features> {
        (self.definition.features)(&self.arguments)
    }

    /// Sets some parameters, which may be aliases, and then checks them all.
    pub(super) fn set(&mut self, given: &[(&Parameter, Value)]) -> Result<()> {
        self.arguments.set(given)?;
        self.check()
    }

    pub(super) fn check(&self) -> Result<()> {
        self.arguments.check()?;
        (self.definition.check)(&self.arguments)
    }
}

impl PartialEq for Leaf {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.arguments == other.arguments
    }
}

impl fmt::Debug for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
