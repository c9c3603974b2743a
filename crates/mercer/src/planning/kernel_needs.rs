//! Which columns a kernel wants, and as what.

use crate::data::Kind;
use crate::{Column, Kernel, Result, Table};

/// What some leaves of a kernel compare.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Wants {
    pub(super) numbers: bool,
    pub(super) strings: bool,
    /// Structured data. Of the leaves that take the whole row, only those that take any kind count.
    pub(super) structured: bool,
}

impl Wants {
    pub(super) const NUMBERS: Self = Self { numbers: true, strings: false, structured: false };
    pub(super) const STRINGS: Self = Self { numbers: false, strings: true, structured: false };
}

/// A kernel's needs, by the positions of a table's columns.
pub(super) struct Needs {
    /// What the leaves that take the whole row compare.
    pub(super) anywhere: Wants,
    /// The kinds of structured data that those leaves compare.
    pub(super) kinds: Vec<&'static Kind>,
    /// For each column, what the leaves that name it in `on(...)` compare.
    pub(super) named: Vec<Wants>,
}

impl Needs {
    /// The needs of `kernel`. One that is still to be chosen takes anything.
    pub(super) fn of(kernel: Option<&Kernel>, table: &Table) -> Result<Self> {
        let mut named = vec![Wants::default(); table.columns().len()];
        let Some(needs) = kernel.map(Kernel::needs) else {
            let anywhere = Wants { numbers: true, strings: true, structured: true };
            return Ok(Self { anywhere, kinds: Vec::new(), named });
        };
        let position = |column: &Column| match column {
            Column::Name(name) => table.position(name),
            Column::Position(at) if *at < table.columns().len() => Ok(*at),
            Column::Position(at) => table.position(&at.saturating_add(1).to_string()),
        };
        for column in &needs.number_columns {
            named[position(column)?].numbers = true;
        }
        for column in &needs.text_columns {
            named[position(column)?].strings = true;
        }
        for (column, _) in &needs.structured_columns {
            named[position(column)?].structured = true;
        }
        let anywhere =
            Wants { numbers: needs.numbers, strings: needs.text, structured: needs.any_kind };
        Ok(Self { anywhere, kinds: needs.kinds, named })
    }
}
