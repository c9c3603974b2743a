//! Passes over the columns of f64 rows, made before and while they are packed.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::Isa;
use crate::isa::with_simd;
use crate::lanes::{Lanes, lanes, load, splat, store};

/// The smallest and largest value, and the sum, of each column of some rows.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    pub sum: Vec<f64>,
}

impl Bounds {
    /// The bounds of no rows.
    pub fn new(columns: usize) -> Self {
        let (low, high) = (vec![f64::INFINITY; columns], vec![f64::NEG_INFINITY; columns]);
        Self { low, high, sum: vec![0.0; columns] }
    }

    /// Takes in one more row.
    pub fn include(&mut self, isa: Isa, row: &[f64]) {
        with_simd!(isa, simd => self.widen(simd, row));
    }

    // A plain loop compiles to masked stores, which are very slow on some processors.
    #[inline(always)]
    fn widen<S: Simd>(&mut self, simd: S, row: &[f64]) {
        let Self { low, high, sum } = self;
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
    let centre = &centre[..row.len()];
    for ((slot, x), c) in out.iter_mut().zip(row).zip(centre) {
        *slot = T::of(factor * (x - c));
    }
    let vectors = row.len() / lanes::<S, f64>();
    let mut sums = [splat(simd, 0.0f64); 2];
    for vector in 0..vectors {
        let gap = load(simd, row, vector) - load(simd, centre, vector);
        sums = [sums[1], gap.mul_add(gap, sums[0])];
    }
    let mut sum = (sums[0] + sums[1]).reduce_sum();
    for column in vectors * lanes::<S, f64>()..row.len() {
        sum += (row[column] - centre[column]) * (row[column] - centre[column]);
    }
    sum
}
