//! The columns of a table that have a special use, such as the target.

use super::order;
use crate::data::Reason;
use crate::evaluation::Splitting;
use crate::planning::Role;
use crate::{Error, Result, Table};

/// The columns that the builder names, by their positions from 0.
pub(super) struct Columns {
    pub(super) targets: Vec<usize>,
    pub(super) weights: Option<usize>,
    pub(super) groups: Option<usize>,
    pub(super) ordered: Option<usize>,
    pub(super) dropped: Vec<usize>,
    pub(super) roles: Vec<(usize, Role)>,
}

impl Columns {
    pub(super) fn check_splitting(&self) -> Result<()> {
        let is_target = |at: Option<usize>| at.is_some_and(|at| self.targets.contains(&at));
        let (name, problem) = match (self.groups, self.ordered) {
            (Some(_), Some(_)) => {
                ("groups", "and `ordered` are two ways to split the rows; choose one")
            }
            (at, _) if is_target(at) => ("groups", "names the target; name another column"),
            (_, at) if is_target(at) => ("ordered", "names the target; name another column"),
            _ => return Ok(()),
        };
        Err(Error::Parameter { name, problem: problem.into() })
    }

    pub(super) fn splitting(&self, table: &Table) -> Result<Splitting> {
        match (self.groups, self.ordered) {
            (Some(at), _) => order::by_groups(table, &table.columns()[at]),
            (_, Some(at)) => order::by_time(table, &table.columns()[at]),
            _ => Ok(Splitting::Shuffled),
        }
    }

    /// The name of a column of times that the rows follow.
    pub(super) fn timeline(&self, table: &Table) -> Option<String> {
        let mut others =
            table.columns().iter().enumerate().filter(|c| !self.targets.contains(&c.0));
        others.find(|c| order::is_timeline(c.1)).map(|c| c.1.name().into())
    }

    pub(super) fn left_out(&self) -> impl Iterator<Item = (usize, Role)> {
        let targets = self.targets.iter().map(|&at| (at, Reason::Target));
        let dropped = self.dropped.iter().map(|&at| (at, Reason::Dropped));
        let all = targets.chain(dropped).chain(self.weights.map(|at| (at, Reason::Weights)));
        all.map(|(at, reason)| (at, Role::LeftOut(reason)))
    }

    /// A recipe takes the first role that is listed for a column. Being left out comes first, and
    /// then the role that was given last.
    pub(super) fn recipe_roles(&self) -> Vec<(usize, Role)> {
        self.left_out().chain(self.roles.iter().rev().copied()).collect()
    }

    pub(super) fn role_of(&self, column: usize) -> Option<Role> {
        self.roles.iter().rfind(|given| given.0 == column).map(|given| given.1)
    }
}
