//! Minimises ½‖w‖² + Σ lossᵢ(⟨w, xᵢ⟩) through its dual, one row at a time (Hsieh et al., 2008).
//!
//! With w = Σ βᵢ xᵢ, the dual is to maximise Σ (lowᵢ βᵢ⁺ − highᵢ βᵢ⁻ − βᵢ² / 2 stiffnessᵢ) − ½‖w‖²
//! subject to |βᵢ| ≤ capᵢ.

use super::sweep::{Visit, descend};
use super::{Design, Solution, target_scale, with_objectives};
use crate::Result;
use crate::solver::loss::Loss;
use crate::solver::vectors::dot;
use crate::solver::watch::{Watch, overflow};

pub(super) fn solve(design: &Design, losses: &[Loss], watch: Watch) -> Result<Solution> {
    let rows = design.rows();
    let norms: Vec<f64> = (0..rows).map(|i| design.squared_norm(i)).collect();
    if !norms.iter().all(|norm| norm.is_finite()) {
        return Err(overflow());
    }
    let (mut w, mut betas) = (vec![0.0; design.width()], vec![0.0; rows]);
    let report = descend(rows, target_scale(losses), watch, |i, threshold| {
        let (loss, beta) = (&losses[i], betas[i]);
        if loss.cap == 0.0 || loss.stiffness == 0.0 {
            return Visit::AtRest;
        }
        let score = design.score(i, &w);
        let level = score + beta / loss.stiffness;
        let (below, above) = (loss.low - level, level - loss.high);
        // Negative where a bound holds the variable in place.
        let violation = match beta {
            0.0 => below.max(above),
            _ if beta == loss.cap => -below,
            _ if beta == -loss.cap => -above,
            _ => (if beta > 0.0 { below } else { above }).abs(),
        };
        if violation < -threshold {
            return Visit::AtRest;
        } else if violation <= 0.0 {
            return Visit::Moved { violation: 0.0, gain: 0.0 };
        }
        let curvature = (norms[i] + 1.0 / loss.stiffness).max(f64::MIN_POSITIVE);
        let free = (beta + below / curvature).max(0.0) + (beta - above / curvature).min(0.0);
        betas[i] = free.clamp(-loss.cap, loss.cap);
        let step = betas[i] - beta;
        design.add_row(&mut w, step, i);
        let own_gain = loss.dual_value(betas[i]) - loss.dual_value(beta);
        Visit::Moved { violation, gain: own_gain - step * (score + 0.5 * step * norms[i]) }
    })?;
    let penalty = 0.5 * dot(&w, &w);
    let loss: f64 = (0..rows).map(|i| losses[i].value(design.score(i, &w))).sum();
    let dual: f64 = losses.iter().zip(&betas).map(|(loss, &beta)| loss.dual_value(beta)).sum();
    Ok(Solution { weights: w, report: with_objectives(report, penalty + loss, dual - penalty) })
}
