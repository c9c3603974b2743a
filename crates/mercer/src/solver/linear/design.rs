//! The training rows of a linear model, in whichever form is quickest to sweep.

use std::ops::Range;

use crate::data::Entries;
use crate::parallel::*;
use crate::solver::vectors::{add_scaled, dot};
use crate::{Matrix, Row};

/// The rows that one task converts, or scores.
pub(super) const CHUNK: usize = 4096;

/// Owns the values that a [`Design`] borrows: the caller's own, where they will do.
pub(crate) struct Prepared {
    parts: Vec<Matrix>,
    /// The rows to use, if the one part is the caller's matrix.
    rows: Option<Vec<u32>>,
    /// The columns that hold any value, where they are few among very many.
    used: Option<Vec<u32>>,
    columns: usize,
}

impl Prepared {
    pub(crate) fn new(x: &Matrix, rows: Vec<u32>) -> Self {
        let used = x.sparse_parts().filter(|parts| parts.1.len() < x.columns()).map(|parts| {
            let mut used = parts.1.to_vec();
            used.par_sort_unstable();
            used.dedup();
            used
        });
        let compress = used.is_some() || (!x.is_sparse() && mostly_zeros(x, &rows));
        let columns = x.columns();
        if !compress && matches!(x.row(0).0, Entries::Dense(_) | Entries::Sparse { .. }) {
            return Self { parts: vec![x.clone()], rows: Some(rows), used, columns };
        }
        let convert = |rows: &[u32]| match &used {
            None if compress => compressed(x, rows),
            None => x.select(rows),
            Some(used) => {
                let renumber = |(j, value)| (used.partition_point(|&u| u < j) as u32, value);
                let entries =
                    |&row: &u32| x.row(row as usize).non_zeros().into_iter().map(renumber);
                Matrix::from_entries(used.len(), rows.iter().map(entries))
            }
        };
        Self { parts: rows.par_chunks(CHUNK).map(convert).collect(), rows: None, used, columns }
    }

    /// The rows, each with `constant` in one more column.
    pub(crate) fn design(&self, constant: f64) -> Design<'_> {
        let rows: Vec<Line> = match &self.rows {
            Some(rows) => rows.iter().map(|&i| self.parts[0].row(i as usize).into()).collect(),
            None => {
                let mut rows = Vec::with_capacity(self.parts.len() * CHUNK);
                for part in &self.parts {
                    rows.extend((0..part.rows()).map(|i| Line::from(part.row(i))));
                }
                rows
            }
        };
        let values = rows.iter().map(|row| row.values().len() + 1).sum();
        Design { rows, last: self.parts[0].columns(), constant, values }
    }

    /// Weights over the design's columns, less the constant one, as rows over the caller's.
    pub(crate) fn weight_matrix(&self, weights: &[Vec<f64>]) -> Matrix {
        let Some(used) = &self.used else {
            let values: Vec<&[f64]> = weights.iter().map(|w| &w[..self.columns]).collect();
            return Matrix::from_finite(weights.len(), self.columns, values.concat());
        };
        let rows = weights.iter().map(|w| used.iter().copied().zip(w.iter().copied()));
        Matrix::from_entries(self.columns, rows)
    }
}

fn mostly_zeros(x: &Matrix, rows: &[u32]) -> bool {
    let sample = rows.iter().step_by(rows.len().div_ceil(500));
    let (count, mut filled) = (sample.len(), 0);
    sample.for_each(|&row| x.row(row as usize).for_each(|_, v| filled += usize::from(v != 0.0)));
    3 * filled < count * x.columns()
}

fn compressed(x: &Matrix, rows: &[u32]) -> Matrix {
    let mut entries = vec![(0, 0.0); x.columns()];
    let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for &row in rows {
        // Written without a branch, which scattered zeros would mispredict.
        let mut count = 0;
        x.row(row as usize).for_each(|j, value| {
            entries[count] = (j as u32, value);
            count += usize::from(value != 0.0);
        });
        columns.extend(entries[..count].iter().map(|entry| entry.0));
        values.extend(entries[..count].iter().map(|entry| entry.1));
        offsets.push(values.len());
    }
    Matrix::sparse(x.columns(), offsets, columns, values).expect("the rows come from a matrix")
}

#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    Dense(&'a [f64]),
    Sparse(&'a [u32], &'a [f64]),
}

