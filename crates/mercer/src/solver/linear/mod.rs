//! Linear models that keep w itself. Each minimises a penalty on w plus Σ lossᵢ(⟨w, xᵢ⟩).
//!
//! The intercept is one more weight, on a constant column, and is penalised with the others.

mod crammer_singer;
mod design;
mod direction;
mod dual;
mod lasso;
mod lasso_newton;
mod newton;
mod sweep;

pub(crate) use design::{Design, Prepared};

use super::Report;
use super::loss::Loss;
use super::scale::{typical, unit_for};
use super::watch::{Limits, Watch};
use crate::Result;
use crate::context::Context;

/// Problems with at most this many values are solved well past `tol`.
const TINY_VALUES: usize = 20_000;

/// The typical length of a row is judged on this many.
const ROWS_SAMPLED: usize = 256;
/// Rounding errors keep a fit from meeting a relative tolerance much under this.
const TIGHTEST_TOL: f64 = 1e-10;

/// How to solve a problem of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// ½‖w‖², by Newton's method on w.
    Newton,
    /// ½‖w‖², by coordinate descent on the dual.
    Dual,
    /// ‖w‖₁ with a squared loss.
    Lasso,
}

pub(crate) struct Solution {
    /// One for each column of the design, the constant one last.
    pub(crate) weights: Vec<f64>,
    pub(crate) report: Report,
}

impl Method {
    /// The method for the penalty ½‖w‖². `dual` is the user's wish, if any.
    pub(crate) fn choose(design: &Design, squared: bool, dual: Option<bool>) -> Self {
        let factorises = direction::factorising_pays(design);
        match dual {
            _ if factorises && is_tiny(design) => Self::Newton,
            Some(true) => Self::Dual,
            Some(false) => Self::Newton,
            None if factorises || (squared && design.rows() >= design.width()) => Self::Newton,
            None => Self::Dual,
        }
    }
}

/// Solves problems that share their rows.
pub(crate) struct Solver<'a> {
    design: &'a Design<'a>,
    method: Method,
    limits: Limits,
    columns: Option<lasso::ByColumn>,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(design: &'a Design<'a>, method: Method, limits: Limits) -> Self {
        let columns = (method == Method::Lasso && !direction::factorising_pays(design))
            .then(|| lasso::ByColumn::new(design));
        Self { design, method, limits, columns }
    }

    pub(crate) fn solve(&self, losses: &[Loss], context: &Context) -> Result<Solution> {
        let (design, limits) = (self.design, tightened(self.limits, self.design, losses));
        match (&self.columns, self.method) {
            (Some(columns), _) => lasso::solve(columns, losses, sweeps(design, limits, context)),
            (_, Method::Dual) => dual::solve(design, losses, sweeps(design, limits, context)),
            (_, Method::Lasso) => {
                lasso_newton::solve(design, losses, steps(design, limits, context))
            }
            (_, Method::Newton) => newton::solve(design, losses, steps(design, limits, context)),
        }
    }
}

/// One w for each class, by Crammer and Singer's joint problem. Row i has the class and the cost
/// `rows[i]`.
pub(crate) fn solve_jointly(
    design: &Design,
    rows: &[(u32, f64)],
    classes: usize,
    limits: Limits,
    context: &Context,
) -> Result<(Vec<Vec<f64>>, Report)> {
    crammer_singer::solve(design, rows, classes, sweeps(design, limits, context))
}

/// Tightens `tol` where the columns or C are so small that the scores hardly differ. The intercept
/// alone would meet it, and a loss with a corner would leave w to chance. A squared loss fixes w
/// as closely as it does the intercept.
fn tightened(limits: Limits, design: &Design, losses: &[Loss]) -> Limits {
    let caps: f64 = losses.iter().map(|loss| loss.cap * loss.cap).sum();
    if caps.is_infinite() {
        return limits;
    }
    let sampled = (0..design.rows()).step_by(design.rows().div_ceil(ROWS_SAMPLED));
    let squared_length = |i| design.line(i).values().iter().map(|value| value * value).sum();
    // The size of a score, if every row pulled on w at its cap, in a random direction.
    let reach = typical(sampled.map(squared_length)) * caps.sqrt();
    let tol = limits.tol * unit_for(reach / target_scale(losses).min(1.0));
    Limits { tol: tol.max(TIGHTEST_TOL).min(limits.tol), ..limits }
}

fn steps<'a>(design: &Design, limits: Limits, context: &'a Context) -> Watch<'a> {
    Watch::new(context, limits, 12).polishing(if is_tiny(design) { 100 } else { 0 })
}

fn sweeps<'a>(design: &Design, limits: Limits, context: &'a Context) -> Watch<'a> {
    let spare = if is_tiny(design) { 200 * TINY_VALUES / design.values() } else { 0 };
    Watch::new(context, limits, 100).polishing(spare as u64)
}

fn is_tiny(design: &Design) -> bool {
    design.values() <= TINY_VALUES
}

/// The mean size of the scores that the rows ask for, which is 1 for a classifier.
fn target_scale(losses: &[Loss]) -> f64 {
    let total: f64 = losses.iter().map(|loss| loss.shortfall(0.0).abs()).sum();
    if total > 0.0 { total / losses.len() as f64 } else { 1.0 }
}

fn with_objectives(report: Report, primal: f64, dual: f64) -> Report {
    Report { objective: Some(dual), duality_gap: Some((primal - dual).max(0.0)), ..report }
}
