//! The eigenpairs of the Nyström approximation of A, from a few hundred random rows.
//!
//! With G the centred columns of S K for those landmarks, and W the matrix among them,
//! A ≈ G W⁻¹ Gᵀ. Its leading eigenvectors start the iteration, and the others speed it up.

use mercer_linalg::{Eigen, View, add_product, add_upper_product, mirror_upper, product};

use super::{Problem, decompose};
use crate::Result;
use crate::data::all_rows;
use crate::gram::{Precision, Rows};
use crate::random::Random;
use crate::solver::vectors::add_scaled;

const LANDMARKS: usize = 512;
const LANDMARKS_PER_COMPONENT: usize = 4;
/// The rows of G that are computed or multiplied between two checks.
const ROWS_PER_STEP: usize = 4096;
/// Eigenvalues under this share of the largest are left out, since their inverses are mostly noise.
const LEAST_SHARE: f64 = 1e-9;
/// An approximate eigenvalue counts as at most this share of the one whose vector is corrected.
const NEAREST_SHARE: f64 = 0.9;

pub(super) struct Sketch {
    /// G, with a row for each row of the problem.
    columns: Vec<f64>,
    landmarks: usize,
    /// The approximate eigenvalues, largest first.
    pub(super) values: Vec<f64>,
    /// For each of those, the z for which G z is its unit eigenvector.
    mixtures: Vec<f64>,
}

impl Sketch {
    /// A sketch for finding `count` components, within half of the memory budget.
    pub(super) fn new(problem: &Problem, count: usize, random: &mut Random) -> Result<Self> {
        let (n, context) = (problem.size(), problem.context);
        let affordable = context.memory / 2 / (n * size_of::<f64>());
        let m = LANDMARKS.max(LANDMARKS_PER_COMPONENT * count).min(n / 4).min(affordable).max(1);
        let mut chosen = all_rows(n);
        random.shuffle(&mut chosen);
        chosen.truncate(m);
        let landmarks: Vec<u32> = chosen.iter().map(|&at| problem.rows[at as usize]).collect();
        let packed = problem.gram.columns(&landmarks, Precision::Double)?;
        let mut columns = vec![0.0; n * m];
        let steps = problem.rows.chunks(ROWS_PER_STEP).zip(columns.chunks_mut(ROWS_PER_STEP * m));
        for (rows, out) in steps {
            context.check()?;
            packed.fill(Rows::Own(rows), out)?;
        }
        let among = chosen.iter().flat_map(|&at| &columns[at as usize * m..][..m]).copied();
        let whitening = leading(decompose(among.collect(), m, context)?, m).1;
        let rank = whitening.len() / m;

        let shares: Vec<f64> = problem.unit.iter().map(|entry| entry * entry).collect();
        let means = product(View::new(&shares, 1, n), View::new(&columns, n, m));
        for (row, root) in columns.chunks_mut(m).zip(&problem.roots) {
            row.iter_mut().zip(&means).for_each(|(value, mean)| *value = root * (*value - mean));
        }
        let mut moments = vec![0.0; m * m];
        for block in columns.chunks(ROWS_PER_STEP * m) {
            context.check()?;
            let block = View::new(block, block.len() / m, m);
            add_upper_product(&mut moments, 1.0, block.transposed(), block);
        }
        mirror_upper(&mut moments, m);
        let whitening = View::new(&whitening, rank, m);
        let half = product(whitening, View::new(&moments, m, m));
        let covariance = product(View::new(&half, rank, m), whitening.transposed());
        let (values, axes) = leading(decompose(covariance, rank, context)?, rank);
        let mixtures = product(View::new(&axes, values.len(), rank), whitening);
        Ok(Self { columns, landmarks: m, values, mixtures })
    }

    /// The first `count` approximate eigenvectors, and then zeros if there are fewer.
    pub(super) fn vectors(&self, count: usize) -> Vec<f64> {
        let (m, known) = (self.landmarks, count.min(self.values.len()));
        let mixtures = View::new(&self.mixtures[..known * m], known, m);
        let mut vectors = product(mixtures, self.matrix().transposed());
        vectors.resize(count * self.columns.len() / m, 0.0);
        vectors
    }

    /// Multiplies each of `residuals` by about θ (θ − A)⁻¹, where θ is its one of `estimates`. The
    /// first `skipped` eigenvectors are left alone, since the iteration has better ones.
    pub(super) fn precondition(&self, residuals: &mut [f64], estimates: &[f64], skipped: usize) {
        let Some(values) = self.values.get(skipped..).filter(|rest| !rest.is_empty()) else {
            return;
        };
        let (m, count) = (self.landmarks, estimates.len());
        let mixtures = View::new(&self.mixtures[skipped * m..], values.len(), m);
        let sums = product(View::new(residuals, count, residuals.len() / count), self.matrix());
        let mut parts = product(View::new(&sums, count, m), mixtures.transposed());
        for (parts, estimate) in parts.chunks_mut(values.len()).zip(estimates) {
            for (part, value) in parts.iter_mut().zip(values) {
                let share = (value / estimate.abs()).min(NEAREST_SHARE);
                *part *= share / (1.0 - share);
            }
        }
        let weights = product(View::new(&parts, count, values.len()), mixtures);
        add_product(residuals, 1.0, View::new(&weights, count, m), self.matrix().transposed());
    }

    fn matrix(&self) -> View<'_> {
        View::new(&self.columns, self.columns.len() / self.landmarks, self.landmarks)
    }
}

/// The eigenvalues that are clearly above 0, largest first, and each one's vector over its root.
fn leading(eigen: Eigen, size: usize) -> (Vec<f64>, Vec<f64>) {
    let least = LEAST_SHARE * eigen.values.last().map_or(0.0, |largest| largest.max(0.0));
    let values: Vec<f64> = eigen.values.into_iter().rev().take_while(|&v| v > least).collect();
    let mut scaled = vec![0.0; values.len() * size];
    let each = scaled.chunks_mut(size.max(1)).zip(eigen.vectors.chunks(size.max(1)).rev());
    for ((out, vector), value) in each.zip(&values) {
        add_scaled(out, value.sqrt().recip(), vector);
    }
    (values, scaled)
}
