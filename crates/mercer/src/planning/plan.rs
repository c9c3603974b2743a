//! Deciding what each column of a table is for.

use super::Role;
use super::cells::mean_length;
use super::default_kernel::table_kernel;
use super::kernel_needs::{Needs, Wants};
use super::molecules::holds_molecules;
use super::notices::notices;
use super::recognise::{Guess, guess};
use crate::data::{Kind, MissingSpellings, Reason, Scaling, Values};
use crate::kernel::Node;
use crate::{ColumnType, Error, Kernel, Result, Table, TableColumn};

/// What the user has said about a table. The rest is guessed.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// Columns, by their position from 0, and what they are for.
    pub roles: Vec<(usize, Role)>,
    /// By default numbers are standardised, unless the kernel compares histograms.
    pub scaling: Option<Scaling>,
    /// By default one is chosen to suit the columns.
    pub kernel: Option<Kernel>,
    /// How the table spells its missing values.
    pub missing: MissingSpellings,
    /// Whether a number with missing values also gets a column that marks them, and a date columns
    /// for its day of the week, time of year and time of day.
    pub adds_columns: bool,
}

/// What each column is for. It takes nothing from the target, so all folds can share it.
#[derive(Clone, Debug)]
pub struct Plan {
    /// One for each column of the table.
    pub roles: Vec<Role>,
    /// How numbers are scaled.
    pub scaling: Scaling,
    /// The recipe's kernel, or the one chosen.
    pub kernel: Kernel,
    /// How the table spells its missing values.
    pub missing: MissingSpellings,
    /// As [`Recipe::adds_columns`].
    pub adds_columns: bool,
    /// The guesses that the user may want to overrule.
    pub notices: Vec<String>,
}

impl Recipe {
    /// Decides on the columns of `table`.
    pub fn plan(&self, table: &Table) -> Result<Plan> {
        let raw = self.kernel.as_ref().is_some_and(Scaling::would_spoil);
        let scaling = self.scaling.unwrap_or(if raw { Scaling::None } else { Scaling::Standard });
        let needs = Needs::of(self.kernel.as_ref(), table)?;
        let role_of = |at| self.role(table, at, &needs, scaling);
        let mut roles = (0..table.columns().len()).map(role_of).collect::<Result<Vec<_>>>()?;
        require_kinds(table, &needs, &roles)?;
        self.find_something_to_use(table, &needs, &mut roles)?;
        let kernel = self.kernel.clone().map_or_else(|| table_kernel(table, &roles), Ok)?;
        Ok(Plan {
            notices: notices(table, &roles),
            roles,
            scaling,
            kernel,
            missing: self.missing.clone(),
            adds_columns: self.adds_columns,
        })
    }

    /// Whether the kernel is still to be chosen, or has a leaf for which `reads` holds.
    fn may_read(&self, reads: fn(&Node) -> bool) -> bool {
        self.kernel.as_ref().is_none_or(|kernel| kernel.any(&reads))
    }

    fn given(&self, at: usize) -> Option<Role> {
        self.roles.iter().find(|given| given.0 == at).map(|given| given.1)
    }

    fn role(&self, table: &Table, at: usize, needs: &Needs, scaling: Scaling) -> Result<Role> {
        let (column, named) = (&table.columns()[at], needs.named[at]);
        let plain = match column.values() {
            Values::Numbers(_) => Role::Number,
            Values::Dates(_) => Role::Date,
            Values::Text { .. } => Role::Category,
            Values::Block(block) => Role::Block(block.kind()),
        };
        let is_structured = matches!(plain, Role::Block(_));
        let role = match self.given(at) {
            Some(Role::LeftOut(reason)) if named != Wants::default() => {
                let what = match reason {
                    Reason::Target => "is the target",
                    Reason::Weights => "holds the weights",
                    _ => "is dropped",
                };
                let name = column.name();
                return Err(Error::Kernel(format!(
                    "the kernel names column {name:?}, which {what}; take it out of on(...)"
                )));
            }
            Some(role) if is_structured && role != Role::LeftOut(Reason::Dropped) => {
                return Err(Error::Data(format!(
                    "column {:?} of {} holds {}, which only a kernel can take; it cannot be the \
                     target or be given another type",
                    column.name(),
                    table.source(),
                    column.kind().map_or("", |kind| kind.values)
                )));
            }
            Some(role) => role,
            None if is_structured => plain,
            None if named == Wants::STRINGS => Role::Text,
            None if !named.numbers
                && self.may_read(Node::reads_molecules)
                && holds_molecules(column) =>
            {
                Role::Text
            }
            None => match guess(column) {
                Guess::Useful(Role::Text) if named == Wants::NUMBERS => plain,
                // Names and notes are of no use to a kernel whose only text is SMILES.
                Guess::Useful(Role::Text)
                    if !named.strings
                        && !self.may_read(|node| node.reads_text() && !node.reads_molecules()) =>
                {
                    Role::LeftOut(Reason::Unused)
                }
                Guess::Useful(role) => role,
                _ if named.numbers => plain,
                // Unscaled, a constant adds to every dot product, which may be why it is there.
                Guess::Constant if scaling == Scaling::None && plain == Role::Number => plain,
                // Its one value says nothing, but whether that is missing may.
                Guess::Constant if self.adds_columns && is_partly_missing(column) => plain,
                Guess::Constant => Role::LeftOut(Reason::Constant),
                Guess::Identifier => Role::LeftOut(Reason::Identifier),
            },
        };
        let is_wanted = match role {
            // Binding the kernel then says that it cannot take the column.
            _ if named.structured => true,
            Role::Text => named.strings || needs.anywhere.strings,
            Role::Block(kind) => {
                named != Wants::default()
                    || needs.anywhere.structured
                    || needs.kinds.contains(&kind)
            }
            Role::LeftOut(_) => true,
            _ => named.numbers || needs.anywhere.numbers,
        };
        Ok(if is_wanted { role } else { Role::LeftOut(Reason::Unused) })
    }

