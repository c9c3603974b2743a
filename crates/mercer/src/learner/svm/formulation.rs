//! What each SVM states to the solver, and what it makes of the answer.
//!
//! With row weights w, labels y = ±1 and W = Σw:
//!
//! ```text
//!            maximises                     subject to
//! C-SVC      yᵀβ − ½ βᵀKβ                  0 ≤ yβ ≤ Cw,  Σβ = 0
//! ν-SVC      −½ βᵀKβ                       0 ≤ yβ ≤ w,   Σ|β| = νW/2 in each class
//! ε-SVR      yᵀβ − ε‖β‖₁ − ½ βᵀKβ          |β| ≤ Cw,     Σβ = 0
//! ν-SVR      yᵀβ − ½ βᵀKβ, β = α − α*      0 ≤ α, α* ≤ Cw,  Σα = Σα* = CνW/2
//! one-class  −½ βᵀKβ                       0 ≤ β ≤ w,    Σβ = νW
//! ```

use std::sync::Arc;

use super::Svm;
use crate::context::Context;
use crate::gram::{Gram, Precision};
use crate::learner::fitted::Terms;
use crate::model::{Calibration, Task};
use crate::solver::scale::{deviation, unit_for};
use crate::solver::smo::{self, Problem, Solution, Sums, Variable};
use crate::{Error, Report, Result};

/// Smaller training sets are quick enough in f64 throughout.
const FEWEST_ROWS_FOR_SINGLE: usize = 1000;

/// Coefficients this many times the targets leave double precision too few digits for them.
const HARD_TUBE_BOUND: f64 = 1e10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Formulation {
    Svc { c: f64 },
    NuSvc { nu: f64 },
    Svr { c: f64, epsilon: f64 },
    NuSvr { c: f64, nu: f64 },
    OneClass { nu: f64 },
}

/// One decision function.
#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    /// Rows of the kernel matrix and their coefficients.
    pub(super) terms: Terms,
    pub(super) intercept: f64,
    /// What `tol` was multiplied by, if the function is of a size of its own.
    pub(super) unit: Option<f64>,
    /// Whether the margin shrank to nothing, which leaves the function meaningless.
    pub(super) collapsed: bool,
    pub(super) report: Report,
    /// That of this function alone, if one was asked for.
    pub(super) calibration: Option<Calibration>,
}

/// What one decision function is fitted to.
#[derive(Clone)]
pub(super) struct Subproblem<'a> {
    pub(super) svm: &'a Svm,
    pub(super) gram: &'a Arc<dyn Gram>,
    /// In increasing order.
    pub(super) rows: Vec<u32>,
    /// For each of `rows`: ±1 for a classifier.
    pub(super) targets: Vec<f64>,
    /// For every row of the kernel matrix.
    pub(super) weights: &'a [f64],
    /// An earlier solution, which need not be feasible.
    pub(super) start: &'a [(u32, f64)],
    pub(super) precision: Precision,
    pub(super) context: &'a Context,
}

pub(super) fn precision_for(training_rows: usize) -> Precision {
    if training_rows < FEWEST_ROWS_FOR_SINGLE { Precision::Double } else { Precision::Single }
}

impl Formulation {
    pub(super) fn task(self) -> Task {
        match self {
            Self::Svc { .. } | Self::NuSvc { .. } => Task::Classify,
            Self::Svr { .. } | Self::NuSvr { .. } => Task::Regress,
            Self::OneClass { .. } => Task::Detect,
        }
    }

    pub(super) fn is_hard_margin(self) -> bool {
        self == Self::Svc { c: f64::INFINITY }
    }
}