impl<'a> From<Row<'a>> for Line<'a> {
    fn from(row: Row<'a>) -> Self {
        match row.0 {
            Entries::Dense(values) => Self::Dense(values),
            Entries::Sparse { columns, values } => Self::Sparse(columns, values),
            _ => unreachable!("other layouts are converted when the rows are prepared"),
        }
    }
}

impl<'a> Line<'a> {
    pub(super) fn values(self) -> &'a [f64] {
        match self {
            Self::Dense(values) | Self::Sparse(_, values) => values,
        }
    }
}

/// Adds what a span of rows gives to some sums. It is called once for each span, so `dyn` is free.
type AddSpan<'a> = &'a (dyn Fn(Range<usize>, &mut [f64]) + Sync);

/// The matrix X. Its last column is constant, and is 0 where there is no intercept.
pub(crate) struct Design<'a> {
    rows: Vec<Line<'a>>,
    last: usize,
    pub(super) constant: f64,
    values: usize,
}

impl<'a> Design<'a> {
    pub(crate) fn rows(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn width(&self) -> usize {
        self.last + 1
    }

    /// The number of stored values, which is what a pass over the rows costs.
    pub(super) fn values(&self) -> usize {
        self.values
    }

    /// Row `i` without its constant.
    pub(super) fn line(&self, i: usize) -> Line<'a> {
        self.rows[i]
    }

    pub(super) fn for_each(&self, i: usize, mut visit: impl FnMut(usize, f64)) {
        match self.rows[i] {
            Line::Dense(values) => values.iter().enumerate().for_each(|(j, &v)| visit(j, v)),
            Line::Sparse(columns, values) => {
                columns.iter().zip(values).for_each(|(&j, &v)| visit(j as usize, v));
            }
        }
        visit(self.last, self.constant);
    }

    pub(super) fn squared_norm(&self, i: usize) -> f64 {
        let values = self.rows[i].values();
        dot(values, values) + self.constant * self.constant
    }

    /// ⟨xᵢ, w⟩
    #[inline]
    pub(super) fn score(&self, i: usize, w: &[f64]) -> f64 {
        let sum = match self.rows[i] {
            Line::Dense(values) => dot(values, w),
            Line::Sparse(columns, values) => {
                let (columns, values) = (columns.as_chunks::<4>(), values.as_chunks::<4>());
                let mut lanes = [0.0; 4];
                for (j, v) in columns.0.iter().zip(values.0) {
                    (0..4).for_each(|lane| lanes[lane] += v[lane] * w[j[lane] as usize]);
                }
                columns.1.iter().zip(values.1).for_each(|(&j, v)| lanes[0] += v * w[j as usize]);
                (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])
            }
        };
        sum + self.constant * w[self.last]
    }

    /// Adds `scale` xᵢ to `w`.
    #[inline]
    pub(super) fn add_row(&self, w: &mut [f64], scale: f64, i: usize) {
        match self.rows[i] {
            Line::Dense(values) => add_scaled(w, scale, values),
            Line::Sparse(columns, values) => {
                columns.iter().zip(values).for_each(|(&j, v)| w[j as usize] += scale * v);
            }
        }
        w[self.last] += scale * self.constant;
    }

    /// Writes X w.
    pub(super) fn scores(&self, w: &[f64], out: &mut [f64]) {
        out.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, out)| {
            (chunk * CHUNK..).zip(out).for_each(|(i, score)| *score = self.score(i, w));
        });
    }

    /// Has `add` sum each span of rows into a vector of `length` zeros, and totals those in order.
    pub(super) fn sum(&self, length: usize, add: AddSpan) -> Vec<f64> {
        let spans = (self.values / (4 * length).max(1 << 16)).clamp(1, 64);
        let step = self.rows().div_ceil(spans);
        let sum_span = |span: usize| {
            let mut sums = vec![0.0; length];
            add(span * step..self.rows().min((span + 1) * step), &mut sums);
            sums
        };
        let parts: Vec<_> = (0..self.rows().div_ceil(step)).into_par_iter().map(sum_span).collect();
        let total = parts.into_iter().reduce(|mut total, part| {
            add_scaled(&mut total, 1.0, &part);
            total
        });
        total.unwrap_or_default()
    }

    /// Σ `weight(i)` xᵢ
    pub(super) fn weighted_sum(&self, weight: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        self.sum(self.width(), &|span, sums| {
            for (i, weight) in span.map(|i| (i, weight(i))).filter(|row| row.1 != 0.0) {
                self.add_row(sums, weight, i);
            }
        })
    }
}
