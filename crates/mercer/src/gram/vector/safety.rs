//! Where single precision, and the short cut through dot products, can be trusted.
//!
//! The rules for packed rows take `radius2`, the largest squared distance of those rows from the
//! centre that is subtracted from them. They keep a value's error, as a share of the scales of its
//! two rows, near 1e-5 at worst in f32 and 1e-12 in f64.

use mercer_simd::{Function, Measure};

use super::Formula;
use crate::gram::Precision;

/// Sums and products of numbers under this stay far from f32's overflow.
const TAME: f64 = 1e15;

impl Formula {
    /// The [scale](crate::gram::Gram::scales) of a row whose measure against itself is `own`.
    ///
    /// A dot product and its rounding error are both bounded by multiples of ‖x‖ ‖z‖, and a sum of
    /// minima by √(Σx Σz). The Cauchy–Schwarz inequality carries that through each function.
    pub(super) fn scale(self, own: f64) -> f64 {
        let scale = match self.function {
            Function::Identity => own.abs().sqrt(),
            Function::Polynomial { gamma, coef0, degree } => {
                let base = (gamma * own).abs() + coef0.abs();
                base.sqrt().powi(i32::try_from(degree).unwrap_or(i32::MAX))
            }
            // The value is at most 1, but its error is that of the argument.
            Function::Tanh { gamma, coef0 } => (1.0 + (gamma * own).abs() + coef0.abs()).sqrt(),
            // The error of a distance grows as a power of it, and the slope of the function falls
            // exponentially. A distance that overflows gives 0, as it should.
            Function::Decay { .. } | Function::Matern { .. } => 1.0,
            // A relative error of δ in the distance moves it by less than δ.
            Function::RationalQuadratic { .. } => 1.0,
            // It is only ever computed in f64.
            Function::Periodic { .. } => 1.0,
        };
        // Beyond this, a product with a tame packed row could overflow in f32.
        if own.sqrt().max(scale) <= TAME { scale } else { f64::INFINITY }
    }

    /// The squared distance from the centre up to which ‖x‖² + ‖z‖² − 2⟨x, z⟩ may stand for
    /// ‖x − z‖², if the kernel allows that at all. It is enough that one of the two is within it.
    pub(super) fn expansion_radius2(self, precision: Precision) -> Option<f64> {
        let limit = if precision == Precision::Single { 64.0 } else { 512.0 };
        self.rbf_gamma().map(|gamma| limit / gamma)
    }

    pub(super) fn is_tame(value: f64) -> bool {
        value.abs() <= TAME
    }

    /// Whether f32 resolves the rows finely enough, and holds their kernel values.
    pub(super) fn single_is_safe(self, radius2: f64, depth: usize) -> bool {
        let tame = Self::is_tame;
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
                // It is nowhere steeper than the RBF kernel of rate αγ. But with a small α it is still
                // well above 0 where the distance of a far new row overflows.
                Function::RationalQuadratic { gamma, alpha } => {
                    let at_overflow = self.function.value(f64::from(f32::MAX) / gamma.max(1.0));
                    alpha * gamma * radius2 <= 2500.0
                        && at_overflow <= 1e-7
                        && [gamma, 1.0 / gamma, alpha].into_iter().all(tame)
                }
                // It does not decay, so the error of its phase grows without limit with the distance
                // of a new row, however close together the packed ones are.
                Function::Periodic { .. } => false,
                Function::Identity => true,
            }
    }
}
