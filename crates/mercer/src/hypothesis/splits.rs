//! Ways to split pooled rows into two samples, and the squared MMD of each.
//!
//! For samples of m and n rows, the unbiased estimate of Gretton et al. (2012) is
//!
//! ```text
//! Σ k(xᵢ, xⱼ) / m(m − 1) + Σ k(zᵢ, zⱼ) / n(n − 1) − 2 Σ k(xᵢ, zⱼ) / mn,
//! ```
//!
//! where no row is paired with itself. If a marks one sample's rows with 1, and K has 0 on its
//! diagonal, all three sums follow from aᵀK a, aᵀK 1 and 1ᵀK 1. So a tile of K serves every split
//! in one product of matrices, and is then dropped.

use std::ops::Range;

use mercer_linalg::{View, product};

use super::variable::Variable;
use super::{Statistics, permutation};
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{Tile, Triangle};
use crate::parallel::*;
use crate::solver::vectors::{add_scaled, dot};
use crate::{Kernel, Result, Samples, cancel, memory};

/// The splits that meet a tile at a time.
const SPLITS_PER_PRODUCT: usize = 128;

/// The rows as they were given, and then a split for each permutation.
pub(super) struct Splits {
    /// For one split after another, 1 for each row of the smaller sample. The larger one's sum is
    /// found by subtraction, and the smaller one's would not survive that.
    marks: Vec<u8>,
    rows: usize,
    marked: usize,
}

impl Splits {
    /// The pooled rows are those of one sample and then those of the other, of these `sizes`.
    pub(super) fn new(sizes: [usize; 2], permutations: usize, context: &Context) -> Result<Self> {
        let (rows, count) = (sizes[0] + sizes[1], permutations + 1);
        let what = format!("a test of {rows} rows with {permutations} permutations");
        memory::reserve((rows as f64 + 1100.0) * count as f64, &what, "use fewer of either")?;
        let smaller = if sizes[0] <= sizes[1] { 0..sizes[0] } else { sizes[0]..rows };
        let mut marks = vec![0; rows * count];
        marks.par_chunks_mut(rows).enumerate().try_for_each(|(number, marks)| {
            let order = permutation(rows, number, context);
            order[smaller.clone()].iter().for_each(|&row| marks[row as usize] = 1);
            context.check()
        })?;
        Ok(Self { marks, rows, marked: smaller.len() })
    }

    /// The statistics of `samples` under a resolved `kernel`, from one pass over its values.
    pub(super) fn test_rows(
        &self,
        kernel: &Kernel,
        samples: &Samples,
        context: &Context,
    ) -> Result<Statistics> {
        let (variable, rows) = (Variable::new(kernel, samples)?, all_rows(self.rows));
        let (mut within, mut row_sums) = (vec![0.0; self.count()], vec![0.0; self.rows]);
        let work = |tile: Tile| {
            let ones = vec![1.0; tile.rows.len().max(tile.columns.len())];
            let ones = |span: &Range<usize>| View::new(&ones[..span.len()], span.len(), 1);
            let sums = [
                (tile.rows.start, product(tile.values, ones(&tile.columns))),
                (tile.columns.start, product(tile.values.transposed(), ones(&tile.rows))),
            ];
            (self.sums_within(&tile), sums)
        };
        Triangle::new(&*variable.gram, &rows)?.pass(context, work, |(inside, sums), done| {
            add_scaled(&mut within, 2.0, &inside);
            sums.iter().for_each(|(first, part)| add_scaled(&mut row_sums[*first..], 1.0, part));
            context.progress("testing", done, None);
        })?;
        context.check()?;
        let total = row_sums.iter().sum();
        let values = self.marks.par_chunks(self.rows).zip(within).map(|(marks, within)| {
            let against_all = marks.iter().zip(&row_sums).map(|(&mark, sum)| f64::from(mark) * sum);
            self.squared_mmd(within, against_all.sum(), total)
        });
        let statistics = Statistics::new(values.collect(), variable.size)?;
        variable.require_precision(&statistics).map(|()| statistics)
    }

    /// The statistics of rows that each have one of a few `levels`, which need only be counted.
    ///
    /// `times` multiplies counts by the kernel's matrix among the levels, whose diagonal is 1.
    pub(super) fn test_levels(
        &self,
        (levels, count): (&[u32], usize),
        times: impl Fn(&[f64]) -> Vec<f64> + Sync,
    ) -> Result<Statistics> {
        let counts = |marks: &[u8]| {
            let mut counts = vec![0u32; count];
            levels
                .iter()
                .zip(marks)
                .for_each(|(&at, &mark)| counts[at as usize] += u32::from(mark));
            Vec::from_iter(counts.into_iter().map(f64::from))
        };
        let all = counts(&vec![1; self.rows]);
        let (image, marked) = (times(&all), self.marked as f64);
        let total = dot(&all, &image) - self.rows as f64;
        let values = self.marks.par_chunks(self.rows).map(|marks| {
            let own = cancel::check().map(|()| counts(marks))?;
            Ok(self.squared_mmd(
                dot(&own, &times(&own)) - marked,
                dot(&own, &image) - marked,
                total,
            ))
        });
        Statistics::new(values.collect::<Result<_>>()?, 1.0)
    }

    fn count(&self) -> usize {
        self.marks.len() / self.rows
    }

    /// For each split, the sum of the tile's values between marked rows. It stops short if cancelled.
    fn sums_within(&self, Tile { rows, columns, values }: &Tile) -> Vec<f64> {
        let mut sums = vec![0.0; self.count()];
        let groups = self.marks.par_chunks(SPLITS_PER_PRODUCT * self.rows);
        groups.zip(sums.par_chunks_mut(SPLITS_PER_PRODUCT)).for_each(|(marks, sums)| {
            if cancel::requested() {
                return;
            }
            let [of_rows, of_columns] = [rows, columns].map(|span| {
                let mut numbers = Vec::with_capacity(sums.len() * span.len());
                for split in marks.chunks(self.rows) {
                    numbers.extend(split[span.clone()].iter().map(|&mark| f64::from(mark)));
                }
                numbers
            });
            let images = product(View::new(&of_rows, sums.len(), rows.len()), *values);
            let pairs = images.chunks(columns.len()).zip(of_columns.chunks(columns.len()));
            sums.iter_mut().zip(pairs).for_each(|(sum, (image, marks))| *sum = dot(image, marks));
        });
        sums
    }

    /// The statistic from aᵀK a, aᵀK 1 and 1ᵀK 1.
    fn squared_mmd(&self, within: f64, against_all: f64, total: f64) -> f64 {
        let (m, n) = (self.marked as f64, (self.rows - self.marked) as f64);
        let (between, others) = (against_all - within, total - 2.0 * against_all + within);
        within / (m * (m - 1.0)) + others / (n * (n - 1.0)) - 2.0 * between / (m * n)
    }
}
