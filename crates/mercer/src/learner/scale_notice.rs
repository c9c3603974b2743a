//! Notices numbers whose scale spoils a fit: a column so large, such as Unix times, that the kernel
//! sees nothing else, or a target in a unit that does not suit an SVR's C and epsilon.

use super::training::Training;
use crate::data::{Spread, all_rows, weighted};
use crate::gram::Rows;
use crate::{Kernel, LearnerKind, Result, Samples};

/// How many times the typical column's size a column may have before it is named.
const OUTSIZED: f64 = 1e4;
const SAMPLED_ROWS: usize = 64;
/// Wider data is counts or the like, whose columns share a unit.
const MOST_COLUMNS: usize = 4096;
/// A target within this factor of unit size is never blamed, whatever C and epsilon are.
const USUAL_TARGET_FACTOR: f64 = 10.0;
/// The pulls of more rows than this mostly cancel, or lie too far away to add up.
const MOST_ROWS_PULLING: f64 = 1000.0;

pub(super) fn outsized_column(kernel: &Kernel, samples: &Samples) -> Option<String> {
    let x = samples.numbers();
    if !kernel.0.reads_numbers() || x.columns() > MOST_COLUMNS {
        return None;
    }
    let mut sizes = vec![0.0f64; x.columns()];
    for row in (0..x.rows()).step_by(x.rows().div_ceil(SAMPLED_ROWS)) {
        x.row(row).for_each(|column, value| sizes[column] = sizes[column].max(value.abs()));
    }
    let mut sizes: Vec<_> = sizes.into_iter().zip(0..).filter(|size| size.0 > 0.0).collect();
    sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (largest, column) = sizes.pop()?;
    let typical = sizes.get(sizes.len().saturating_sub(1) / 2)?.0;
    (largest > OUTSIZED * typical).then(|| {
        format!(
            "{} has values near {largest:.1e} beside columns near {typical:.1e}, so it drowns them \
             out; scale the columns, or drop that one",
            samples.describe_column(column)
        )
    })
}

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
