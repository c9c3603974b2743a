//! Minimises ‖w‖₁ + Σ lossᵢ(⟨w, xᵢ⟩) for squared losses, one weight at a time.

use super::sweep::{Visit, descend};
use super::{Design, Solution, with_objectives};
use crate::Result;
use crate::solver::Report;
use crate::solver::loss::Loss;
use crate::solver::watch::Watch;

/// The values of a design that are not 0, column by column.
pub(super) struct ByColumn {
    offsets: Vec<usize>,
    rows: Vec<u32>,
    values: Vec<f64>,
}

impl ByColumn {
    pub(super) fn new(design: &Design) -> Self {
        let mut offsets = vec![0; design.width() + 1];
        for i in 0..design.rows() {
            design.for_each(i, |j, value| offsets[j + 1] += usize::from(value != 0.0));
        }
        (1..offsets.len()).for_each(|j| offsets[j] += offsets[j - 1]);
        let (mut next, count) = (offsets.clone(), offsets[design.width()]);
        let (mut rows, mut values) = (vec![0; count], vec![0.0; count]);
        for i in 0..design.rows() {
            design.for_each(i, |j, value| {
                if value != 0.0 {
                    (rows[next[j]], values[next[j]]) = (i as u32, value);
                    next[j] += 1;
                }
            });
        }
        Self { offsets, rows, values }
    }

    fn column(&self, j: usize) -> impl Iterator<Item = (usize, f64)> {
        let span = self.offsets[j]..self.offsets[j + 1];
        self.rows[span.clone()].iter().zip(&self.values[span]).map(|(&i, &v)| (i as usize, v))
    }
}

pub(super) fn solve(x: &ByColumn, losses: &[Loss], watch: Watch) -> Result<Solution> {
    let width = x.offsets.len() - 1;
    let (mut w, mut scores) = (vec![0.0f64; width], vec![0.0; losses.len()]);
    let strongest_pull = |scores: &[f64]| {
        let pull = |j| x.column(j).map(|(i, v)| v * losses[i].force(scores[i])).sum::<f64>();
        (0..width).map(|j| pull(j).abs()).fold(1.0, f64::max)
    };
    let scale = violation_scale(strongest_pull(&scores));
    let report = descend(width, scale, watch, |j, threshold| {
        let (mut pull, mut curvature) = (0.0, 1e-300);
        for (i, value) in x.column(j) {
            pull += value * losses[i].force(scores[i]);
            curvature += value * value * losses[i].curvature(scores[i]);
        }
        let weight = w[j];
        let violation = violation(weight, pull);
        if violation < -threshold {
            return Visit::AtRest;
        } else if violation <= 0.0 {
            return Visit::Moved { violation: 0.0, gain: 0.0 };
        }
        let step_for = |curvature: f64| best_weight(weight, pull, curvature) - weight;
        // Counting every row that the Newton step would bring into play bounds the curvature along
        // it, so the shorter step that results is sure to descend and needs no line search.
        let trial = step_for(curvature);
        let bound = x.column(j).fold(1e-300, |bound, (i, value)| {
            let at = |score| losses[i].curvature(score);
            bound + value * value * at(scores[i]).max(at(scores[i] + trial * value))
        });
        let step = step_for(bound);
        w[j] += step;
        x.column(j).for_each(|(i, value)| scores[i] += step * value);
        let gain = step * (pull - 0.5 * step * bound) + weight.abs() - w[j].abs();
        Visit::Moved { violation, gain }
    })?;
    Ok(solution(w, (losses, &scores), strongest_pull(&scores), report))
}

/// How far a weight is from optimal under the losses' pull; negative if it is held at 0.
pub(super) fn violation(weight: f64, pull: f64) -> f64 {
    if weight == 0.0 { pull.abs() - 1.0 } else { (pull - weight.signum()).abs() }
}

/// What violations are measured against, given the strongest pull on any weight at the start.
pub(super) fn violation_scale(strongest_pull: f64) -> f64 {
    (0.1 * strongest_pull).max(1.0)
}

/// Where the penalty and a quadratic model of the losses put one weight.
pub(super) fn best_weight(weight: f64, pull: f64, curvature: f64) -> f64 {
    let free = curvature * weight + pull;
    free.signum() * (free.abs() - 1.0).max(0.0) / curvature
}

pub(super) fn objective(w: &[f64], losses: &[Loss], scores: &[f64]) -> f64 {
    let loss: f64 = losses.iter().zip(scores).map(|(loss, &score)| loss.value(score)).sum();
    loss + w.iter().map(|weight| weight.abs()).sum::<f64>()
}

pub(super) fn solution(
    weights: Vec<f64>,
    (losses, scores): (&[Loss], &[f64]),
    strongest_pull: f64,
    report: Report,
) -> Solution {
    // The forces are a dual solution once no weight feels a pull above 1.
    let term =
        |(loss, &score): (&Loss, _)| loss.dual_value(loss.force(score) / strongest_pull.max(1.0));
    let dual = losses.iter().zip(scores).map(term).sum();
    Solution { report: with_objectives(report, objective(&weights, losses, scores), dual), weights }
}
