//! The block Davidson method, with thick restarts.
//!
//! It keeps an orthonormal basis V and the images A V. The eigenpairs of Vᵀ A V give the best
//! estimates within the basis, and their residuals, preconditioned, are the next block to add.
//! A block costs one pass over the kernel values, however many vectors it has.

use mercer_linalg::{Eigen, View, add_product, product};

use super::products::Products;
use super::sketch::Sketch;
use super::{Pairs, Problem, decompose};
use crate::random::Random;
use crate::solver::vectors::{add_scaled, dot};
use crate::solver::watch::{Limits, Watch};
use crate::{Result, Status, memory};

/// The first block takes in the eigenvalues down to this share of the last that is wanted, since
/// telling near ones apart would otherwise take many passes.
const NEAR_SHARE: f64 = 0.4;
/// The most vectors that it has for that, besides those of two later blocks.
const MOST_NEAR: usize = 32;
/// The blocks that are added between two restarts.
const BLOCKS_PER_RESTART: usize = 4;
/// The length of the noise in each starting vector. It gives every eigenvector a part in them,
/// even that of a group of rows which is far from every landmark.
const NOISE: f64 = 3e-3;
/// What is left of a unit vector, squared, when it is taken to lie within the basis.
const DEPENDENT: f64 = 1e-13;
const PATIENCE: u32 = 30;

/// The vectors in a block: some more than `count`, in whole vector registers.
pub(super) fn block_width(count: usize) -> usize {
    (count + 4).next_multiple_of(8)
}

pub(super) fn solve(problem: &Problem, count: usize, limits: Limits) -> Result<Pairs> {
    let (n, context, width) = (problem.size(), problem.context, block_width(count));
    let widest = 2 * width + MOST_NEAR;
    let bytes = 32.0 * n as f64 * (widest + (1 + BLOCKS_PER_RESTART) * width) as f64;
    memory::reserve(bytes, &format!("finding {count} components of {n} rows"), "ask for fewer")?;

    let mut random = Random::new(context.seed());
    let sketch = Sketch::new(problem, count, &mut random)?;
    let least = sketch.values.get(count - 1).map_or(0.0, |last| NEAR_SHARE * last);
    let near = sketch.values.iter().take_while(|&&value| value > least).count();
    // One place of the first block goes to u.
    let starts = (near + 1).next_multiple_of(8).clamp(width, widest) - 1;
    let mut block = sketch.vectors(starts);
    let step = NOISE * (12.0 / n as f64).sqrt();
    block.iter_mut().for_each(|entry| *entry += step * (random.uniform() - 0.5));

    let (mut products, mut space) = (Products::new(problem), Subspace::new(problem));
    let mut block = space.orthonormalised(block)?;
    block.extend(&problem.unit);
    let mut images = products.times(&block)?;
    block.truncate(block.len() - n);
    let image_of_unit = images.split_off(block.len());

    let mut watch = Watch::new(context, limits, PATIENCE);
    loop {
        space.extend(block, images);
        let estimates = space.estimates(width)?;
        // A residual that is all rounding error counts as within the tolerance.
        let floor = 4.0 * problem.rounding(estimates.spectral_radius) / limits.tol;
        let (residuals, errors) = estimates.residuals(n, floor);
        let violation = errors[..count].iter().copied().fold(0.0, f64::max);
        let variance: f64 = estimates.values[..count].iter().sum();
        let finish = |status, watch: &Watch| Pairs {
            values: estimates.values[..count].to_vec(),
            vectors: estimates.vectors[..count * n].to_vec(),
            image_of_unit: image_of_unit.clone(),
            report: watch.report(status),
        };
        if let Some(status) = watch.verdict(violation, -variance)? {
            return Ok(finish(status, &watch));
        }

        let (mut corrections, mut values) = (Vec::new(), Vec::new());
        for at in (0..errors.len()).filter(|&at| errors[at] > limits.tol) {
            corrections.extend(&residuals[at * n..][..n]);
            values.push(estimates.values[at]);
        }
        sketch.precondition(&mut corrections, &values, starts);
        if space.dimension() > starts + BLOCKS_PER_RESTART * width {
            space.restart(starts + width)?;
        }
        block = space.orthonormalised(corrections)?;
        if block.is_empty() {
            return Ok(finish(Status::Stalled, &watch));
        }
        match context.in_time(products.times(&block))? {
            Some(found) => images = found,
            None => return Ok(finish(Status::TimeLimit, &watch)),
        }
    }
}

/// The space that is searched. It is at right angles to u.
struct Subspace<'a> {
    problem: &'a Problem<'a>,
    /// V, one vector after another.
    basis: Vec<f64>,
    /// A V, likewise.
    images: Vec<f64>,
    /// For each vector of the basis, its products with the images up to its own.
    projected: Vec<Vec<f64>>,
}

