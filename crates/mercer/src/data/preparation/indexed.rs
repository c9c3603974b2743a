//! Preparing rows whose columns have numbers and no names, as in a LIBSVM file.

use std::collections::BTreeMap;

use super::scaling::Spread;
use super::{Indexed, Input, Preparation, Scaler, Scaling};
use crate::{Matrix, Result, memory};

impl Preparation {
    /// The preparation of `rows`, read from a LIBSVM file whose indices start at `base`.
    #[doc(hidden)]
    pub fn of_indexed(rows: &Matrix, base: u32, scaling: Scaling) -> Self {
        let scales = (scaling != Scaling::None).then(|| scales(rows, scaling));
        Self::new(Input::Indexed(Indexed { base, width: rows.columns(), scales }), scaling)
    }
}

fn scales(rows: &Matrix, scaling: Scaling) -> Vec<(u32, Scaler)> {
    // A map, since a small file may have an index in the billions.
    let mut stored = BTreeMap::<u32, Vec<f64>>::new();
    for row in 0..rows.rows() {
        rows.row(row)
            .for_each(|column, value| stored.entry(column as u32).or_default().push(value));
    }
    let scale = |(column, values): (u32, Vec<f64>)| {
        let zeros = (0.0, (rows.rows() - values.len()) as f64);
        let pairs = values.iter().map(|&value| (value, 1.0)).chain([zeros]);
        let spread = Spread::of(pairs.clone());
        (!spread.is_constant()).then(|| (column, Scaler::learn(scaling, pairs, &spread).0))
    };
    stored.into_iter().filter_map(scale).collect()
}

impl Indexed {
    pub(super) fn apply(&self, rows: &Matrix) -> Result<Matrix> {
        let Some(scales) = &self.scales else { return Ok(rows.clone()) };
        let bytes = 12.0 * rows.rows() as f64 * scales.len() as f64;
        let what = "scaling these rows, which fills their zeros,";
        memory::reserve(bytes, what, "train with `scaling` none")?;
        let zeros: Vec<f64> = scales.iter().map(|(_, scaler)| scaler.apply(0.0)).collect();
        let mut values = zeros.repeat(rows.rows());
        for (row, out) in values.chunks_mut(scales.len().max(1)).enumerate() {
            rows.row(row).for_each(|column, value| {
                if let Some(at) = self.place(column) {
                    out[at] = scales[at].1.apply(value);
                }
            });
        }
        if scales.len() == self.width {
            return Matrix::dense(rows.rows(), self.width, values);
        }
        let offsets = (0..=rows.rows()).map(|row| row * scales.len()).collect();
        let columns: Vec<u32> = scales.iter().map(|scale| scale.0).collect();
        Matrix::sparse(self.width, offsets, columns.repeat(rows.rows()), values)
    }

    pub(super) fn scaler(&self, column: usize) -> Scaler {
        let scale = self.scales.as_ref().zip(self.place(column));
        scale.map_or(Scaler::IDENTITY, |(scales, at)| scales[at].1.clone())
    }

    pub(super) fn is_sound(&self) -> bool {
        let scales = self.scales.as_deref().unwrap_or_default();
        self.base <= 1
            && scales.is_sorted_by(|a, b| a.0 < b.0)
            && scales.iter().all(|scale| (scale.0 as usize) < self.width && scale.1.is_sound())
    }

    fn place(&self, column: usize) -> Option<usize> {
        self.scales.as_ref()?.binary_search_by_key(&column, |scale| scale.0 as usize).ok()
    }
}
