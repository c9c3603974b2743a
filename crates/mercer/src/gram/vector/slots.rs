//! Numbers the columns that are in use, so that memory follows the data and not its largest index.

use std::borrow::Cow;

use mercer_simd::Measure;

use crate::data::Entries;
use crate::{Matrix, Row};

const UNUSED: u32 = u32::MAX;

/// A slot for each column in use.
#[derive(Clone)]
pub(super) struct Slots {
    len: usize,
    lookup: Lookup,
}

#[derive(Clone)]
enum Lookup {
    Identity,
    Table(Vec<u32>),
    /// Columns and their slots, where a table would be much larger than the data.
    Sorted(Vec<(u32, u32)>),
}

impl Slots {
    /// Every column of a dense matrix, or those that hold an entry of a sparse one, in order.
    pub(super) fn of(x: &Matrix) -> Self {
        let Some((_, indices, _)) = x.sparse_parts() else {
            return Self { len: x.columns(), lookup: Lookup::Identity };
        };
        let mut columns;
        if table_is_affordable(x.columns(), indices.len()) {
            let mut used = vec![false; x.columns()];
            indices.iter().for_each(|&column| used[column as usize] = true);
            columns = (0..).zip(used).filter_map(|(column, used)| used.then_some(column)).collect();
        } else {
            columns = indices.to_vec();
            columns.sort_unstable();
            columns.dedup();
        }
        Self::listing(&columns)
    }

    /// Gives slot `i` to `columns[i]`.
    pub(super) fn listing(columns: &[u32]) -> Self {
        let end = columns.iter().max().map_or(0, |&last| last as usize + 1);
        let lookup = if table_is_affordable(end, columns.len()) {
            let mut table = vec![UNUSED; end];
            columns.iter().zip(0..).for_each(|(&column, slot)| table[column as usize] = slot);
            Lookup::Table(table)
        } else {
            let mut pairs: Vec<_> = columns.iter().copied().zip(0..).collect();
            pairs.sort_unstable();
            Lookup::Sorted(pairs)
        };
        Self { len: columns.len(), lookup }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The column of each slot.
    pub(super) fn columns(&self) -> Vec<u32> {
        let mut columns = crate::data::all_rows(self.len);
        let place = |(column, slot): (u32, u32)| columns[slot as usize] = column;
        match &self.lookup {
            Lookup::Identity => {}
            Lookup::Table(table) => {
                (0..).zip(table.iter().copied()).filter(|e| e.1 != UNUSED).for_each(place)
            }
            Lookup::Sorted(pairs) => pairs.iter().copied().for_each(place),
        }
        columns
    }

    #[inline]
    pub(super) fn get(&self, column: usize) -> Option<usize> {
        match &self.lookup {
            Lookup::Identity => (column < self.len).then_some(column),
            Lookup::Table(table) => {
                table.get(column).filter(|&&slot| slot != UNUSED).map(|&slot| slot as usize)
            }
            Lookup::Sorted(pairs) => {
                let at = pairs.binary_search_by_key(&column, |pair| pair.0 as usize).ok()?;
                Some(pairs[at].1 as usize)
            }
        }
    }

    /// A row's value in each slot, and what its other columns add to a measure against zeros.
    #[inline]
    pub(super) fn spread<'a>(&self, row: Row<'a>, measure: Measure) -> (Cow<'a, [f64]>, f64) {
        if let (Entries::Dense(values), Lookup::Identity) = (row.0, &self.lookup)
            && values.len() == self.len
        {
            return (Cow::Borrowed(values), 0.0);
        }
        let (mut values, mut outside) = (vec![0.0; self.len], 0.0);
        row.for_each(|column, value| match self.get(column) {
            Some(slot) => values[slot] = value,
            None => outside += measure.term(value, 0.0),
        });
        (Cow::Owned(values), outside)
    }
}

fn table_is_affordable(columns: usize, entries: usize) -> bool {
    columns <= 4096 + 32 * entries
}