/// The best eigenpairs within a subspace, which are its Ritz pairs. The largest comes first.
struct Estimates {
    values: Vec<f64>,
    vectors: Vec<f64>,
    images: Vec<f64>,
    /// The size of the largest eigenvalue of either sign.
    spectral_radius: f64,
}

impl<'a> Subspace<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        Self { problem, basis: Vec::new(), images: Vec::new(), projected: Vec::new() }
    }

    fn dimension(&self) -> usize {
        self.projected.len()
    }

    fn view<'v>(&self, vectors: &'v [f64]) -> View<'v> {
        View::new(vectors, vectors.len() / self.problem.size(), self.problem.size())
    }

    /// An orthonormal basis of what `block` adds to the space. The second round mends the rounding
    /// errors of the first.
    fn orthonormalised(&self, mut block: Vec<f64>) -> Result<Vec<f64>> {
        let n = self.problem.size();
        for _ in 0..2 {
            let count = block.len() / n;
            for vector in block.chunks_mut(n) {
                let length = dot(vector, vector).sqrt().max(f64::MIN_POSITIVE);
                vector.iter_mut().for_each(|entry| *entry /= length);
            }
            self.problem.centre(&mut block);
            let parts = product(self.view(&block), self.view(&self.basis).transposed());
            let parts = View::new(&parts, count, self.dimension());
            add_product(&mut block, -1.0, parts, self.view(&self.basis));
            let angles = product(self.view(&block), self.view(&block).transposed());
            let Eigen { values, vectors } = decompose(angles, count, self.problem.context)?;
            let mut mixtures = Vec::new();
            for (at, value) in values.iter().enumerate().filter(|pair| *pair.1 > DEPENDENT) {
                mixtures.extend(vectors[at * count..][..count].iter().map(|v| v / value.sqrt()));
            }
            if mixtures.is_empty() {
                return Ok(mixtures);
            }
            block = product(View::new(&mixtures, mixtures.len() / count, count), self.view(&block));
        }
        Ok(block)
    }

    /// Adds an orthonormalised `block`, given S K S times it.
    fn extend(&mut self, block: Vec<f64>, mut images: Vec<f64>) {
        self.problem.centre(&mut images);
        self.images.append(&mut images);
        self.basis.extend(&block);
        let dimension = self.basis.len() / self.problem.size();
        let products = product(self.view(&block), self.view(&self.images).transposed());
        for row in products.chunks(dimension) {
            self.projected.push(row[..=self.dimension()].to_vec());
        }
    }

    fn estimates(&self, count: usize) -> Result<Estimates> {
        let (dimension, count) = (self.dimension(), count.min(self.dimension()));
        let mut matrix = vec![0.0; dimension * dimension];
        for (column, entries) in self.projected.iter().enumerate() {
            let places = matrix[column..].iter_mut().step_by(dimension);
            places.zip(entries).for_each(|(place, entry)| *place = *entry);
        }
        let Eigen { values, vectors } = decompose(matrix, dimension, self.problem.context)?;
        let mixtures: Vec<f64> =
            vectors.chunks(dimension).rev().take(count).flatten().copied().collect();
        let mixtures = View::new(&mixtures, count, dimension);
        Ok(Estimates {
            spectral_radius: values[dimension - 1].max(-values[0]),
            values: values.into_iter().rev().take(count).collect(),
            vectors: product(mixtures, self.view(&self.basis)),
            images: product(mixtures, self.view(&self.images)),
        })
    }

    /// Shrinks the space to that of its first `count` estimates.
    fn restart(&mut self, count: usize) -> Result<()> {
        let Estimates { vectors, images, .. } = self.estimates(count)?;
        *self = Self::new(self.problem);
        self.extend(vectors, images);
        Ok(())
    }
}

impl Estimates {
    /// Each A v − θ v, and its length as a share of |θ| + `floor`.
    fn residuals(&self, n: usize, floor: f64) -> (Vec<f64>, Vec<f64>) {
        let (mut residuals, mut errors) = (self.images.clone(), Vec::new());
        let pairs = self.vectors.chunks(n).zip(&self.values);
        for (residual, (vector, value)) in residuals.chunks_mut(n).zip(pairs) {
            add_scaled(residual, -value, vector);
            // Scaled first, since the squares of a kernel's values may overflow or vanish.
            let size = (value.abs() + floor).max(f64::MIN_POSITIVE);
            residual.iter_mut().for_each(|entry| *entry /= size);
            errors.push(dot(residual, residual).sqrt());
        }
        (residuals, errors)
    }
}
