//! What a kernel asks of the data, for those who prepare a table for it.

use super::{Column, Kernel, Node, Reads};

/// Which columns a kernel reads as numbers, and which as text.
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
    /// Some kernel takes histograms, which must not be centred.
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
                Reads::Histograms => {
                    needs.histograms = true;
                    note(&mut needs.numbers, &mut needs.number_columns);
                }
                // A table's cells are numbers or text, and any other kind is read from the text.
                Reads::One(_) => note(&mut needs.text, &mut needs.text_columns),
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
            node if node.is_user() => note(&mut needs.numbers, &mut needs.number_columns),
            _ => self.children().iter().for_each(|child| child.add_needs(scope, needs)),
        }
    }
}
