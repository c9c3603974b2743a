//! Passes over the columns of f64 rows, made before and while they are packed.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f64x4};

use crate::Isa;
use crate::isa::with_simd;
use crate::lanes::{Lanes, lanes, load, splat, store};

/// The smallest and largest value, and the sum, of each column of some rows.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    sum: Vec<f64>,
    rows: usize,
}

impl Bounds {
    /// The bounds of `rows` of so many `columns`.
    pub fn of(isa: Isa, columns: usize, rows: impl Iterator<Item = impl AsRef<[f64]>>) -> Self {
        let (low, high) = (vec![f64::INFINITY; columns], vec![f64::NEG_INFINITY; columns]);
        let mut bounds = Self { low, high, sum: vec![0.0; columns], rows: 0 };
        rows.for_each(|row| bounds.include(isa, row.as_ref()));
        bounds
    }

    /// The mean of the rows. That of a constant column is exact.
    pub fn mean(&self) -> Vec<f64> {
        let columns = self.sum.iter().zip(&self.low).zip(&self.high);
        columns.map(|((sum, &low), &high)| (sum / self.rows as f64).max(low).min(high)).collect()
    }

    /// The columns that are not constant.
    pub fn varying(&self) -> impl Iterator<Item = u32> {
        (0..self.low.len() as u32).filter(|&at| self.low[at as usize] < self.high[at as usize])
    }

    fn include(&mut self, isa: Isa, row: &[f64]) {
        self.rows += 1;
        with_simd!(isa, simd => self.widen(simd, row));
    }

    // A plain loop compiles to masked stores, which are very slow on some processors.
    #[inline(always)]
    fn widen<S: Simd>(&mut self, simd: S, row: &[f64]) {
        let Self { low, high, sum, .. } = self;
        let (columns, step) = (row.len().min(sum.len()), lanes::<S, f64>());
        for vector in 0..columns / step {
            let x = load(simd, row, vector);
            store::<S, f64>(x.min(load(simd, low, vector)), low, vector);
            store::<S, f64>(x.max(load(simd, high, vector)), high, vector);
            store::<S, f64>(x + load(simd, sum, vector), sum, vector);
        }
        for at in columns / step * step..columns {
            (low[at], high[at]) = (low[at].min(row[at]), high[at].max(row[at]));
            sum[at] += row[at];
        }
    }

    /// The squared distance of `row` from the bounding box.
    pub fn squared_distance(&self, isa: Isa, row: &[f64]) -> f64 {
        with_simd!(isa, simd => self.sum_of_gaps(simd, row))
    }

    #[inline(always)]
    fn sum_of_gaps<S: Simd>(&self, simd: S, row: &[f64]) -> f64 {
        let (low, high) = (&self.low[..row.len()], &self.high[..row.len()]);
        let vectors = row.len() / lanes::<S, f64>();
        let mut sums = splat(simd, 0.0f64);
        for vector in 0..vectors {
            let x = load(simd, row, vector);
            let gap = x - x.max(load(simd, low, vector)).min(load(simd, high, vector));
            sums = gap.mul_add(gap, sums);
        }
        let mut sum = sums.reduce_sum();
        for column in vectors * lanes::<S, f64>()..row.len() {
            let gap = row[column] - row[column].max(low[column]).min(high[column]);
            sum += gap * gap;
        }
        sum
    }
}

/// Adds 1 to the count of each column in which `row` is not 0.
pub fn count_non_zeros(isa: Isa, row: &[f64], counts: &mut [u32]) {
    with_simd!(isa, _simd => {
        for (count, &value) in counts.iter_mut().zip(row) {
            *count += u32::from(value != 0.0);
        }
    });
}

/// Sets `out` to `factor` × (`row` − `centre`), and returns ‖`row` − `centre`‖².
#[inline(always)]
pub(crate) fn centre<S: Simd, T: Lanes>(
    simd: S,
    row: &[f64],
    centre: &[f64],
    factor: f64,
    out: &mut [T],
) -> f64 {
    let (row, row_rest) = row.as_chunks::<4>();
    let (centre, centre_rest) = centre[..4 * row.len() + row_rest.len()].as_chunks::<4>();
    let (out, out_rest) = out[..4 * row.len() + row_rest.len()].as_chunks_mut::<4>();
    let mut sums = [f64x4::splat(simd, 0.0); 2];
    for ((out, x), c) in out.iter_mut().zip(row).zip(centre) {
        let gap = f64x4::from_slice(simd, x) - f64x4::from_slice(simd, c);
        sums = [sums[1], gap.mul_add(gap, sums[0])];
        let scaled: [f64; 4] = (gap * factor).into();
        *out = [T::of(scaled[0]), T::of(scaled[1]), T::of(scaled[2]), T::of(scaled[3])];
    }
    let mut sum = (sums[0] + sums[1]).reduce_sum();
    for ((slot, x), c) in out_rest.iter_mut().zip(row_rest).zip(centre_rest) {
        *slot = T::of(factor * (x - c));
        sum += (x - c) * (x - c);
    }
    sum
}
