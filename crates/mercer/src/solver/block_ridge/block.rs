//! The equations of one neighbourhood, beside those of the rows that hold the function in place.

use std::sync::Arc;

use super::Products;
use crate::Result;
use crate::context::Context;
use crate::data::{all_rows, pick};
use crate::gram::{Gram, Rows};
use crate::solver::stored_ridge::{LEAST_NOISE, Solution, StoredRidge};
use crate::solver::vectors::add_scaled;

/// The first solve only has to show which coefficients are small.
const FIRST_TOL: f64 = 0.1;
/// What a later one leaves of the residuals. The next neighbourhood disturbs them by more than this.
const TOL: f64 = 0.02;
/// Single precision gets no closer.
const LEAST_TOL: f64 = 1e-4;

pub(super) struct Block {
    /// In order, and so in random order.
    pub(super) rows: Vec<u32>,
    pub(super) diagonal: Vec<f64>,
    gram: Arc<dyn Gram>,
    noise: Vec<f64>,
    /// How far each target's function is to move on each row.
    sides: Vec<Vec<f64>>,
}

impl Block {
    /// The function is to take up the `residuals` of `region`, and to stay as it is on the other rows
    /// of `held`. Of all the rows, whose `noise` is given, the first so many are `landmarks`.
    pub(super) fn new(
        products: Products,
        (region, residuals): (&[u32], &[Vec<f64>]),
        held: impl Iterator<Item = u32>,
        (noise, landmarks): (&[f64], usize),
    ) -> Result<Self> {
        let mut rows: Vec<u32> = held.chain(region.iter().copied()).collect();
        rows.sort_unstable();
        rows.dedup();
        let gram = products.gram(&rows)?;
        let diagonal = gram.diagonal(Rows::Own(&all_rows(rows.len())))?;
        let least = LEAST_NOISE * diagonal.iter().copied().fold(0.0, f64::max);
        // A landmark stands for all the rows around it, and is so much less noisy.
        let share = landmarks as f64 / noise.len() as f64;
        let noise_of = |row: &u32| match noise[*row as usize] {
            own if *row as usize >= landmarks || region.binary_search(row).is_ok() => own,
            own => (share * own).max(least),
        };
        let side = |residuals: &Vec<f64>| {
            rows.iter()
                .map(|row| region.binary_search(row).map_or(0.0, |at| residuals[at]))
                .collect()
        };
        let (noise, sides) =
            (rows.iter().map(noise_of).collect(), residuals.iter().map(side).collect());
        Ok(Self { rows, diagonal, gram, noise, sides })
    }

    /// Where `row` is among the block's.
    pub(super) fn place(&self, row: u32) -> usize {
        self.rows.partition_point(|&other| other < row)
    }

    /// Solves for all the rows. Then `fix` may overwrite coefficients, and returns the places of those
    /// in order. The other rows make up for them, and any that is then missed by more than `worst`
    /// is let go again. Returns the solution, and the places that stay fixed.
    pub(super) fn solve(
        &self,
        fix: impl FnOnce(&mut [f64]) -> Vec<u32>,
        worst: f64,
        context: &Context,
    ) -> Result<(Solution, Vec<u32>)> {
        let (size, context) = (self.rows.len(), &context.part(context.memory));
        let all = all_rows(size);
        let mut ridge = StoredRidge::new(self.gram.as_ref(), &all, &self.noise).tol(FIRST_TOL);
        ridge.take_in(size, &|| false, context)?;
        let mut solution = ridge.solve(size, &self.sides, context)?;
        let mut fixed = fix(&mut solution.coefficients);
        // The coefficients have to add up to 0 again, or the intercept would move the function far away.
        let free = self.all_but(&fixed);
        for beta in solution.coefficients.chunks_mut(size) {
            let excess = beta.iter().sum::<f64>() / free.len() as f64;
            free.iter().for_each(|&at| beta[at as usize] -= excess);
        }
        let residuals = |solution: &Solution| -> Vec<Vec<f64>> {
            let left = |(side, reached): (&Vec<f64>, &[f64])| {
                side.iter().zip(reached).map(|(side, reached)| side - reached).collect()
            };
            self.sides.iter().zip(ridge.left_sides(solution).chunks(size)).map(left).collect()
        };
        self.correct(&residuals(&solution), &fixed, &mut solution, context)?;

        let (left, count) = (residuals(&solution), fixed.len());
        let squares = |at: usize| left.iter().map(|r| r[at] * r[at] / self.noise[at]).sum::<f64>();
        fixed.retain(|&at| squares(at as usize) <= worst);
        if fixed.len() < count {
            self.correct(&left, &fixed, &mut solution, context)?;
        }
        Ok((solution, fixed))
    }

    fn all_but(&self, places: &[u32]) -> Vec<u32> {
        (0..self.rows.len() as u32).filter(|at| places.binary_search(at).is_err()).collect()
    }

    /// Adds to `solution` what takes up its `residuals` on the rows that are not `fixed`.
    fn correct(
        &self,
        residuals: &[Vec<f64>],
        fixed: &[u32],
        solution: &mut Solution,
        context: &Context,
    ) -> Result<()> {
        let free = self.all_but(fixed);
        let noise = pick(&self.noise, &free);
        let sides = Vec::from_iter(residuals.iter().map(|all| pick(all, &free)));
        // Many small coefficients add up, so fixing them can leave far more than there was at first.
        let growth = length(&sides, &noise) / length(&self.sides, &self.noise);
        let tol = (TOL / growth).clamp(LEAST_TOL, FIRST_TOL);
        let mut ridge = StoredRidge::new(self.gram.as_ref(), &free, &noise).tol(tol);
        ridge.take_in(free.len(), &|| false, context)?;
        let rest = ridge.solve(free.len(), &sides, context)?;
        let each = solution.coefficients.chunks_mut(self.rows.len());
        for (beta, more) in each.zip(rest.coefficients.chunks(free.len())) {
            free.iter().zip(more).for_each(|(&at, more)| beta[at as usize] += more);
        }
        add_scaled(&mut solution.intercepts, 1.0, &rest.intercepts);
        solution.report = rest.report.join(&solution.report);
        Ok(())
    }
}

/// The length of all `sides` together, in units of the noise.
fn length(sides: &[Vec<f64>], noise: &[f64]) -> f64 {
    let squares = sides.iter().flat_map(|side| side.iter().zip(noise).map(|(r, v)| r * r / v));
    squares.sum::<f64>().max(1e-100).sqrt()
}
