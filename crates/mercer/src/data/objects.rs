//! A column of the caller's own values, which only the caller's own kernel can compare.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::{Block, Kind};
use crate::random::mix;
use crate::tensors::{ArraysIn, ArraysOut};
use crate::{Error, Result, Samples};

/// The characters of an object that an explanation shows.
const LONGEST_SHOWN: usize = 60;

pub(crate) static OBJECTS: Kind = Kind {
    name: "objects",
    values: "objects of your own",
    kernels: "a kernel of your own",
    usual_kernel: "custom()",
    blank: || Arc::new(Objects::new([Absent])),
    decode,
};

trait Object: Any + fmt::Display + Send + Sync {}

impl<T: Any + fmt::Display + Send + Sync> Object for T {}

/// Stands in for an object that a model's bytes do not hold.
struct Absent;

impl fmt::Display for Absent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("nothing")
    }
}

/// One value of any type for each row.
///
/// Nothing is known of the values, so a row equals only its own copies, and its hash is that of
/// the position that it was given in.
#[derive(Clone)]
pub struct Objects(Vec<(u64, Arc<dyn Object>)>);

impl Objects {
    /// Takes over `values`, one for each row.
    pub fn new<T: Any + fmt::Display + Send + Sync>(values: impl IntoIterator<Item = T>) -> Self {
        Self((0..).zip(values).map(|(position, value)| (position, Arc::new(value) as _)).collect())
    }

    /// Each row's value, if it is a `T`.
    pub fn iter<T: Any>(&self) -> impl Iterator<Item = Option<&T>> {
        self.0.iter().map(|(_, value)| (&**value as &dyn Any).downcast_ref())
    }
}

impl From<Objects> for Samples {
    fn from(objects: Objects) -> Self {
        Self::of_block(Arc::new(objects))
    }
}

impl Samples {
    /// Whether a column holds [`Objects`], which a model's bytes leave out.
    pub(crate) fn has_objects(&self) -> bool {
        self.shape().count(&OBJECTS) > 0
    }

    /// These rows, read from a model's bytes, with each of their columns of objects put back.
    #[doc(hidden)]
    pub fn with_objects(&self, columns: Vec<Objects>) -> Result<Self> {
        if columns.len() != self.shape().count(&OBJECTS) {
            let advice = "these bytes lack the objects that the model compares; unpickle the model";
            return Err(Error::ModelFile(advice.into()));
        }
        let mut blocks = self.blocks().to_vec();
        for (block, objects) in blocks.iter_mut().filter(|b| *b.kind() == OBJECTS).zip(columns) {
            *block = Arc::new(objects);
        }
        self.with_values(self.numbers().clone(), blocks)
    }
}

impl fmt::Debug for Objects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} objects>", self.0.len())
    }
}

impl Block for Objects {
    fn kind(&self) -> &'static Kind {
        &OBJECTS
    }

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn select(&self, rows: &[u32]) -> Arc<dyn Block> {
        Arc::new(Self(rows.iter().map(|&row| self.0[row as usize].clone()).collect()))
    }

    fn followed_by(&self, other: &dyn Block) -> Arc<dyn Block> {
        Arc::new(Self([&self.0[..], &other.expect::<Self>().0].concat()))
    }

    fn hash_row(&self, row: usize, state: u64) -> u64 {
        mix(state, self.0[row].0)
    }

    fn row_equals(&self, row: usize, other: &dyn Block, other_row: usize) -> bool {
        Arc::ptr_eq(&self.0[row].1, &other.expect::<Self>().0[other_row].1)
    }

    fn show_row(&self, row: usize) -> String {
        self.0[row].1.to_string().chars().take(LONGEST_SHOWN).collect()
    }

    /// One byte for each row, so that a file cannot claim more rows than it has bytes.
    fn encode(&self, name: &str, arrays: &mut ArraysOut) -> Result<()> {
        arrays.vector(name, self.0.iter().map(|_| 0u8));
        Ok(())
    }
}

fn decode(name: &str, arrays: &ArraysIn) -> Result<Arc<dyn Block>> {
    Ok(Arc::new(Objects::new(arrays.vector::<u8>(name)?.iter().map(|_| Absent))))
}
