//! Which columns some samples have, so that two sets of rows can be found alike.

use std::fmt;

use super::Kind;

/// How many columns of numbers there are, and the kind of each other column.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub(crate) numbers: usize,
    pub(crate) kinds: Vec<&'static Kind>,
}

impl Shape {
    /// The columns of all kinds together.
    pub fn columns(&self) -> usize {
        self.numbers + self.kinds.len()
    }

    /// The name of each kind other than numbers with its columns, in order of first appearance.
    pub fn other_kinds(&self) -> Vec<(&'static str, usize)> {
        let firsts =
            self.kinds.iter().enumerate().filter(|&(at, kind)| !self.kinds[..at].contains(kind));
        firsts.map(|(_, kind)| (kind.name, self.count(kind))).collect()
    }

    pub(crate) fn count(&self, kind: &Kind) -> usize {
        self.kinds.iter().filter(|&&other| other == kind).count()
    }
}

/// Such as "3 columns of numbers and 1 of text".
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} columns of numbers", self.numbers)?;
        self.other_kinds().iter().try_for_each(|(name, count)| write!(f, " and {count} of {name}"))
    }
}
