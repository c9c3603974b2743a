//! Minimises ½‖w‖² + Σ lossᵢ(⟨w, xᵢ⟩) by Newton steps with an exact line search.
//!
//! A squared loss is piecewise quadratic, so a few steps end at the optimum (Keerthi and DeCoste,
//! 2005). A loss with a corner is replaced by a spring that is preloaded with the row's current
//! dual variable and stiffened round by round. That is the augmented Lagrangian method, and it ends
//! at the optimum of the loss itself, not of a smoothed one.

use super::design::{CHUNK, Design};
use super::{Solution, direction, target_scale, with_objectives};
use crate::Result;
use crate::parallel::*;
use crate::solver::loss::Loss;
use crate::solver::vectors::{add_scaled, dot};
use crate::solver::watch::{Watch, overflow};

const STIFFENING: f64 = 4.0;
/// Any stiffer, and the rounding in a score would show in its force.
const MOST_STIFFNESS: f64 = 1e7;

pub(super) fn solve(design: &Design, losses: &[Loss], mut watch: Watch) -> Result<Solution> {
    let rows = design.rows();
    let factorises = direction::factorising_pays(design);
    let mut springs = Springs::new(losses);
    let mut w = vec![0.0; design.width()];
    let (mut scores, mut changes) = (vec![0.0; rows], vec![0.0; rows]);
    let (mut first_norm, mut stuck) = (0.0, false);
    loop {
        let mut descent = steepest_descent(design, springs.current(), &scores, &w);
        let [loss, slackness] = sum_over(rows, |i| {
            let (value, beta) = (losses[i].value(scores[i]), springs.current()[i].force(scores[i]));
            [value, value + beta * scores[i] - losses[i].dual_value(beta)]
        });
        // The duality gap is the sum of what Newton steps remove and what preloading removes.
        let (primal, unbalanced) = (0.5 * dot(&w, &w) + loss, 0.5 * dot(&descent, &descent));
        let gap = unbalanced + slackness.max(0.0);
        if !gap.is_finite() {
            return Err(overflow());
        }
        first_norm = unbalanced.sqrt().max(first_norm);
        let relative = |part: f64, whole: f64| if part == 0.0 { 0.0 } else { part / whole };
        let violation = relative(unbalanced.sqrt(), first_norm).max(relative(gap, primal));
        if let Some(status) = watch.verdict(violation, primal)? {
            let report = with_objectives(watch.report(status), primal, primal - gap);
            return Ok(Solution { weights: w, report });
        }
        if (stuck || unbalanced <= 0.1 * slackness) && springs.preload(&scores) {
            descent = steepest_descent(design, springs.current(), &scores, &w);
        }

        let (springs, curvatures) = (springs.current(), &mut changes);
        (curvatures.par_iter_mut().zip(springs).zip(&scores).with_min_len(CHUNK))
            .for_each(|((curvature, spring), &score)| *curvature = spring.curvature(score));
        let exact = factorises.then(|| direction::by_factorising(design, curvatures, &descent));
        let direction = match exact.flatten() {
            Some(direction) => direction,
            None => direction::by_iterating(design, curvatures, &descent, watch.context)?,
        };
        design.scores(&direction, &mut changes);
        let step = best_step(springs, (&w, &scores), (&direction, &changes));
        add_scaled(&mut w, step, &direction);
        add_scaled(&mut scores, step, &changes);
        stuck = step * dot(&descent, &direction) <= 1e-15 * primal;
    }
}

fn steepest_descent(design: &Design, springs: &[Loss], scores: &[f64], w: &[f64]) -> Vec<f64> {
    let mut descent = design.weighted_sum(|i| springs[i].force(scores[i]));
    add_scaled(&mut descent, -1.0, w);
    descent
}

/// The zero of the derivative along a line, which is increasing and piecewise linear.
fn best_step(
    springs: &[Loss],
    (w, scores): (&[f64], &[f64]),
    (direction, changes): (&[f64], &[f64]),
) -> f64 {
    let (along, length) = (dot(w, direction), dot(direction, direction));
    if length == 0.0 {
        return 0.0;
    }
    let (mut step, mut low, mut high) = (1.0, 0.0, f64::INFINITY);
    for _ in 0..60 {
        let [pull, bend] = sum_over(scores.len(), |i| {
            let (score, change) = (scores[i] + step * changes[i], changes[i]);
            [springs[i].force(score) * change, springs[i].curvature(score) * change * change]
        });
        let slope = along + step * length - pull;
        let next = step - slope / (length + bend);
        if (next - step).abs() <= 1e-4 * step {
            return next;
        }
        *(if slope < 0.0 { &mut low } else { &mut high }) = step;
        step = if low < next && next < high { next } else { 0.5 * (low + high) };
    }
    low
}

fn sum_over(rows: usize, terms: impl Fn(usize) -> [f64; 2] + Sync) -> [f64; 2] {
    let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
    let span = |chunk: usize| chunk * CHUNK..rows.min((chunk + 1) * CHUNK);
    let chunks = (0..rows.div_ceil(CHUNK)).into_par_iter();
    let sums: Vec<_> = chunks.map(|chunk| span(chunk).map(&terms).fold([0.0; 2], add)).collect();
    sums.into_iter().fold([0.0; 2], add)
}

/// The smooth losses that Newton steps work on.
struct Springs<'a> {
    losses: &'a [Loss],
    /// Stand in for losses that have corners.
    smoothed: Option<Vec<Loss>>,
    /// A spring reaches its cap when stretched by `scale` / `stiffness`.
    stiffness: f64,
    scale: f64,
}

impl<'a> Springs<'a> {
    fn new(losses: &'a [Loss]) -> Self {
        let scale = target_scale(losses);
        let smooth = |loss: &Loss| Loss { stiffness: loss.cap / scale, ..*loss };
        let smoothed = losses[0].cap.is_finite().then(|| losses.iter().map(smooth).collect());
        Self { losses, smoothed, stiffness: 1.0, scale }
    }

    fn current(&self) -> &[Loss] {
        self.smoothed.as_deref().unwrap_or(self.losses)
    }

    /// Moves each spring so that it has its present force where its loss has the corner.
    fn preload(&mut self, scores: &[f64]) -> bool {
        let Some(springs) = &mut self.smoothed else { return false };
        self.stiffness = (self.stiffness * STIFFENING).min(MOST_STIFFNESS);
        for ((spring, loss), &score) in springs.iter_mut().zip(self.losses).zip(scores) {
            let stiffness = loss.cap * self.stiffness / self.scale;
            let shift = if stiffness > 0.0 { spring.force(score) / stiffness } else { 0.0 };
            *spring = Loss { low: loss.low + shift, high: loss.high + shift, stiffness, ..*loss };
        }
        true
    }
}
