//! Minimises ½ Σₖ ‖wₖ‖² + Σᵢ Cᵢ maxₖ (⟨wₖ − w_yᵢ, xᵢ⟩ + [k ≠ yᵢ]), after Crammer and Singer (2001).
//!
//! In the dual each row shares its Cᵢ among the classes, γᵢₖ ≥ 0, and wₖ = Σᵢ (Cᵢ [k = yᵢ] − γᵢₖ) xᵢ.
//! Optimising one row is then a projection onto a simplex.

use super::sweep::{Visit, descend};
use super::{Design, with_objectives};
use crate::solver::Report;
use crate::solver::vectors::dot;
use crate::solver::watch::{Watch, overflow};
use crate::{Result, memory};

pub(super) fn solve(
    design: &Design,
    rows: &[(u32, f64)],
    classes: usize,
    watch: Watch,
) -> Result<(Vec<Vec<f64>>, Report)> {
    let bytes = 8.0 * rows.len() as f64 * classes as f64;
    memory::reserve(bytes, "the Crammer–Singer problem", "fit one class against the rest")?;
    let norms: Vec<f64> = (0..rows.len()).map(|i| design.squared_norm(i)).collect();
    if !norms.iter().all(|norm| norm.is_finite()) {
        return Err(overflow());
    }
    let mut w = vec![vec![0.0; design.width()]; classes];
    let mut shares = vec![0.0; rows.len() * classes];
    for (i, &(class, c)) in rows.iter().enumerate() {
        // A row of zeros cannot be helped, and its whole share goes to another class.
        shares[i * classes + (class as usize + usize::from(norms[i] == 0.0)) % classes] = c;
    }
    let claim = |w: &[Vec<f64>], i: usize, k: usize| {
        design.score(i, &w[k]) + f64::from(k != rows[i].0 as usize)
    };
    let (mut claims, mut next) = (vec![0.0; classes], vec![0.0; classes]);
    let (mut sorted, context) = (Vec::new(), watch.context);
    let report = descend(rows.len(), 1.0, watch, |i, threshold| {
        let own = &mut shares[i * classes..][..classes];
        if norms[i] == 0.0 || rows[i].1 == 0.0 {
            return Visit::AtRest;
        }
        (0..classes).for_each(|k| claims[k] = claim(&w, i, k));
        let holders = || (0..classes).filter(|&k| own[k] > 0.0);
        let weakest = holders().min_by(|&a, &b| claims[a].total_cmp(&claims[b])).unwrap_or(0);
        let rivals = (0..classes).filter(|&k| k != weakest).map(|k| claims[k]);
        let violation = rivals.fold(f64::MIN, f64::max) - claims[weakest];
        if violation < -threshold {
            return Visit::AtRest;
        } else if violation <= 0.0 {
            return Visit::Moved { violation: 0.0, gain: 0.0 };
        }
        (0..classes).for_each(|k| next[k] = own[k] + (claims[k] - claims[weakest]) / norms[i]);
        project_onto_simplex(&mut next, rows[i].1, &mut sorted);
        let mut gain = 0.0;
        for k in 0..classes {
            let step = next[k] - own[k];
            if step != 0.0 {
                design.add_row(&mut w[k], -step, i);
                gain += step * (claims[k] - 0.5 * step * norms[i]);
                own[k] = next[k];
            }
        }
        Visit::Moved { violation, gain }
    })?;
    let penalty: f64 = w.iter().map(|w| 0.5 * dot(w, w)).sum();
    let (mut primal, mut dual) = (penalty, -penalty);
    for (i, &(class, c)) in rows.iter().enumerate() {
        if context.is_overdue()? {
            return Ok((w, report));
        }
        let strongest = (0..classes).map(|k| claim(&w, i, k)).fold(f64::MIN, f64::max);
        primal += c * (strongest - claim(&w, i, class as usize));
        dual += c - shares[i * classes + class as usize];
    }
    Ok((w, with_objectives(report, primal, dual)))
}

/// Replaces `point` with the nearest one whose entries are 0 or more and sum to `total`.
fn project_onto_simplex(point: &mut [f64], total: f64, sorted: &mut Vec<f64>) {
    point.clone_into(sorted);
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    let (top, mut sum, mut count) = (sorted[0], 0.0, 1.0);
    // Measured from the largest entry, beside which `total` could be lost to rounding.
    for depth in sorted[1..].iter().map(|value| top - value) {
        if depth * count >= total + sum {
            break;
        }
        (sum, count) = (sum + depth, count + 1.0);
    }
    point.iter_mut().for_each(|value| *value = ((total + sum) / count - (top - *value)).max(0.0));
}
