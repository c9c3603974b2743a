//! Rows of finite numbers, dense or sparse.

use std::fmt;

use mercer_simd::{Isa, Real};

use super::row::Entries;
use super::{Buffer, Row};
use crate::parallel::*;
use crate::random::mix;
use crate::threads::in_pool;
use crate::{Error, Result};

/// A pass over fewer values than this is over before other threads wake.
const FEWEST_VALUES_TO_SHARE: usize = 1 << 21;
/// The rows, and the columns, that `Debug` shows.
const SHOWN: usize = 8;

/// Rows of finite numbers, dense or sparse. A clone shares the values.
#[derive(Clone)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    storage: Storage,
}

#[derive(Clone)]
enum Storage {
    Double { values: Buffer<f64>, by_column: bool },
    Single { values: Buffer<f32>, by_column: bool },
    Sparse { offsets: Buffer<usize>, columns: Buffer<u32>, values: Buffer<f64> },
}

impl Matrix {
    /// A dense matrix from rows of one length.
    pub fn from_rows<R: AsRef<[f64]>>(rows: &[R]) -> Result<Self> {
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        if let Some(ragged) = rows.iter().position(|row| row.as_ref().len() != columns) {
            return Err(Error::Data(format!(
                "row {ragged} has {} values and row 0 has {columns}; give every row the same \
                 number of values",
                rows[ragged].as_ref().len()
            )));
        }
        Self::dense(rows.len(), columns, rows.iter().flat_map(R::as_ref).copied().collect())
    }

    /// A dense matrix from its values, one row after another.
    pub fn dense(rows: usize, columns: usize, values: Vec<f64>) -> Result<Self> {
        Self::shared(rows, columns, values.into(), false)
    }

    /// A sparse matrix in compressed-row form: row `i` has `values[k]` in column `indices[k]` for
    /// each `k` in `offsets[i]..offsets[i + 1]`.
    ///
    /// A row's indices may come in any order, and the values of a repeated one are added.
    pub fn sparse(
        columns: usize,
        offsets: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<f64>,
    ) -> Result<Self> {
        Self::shared_sparse(columns, offsets.into(), indices.into(), values.into())
    }

    /// A dense matrix over the caller's values, stored row by row or column by column.
    #[doc(hidden)]
    pub fn shared(
        rows: usize,
        columns: usize,
        values: Buffer<f64>,
        by_column: bool,
    ) -> Result<Self> {
        check_shape(rows, columns, values.len())?;
        let finite = Real::are_finite(Isa::current(), &values);
        Self { rows, columns, storage: Storage::Double { values, by_column } }.finite_if(finite)
    }

    /// As [`Matrix::shared`] by rows, without the pass that looks for NaN and infinity. It is only
    /// for prediction by dense weight vectors, where those show in the result.
    #[doc(hidden)]
    pub fn shared_unscanned(rows: usize, columns: usize, values: Buffer<f64>) -> Result<Self> {
        check_shape(rows, columns, values.len())?;
        Ok(Self { rows, columns, storage: Storage::Double { values, by_column: false } })
    }

    /// As [`Matrix::shared`], for single-precision values.
    #[doc(hidden)]
    pub fn shared_single(
        rows: usize,
        columns: usize,
        values: Buffer<f32>,
        by_column: bool,
    ) -> Result<Self> {
        check_shape(rows, columns, values.len())?;
        let finite = Real::are_finite(Isa::current(), &values);
        Self { rows, columns, storage: Storage::Single { values, by_column } }.finite_if(finite)
    }

    /// As [`Matrix::sparse`], over the caller's arrays, which are copied only if out of order.
    #[doc(hidden)]
    pub fn shared_sparse(
        columns: usize,
        offsets: Buffer<usize>,
        indices: Buffer<u32>,
        values: Buffer<f64>,
    ) -> Result<Self> {
        let spans_values = offsets.first() == Some(&0) && offsets.last() == Some(&values.len());
        if !(spans_values && offsets.is_sorted() && indices.len() == values.len()) {
            return Err(Error::Data(
                "the offsets of a sparse matrix must rise from 0 to its number of values, and \
                 there must be one index for each value"
                    .into(),
            ));
        }
        let rows = offsets.len() - 1;
        check_counts(rows, columns)?;
        if let Some(at) = indices.iter().position(|&index| index as usize >= columns) {
            let row = offsets.partition_point(|&offset| offset <= at) - 1;
            return Err(Error::Data(format!(
                "row {row} has a value in column {}, and the matrix has only {columns} columns",
                indices[at]
            )));
        }
        let spans = || offsets.windows(2).map(|span| span[0]..span[1]);
        let matrix = if spans().all(|span| indices[span].is_sorted_by(|a, b| a < b)) {
            Self { rows, columns, storage: Storage::Sparse { offsets, columns: indices, values } }
        } else {
            let tidy = spans().map(|span| sorted_and_summed(&indices[span.clone()], &values[span]));
            Self::from_entries(columns, tidy)
        };
        let finite = matrix.sparse_parts().is_some_and(|p| p.2.iter().all(|v| v.is_finite()));
        matrix.finite_if(finite)
    }

