//! An inverted index: for each n-gram, the columns that have it.
//!
//! A few n-grams occur in so many columns that they account for most of the work. Those get a dense
//! row of byte-sized counts in place of a list.

use mercer_simd::Isa;
use mercer_simd::strings::add_counts;

use crate::{Result, cancel, memory};

/// An n-gram is dense if one column in this many has it.
const DENSE_FROM_ONE_IN: usize = 16;

/// Fewer columns than this do not fill the vectors of a dense row.
const FEWEST_DENSE_COLUMNS: usize = 64;

const NOT_DENSE: u32 = u32::MAX;

/// How often a string has the n-gram with this number.
#[derive(Clone, Copy)]
pub(super) struct Count {
    pub(super) feature: u32,
    pub(super) count: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    /// Where this feature's list begins. It ends where the next one's begins.
    start: u32,
    dense_row: u32,
}

pub(super) struct Index {
    entries: Vec<Entry>,
    /// Columns and their counts. A dense feature lists only counts that are too large for a byte.
    lists: Vec<(u32, u32)>,
    dense: Vec<u8>,
}

impl Index {
    /// The cycles that a value takes, given how many of the `rows` have each feature.
    pub(super) fn cost(frequencies: impl Iterator<Item = u32>, rows: usize) -> f64 {
        let shares = frequencies.map(|frequency| f64::from(frequency) / rows as f64);
        let work = shares.map(|share| share * share.min(1.0 / DENSE_FROM_ONE_IN as f64));
        3.0 + 3.0 * work.sum::<f64>()
    }

    pub(super) fn new(columns: &[&[Count]], features: usize) -> Result<Self> {
        let bytes = 8 * (features + columns.iter().map(|counts| counts.len()).sum::<usize>());
        memory::reserve(bytes as f64, "indexing the strings", "use fewer or shorter ones")?;
        let width = columns.len();
        let fits = |c: &Count| c.count <= u8::MAX.into();
        // At first an entry counts the large counts of its feature, and the small ones.
        let mut entries = vec![Entry { start: 0, dense_row: 0 }; features + 1];
        for counts in columns {
            cancel::check()?;
            for count in *counts {
                let entry = &mut entries[count.feature as usize];
                *(if fits(count) { &mut entry.dense_row } else { &mut entry.start }) += 1;
            }
        }
        let (mut end, mut dense_rows) = (0, 0);
        for entry in &mut entries {
            let (large, small) = (entry.start, entry.dense_row);
            let dense =
                width >= FEWEST_DENSE_COLUMNS && small as usize * DENSE_FROM_ONE_IN >= width;
            end += if dense { large } else { large + small };
            *entry = Entry { start: end, dense_row: if dense { dense_rows } else { NOT_DENSE } };
            dense_rows += u32::from(dense);
        }
        let mut lists = vec![(0, 0); end as usize];
        let mut dense = vec![0; dense_rows as usize * width];
        for (column, counts) in columns.iter().enumerate().rev() {
            cancel::check()?;
            for count in *counts {
                let entry = &mut entries[count.feature as usize];
                if entry.dense_row != NOT_DENSE && fits(count) {
                    dense[entry.dense_row as usize * width + column] = count.count as u8;
                } else {
                    entry.start -= 1;
                    lists[entry.start as usize] = (column as u32, count.count);
                }
            }
        }
        Ok(Self { entries, lists, dense })
    }

    /// Adds the dot product of `row` with each column to `out`.
    pub(super) fn add_products(&self, isa: Isa, row: &[Count], out: &mut [f64]) {
        let mut dense_terms = Vec::new();
        for &Count { feature, count } in row {
            let Entry { start, dense_row } = self.entries[feature as usize];
            let end = self.entries[feature as usize + 1].start;
            for &(column, other) in &self.lists[start as usize..end as usize] {
                out[column as usize] += f64::from(count) * f64::from(other);
            }
            match u8::try_from(count) {
                _ if dense_row == NOT_DENSE => {}
                Ok(count) => dense_terms.push((dense_row, count)),
                Err(_) => {
                    let others = &self.dense[dense_row as usize * out.len()..];
                    for (value, &other) in out.iter_mut().zip(others) {
                        *value += f64::from(count) * f64::from(other);
                    }
                }
            }
        }
        add_counts(isa, &self.dense, &dense_terms, out);
    }
}
