//! The Nyström approximation: a learner's problem over the functions that m of the rows span.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::one_vs_one::{check_pairs_fit, pairs_of};
use super::{Fitted, Training};
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{self, Columns, Gram, Precision, Rows};
use crate::model::{Expansion, Head};
use crate::random::Random;
use crate::solver::landmarks::{Goal, Penalty, Problem, Question, Shard};
use crate::solver::scale::{deviation, typical, unit_for};
use crate::solver::watch::Limits;
use crate::{Kernel, Labels, Matrix, Report, Result, Status, memory};

/// A row whose k(x, x) is this many times the typical one has a score that double precision cannot
/// place to within a hundredth. The rounding errors of its loss would swamp every other row's.
const TOO_LONG: f64 = 1e22;

/// What the functions are to do.
pub(super) enum Aim<'a> {
    /// One for each pair of classes, with the squared hinge.
    Classes {
        y: &'a Labels,
        c: f64,
    },
    /// One for each target, each with its own C and the squared ε-insensitive loss.
    Values {
        targets: &'a [Vec<f64>],
        costs: Vec<f64>,
        epsilon: f64,
        intercept: bool,
    },
    Outliers {
        nu: f64,
    },
}

/// One function: what it is to do, which target it reads, and how many rows it concerns.
struct Function {
    goal: Goal,
    target: usize,
    rows: f64,
}

/// Also returns what a tolerance is multiplied by, to suit the size of the functions' values.
pub(super) fn fit(
    data: &Training,
    (count, aim, limits): (u64, &Aim, Limits),
    head: Head,
    context: &Context,
) -> Result<(Fitted, f64)> {
    if let Aim::Classes { y, .. } = aim {
        check_pairs_fit(y.classes().len())?;
    }
    let remote = data.remote;
    let chosen = match remote {
        Some(_) => all_rows(data.samples.rows()),
        None => choose(&data.weights, usize::try_from(count).unwrap_or(usize::MAX), context.seed()),
    };
    let m = chosen.len();
    let bytes = 8.0 * m as f64 * (4.0 * m as f64 + aim.functions() as f64);
    memory::reserve(bytes, &format!("a fit on {m} landmarks"), "use fewer landmarks")?;
    let basis = data.basis(&chosen);
    let gram = gram::build(&data.kernel, &basis)?;
    let (columns, cost) = pack(gram.as_ref(), m)?;
    let mut matrix = vec![0.0; m * m];
    for (rows, out) in chosen.chunks(256).zip(matrix.chunks_mut(256 * m)) {
        context.check()?;
        columns.fill(Rows::New(&data.samples, rows), out)?;
    }
    let penalty = Penalty::new(matrix, m, cost, context)?;

    let too_long = too_long_rows(data, gram.as_ref())?;
    let mut weights = Cow::from(&data.weights);
    too_long.iter().for_each(|&row| weights.to_mut()[row as usize] = 0.0);

    let own_targets = match *aim {
        Aim::Classes { y, .. } => vec![y.indices().iter().map(|&class| class.into()).collect()],
        Aim::Values { .. } => Vec::new(),
        Aim::Outliers { .. } => vec![vec![0.0; data.samples.rows()]],
    };
    let (targets, intercept) = match *aim {
        Aim::Values { targets, intercept, .. } => (targets, intercept),
        _ => (&own_targets[..], true),
    };
    let shard = |target: usize| Shard {
        landmarks: columns.as_ref(),
        cost,
        samples: &data.samples,
        targets: &targets[target],
        weights: &weights,
        seed: context.seed(),
        context,
        evaluated_rows: AtomicUsize::new(0),
    };
    let functions = aim.list(&remote.map_or_else(|| aim.count_rows(data), |r| r.rows.clone()));
    let each = if functions.len() == 1 { context.clone() } else { context.part(context.memory) };
    let (mut coefficients, mut intercepts, mut reports) = (Vec::new(), Vec::new(), Vec::new());
    let mut unit = 1.0f64;
    for &Function { goal, target, rows } in &functions {
        if !reports.is_empty() && context.is_overdue()? {
            reports.push(Report::of(Status::TimeLimit));
            break;
        }
        let shard = shard(target);
        let ask = |question: &Question| match remote {
            Some(remote) => remote.ask(target, question),
            None => shard.answer(question),
        };
        let problem = Problem { penalty: &penalty, goal, intercept, rows, ask: &ask };
        let (mut found, mut report) = problem.solve(limits, &each)?;
        if let Aim::Outliers { nu } = *aim {
            if context.in_time(place_threshold(&shard, nu, &mut found))?.is_none() {
                report.status = Status::TimeLimit;
            }
            report.objective = None;
        }
        let evaluations = shard.evaluated_rows.load(Ordering::Relaxed) as u64 * m as u64;
        report.kernel_evaluations = remote.is_none().then_some(evaluations);
        intercepts.extend(found.pop());
        unit = unit.min(unit_for(deviation(penalty.times(&found))));
        coefficients.extend(found);
        reports.push(report);
        context.progress("training", reports.len() as f64 / functions.len() as f64, None);
    }

    // The functions that there was no time for are 0.
    coefficients.resize(functions.len() * m, 0.0);
    intercepts.resize(functions.len(), 0.0);
    let coefficients = Matrix::from_finite(functions.len(), m, coefficients);
    let expansion = Expansion::new(data.kernel.clone(), basis, coefficients, intercepts);
    let mut fitted = Fitted::new(expansion, head, Report::side_by_side(&reports));
    fitted.support = remote.is_none().then_some(chosen);
    if penalty.was_indefinite {
        fitted.notices.push(
            "the kernel is not valid on the landmarks, so a penalty on the size of the \
             coefficients was added; a kernel such as rbf() needs none"
                .into(),
        );
    }
    if let Some(first) = too_long.first() {
        fitted.report.status = fitted.report.status.max(Status::Stalled);
        fitted.notices.push(format!(
            "the fit leaves out {} of the rows, such as row {first} (counting from 0), whose kernel \
             values are too large beside the others' for double precision; drop them, scale the \
             columns, or lower the degree",
            too_long.len()
        ));
    }
    Ok((fitted, unit))
}

