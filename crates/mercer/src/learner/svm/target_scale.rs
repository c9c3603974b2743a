//! Notices a target in a unit that does not suit an SVR's C and epsilon.

use crate::data::{Spread, all_rows, weighted};
use crate::gram::Rows;
use crate::learner::Training;
use crate::{LearnerKind, Result};

/// The rows whose k(x, x) stands for the size of the kernel.
const SAMPLED_ROWS: usize = 64;
/// A target within this factor of unit size is never blamed, whatever C and epsilon are.
const USUAL_TARGET_FACTOR: f64 = 10.0;
/// The pulls of more rows than this mostly cancel, or lie too far away to add up.
const MOST_ROWS_PULLING: f64 = 1000.0;

/// C and epsilon are in the target's unit. A row moves the function by at most C · k(x, x), so a
/// huge target is out of reach, and a tiny one lies wholly inside the tube.
pub(super) fn unsuitable_target(data: &Training) -> Result<Option<String>> {
    let kind = data.settings.about.kind;
    if !matches!(kind, LearnerKind::Svr | LearnerKind::NuSvr) {
        return Ok(None);
    }
    let deviation = Spread::of(weighted(&data.target.single()?, Some(&data.weights))).deviation;
    let notice = |problem: String, remedy: &str| {
        format!(
            "the target's standard deviation is {deviation:.1e}, and {problem}, so the predictions \
             are nearly constant; standardise the target, or {remedy}"
        )
    };
    if kind == LearnerKind::Svr && deviation > 0.0 && deviation < 1.0 / USUAL_TARGET_FACTOR {
        let epsilon = data.settings.number("epsilon");
        let problem = format!("errors up to epsilon = {epsilon} cost nothing");
        let remedy = format!("lower epsilon to about {:.0e}", deviation / 10.0);
        return Ok((epsilon > 2.0 * deviation).then(|| notice(problem, &remedy)));
    }
    let (c, rows) = (data.settings.number("C"), data.samples.rows());
    let reach = c * data.weights.iter().sum::<f64>() * (MOST_ROWS_PULLING / rows as f64).min(1.0);
    if deviation <= USUAL_TARGET_FACTOR.max(reach) {
        return Ok(None);
    }
    let sampled: Vec<_> = all_rows(rows).into_iter().step_by(rows.div_ceil(SAMPLED_ROWS)).collect();
    let diagonal = data.gram()?.diagonal(Rows::Own(&sampled))?;
    let size = diagonal.iter().map(|value| value.abs()).sum::<f64>() / diagonal.len() as f64;
    let problem = format!("C = {c} is too small to reach that");
    let remedy = format!("raise C to about {:.0e}", deviation / size);
    Ok((size > 0.0 && deviation > reach * size).then(|| notice(problem, &remedy)))
}
