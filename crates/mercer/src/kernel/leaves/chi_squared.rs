//! The exponential χ² kernel.

use mercer_simd::{Function, Measure};

use crate::Kernel;
use crate::error::require_non_negative;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::Parameter;
use crate::kernel::routine::Routine;

pub(super) static DEFINITION: Definition = Definition {
    names: &["chi2"],
    parameters: &[Parameter::number("gamma", 1.0, require_non_negative)],
    check: |_| Ok(()),
    reads: Reads::Histograms,
    unit_length: None,
    definiteness: |_| Definiteness::Strict,
    routine: |given| {
        Routine::Formula(Measure::ChiSquared, Function::Decay { gamma: given.number("gamma") })
    },
    features: |_| Ok(Features::Infinite),
};

impl Kernel {
    /// exp(−γ Σ (xⱼ − zⱼ)² / (xⱼ + zⱼ)), for histograms.
    pub fn chi_squared(gamma: f64) -> Self {
        Self::leaf(&DEFINITION, &[("gamma", gamma.into())])
    }
}
