//! The sigmoid kernel, which is here because LIBSVM and scikit-learn have it.

use mercer_simd::{Function, Measure};

use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::{Parameter, require_finite};
use crate::kernel::routine::Routine;
use crate::{Gamma, Kernel};

pub(super) static DEFINITION: Definition = Definition {
    names: &["sigmoid"],
    parameters: &[
        Parameter::gamma(Gamma::Value(1.0)),
        Parameter::number("coef0", 0.0, require_finite),
    ],
    check: |_| Ok(()),
    reads: Reads::Numbers,
    unit_length: None,
    definiteness: |_| Definiteness::Indefinite,
    routine: |given| {
        let (gamma, coef0) = (given.number("gamma"), given.number("coef0"));
        Routine::Formula(Measure::Dot, Function::Tanh { gamma, coef0 })
    },
    features: |_| Ok(Features::Unknown),
};

impl Kernel {
    /// tanh(γ⟨x, z⟩ + `coef0`), which is not a valid kernel in general.
    pub fn sigmoid(gamma: impl Into<Gamma>, coef0: f64) -> Self {
        Self::leaf(&DEFINITION, &[("gamma", gamma.into().into()), ("coef0", coef0.into())])
    }
}
