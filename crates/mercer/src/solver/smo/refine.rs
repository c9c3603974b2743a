//! Checks a single-precision answer before it is believed.
//!
//! Each row's residual has an [error bound](crate::gram::rounding). The fit has converged when the
//! violation is within the tolerance even with every residual off by its bound, the worst way.
//! Small bounds only call for a slightly lower aim. A row with a large one is recomputed in f64, if
//! it could violate; the steps after that are small, and so are their errors. If that does not
//! settle, the fit goes on in f64.

use super::history::Refinement;
use super::shrink::effect;
use super::state::State;
use crate::Result;
use crate::data::all_rows;
use crate::gram::rounding::{ErrorBound, SINGLE_EPSILON, probes};
use crate::gram::{Precision, Rows};

/// A bound of up to this share of the tolerance is met by a lower aim, which then costs less than
/// recomputing the row.
const SMALL_ERROR: f64 = 0.3;
/// This much more room is left than the bounds need, so that one more check is enough.
const HEADROOM: f64 = 1.1;
/// After this many checks that failed, single precision is given up.
const MOST_CHECKS: u32 = 8;
/// The probes fill one panel of f64, or two where this many rows are near to violating.
const PROBES: usize = 32;
const MANY_NEAR_ROWS: usize = 2000;

impl State<'_> {
    /// Whether the fit has truly converged. If not, the state is changed so that it can.
    pub(super) fn confirm(&mut self) -> Result<bool> {
        if self.refinement.checks == 0 {
            self.prepare_checks()?;
        }
        // A row without a finite scale may have spoiled any residual, even if it has since left.
        let is_bounded = self.refinement.scales.iter().all(|scale| scale.is_finite());
        if self.refinement.checks == MOST_CHECKS || !is_bounded {
            return self.use_double().map(|()| false);
        }
        self.refinement.checks += 1;
        self.bound_new_errors()?;
        let small = SMALL_ERROR * self.tolerance();
        while self.worst_violation() > self.tolerance() {
            let mut undecided = self.active.positions().to_vec();
            undecided.retain(|&at| self.is_undecided(at));
            let error = |at: &u32| self.refinement.errors[*at as usize];
            let (minor, major): (Vec<u32>, Vec<u32>) =
                undecided.iter().partition(|at| error(at) <= small);
            if major.is_empty() || self.scan.violation() > self.tolerance() {
                let needed = 2.0 * HEADROOM * minor.iter().map(error).fold(0.0, f64::max);
                self.refinement.allowance = self.refinement.allowance.max(needed);
                return Ok(false);
            }
            self.make_exact(&major)?;
        }
        Ok(true)
    }

    /// Whether a row's error could take it about half the tolerance from its group's level.
    fn is_undecided(&self, position: u32) -> bool {
        // The level moves a little as other rows are recomputed.
        let room = self.tolerance() / (2.0 * HEADROOM) - self.refinement.errors[position as usize];
        self.problem.variables_of(position).any(|variable| {
            let (group, gain, loss) = self.slopes(variable);
            let level = self.scan.midpoint(group);
            gain - level > room || level - loss > room
        })
    }

    fn prepare_checks(&mut self) -> Result<()> {
        let scales = self.gram.scales(Rows::Own(&self.problem.rows))?;
        let mut near = self.active.positions().to_vec();
        near.retain(|&at| self.is_within(at, self.tolerance()));
        let count = if near.len() < MANY_NEAR_ROWS { PROBES } else { 2 * PROBES };
        let candidates = if near.len() < count { self.active.positions() } else { &near };
        let probes = probes(candidates, &scales, &self.coefficients(), count);
        let (errors, coefficients) = (vec![0.0; scales.len()], vec![0.0; scales.len()]);
        self.refinement = Refinement { scales, errors, coefficients, probes, ..self.refinement };
        Ok(())
    }

    /// Adds to each row's bound that of the steps since the last check.
    fn bound_new_errors(&mut self) -> Result<()> {
        let (probes, now) = (self.refinement.probes.clone(), self.coefficients());
        let shown = probes.iter().copied().zip(self.make_exact(&probes)?);
        let Refinement { scales, errors, coefficients, .. } = &mut self.refinement;
        let steps: Vec<f64> =
            now.iter().zip(&*coefficients).map(|(now, then)| now - then).collect();
        let bound = ErrorBound::measured(SINGLE_EPSILON, scales, &steps, shown);
        errors.iter_mut().zip(&*scales).for_each(|(error, &scale)| *error += bound.at(scale));
        probes.iter().for_each(|&at| errors[at as usize] = 0.0);
        *coefficients = now;
        Ok(())
    }

    /// The violation, were every residual off by its bound in the worst direction.
    fn worst_violation(&self) -> f64 {
        let (mut highest, mut lowest) = ([f64::NEG_INFINITY; 2], [f64::INFINITY; 2]);
        for variable in 0..self.variables.len() {
            let (group, gain, loss) = self.slopes(variable);
            let error = self.refinement.errors[self.problem.position(variable)];
            // A variable that cannot move one way gives ∞ − ∞ there at worst, which is passed over.
            highest[group] = highest[group].max(gain + error);
            lowest[group] = lowest[group].min(loss - error);
        }
        (highest[0] - lowest[0]).max(highest[1] - lowest[1]).max(0.0)
    }

    /// Gives up single precision for the rest of the fit.
    pub(super) fn use_double(&mut self) -> Result<()> {
        (self.precision, self.refinement) = (Precision::Double, Refinement::default());
        self.watch.forgive();
        self.recompute()?;
        self.scan();
        Ok(())
    }

    pub(super) fn coefficients(&self) -> Vec<f64> {
        all_rows(self.fitted.len()).into_iter().map(|at| self.coefficient(at)).collect()
    }

    /// Recomputes Kβ at `positions` in f64, and returns how far off it was at each.
    fn make_exact(&mut self, positions: &[u32]) -> Result<Vec<f64>> {
        if positions.is_empty() {
            return Ok(Vec::new());
        }
        let packed = self.gram.columns(&self.problem.rows_at(positions), Precision::Double)?;
        let exact = effect(self.problem, packed.as_ref(), &self.terms())?;
        let correct = |(&at, exact): (&u32, f64)| {
            self.refinement.errors[at as usize] = 0.0;
            std::mem::replace(&mut self.fitted[at as usize], exact) - exact
        };
        let errors = positions.iter().zip(exact).map(correct).collect();
        self.scan();
        Ok(errors)
    }
}