    /// A sparse matrix from rows whose entries are finite and in increasing order of column.
    pub(crate) fn from_entries<R: IntoIterator<Item = (u32, f64)>>(
        width: usize,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let (mut offsets, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for row in rows {
            entries.extend(row);
            offsets.push(entries.0.len());
        }
        let (rows, columns, values) = (offsets.len() - 1, entries.0.into(), entries.1.into());
        let storage = Storage::Sparse { offsets: offsets.into(), columns, values };
        Self { rows, columns: width, storage }
    }

    /// A dense matrix from values that are known to be finite and to fill it.
    pub(crate) fn from_finite(rows: usize, columns: usize, values: Vec<f64>) -> Self {
        debug_assert_eq!(rows * columns, values.len());
        Self { rows, columns, storage: Storage::Double { values: values.into(), by_column: false } }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether the matrix stores only some of its values, the rest being 0.
    pub fn is_sparse(&self) -> bool {
        matches!(self.storage, Storage::Sparse { .. })
    }

    /// How many values are stored for a row, on average.
    pub(crate) fn stored_per_row(&self) -> f64 {
        let mean = |(_, _, values): (_, _, &[f64])| values.len() as f64 / self.rows.max(1) as f64;
        self.sparse_parts().map_or(self.columns as f64, mean)
    }

    /// Row `index`, counted from 0.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        assert!(index < self.rows, "row {index} of a matrix of {} rows", self.rows);
        let across = index * self.columns..(index + 1) * self.columns;
        Row(match &self.storage {
            _ if self.columns == 0 => Entries::Dense(&[]),
            Storage::Double { values, by_column: false } => Entries::Dense(&values[across]),
            Storage::Double { values, .. } => {
                Entries::Strided { values: &values[index..], step: self.rows }
            }
            Storage::Single { values, by_column: false } => {
                Entries::Single { values: &values[across], step: 1 }
            }
            Storage::Single { values, .. } => {
                Entries::Single { values: &values[index..], step: self.rows }
            }
            Storage::Sparse { offsets, columns, values } => {
                let span = offsets[index]..offsets[index + 1];
                Entries::Sparse { columns: &columns[span.clone()], values: &values[span] }
            }
        })
    }

    /// Every value, one row after another, zeros included.
    pub fn to_vec(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.rows * self.columns];
        for (index, out) in values.chunks_mut(self.columns.max(1)).enumerate() {
            self.row(index).write_to(out);
        }
        values
    }

    /// The offsets, indices and values of a sparse matrix.
    #[doc(hidden)]
    pub fn sparse_parts(&self) -> Option<(&[usize], &[u32], &[f64])> {
        match &self.storage {
            Storage::Sparse { offsets, columns, values } => Some((offsets, columns, values)),
            _ => None,
        }
    }

    /// A copy of the given rows, in that order.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        if self.is_sparse() {
            let chosen = rows.iter().map(|&index| self.row(index as usize));
            return Self::from_entries(self.columns, chosen.map(Row::non_zeros));
        }
        let mut values = mercer_simd::zeros(rows.len() * self.columns);
        let copy = |(&index, out): (&u32, &mut [f64])| self.row(index as usize).write_to(out);
        if values.len() < FEWEST_VALUES_TO_SHARE {
            rows.iter().zip(values.chunks_mut(self.columns.max(1))).for_each(copy);
        } else {
            in_pool(|| rows.par_iter().zip(values.par_chunks_mut(self.columns)).for_each(copy));
        }
        Self::from_finite(rows.len(), self.columns, values)
    }

    /// Mixes a row into the hash `state`, alike for dense and sparse storage.
    pub(super) fn hash_row(&self, row: usize, mut state: u64) -> u64 {
        self.row(row).for_each(|column, value| {
            if value != 0.0 {
                state = mix(state, value.to_bits().wrapping_add(mix(2, column as u64)));
            }
        });
        state
    }

    pub(super) fn row_equals(&self, row: usize, other: &Self, other_row: usize) -> bool {
        self.row(row).non_zeros() == other.row(other_row).non_zeros()
    }

    /// Passes the matrix on if `finite`, and otherwise names its first value that is not.
    fn finite_if(self, finite: bool) -> Result<Self> {
        for index in (0..self.rows).take_while(|_| !finite) {
            if let Some((column, value)) =
                self.row(index).non_zeros().iter().find(|e| !e.1.is_finite())
            {
                let what = if value.is_nan() { "NaN" } else { "infinity" };
                return Err(Error::Data(format!(
                    "row {index}, column {column} (counting from 0) is {what}; fill in a finite \
                     number or drop the row"
                )));
            }
        }
        Ok(self)
    }
}

/// Matrices are equal when their values are, however they are stored.
impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        (self.rows, self.columns) == (other.rows, other.columns)
            && (0..self.rows).all(|row| self.row_equals(row, other, row))
    }
}

/// The size, and the values in the top left corner.
impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let more = |count: usize| if count > SHOWN { ", …" } else { "" };
        let row = |i: usize| {
            let values = (0..self.columns.min(SHOWN)).map(|j| format!("{:?}", self.row(i).get(j)));
            format!("[{}{}]", Vec::from_iter(values).join(", "), more(self.columns))
        };
        let rows = Vec::from_iter((0..self.rows.min(SHOWN)).map(row)).join(", ");
        write!(f, "Matrix({} × {}: [{rows}{}])", self.rows, self.columns, more(self.rows))
    }
}

fn check_counts(rows: usize, columns: usize) -> Result<()> {
    if u32::try_from(rows.max(columns)).is_ok() {
        return Ok(());
    }
    Err(Error::TooLarge(format!(
        "a matrix may have at most {} rows and as many columns, not {rows} × {columns}",
        u32::MAX
    )))
}

fn check_shape(rows: usize, columns: usize, values: usize) -> Result<()> {
    check_counts(rows, columns)?;
    if rows.checked_mul(columns) == Some(values) {
        return Ok(());
    }
    Err(Error::Data(format!("{values} values do not make {rows} rows of {columns} columns")))
}

fn sorted_and_summed(columns: &[u32], values: &[f64]) -> Vec<(u32, f64)> {
    let mut entries: Vec<_> = columns.iter().copied().zip(values.iter().copied()).collect();
    entries.sort_by_key(|entry| entry.0);
    let runs = entries.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum())).collect()
}
