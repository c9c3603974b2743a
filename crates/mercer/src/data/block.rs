//! The kinds of data other than numbers, and what each has to provide.
//!
//! A kind is one file with a type that is a [`Block`] and its [`Kind`], and a line in [`KINDS`].
//! Only its own kernels, reader and explanations name that type.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use crate::Result;
use crate::tensors::{ArraysIn, ArraysOut, damaged};

/// Every kind that a model file can hold.
pub(crate) static KINDS: &[&Kind] = &[
    &super::strings::TEXT,
    &super::series::SERIES,
    &super::objects::OBJECTS,
    &super::graphs::GRAPHS,
];

/// What a column holds.
#[derive(Debug)]
pub struct Kind {
    /// Its name in a model file, which never changes, and in "a column of …".
    pub(crate) name: &'static str,
    /// Its values, as in "compares …".
    pub(crate) values: &'static str,
    /// Its kernels, as in "use …".
    pub(crate) kernels: &'static str,
    /// Its default kernel in a table, which errors also suggest.
    pub(crate) usual_kernel: &'static str,
    /// One row that holds nothing, which stands in where an explanation has no background.
    pub(crate) blank: fn() -> Arc<dyn Block>,
    /// Undoes [`Block::encode`]. The file may be damaged in any way.
    pub(crate) decode: fn(&str, &ArraysIn) -> Result<Arc<dyn Block>>,
}

impl Kind {
    /// The kind that a model file calls `name`.
    pub(crate) fn named(name: &str) -> Result<&'static Self> {
        let kind = KINDS.iter().copied().find(|kind| kind.name == name);
        kind.ok_or_else(|| damaged(format!("no kind of data is called {name:?}")))
    }

    /// Its name, as in "a column of …".
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The expression of its default kernel.
    pub fn usual_kernel(&self) -> &'static str {
        self.usual_kernel
    }
}

/// A column of any kind other than numbers, for tables and for mercer's other crates. A clone
/// shares it.
#[derive(Clone, Debug)]
pub struct AnyBlock(pub(crate) Arc<dyn Block>);

impl AnyBlock {
    /// What it holds.
    pub fn kind(&self) -> &'static Kind {
        self.0.kind()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.rows()
    }

    /// The column as its own type, if that is `B`.
    pub fn get<B: Any>(&self) -> Option<&B> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

/// One column of samples, with a value of one kind in each row.
pub(crate) trait Block: Any + Debug + Send + Sync {
    fn kind(&self) -> &'static Kind;

    fn rows(&self) -> usize;

    /// A copy of the given rows, in that order.
    fn select(&self, rows: &[u32]) -> Arc<dyn Block>;

    /// These rows and then those of `other`, which is of the same kind.
    fn followed_by(&self, other: &dyn Block) -> Arc<dyn Block>;

    /// Mixes a row into the hash `state`. Equal rows must do so alike, in every release, since
    /// folds follow from it.
    fn hash_row(&self, row: usize, state: u64) -> u64;

    /// Whether `row` equals `other_row` of `other`, which is of the same kind.
    fn row_equals(&self, row: usize, other: &dyn Block, other_row: usize) -> bool;

    /// A row as an explanation shows it.
    fn show_row(&self, row: usize) -> String;

    /// Adds the rows to a model file, as arrays whose names begin with `name`.
    fn encode(&self, name: &str, arrays: &mut ArraysOut) -> Result<()>;
}

impl dyn Block {
    /// The column as its own type, if that is `B`.
    pub(crate) fn get<B: Block>(&self) -> Option<&B> {
        (self as &dyn Any).downcast_ref()
    }

    /// As [`get`](Self::get), for a column whose kind has been checked.
    pub(crate) fn expect<B: Block>(&self) -> &B {
        self.get()
            .unwrap_or_else(|| unreachable!("a column of {} is not expected", self.kind().name))
    }
}

impl PartialEq for dyn Block {
    fn eq(&self, other: &Self) -> bool {
        (self.kind(), self.rows()) == (other.kind(), other.rows())
            && (0..self.rows()).all(|row| self.row_equals(row, other, row))
    }
}

impl Eq for Kind {}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
