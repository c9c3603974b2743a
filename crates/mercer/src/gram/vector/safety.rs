//! Where single precision, and the short cut through dot products, can be trusted.
//!
//! Each rule takes `radius2`, the largest squared distance of the packed rows from the centre that
//! is subtracted from them, and keeps a kernel value's error near 1e-5 at worst in f32, and 1e-12
//! in f64.

use mercer_simd::{Function, Measure};

use super::Formula;
use crate::gram::Precision;

/// Sums and products of numbers under this stay far from f32's overflow.
const TAME: f64 = 1e15;

impl Formula {
    /// Whether ‖x‖² + ‖z‖² − 2⟨x, z⟩ may stand for ‖x − z‖². It cancels for rows far from the centre.
    pub(super) fn expands_safely(self, radius2: f64, precision: Precision) -> bool {
        let limit = if precision == Precision::Single { 64.0 } else { 512.0 };
        self.rbf_gamma().is_some_and(|gamma| gamma * radius2 <= limit)
    }

    /// Whether f32 resolves the rows finely enough, and holds their kernel values.
    pub(super) fn single_is_safe(self, radius2: f64, depth: usize) -> bool {
        let tame = |value: f64| value.abs() <= TAME;
        let length = (radius2 * depth as f64).sqrt();
        tame(radius2)
            && match self.function {
                Function::Decay { gamma } | Function::Matern { gamma, .. } => {
                    let resolved = match self.measure {
                        Measure::SquaredDistance => gamma * radius2 <= 2500.0,
                        _ => gamma * length <= 100.0,
                    };
                    resolved && tame(gamma) && tame(1.0 / gamma)
                }
                Function::Tanh { gamma, coef0 } => {
                    tame(gamma) && gamma * radius2 + coef0.abs() <= 100.0
                }
                Function::Polynomial { gamma, .. } => {
                    tame(gamma)
                        && tame(self.function.value(radius2))
                        && tame(self.function.value(-radius2))
                }
                Function::Identity => true,
            }
    }
}
