//! The radial basis function kernel, also called Gaussian or squared exponential.

use mercer_simd::{Function, Measure};

use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::{Parameter, require_length};
use crate::kernel::routine::Routine;
use crate::{Gamma, Kernel};

pub(super) static DEFINITION: Definition = Definition {
    names: &["rbf"],
    parameters: &[
        Parameter::gamma(Gamma::Scale).quiet(),
        Parameter::alias("sigma", require_length, ("gamma", "γ = 1/(2σ²)"), |s| 0.5 / (s * s)),
    ],
    check: |_| Ok(()),
    reads: Reads::Numbers,
    unit_length: Some(("gamma", 0.5)),
    definiteness: |_| Definiteness::Strict,
    routine: |given| {
        Routine::Formula(Measure::SquaredDistance, Function::Decay { gamma: given.number("gamma") })
    },
    features: |given| Ok(Features::Gaussian { gamma: given.number("gamma") }),
};

impl Kernel {
    /// exp(−γ‖x − z‖²)
    pub fn rbf(gamma: impl Into<Gamma>) -> Self {
        Self::leaf(&DEFINITION, &[("gamma", gamma.into().into())])
    }
}
