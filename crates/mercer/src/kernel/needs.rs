//! What a kernel asks of the data, for those who prepare a table for it.

use super::{Column, Kernel, Node, Reads};
use crate::data::{Kind, TEXT};

/// Which columns a kernel reads as numbers, which as text, and which as other kinds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// A kernel on numbers, or the user's own, stands outside any `on(...)`, and so reads all the
    /// numbers.
    pub numbers: bool,
    /// A string kernel stands outside any `on(...)`.
    pub text: bool,
    /// The columns that `on(...)` gives to kernels on numbers.
    pub number_columns: Vec<Column>,
    /// The columns that `on(...)` gives to string kernels. One that is in both lists goes to
    /// whichever kernel suits what it holds.
    pub text_columns: Vec<Column>,
    /// The kinds of structured data whose kernels stand outside any `on(...)`.
    pub kinds: Vec<&'static Kind>,
    /// The columns that `on(...)` gives to kernels on structured data, each with the kind read.
    pub structured_columns: Vec<(Column, &'static Kind)>,
    /// The user's own function stands outside any `on(...)`, and may read any kind.
    pub any_kind: bool,
    /// Some kernel takes histograms or fingerprints, which must not be centred.
    pub histograms: bool,
}

impl Kernel {
    /// What this kernel asks of the data.
    #[doc(hidden)]
    pub fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        self.add_needs(None, &mut needs);
        needs
    }

    fn add_needs(&self, scope: Option<&[Column]>, needs: &mut Needs) {
        let note = |all: &mut bool, some: &mut Vec<Column>| match scope {
            None => *all = true,
            Some(columns) => some.extend_from_slice(columns),
        };
        match &self.0 {
            Node::Leaf(leaf) => match leaf.reads() {
                Reads::Numbers => note(&mut needs.numbers, &mut needs.number_columns),
                Reads::Histograms | Reads::Fingerprints => {
                    needs.histograms = true;
                    note(&mut needs.numbers, &mut needs.number_columns);
                }
                Reads::One(kind) if *kind == TEXT => note(&mut needs.text, &mut needs.text_columns),
                Reads::One(kind) => match scope {
                    None => needs.kinds.push(kind),
                    Some(columns) => {
                        needs.structured_columns.extend(columns.iter().map(|c| (c.clone(), kind)));
                    }
                },
            },
            Node::Precomputed => needs.numbers = true,
            Node::On(inner, columns) => {
                // Inside another `on`, a position counts among the columns chosen there.
                let outermost = |column: &Column| match (column, scope) {
                    (&Column::Position(at), Some(outer)) => outer.get(at).cloned(),
                    _ => Some(column.clone()),
                };
                let columns: Vec<_> = columns.iter().filter_map(outermost).collect();
                inner.add_needs(Some(&columns), needs);
            }
            Node::Transformed(..) => note(&mut needs.numbers, &mut needs.number_columns),
            node if node.is_user() => {
                needs.any_kind |= scope.is_none();
                note(&mut needs.numbers, &mut needs.number_columns);
            }
            _ => self.children().iter().for_each(|child| child.add_needs(scope, needs)),
        }
    }
}