    /// Overrules a guess that would leave the kernel nothing to compare.
    fn find_something_to_use(
        &self,
        table: &Table,
        needs: &Needs,
        roles: &mut [Role],
    ) -> Result<()> {
        let is_bare = |roles: &[Role]| roles.iter().all(|role| matches!(role, Role::LeftOut(_)));
        let guessed = || {
            table
                .columns()
                .iter()
                .enumerate()
                .filter(|(at, column)| self.given(*at).is_none() && !column.declared().is_index)
        };
        let lacks_text = self.kernel.is_some() && !roles.contains(&Role::Text);
        if needs.anywhere.strings && (lacks_text || is_bare(roles)) {
            let lengths = guessed().filter_map(|(at, column)| match column.values() {
                Values::Text { distinct, .. } if distinct.rows() > 1 => {
                    Some((at, mean_length(distinct)))
                }
                _ => None,
            });
            match lengths.max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((longest, _)) => roles[longest] = Role::Text,
                None if lacks_text => {
                    return Err(Error::Kernel(format!(
                        "the kernel compares strings, and {} has no column of text; name one with \
                         `treat_as` COLUMN=text, or use a kernel on numbers such as rbf()",
                        table.source()
                    )));
                }
                None => {}
            }
        }
        if needs.anywhere.numbers && is_bare(roles) {
            for (at, column) in guessed() {
                let counts = roles[at] == Role::LeftOut(Reason::Identifier);
                if counts && column.column_type() == ColumnType::Number {
                    roles[at] = Role::Number;
                }
            }
        }
        if !is_bare(roles) {
            return Ok(());
        }
        if let Some(Kind { values, kernels, usual_kernel, .. }) = guessed().find_map(|c| c.1.kind())
        {
            let is_linear = self.kernel == Some(Kernel::linear());
            let learner = if is_linear { ", with a learner that takes one" } else { "" };
            return Err(Error::Kernel(format!(
                "{} holds {values}, which the kernel does not compare; use {kernels}, such as \
                 {usual_kernel}{learner}",
                table.source()
            )));
        }
        let mut reasons = notices(table, roles);
        if reasons.is_empty() {
            reasons.push("every column is the target, the weights or dropped".into());
        }
        let (source, reasons) = (table.source(), reasons.join("; "));
        Err(Error::Data(format!("{source} has no column to learn from: {reasons}")))
    }
}

impl Scaling {
    /// Whether `kernel` compares histograms or kernel values, which scaling would spoil.
    pub(crate) fn would_spoil(kernel: &Kernel) -> bool {
        kernel.needs().histograms || *kernel == Kernel::precomputed()
    }
}

/// Refuses a kernel on structured data that the table does not have.
fn require_kinds(table: &Table, needs: &Needs, roles: &[Role]) -> Result<()> {
    match needs.kinds.iter().find(|&&kind| !roles.contains(&Role::Block(kind))) {
        None => Ok(()),
        Some(Kind { name, values, .. }) => Err(Error::Kernel(format!(
            "the kernel compares {values}, and {} has no column of {name}; give such data, or use \
             a kernel on numbers such as rbf()",
            table.source()
        ))),
    }
}

fn is_partly_missing(column: &TableColumn) -> bool {
    (1..column.rows()).any(|row| column.is_missing(row) != column.is_missing(0))
}
