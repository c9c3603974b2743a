//! The solver's answer, and how good it is.

use super::state::State;
use crate::{Report, Status};

/// A variable within this share of the largest from its bound does not fix the intercept.
const NEAR_A_BOUND: f64 = 1e-9;

pub(crate) struct Solution {
    /// The Gram matrix's rows whose coefficients are not 0, in order, with those coefficients.
    pub(crate) terms: Vec<(u32, f64)>,
    /// The residual t − Kβ of the free variables, for each kept sum. With one sum, the intercept.
    pub(crate) levels: [f64; 2],
    /// The largest residual of a variable of the first sum that can rise.
    pub(crate) highest: f64,
    /// How far that is under the least residual of a variable of the second sum that can fall.
    pub(crate) clearance: f64,
    /// What the problem's tolerance was multiplied by in the end.
    pub(crate) unit: f64,
    /// βᵀKβ.
    pub(crate) squared_norm: f64,
    /// Whether the margin shrank to nothing.
    pub(crate) collapsed: bool,
    pub(crate) report: Report,
}

impl State<'_> {
    pub(super) fn into_solution(mut self, status: Status) -> Solution {
        let mut terms: Vec<_> = self
            .terms()
            .into_iter()
            .map(|(at, beta)| (self.problem.rows[at as usize], beta))
            .collect();
        terms.sort_by_key(|term| term.0);
        let (scan, squared_norm, collapsed) =
            (self.scan, self.squared_norm(), self.has_collapsed());
        let objective = self.linear_term() - squared_norm / 2.0;
        let variables = self.variables.clone();
        self.snap_to_bounds();
        let levels = [0, 1].map(|group| self.final_level(group));
        self.variables = variables;
        let report = Report {
            status,
            objective: Some(objective),
            duality_gap: Some(self.duality_gap(levels)),
            violation: Some(scan.violation()),
            iterations: Some(self.iterations),
            ..Report::default()
        };
        let (highest, clearance) = (scan.highest[0], scan.lowest[1] - scan.highest[0]);
        let unit = self.unit.value;
        Solution { terms, levels, highest, clearance, unit, squared_norm, collapsed, report }
    }

    fn snap_to_bounds(&mut self) {
        let near =
            NEAR_A_BOUND * self.variables.iter().fold(0.0, |most, v| v.value.abs().max(most));
        for variable in self.variables.iter_mut().filter(|v| v.upper - v.lower > 1e3 * near) {
            let limits = [0.0, variable.lower, variable.upper];
            variable.value = limits
                .into_iter()
                .find(|limit| (variable.value - limit).abs() <= near)
                .unwrap_or(variable.value);
        }
        self.scan();
    }

    /// The mean over a group's free variables, or without any, the middle of what the rest allow.
    fn final_level(&self, group: usize) -> f64 {
        let slopes = (0..self.variables.len())
            .filter(|&v| self.variables[v].is_free())
            .map(|v| self.slopes(v));
        let middle = self.scan.midpoint(group);
        let (sum, count) = slopes
            .filter(|s| s.0 == group)
            .fold((0.0, 0.0), |(sum, n), s| (sum + (s.1 - middle), n + 1.0));
        if count > 0.0 { middle + sum / count } else { middle }
    }

    /// The primal objective less the dual, which is what each variable could gain on its own.
    fn duality_gap(&self, levels: [f64; 2]) -> f64 {
        let gap = |(index, variable): (usize, &super::Variable)| {
            let slope = self.residual(index) - levels[self.problem.group(variable)];
            let gain_at = |value: f64| value * slope - self.problem.tube * value.abs();
            gain_at(variable.lower).max(gain_at(variable.upper)).max(0.0) - gain_at(variable.value)
        };
        self.variables.iter().enumerate().map(gap).sum::<f64>().max(0.0)
    }
}
