//! Sums of kernel values over many rows, none of which are stored or copied.

use std::sync::Arc;

use mercer_linalg::{View, product_single};

use crate::data::{all_rows, pick};
use crate::gram::{self, Gram, Precision, Rows};
use crate::parallel::*;
use crate::random::Random;
use crate::solver::vectors::{add_scaled, dot};
use crate::{Kernel, Result, Samples};

/// The rows whose values against a block one thread holds at a time.
const ROWS_OF_A_TILE: usize = 96;
/// The tiles are divided among this many sums, however many threads there are.
const SUMS: usize = 32;
/// The rows that a region's direction is taken from, and that one thread then places along it.
const PIVOTS: usize = 128;
const ROWS_OF_A_TASK: usize = 1024;
/// So few leave a direction partly random, and each sweep then cuts in other places.
const POWER_STEPS: usize = 3;

/// A kernel on some `rows` of `samples`. Its methods take positions among those rows.
#[derive(Clone, Copy)]
pub(crate) struct Products<'a> {
    pub(crate) kernel: &'a Kernel,
    pub(crate) samples: &'a Samples,
    pub(crate) rows: &'a [u32],
}

impl Products<'_> {
    pub(super) fn sample_rows(&self, positions: &[u32]) -> Vec<u32> {
        pick(self.rows, positions)
    }

    pub(super) fn gram(&self, positions: &[u32]) -> Result<Arc<dyn Gram>> {
        gram::build(self.kernel, &self.samples.select(&self.sample_rows(positions)))
    }

    /// Σⱼ βⱼ k(xⱼ, x) over `terms` for each x of `at`, and for each function, whose values of `beta`
    /// come one after another. Given every row's `diagonal`, it also finds the squared distance in
    /// feature space from each term to the nearest x.
    pub(super) fn sums(
        &self,
        at: &[u32],
        terms: &[u32],
        beta: &[f64],
        diagonal: Option<&[f32]>,
    ) -> Result<(Vec<Vec<f64>>, Vec<f32>)> {
        let (gram, own, functions) = (self.gram(at)?, all_rows(at.len()), beta.len() / terms.len());
        let columns = gram.columns(&own, Precision::Single)?;
        let lengths: Vec<f32> = gram.diagonal(Rows::Own(&own))?.iter().map(|&k| k as f32).collect();
        let size = terms.len().div_ceil(SUMS).next_multiple_of(ROWS_OF_A_TILE);
        let add_up = |(part, some): (usize, &[u32])| {
            let (mut sums, mut nearest) = (vec![0.0; functions * at.len()], Vec::new());
            let mut tile = vec![0.0; ROWS_OF_A_TILE * at.len()];
            for (first, some) in
                (part * size..).step_by(ROWS_OF_A_TILE).zip(some.chunks(ROWS_OF_A_TILE))
            {
                let tile = &mut tile[..some.len() * at.len()];
                columns.fill_single(Rows::New(self.samples, &self.sample_rows(some)), tile)?;
                let own = beta.chunks(terms.len()).flat_map(|beta| &beta[first..][..some.len()]);
                let own: Vec<f32> = own.map(|&beta| beta as f32).collect();
                let more = product_single(
                    View::new(&own, functions, some.len()),
                    View::new(tile, some.len(), at.len()),
                );
                sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += f64::from(more));
                if let Some(diagonal) = diagonal {
                    let each = some.iter().zip(tile.chunks(at.len()));
                    nearest
                        .extend(each.map(|(&row, k)| diagonal[row as usize] + least(&lengths, k)));
                }
            }
            Ok((sums, nearest))
        };
        let parts = terms.par_chunks(size).enumerate().with_max_len(1).map(add_up);
        let (mut total, mut nearest) = (vec![0.0; functions * at.len()], Vec::new());
        for (sums, distances) in parts.collect::<Result<Vec<_>>>()? {
            add_scaled(&mut total, 1.0, &sums);
            nearest.extend(distances);
        }
        Ok((total.chunks(at.len()).map(Vec::from).collect(), nearest))
    }

    /// Cuts the first `size` rows into equal neighbourhoods of at most `most`, each in rising order.
    pub(super) fn regions(
        &self,
        size: usize,
        most: usize,
        random: &mut Random,
    ) -> Result<Vec<Vec<u32>>> {
        let (mut waiting, mut regions) = (vec![all_rows(size)], Vec::new());
        while let Some(region) = waiting.pop() {
            match region.len().div_ceil(most) {
                0 | 1 => regions.push(region),
                parts => waiting.extend(self.split(
                    &region,
                    region.len() * (parts / 2) / parts,
                    random,
                )?),
            }
        }
        Ok(regions)
    }

    /// Cuts `region` across a direction of feature space in which it is wide, with `first` rows on
    /// one side. Both sides come in rising order.
    fn split(&self, region: &[u32], first: usize, random: &mut Random) -> Result<[Vec<u32>; 2]> {
        let pivots: Vec<u32> = (0..PIVOTS).map(|_| region[random.below(region.len())]).collect();
        let (own, mut among) = (all_rows(PIVOTS), vec![0.0; PIVOTS * PIVOTS]);
        let columns = self.gram(&pivots)?.columns(&own, Precision::Single)?;
        columns.fill(Rows::Own(&own), &mut among)?;
        let mut direction = centred((0..PIVOTS).map(|_| random.normal()).collect());
        for _ in 0..POWER_STEPS {
            direction = centred(among.chunks(PIVOTS).map(|k| dot(k, &direction)).collect());
        }
        let mut heights = vec![0.0; region.len()];
        let tasks = heights.par_chunks_mut(ROWS_OF_A_TASK).zip(region.par_chunks(ROWS_OF_A_TASK));
        tasks.try_for_each(|(out, some)| {
            columns.times(Rows::New(self.samples, &self.sample_rows(some)), &direction, out)
        })?;
        let mut placed: Vec<_> = heights.into_iter().zip(region.iter().copied()).collect();
        placed.select_nth_unstable_by(first, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        Ok([&placed[..first], &placed[first..]].map(|side| {
            let mut rows: Vec<u32> = side.iter().map(|row| row.1).collect();
            rows.sort_unstable();
            rows
        }))
    }
}

/// The least of k(x, x) − 2 k(x, z) over some x, in lanes that the compiler can make vectors of.
fn least(lengths: &[f32], values: &[f32]) -> f32 {
    let ((lengths, last_lengths), (values, last_values)) =
        (lengths.as_chunks::<16>(), values.as_chunks::<16>());
    let mut lanes = [f32::INFINITY; 16];
    for (lengths, values) in lengths.iter().zip(values) {
        for lane in 0..16 {
            let own = lengths[lane] - 2.0 * values[lane];
            lanes[lane] = if own < lanes[lane] { own } else { lanes[lane] };
        }
    }
    let last = last_lengths.iter().zip(last_values).map(|(length, k)| length - 2.0 * k);
    last.chain(lanes).fold(f32::INFINITY, f32::min)
}

fn centred(mut values: Vec<f64>) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    values
}