/// The landmarks as columns, and about the processor cycles that one kernel value takes.
pub(super) fn pack(landmarks: &dyn Gram, count: usize) -> Result<(Box<dyn Columns>, f64)> {
    // The coefficients are large and cancel, which single precision would not survive.
    Ok((landmarks.columns(&all_rows(count), Precision::Double)?, 2.0 * landmarks.cost()))
}

/// The rows of weight above 0 whose k(x, x) is far beyond the typical one.
fn too_long_rows(data: &Training, landmarks: &dyn Gram) -> Result<Vec<u32>> {
    if data.remote.is_some() {
        return Ok(Vec::new());
    }
    let rows = data.weighted_rows();
    let diagonal = if data.kernel == Kernel::precomputed() {
        data.gram()?.diagonal(Rows::Own(&rows))?
    } else {
        landmarks.diagonal(Rows::New(&data.samples, &rows))?
    };
    let limit = TOO_LONG * typical(diagonal.iter().copied());
    Ok(rows.into_iter().zip(diagonal).filter(|row| row.1 > limit).map(|row| row.0).collect())
}

/// Draws up to `count` different rows, with probabilities in proportion to their weights: each waits an
/// exponential time at the rate of its weight, and the first to arrive are taken.
pub(super) fn choose(weights: &[f64], count: usize, seed: u64) -> Vec<u32> {
    let mut random = Random::new(seed);
    let rows = (0..).zip(weights).filter(|row| *row.1 > 0.0);
    let mut waits: Vec<(f64, u32)> =
        rows.map(|(row, weight)| (-(1.0 - random.uniform()).ln() / weight, row)).collect();
    if count < waits.len() {
        waits.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        waits.truncate(count);
    }
    let mut chosen: Vec<u32> = waits.iter().map(|wait| wait.1).collect();
    chosen.sort_unstable();
    chosen
}

/// Scales a one-class function as the exact learner's is, and sets b so that at most the share `nu`
/// of the rows' weight falls below 0. If this is cut off, the solver's own b stands.
fn place_threshold(shard: &Shard, nu: f64, coefficients: &mut [f64]) -> Result<()> {
    let (m, mut allowed) = (coefficients.len() - 1, nu * shard.weights.iter().sum::<f64>());
    coefficients.iter_mut().for_each(|coefficient| *coefficient *= allowed);
    let without_b = [&coefficients[..m], &[0.0]].concat();
    let scores = shard.scores(&all_rows(shard.samples.rows()), &without_b)?;
    let mut ranked: Vec<_> = scores.into_iter().zip(shard.weights).filter(|r| *r.1 > 0.0).collect();
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut below = None;
    for (score, weight) in ranked {
        // Clear of the rows on both sides, so that rounding cannot move one across.
        coefficients[m] = -below.map_or(score - 1e-6 * score.abs(), |below| 0.5 * (below + score));
        allowed -= weight;
        if allowed < 0.0 {
            break;
        }
        below = Some(score);
    }
    Ok(())
}

impl Aim<'_> {
    fn functions(&self) -> usize {
        match self {
            Self::Classes { y, .. } => y.classes().len() * (y.classes().len() - 1) / 2,
            Self::Values { targets, .. } => targets.len(),
            Self::Outliers { .. } => 1,
        }
    }

    /// The number of rows with a weight above 0: in each class, or else in all.
    fn count_rows(&self, data: &Training) -> Vec<f64> {
        let rows = data.weighted_rows();
        let Self::Classes { y, .. } = self else { return vec![rows.len() as f64] };
        let mut counts = vec![0.0; y.classes().len()];
        rows.iter().for_each(|&row| counts[y.indices()[row as usize] as usize] += 1.0);
        counts
    }

    fn list(&self, counts: &[f64]) -> Vec<Function> {
        let (count, all) = (|class| counts.get(class).unwrap_or(&0.0), counts.iter().sum());
        match *self {
            Self::Classes { y, c } => {
                let function = |[i, j]: [usize; 2]| Function {
                    goal: Goal::Classes { c, negative: i as f64, positive: j as f64 },
                    target: 0,
                    rows: count(i) + count(j),
                };
                pairs_of(y.classes().len()).map(function).collect()
            }
            Self::Values { ref costs, epsilon, .. } => {
                let function = |(target, &c)| Function {
                    goal: Goal::Values { c, epsilon },
                    target,
                    rows: all,
                };
                costs.iter().enumerate().map(function).collect()
            }
            Self::Outliers { nu } => {
                vec![Function { goal: Goal::Outliers { nu, width: 1.0 }, target: 0, rows: all }]
            }
        }
    }
}
