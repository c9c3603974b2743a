//! A column of texts or sequences.

use std::sync::Arc;

use super::{Block, Kind};
use crate::Result;
use crate::random::mix;
use crate::tensors::{ArraysIn, ArraysOut, damaged};

pub(crate) static TEXT: Kind = Kind {
    name: "text",
    values: "strings",
    kernels: "a string kernel",
    usual_kernel: "normalized(spectrum())",
    blank: || Arc::new(Strings::new([""])),
    decode,
};

/// One string for each row: texts, DNA or proteins. A clone shares them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strings {
    text: Arc<String>,
    ends: Arc<[usize]>,
}

impl Strings {
    /// Copies `strings`, one for each row.
    pub fn new<S: AsRef<str>>(strings: impl IntoIterator<Item = S>) -> Self {
        let mut text = String::new();
        let push = |string: S| {
            text.push_str(string.as_ref());
            text.len()
        };
        let ends = strings.into_iter().map(push).collect();
        Self { text: Arc::new(text), ends }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    /// The string of row `index`, counted from 0.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }

    /// The strings, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.rows()).map(|index| self.row(index))
    }

    pub(super) fn select(&self, rows: &[u32]) -> Self {
        Self::new(rows.iter().map(|&index| self.row(index as usize)))
    }
}

impl Block for Strings {
    fn kind(&self) -> &'static Kind {
        &TEXT
    }

    fn rows(&self) -> usize {
        self.ends.len()
    }

    fn select(&self, rows: &[u32]) -> Arc<dyn Block> {
        Arc::new(Self::select(self, rows))
    }

    fn followed_by(&self, other: &dyn Block) -> Arc<dyn Block> {
        Arc::new(Self::new(self.iter().chain(other.expect::<Self>().iter())))
    }

    fn hash_row(&self, row: usize, state: u64) -> u64 {
        // 256 is no byte, so it marks where one column ends and the next begins.
        self.row(row).bytes().fold(mix(state, 256), |state, byte| mix(state, byte.into()))
    }

    fn row_equals(&self, row: usize, other: &dyn Block, other_row: usize) -> bool {
        self.row(row) == other.expect::<Self>().row(other_row)
    }

    fn show_row(&self, row: usize) -> String {
        self.row(row).into()
    }

    fn encode(&self, name: &str, arrays: &mut ArraysOut) -> Result<()> {
        let ends = self.ends.iter().map(|&end| end as u64);
        arrays.vector(&format!("{name}.offsets"), [0].into_iter().chain(ends));
        arrays.vector(&format!("{name}.utf8"), self.text.bytes());
        Ok(())
    }
}

fn decode(name: &str, arrays: &ArraysIn) -> Result<Arc<dyn Block>> {
    let offsets = arrays.offsets(name)?;
    let broken = || damaged(format!("the array {name:?} does not hold whole UTF-8 strings"));
    let text = String::from_utf8(arrays.vector(&format!("{name}.utf8"))?).map_err(|_| broken())?;
    let strings: Option<Vec<_>> = offsets.windows(2).map(|at| text.get(at[0]..at[1])).collect();
    let spans_text = offsets.first() == Some(&0) && offsets.last() == Some(&text.len());
    Ok(Arc::new(Strings::new(strings.filter(|_| spans_text).ok_or_else(broken)?)))
}