impl Subproblem<'_> {
    pub(super) fn solve(&self) -> Result<Fit> {
        match self.svm.formulation {
            formulation if formulation.is_hard_margin() => self.hard_margin(),
            Formulation::Svc { c } => {
                self.balanced(self.variables(|y, w| Variable::up_to(y * c * w, y)), 0.0)
            }
            Formulation::Svr { c: f64::INFINITY, epsilon } => self.hard_tube(epsilon),
            Formulation::Svr { c, epsilon } => self.svr(|w| c * w, epsilon),
            Formulation::NuSvc { nu } => self.nu_svc(nu),
            Formulation::NuSvr { c, nu } => self.nu_svr(c, nu),
            Formulation::OneClass { nu } => self.one_class(nu),
        }
    }

    /// C-SVC and ε-SVR, whose coefficients add up to 0.
    fn balanced(&self, variables: Vec<Variable>, tube: f64) -> Result<Fit> {
        let mut problem = Problem {
            tube,
            unit: self.unit_of_targets(tube),
            ..self.problem(variables, Sums::Total)?
        };
        let total = problem.sum(1.0).min(problem.sum(-1.0));
        [1.0, -1.0].into_iter().for_each(|sign| problem.fill(sign, total));
        let solution = smo::solve(self.gram, &problem, self.context)?;
        Ok(Fit::new(solution.levels[0], solution))
    }

    fn svr(&self, bound: impl Fn(f64) -> f64, epsilon: f64) -> Result<Fit> {
        let variable = |y, w| Variable { lower: -bound(w), ..Variable::up_to(bound(w), y) };
        self.balanced(self.variables(variable), epsilon)
    }

    /// ε-SVR with C = ∞. A solution that no bound holds back is also the solution without bounds.
    fn hard_tube(&self, epsilon: f64) -> Result<Fit> {
        let bound = HARD_TUBE_BOUND * self.targets.iter().fold(1.0, |most, y| y.abs().max(most));
        let mut fit = self.svr(|_| bound, epsilon)?;
        if fit.terms.iter().any(|term| term.1.abs() >= bound) {
            return Err(Error::NotSeparable(
                "no function was found that is within epsilon of every target; give a finite C"
                    .into(),
            ));
        }
        // It would depend on the bound, which is no part of the problem.
        fit.report.duality_gap = None;
        Ok(fit)
    }

    fn nu_svc(&self, nu: f64) -> Result<Fit> {
        let variables = self.variables(|y, w| Variable::up_to(y * w, 0.0));
        let mut problem = self.problem(variables, Sums::EachSignToMargin)?;
        [1.0, -1.0].into_iter().for_each(|sign| problem.fill(sign, nu * self.total_weight() / 2.0));
        Ok(Fit::with_unit_margin(smo::solve(self.gram, &problem, self.context)?))
    }

    fn nu_svr(&self, c: f64, nu: f64) -> Result<Fit> {
        let sides = [1.0, -1.0].map(|sign| self.variables(|y, w| Variable::up_to(sign * c * w, y)));
        let mut problem = self.problem(sides.concat(), Sums::EachSign)?;
        problem.unit = self.unit_of_targets(0.0);
        [1.0, -1.0]
            .into_iter()
            .for_each(|sign| problem.fill(sign, c * nu * self.total_weight() / 2.0));
        let solution = smo::solve(self.gram, &problem, self.context)?;
        Ok(Fit::new(solution.levels[0].midpoint(solution.levels[1]), solution))
    }

    fn one_class(&self, nu: f64) -> Result<Fit> {
        let total = nu * self.total_weight();
        let mut problem =
            self.problem(self.variables(|_, w| Variable::up_to(w, 0.0)), Sums::Total)?;
        problem.fill(1.0, total);
        // Decision values shrink with the total, and the tolerance has to shrink with them.
        problem.unit = total.min(1.0);
        let solution = smo::solve(self.gram, &problem, self.context)?;
        // Only rows at their bound are outliers, so those on the boundary go just inside it.
        let boundary = solution.levels[0].max(solution.highest);
        let rounding = match self.precision {
            Precision::Single => problem.tolerance.min(1e-3) * solution.unit / 4.0,
            Precision::Double => 1e-12 * boundary.abs(),
        };
        Ok(Fit::new(boundary + rounding, solution))
    }

    /// One variable for each row, from its target and weight, starting from the earlier solution.
    pub(super) fn variables(&self, make: impl Fn(f64, f64) -> Variable) -> Vec<Variable> {
        let rows = self.rows.iter().zip(&self.targets);
        let mut variables: Vec<_> =
            rows.map(|(&row, &y)| make(y, self.weights[row as usize])).collect();
        for (row, value) in self.start {
            if let Ok(at) = self.rows.binary_search(row) {
                variables[at].value = value.clamp(variables[at].lower, variables[at].upper);
            }
        }
        variables
    }

    pub(super) fn problem(&self, variables: Vec<Variable>, sums: Sums) -> Result<Problem> {
        let widest = variables.iter().fold(0.0, |most, v| (v.upper - v.lower).max(most));
        if widest > 1e150 {
            return Err(Error::parameter(
                "C",
                "under 1e150, with the weights (inf is a hard margin)",
                format!("{widest:e}"),
            ));
        }
        let Svm { tol: tolerance, max_iter: max_iterations, .. } = *self.svm;
        let (rows, precision) = (self.rows.clone(), self.precision);
        Ok(Problem {
            rows,
            variables,
            tube: 0.0,
            sums,
            tolerance,
            unit: 1.0,
            max_iterations,
            precision,
        })
    }

    /// The unit for a function that follows these targets, to within `tube`.
    fn unit_of_targets(&self, tube: f64) -> f64 {
        unit_for(deviation(self.targets.clone()).max(tube))
    }

    fn total_weight(&self) -> f64 {
        self.rows.iter().map(|&row| self.weights[row as usize]).sum()
    }
}

impl Fit {
    fn new(intercept: f64, solution: Solution) -> Self {
        Self {
            terms: solution.terms,
            intercept,
            unit: Some(solution.unit),
            collapsed: solution.collapsed,
            calibration: None,
            report: solution.report,
        }
    }

    /// Scales a solution whose classes lie at levels of their own, so that they lie at ±1. It is
    /// then the solution of a C-SVC, and is reported as one.
    pub(super) fn with_unit_margin(solution: Solution) -> Self {
        let [positive, negative] = solution.levels;
        let size: f64 = solution.terms.iter().map(|term| term.1.abs()).sum();
        let margin = ((negative - positive) / 2.0).max(solution.squared_norm / size);
        let scale = if solution.collapsed || margin <= 0.0 { 1.0 } else { 1.0 / margin };
        let objective = scale * size - scale * scale * solution.squared_norm / 2.0;
        let mut fit = Self::new(scale * positive.midpoint(negative), solution);
        fit.terms.iter_mut().for_each(|term| term.1 *= scale);
        fit.unit = None;
        fit.report.objective = fit.report.objective.and(Some(objective));
        fit.report.duality_gap = fit.report.duality_gap.map(|gap| gap * scale * scale);
        fit.report.violation = fit.report.violation.map(|violation| violation * scale);
        fit
    }
}
