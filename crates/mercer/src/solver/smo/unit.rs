//! The unit in which the tolerance is measured: 1, the margin, or the size of a small function.

use super::Sums;
use super::state::State;
use crate::Result;
use crate::gram::{Precision, Rows};
use crate::solver::scale::{ORDINARY, deviation, feature_variance, unit_for};

/// The function's size is judged on this many rows. It only has to be right to a factor of two.
const ROWS_FOR_VALUES: usize = 128;
/// The kernel's is judged on this many, whose values among themselves have to be computed.
const ROWS_FOR_KERNEL: usize = 24;
/// The function has about its final size once the violation is within this many tolerances.
const NEAR_THE_END: f64 = 10.0;
/// The tolerance is not tightened to under this many rounding errors, which no fit could meet.
const ROUNDING_ERRORS: f64 = 16.0;

impl State<'_> {
    /// Brings the unit up to date with the variables.
    pub(super) fn measure_unit(&mut self) -> Result<()> {
        if self.problem.sums == Sums::EachSignToMargin {
            // The second is a lower bound at the optimum, and positive on the way there.
            let margin = (self.scan.midpoint(1) - self.scan.midpoint(0)) / 2.0;
            self.unit.value = margin.max(self.squared_norm() / self.total_size()).max(0.0);
            return Ok(());
        }
        if self.scan.violation() <= NEAR_THE_END * self.tolerance() {
            let found = unit_for(self.function_size()?);
            // A target that crept down round by round would be chased for no gain.
            if found < self.unit.wanted / 2.0 {
                self.unit.wanted = found;
            }
        }
        let rounding = ROUNDING_ERRORS * self.rounding_error(f64::EPSILON) / self.problem.tolerance;
        self.unit.value = self.unit.wanted.max(rounding.min(self.problem.unit));
        Ok(())
    }

    /// About how much the function's values differ from row to row.
    ///
    /// The best function may be a constant made of large terms that cancel. Its own size would then
    /// shrink without end, so the size of a sum of such terms with random signs is a floor.
    fn function_size(&mut self) -> Result<f64> {
        let stride = self.fitted.len().div_ceil(ROWS_FOR_VALUES).max(1);
        let seen = deviation(self.fitted.iter().copied().step_by(stride).collect());
        if seen >= ORDINARY {
            return Ok(seen);
        }
        let squares: f64 = self.variables.iter().map(|variable| variable.value.powi(2)).sum();
        if squares == 0.0 {
            return Ok(0.0);
        }
        Ok(seen.max(self.feature_variance()? * squares.sqrt()))
    }

    fn feature_variance(&mut self) -> Result<f64> {
        if let Some(known) = self.unit.variance {
            return Ok(known);
        }
        let all = &self.problem.rows;
        let rows: Vec<u32> =
            all.iter().copied().step_by(all.len().div_ceil(ROWS_FOR_KERNEL)).collect();
        let mut matrix = vec![0.0; rows.len() * rows.len()];
        self.gram.columns(&rows, Precision::Double)?.fill(Rows::Own(&rows), &mut matrix)?;
        Ok(*self.unit.variance.insert(feature_variance(&matrix, rows.len())))
    }
}
