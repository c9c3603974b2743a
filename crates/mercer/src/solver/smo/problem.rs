//! What a learner states to the solver.

use crate::gram::Precision;

/// One coefficient βᵥ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub(crate) target: f64,
    pub(crate) lower: f64,
    pub(crate) upper: f64,
    /// Within the bounds. In a [`Problem`], where to start.
    pub(crate) value: f64,
}

/// Which sums of variables keep their starting values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sums {
    /// The sum of all.
    Total,
    /// The sum of those that can be positive, and the sum of those that can be negative.
    EachSign,
    /// As `EachSign`, with the tolerance measured against the margin between the two signs.
    EachSignToMargin,
}

pub(crate) struct Problem {
    /// Distinct rows of the Gram matrix.
    pub(crate) rows: Vec<u32>,
    /// One or two for each row: variable v belongs to row v mod the number of rows.
    pub(crate) variables: Vec<Variable>,
    /// ε.
    pub(crate) tube: f64,
    pub(crate) sums: Sums,
    /// The violation at which to stop, where the function's values are of ordinary size.
    pub(crate) tolerance: f64,
    /// What the tolerance is multiplied by: 1, or less if the values are known to be small. The
    /// solver lowers it further if the function proves smaller still.
    pub(crate) unit: f64,
    /// Without one, a generous limit applies, so that every fit ends.
    pub(crate) max_iterations: Option<u64>,
    /// The precision to start in. The solver leaves single precision if it proves too coarse.
    pub(crate) precision: Precision,
}

impl Variable {
    /// A variable between 0 and `limit`, which may be negative, that starts at 0.
    pub(crate) fn up_to(limit: f64, target: f64) -> Self {
        Self { target, lower: limit.min(0.0), upper: limit.max(0.0), value: 0.0 }
    }

    /// What a rise adds to the residual to give the gain: −∞ if the variable cannot rise.
    #[inline]
    pub(super) fn rise(&self, tube: f64) -> f64 {
        let offset = if self.value < 0.0 { tube } else { -tube };
        if self.value < self.upper { offset } else { f64::NEG_INFINITY }
    }

    /// What a fall adds to the residual to give the loss: +∞ if the variable cannot fall.
    #[inline]
    pub(super) fn fall(&self, tube: f64) -> f64 {
        let offset = if self.value > 0.0 { -tube } else { tube };
        if self.value > self.lower { offset } else { f64::INFINITY }
    }

    /// Where a rise has to stop: at the bound, or at 0, where the slope of ε|β| changes.
    #[inline]
    pub(super) fn ceiling(&self) -> f64 {
        if self.value < 0.0 { 0.0 } else { self.upper }
    }

    /// Where a fall has to stop.
    #[inline]
    pub(super) fn floor(&self) -> f64 {
        if self.value > 0.0 { 0.0 } else { self.lower }
    }

    #[inline]
    pub(super) fn is_free(&self) -> bool {
        self.value != 0.0 && self.lower < self.value && self.value < self.upper
    }

    /// Moves by `step`, and onto the limit if that leaves it within rounding error of it.
    #[inline]
    pub(super) fn advance(&mut self, step: f64) {
        let limit = if step > 0.0 { self.ceiling() } else { self.floor() };
        let arrives = (limit - self.value).abs() <= step.abs() * (1.0 + 8.0 * f64::EPSILON);
        self.value = if arrives { limit } else { self.value + step };
    }
}

impl Problem {
    /// Which of the kept sums a variable counts in: 0, or 1 for the negative ones.
    #[inline]
    pub(super) fn group(&self, variable: &Variable) -> usize {
        usize::from(self.sums != Sums::Total && variable.lower < 0.0)
    }

    /// A variable's group, its gain from a rise and its loss from a fall.
    #[inline]
    pub(super) fn slopes(&self, variable: &Variable, residual: f64) -> (usize, f64, f64) {
        let (rise, fall) = (variable.rise(self.tube), variable.fall(self.tube));
        (self.group(variable), residual + rise, residual + fall)
    }

    /// The variables of the row at `position`.
    #[inline]
    pub(super) fn variables_of(&self, position: u32) -> impl Iterator<Item = usize> + use<> {
        let second = position as usize + self.rows.len();
        std::iter::once(position as usize).chain((second < self.variables.len()).then_some(second))
    }

    /// Calls `visit` on the variables of the rows at `positions`.
    #[inline]
    pub(super) fn for_each_variable(&self, positions: &[u32], mut visit: impl FnMut(usize)) {
        for first in (0..self.variables.len()).step_by(self.rows.len()) {
            positions.iter().for_each(|&position| visit(first + position as usize));
        }
    }

    /// The same problem, with its rows in the order of their `ranks`.
    pub(super) fn sorted_by(&self, ranks: &[u32]) -> Self {
        let mut order: Vec<_> = self.rows.iter().map(|&row| ranks[row as usize]).zip(0..).collect();
        order.sort_unstable();
        let positions: Vec<u32> = order.into_iter().map(|entry| entry.1).collect();
        let mut variables = Vec::with_capacity(self.variables.len());
        self.for_each_variable(&positions, |variable| variables.push(self.variables[variable]));
        Self { rows: self.rows_at(&positions), variables, ..*self }
    }

    /// The position of a variable's row.
    #[inline]
    pub(super) fn position(&self, variable: usize) -> usize {
        variable.checked_sub(self.rows.len()).unwrap_or(variable)
    }

    /// The Gram matrix's rows at these positions.
    pub(super) fn rows_at(&self, positions: &[u32]) -> Vec<u32> {
        positions.iter().map(|&position| self.rows[position as usize]).collect()
    }

    /// Moves starting values of one sign so that they add up to ± `total`. As few as possible
    /// leave their bounds, since most of a good start's variables belong there.
    pub(crate) fn fill(&mut self, sign: f64, total: f64) {
        let limit = |variable: &Variable| if sign > 0.0 { variable.upper } else { -variable.lower };
        let mut missing = total - self.sum(sign);
        let negligible = 1e-13 * total;
        let own = |variable: &&mut Variable| limit(variable) > 0.0 && sign * variable.value >= 0.0;
        for variable in self.variables.iter_mut().filter(own) {
            let size = variable.value.abs();
            let step = match missing {
                _ if missing > negligible => missing.min(limit(variable) - size),
                _ if missing < -negligible && size == limit(variable) => missing.max(-size),
                _ => 0.0,
            };
            if step != 0.0 {
                variable.advance(sign * step);
                missing -= step;
            }
        }
        if missing < -negligible {
            let factor = total / self.sum(sign).max(f64::MIN_POSITIVE);
            self.variables.iter_mut().filter(own).for_each(|variable| variable.value *= factor);
        }
    }

    /// The total size of the starting values of one sign.
    pub(crate) fn sum(&self, sign: f64) -> f64 {
        self.variables.iter().map(|variable| (sign * variable.value).max(0.0)).sum()
    }
}
