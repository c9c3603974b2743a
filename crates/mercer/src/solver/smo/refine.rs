//! Checks a single-precision answer in f64 before it is believed.
//!
//! A sample of residuals shows how large their errors are. Small errors only call for a slightly
//! lower aim. Larger ones have every row that could still violate recomputed; the steps after that
//! are small, and so are their errors. If that does not settle, the fit goes on in f64.

use super::active::effect;
use super::state::State;
use crate::Result;
use crate::gram::Precision;

/// The largest error of a sample, times this, bounds the error of the violation.
const SAFETY: f64 = 4.0;
const MOST_REFINEMENTS: u32 = 4;

#[derive(Default)]
pub(super) struct Refinement {
    /// What is taken off the tolerance to allow for errors in the residuals.
    pub(super) allowance: f64,
    /// How far off a residual that was never recomputed may be.
    slack: f64,
    recomputed: Vec<bool>,
    count: u32,
}

impl State<'_> {
    /// Whether the fit has truly converged. If not, the state is changed so that it can.
    pub(super) fn confirm(&mut self) -> Result<bool> {
        let (tolerance, violation) = (self.tolerance(), self.scan.violation());
        let near = self.rows_within(tolerance);
        let wanted = if near.len() < 2000 { 32 } else { 64 };
        let sample: Vec<u32> =
            near.iter().copied().step_by(near.len().div_ceil(wanted).max(1)).collect();
        let errors = sample
            .iter()
            .zip(self.exact(&sample)?)
            .map(|(&at, exact)| (exact - self.fitted[at as usize]).abs());
        let doubt = SAFETY * errors.fold(0.0, f64::max);
        self.refinement.slack = self.refinement.slack.max(doubt);

        let mut suspects = self.rows_within(tolerance + self.refinement.slack);
        if doubt <= tolerance / 3.0 {
            let Refinement { recomputed, count, .. } = &self.refinement;
            suspects = self.rows_within(self.refinement.slack / 2.0);
            suspects.retain(|&at| *count > 0 && !recomputed[at as usize]);
            if suspects.is_empty() {
                self.refinement.allowance = 1.25 * doubt;
                return Ok(violation + doubt <= tolerance);
            }
        } else if self.refinement.count >= MOST_REFINEMENTS {
            self.use_double()?;
            return Ok(false);
        } else {
            self.refinement.count += 1;
        }
        self.refinement.recomputed.resize(self.fitted.len(), false);
        for (&at, exact) in suspects.iter().zip(self.exact(&suspects)?) {
            (self.fitted[at as usize], self.refinement.recomputed[at as usize]) = (exact, true);
        }
        self.scan();
        Ok(false)
    }

    /// Gives up single precision for the rest of the fit.
    pub(super) fn use_double(&mut self) -> Result<()> {
        (self.precision, self.refinement) = (Precision::Double, Refinement::default());
        self.watch.forgive();
        self.recompute()?;
        self.scan();
        Ok(())
    }

    fn rows_within(&self, slack: f64) -> Vec<u32> {
        self.active.positions().iter().copied().filter(|&at| self.is_within(at, slack)).collect()
    }

    /// Kβ at `positions`, in f64.
    fn exact(&self, positions: &[u32]) -> Result<Vec<f64>> {
        let packed = self.gram.columns(&self.problem.rows_at(positions), Precision::Double)?;
        effect(self.problem, packed.as_ref(), &self.terms())
    }
}
