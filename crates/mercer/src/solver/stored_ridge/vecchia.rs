//! An approximate inverse of A = K + diag(noise), for rows in random order.
//!
//! The first rows are eliminated exactly, which accounts for the smooth part of the kernel. In what
//! remains, each row is regressed on its nearest earlier neighbours alone (Vecchia, 1988), which
//! accounts for the rough part. No row depends on a later one, so the same factors serve any
//! number of leading rows.

use mercer_linalg::{Cholesky, View, add_product, product};

use super::triangle::{STRIP, Triangle};
use crate::Result;
use crate::context::Context;
use crate::parallel::*;

/// More neighbours save few iterations, and their cost grows with the square.
const NEIGHBOURS: usize = 24;

/// One row of the sparse inverse factor: earlier rows and the row itself, each with its weight.
type Regression = Vec<(u32, f64)>;

pub(super) struct Vecchia {
    /// The factor L of the first rows.
    leading: Cholesky,
    /// For each later row, L⁻¹ of its kernel values with the first rows.
    features: Vec<f64>,
    regressions: Vec<Regression>,
}

impl Vecchia {
    /// Eliminates the first `rank` rows, or returns `None` if rounding outweighs their noise.
    pub(super) fn new(triangle: &Triangle, noise: &[f64], rank: usize) -> Option<Self> {
        let entry = |at: usize| entry(triangle, noise, at / rank, at % rank);
        let leading =
            Cholesky::new((0..rank * rank).map(entry).collect(), rank, &mut |_| false).ok()?;
        Some(Self { leading, features: Vec::new(), regressions: Vec::new() })
    }

    /// Takes in the rows by which the triangle has grown.
    pub(super) fn grow(
        &mut self,
        triangle: &Triangle,
        noise: &[f64],
        context: &Context,
    ) -> Result<()> {
        let (rank, size) = (self.leading.size(), triangle.size());
        let (known, first) = (self.features.len(), rank + self.regressions.len());
        self.features.resize((size - rank) * rank, 0.0);
        self.features[known..].par_chunks_mut(rank).enumerate().for_each(|(row, out)| {
            out.iter_mut().enumerate().for_each(|(j, k)| *k = triangle.get(j, first + row).into());
        });
        self.leading.solve_lower(&mut self.features[known..]);
        let diagonal: Vec<f32> = (0..size).map(|i| triangle.get(i, i)).collect();
        let strips = (first.div_ceil(STRIP)..size.div_ceil(STRIP))
            .into_par_iter()
            .with_max_len(1)
            .map(|strip| {
                context.check()?;
                let each = nearest(triangle.strip(strip), &diagonal, rank, strip * STRIP);
                Ok(each.into_iter().map(|rows| self.regress(triangle, noise, rows)).collect())
            });
        let strips: Vec<Vec<_>> = strips.collect::<Result<_>>()?;
        self.regressions.extend(strips.into_iter().flatten());
        Ok(())
    }

    /// Regresses the last of `rows` on the others.
    fn regress(&self, triangle: &Triangle, noise: &[f64], rows: Vec<u32>) -> Regression {
        let (rank, count) = (self.leading.size(), rows.len());
        let mut features = Vec::with_capacity(count * rank);
        rows.iter().for_each(|&row| {
            features.extend(&self.features[(row as usize - rank) * rank..][..rank])
        });
        let mut block = vec![0.0; count * count];
        for (a, &i) in rows.iter().enumerate() {
            for (b, &j) in rows.iter().enumerate().skip(a) {
                block[a * count + b] = entry(triangle, noise, i as usize, j as usize);
            }
        }
        let features = View::new(&features, count, rank);
        add_product(&mut block, -1.0, features, features.transposed());
        let (own, variance) = (rows[count - 1], block[count * count - 1]);
        let Ok(factor) = Cholesky::new(block, count, &mut |_| false) else {
            return vec![(own, variance.max(noise[own as usize]).sqrt().recip())];
        };
        let mut weights = vec![0.0; count];
        weights[count - 1] = 1.0;
        factor.solve_upper(&mut weights);
        rows.into_iter().zip(weights).collect()
    }

    /// About A⁻¹ v for each of `vectors`, which are over the first `size` rows.
    pub(super) fn apply(&self, size: usize, vectors: &[f64]) -> Vec<f64> {
        let (rank, count) = (self.leading.size(), vectors.len() / size);
        let (later, each) = (size - rank, || vectors.chunks(size));
        let mut first: Vec<f64> = each().flat_map(|vector| &vector[..rank]).copied().collect();
        self.leading.solve_lower(&mut first);
        let features = View::new(&self.features[..later * rank], later, rank);
        let explained = product(View::new(&first, count, rank), features.transposed());
        let mut rest = vec![0.0; count * later];
        rest.par_chunks_mut(later.max(1)).enumerate().for_each(|(index, out)| {
            let left =
                |row: usize| vectors[index * size + row] - explained[index * later + row - rank];
            for regression in &self.regressions[..later] {
                let error: f64 = regression.iter().map(|&(row, w)| w * left(row as usize)).sum();
                regression.iter().for_each(|&(row, w)| out[row as usize - rank] += w * error);
            }
        });
        add_product(&mut first, -1.0, View::new(&rest, count, later), features);
        self.leading.solve_upper(&mut first);
        let whole = |index: usize| {
            first[index * rank..][..rank].iter().chain(&rest[index * later..][..later])
        };
        (0..count).flat_map(whole).copied().collect()
    }
}

fn entry(triangle: &Triangle, noise: &[f64], i: usize, j: usize) -> f64 {
    f64::from(triangle.get(i, j)) + if i == j { noise[i] } else { 0.0 }
}

/// For each column of the strip that begins at `start`: the earlier rows from `first` on that are
/// nearest to it in feature space, and then its own.
fn nearest(strip: &[f32], diagonal: &[f32], first: usize, start: usize) -> Vec<Vec<u32>> {
    let end = diagonal.len().min(start + STRIP);
    let (mut found, mut bars) = (vec![Vec::new(); end - start], [f32::INFINITY; STRIP]);
    for (row, values) in strip.chunks(STRIP).enumerate().take(end).skip(first) {
        let own = diagonal[row];
        for column in (row + 1).saturating_sub(start)..end - start {
            // The squared distance, less the column's own term, which is the same for every row.
            let distance = own - 2.0 * values[column];
            if distance < bars[column] {
                let best: &mut Vec<(f32, u32)> = &mut found[column];
                best.insert(
                    best.partition_point(|other| other.0 <= distance),
                    (distance, row as u32),
                );
                best.truncate(NEIGHBOURS);
                bars[column] = best.get(NEIGHBOURS - 1).map_or(f32::INFINITY, |last| last.0);
            }
        }
    }
    let with_own =
        |(best, own): (Vec<(f32, u32)>, u32)| best.iter().map(|near| near.1).chain([own]).collect();
    found.into_iter().zip(start as u32..).map(with_own).collect()
}
