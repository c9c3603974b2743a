//! Minimises ‖w‖₁ + Σ lossᵢ(⟨w, xᵢ⟩) where there are few columns, by proximal Newton steps.
//!
//! Coordinate descent needs thousands of sweeps on correlated columns. Here they run on the small
//! Hessian, and not on the rows.

use mercer_linalg::mirror_upper;

use super::lasso::{best_weight, objective, solution, violation, violation_scale};
use super::{Design, Solution, direction};
use crate::Result;
use crate::solver::loss::Loss;
use crate::solver::vectors::{add_scaled, dot};
use crate::solver::watch::Watch;

pub(super) fn solve(design: &Design, losses: &[Loss], mut watch: Watch) -> Result<Solution> {
    let width = design.width();
    let sweeps = ((16 * design.values()).clamp(1 << 21, 1 << 28) / (width * width)).max(10);
    let mut w = vec![0.0; width];
    let (mut scores, mut changes) = (vec![0.0; design.rows()], vec![0.0; design.rows()]);
    let mut scale = None;
    loop {
        let pulls = design.weighted_sum(|i| losses[i].force(scores[i]));
        let strongest = pulls.iter().fold(0.0, |most: f64, pull| most.max(pull.abs()));
        let scale = *scale.get_or_insert(violation_scale(strongest));
        let (worst, now) = (worst_violation(&w, &pulls), objective(&w, losses, &scores));
        if let Some(status) = watch.verdict(worst / scale, now)? {
            return Ok(solution(w, (losses, &scores), strongest, watch.report(status)));
        }
        let curvatures: Vec<f64> =
            losses.iter().zip(&scores).map(|(l, &f)| l.curvature(f)).collect();
        let mut hessian = direction::loss_hessian(design, &curvatures);
        mirror_upper(&mut hessian, width);
        let goal = minimise_model(&hessian, (&w, &pulls), 1e-3 * worst, sweeps);

        let mut direction = goal.clone();
        add_scaled(&mut direction, -1.0, &w);
        design.scores(&direction, &mut changes);
        let growth: f64 = goal.iter().zip(&w).map(|(new, old)| new.abs() - old.abs()).sum();
        let promised = growth - dot(&pulls, &direction);
        for step in (0..50).map(|halvings| 0.5f64.powi(halvings)) {
            let (mut next, mut next_scores) = (w.clone(), scores.clone());
            add_scaled(&mut next, step, &direction);
            add_scaled(&mut next_scores, step, &changes);
            if objective(&next, losses, &next_scores) - now <= 0.01 * step * promised + 1e-14 * now
            {
                (w, scores) = (next, next_scores);
                break;
            }
        }
    }
}

/// Coordinate descent on the penalty plus the quadratic model of the losses around `w`.
fn minimise_model(
    hessian: &[f64],
    (w, pulls): (&[f64], &[f64]),
    enough: f64,
    sweeps: usize,
) -> Vec<f64> {
    let (mut w, mut pulls) = (w.to_vec(), pulls.to_vec());
    for _ in 0..sweeps {
        for (j, row) in hessian.chunks(w.len()).enumerate() {
            let best = best_weight(w[j], pulls[j], row[j].max(1e-300));
            if best != w[j] {
                add_scaled(&mut pulls, w[j] - best, row);
                w[j] = best;
            }
        }
        if worst_violation(&w, &pulls) <= enough {
            break;
        }
    }
    w
}

fn worst_violation(w: &[f64], pulls: &[f64]) -> f64 {
    w.iter().zip(pulls).map(|(&weight, &pull)| violation(weight, pull)).fold(0.0, f64::max)
}
