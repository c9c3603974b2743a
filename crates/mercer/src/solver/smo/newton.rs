//! A Newton step on the free variables F of a working set, whose gains are g:
//!
//! ```text
//! maximise    gᵀd − ½ dᵀ(K_FF + δ diag K) d
//! subject to  each group's sum of d being 0
//! ```
//!
//! Pairs of variables crawl along a narrow valley, which a large C or unscaled columns make. This
//! step crosses it at once. The δ outweighs the rounding in K, so that the true objective rises.
//!
//! A variable that meets its bound is held there by one more constraint, and the step goes on. With
//! L Lᵀ the matrix above, a constraint aᵀd = 0 only takes the part along L⁻¹a off L⁻¹g. So one
//! factorisation serves them all.

use mercer_linalg::Cholesky;
use mercer_simd::Real;

use super::working_set::WorkingSet;
use crate::cancel;
use crate::solver::vectors::{add_scaled, dot};

/// The cycles of a factorisation for each cube of its size, and of a solve for each square.
const CYCLES_TO_FACTORISE: f64 = 1.0 / 24.0;
const CYCLES_TO_SOLVE: f64 = 1.0;
/// The factor and the constraints may each take a matrix of f64, and together half of the budget.
const BYTES_PER_ENTRY: usize = 32;
/// A step on this many variables takes too little memory to count, and one on more than this many
/// too long to wait for under a time limit.
const ALWAYS_ALLOWED: usize = 256;
const MOST_FREE: usize = 2048;
/// The δ to try, in rounding errors of a row of K. An indefinite kernel fails with them all.
const DAMPINGS: [f64; 2] = [2.0, 200.0];
/// A constraint that is this close to the span of the others adds nothing to them.
const DEPENDENT: f64 = 1e-10;

/// The best step within some constraints.
struct Direction {
    factor: Cholesky,
    /// L⁻¹g, less its parts along the `normals`.
    whitened: Vec<f64>,
    /// An orthonormal basis of the constraints' L⁻¹a.
    normals: Vec<Vec<f64>>,
}

impl Direction {
    /// Requires the entries of d that `counts` picks to add up to 0.
    fn constrain(&mut self, counts: impl Fn(usize) -> bool) {
        let mut normal: Vec<f64> = (0..self.whitened.len()).map(|at| counts(at).into()).collect();
        self.factor.solve_lower(&mut normal);
        let before = dot(&normal, &normal).sqrt();
        for other in &self.normals {
            let along = dot(other, &normal);
            add_scaled(&mut normal, -along, other);
        }
        let length = dot(&normal, &normal).sqrt();
        if length > DEPENDENT * before {
            normal.iter_mut().for_each(|entry| *entry /= length);
            let along = dot(&normal, &self.whitened);
            add_scaled(&mut self.whitened, -along, &normal);
            self.normals.push(normal);
        }
    }

    fn step(&self) -> Vec<f64> {
        let mut step = self.whitened.clone();
        self.factor.solve_upper(&mut step);
        step
    }
}

impl<T: Real> WorkingSet<'_, T> {
    /// Takes the step if `cycles` and `memory` allow it, and says whether they did. The residuals
    /// are left as they were, so this ends the round.
    pub(super) fn newton_step(&mut self, cycles: f64, memory: usize) -> bool {
        let free: Vec<usize> =
            (0..self.variables.len()).filter(|&slot| self.variables[slot].is_free()).collect();
        let size = free.len() as f64;
        let to_factorise = CYCLES_TO_FACTORISE * size.powi(3);
        let most = (memory / BYTES_PER_ENTRY).isqrt().clamp(ALWAYS_ALLOWED, MOST_FREE);
        if !(3..=most).contains(&free.len()) || cycles < 2.0 * to_factorise {
            return false;
        }
        let Some(factor) = DAMPINGS.iter().find_map(|&damping| self.factorise(&free, damping))
        else {
            return true;
        };
        let mut whitened: Vec<f64> = free.iter().map(|&slot| self.gain(slot)).collect();
        factor.solve_lower(&mut whitened);
        let mut direction = Direction { factor, whitened, normals: Vec::new() };
        for span in &self.groups {
            direction.constrain(|at| span.contains(&free[at]));
        }
        let mut is_held = vec![false; free.len()];
        for _ in 0..=((cycles - to_factorise) / (CYCLES_TO_SOLVE * size * size)) as usize {
            let mut step = direction.step();
            self.keep_sums(&free, &is_held, &mut step);
            let length = self.room_along(&free, &step).min(1.0);
            if !step.iter().all(|entry| entry.is_finite()) || cancel::requested() {
                break;
            }
            for (at, &slot) in free.iter().enumerate().filter(|&(at, _)| step[at] != 0.0) {
                self.variables[slot].advance(length * step[at]);
                if !self.variables[slot].is_free() {
                    is_held[at] = true;
                    direction.constrain(|other| other == at);
                }
            }
            if length == 1.0 {
                break;
            }
            direction.whitened.iter_mut().for_each(|entry| *entry *= 1.0 - length);
        }
        true
    }

    fn factorise(&self, free: &[usize], damping: f64) -> Option<Cholesky> {
        let size = free.len();
        let delta = damping * T::EPSILON * (size as f64).sqrt();
        let mut matrix = Vec::with_capacity(size * size);
        for (at, &slot) in free.iter().enumerate() {
            let row = self.row(slot);
            matrix.extend(free.iter().map(|&other| row[other].into()));
            matrix[at * size + at] += (delta * row[slot].into()).max(self.flat);
        }
        Cholesky::new(matrix, size, &mut |_| cancel::requested()).ok()
    }

    /// Takes out of `step` the rounding errors by which it breaks its constraints.
    fn keep_sums(&self, free: &[usize], is_held: &[bool], step: &mut [f64]) {
        step.iter_mut().zip(is_held).filter(|entry| *entry.1).for_each(|entry| *entry.0 = 0.0);
        for span in &self.groups {
            let [start, end] =
                [span.start, span.end].map(|edge| free.partition_point(|&slot| slot < edge));
            let own = &mut step[start..end];
            let (sum, size) = (own.iter().sum::<f64>(), own.iter().map(|d| d.abs()).sum::<f64>());
            // In proportion, since a long row's variable may be smaller than the others' errors.
            own.iter_mut().filter(|d| **d != 0.0).for_each(|d| *d -= sum * (d.abs() / size));
        }
    }

    /// The largest multiple of `step` that stays within the bounds.
    fn room_along(&self, free: &[usize], step: &[f64]) -> f64 {
        let room = |(&slot, &d): (&usize, &f64)| {
            let variable = &self.variables[slot];
            (if d > 0.0 { variable.ceiling() } else { variable.floor() } - variable.value) / d
        };
        free.iter()
            .zip(step)
            .filter(|entry| *entry.1 != 0.0)
            .map(room)
            .fold(f64::INFINITY, f64::min)
    }
}
