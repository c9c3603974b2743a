//! The polynomial kernel, whose features are the monomials of the columns.

use mercer_simd::{Function, Measure};

use crate::kernel::arguments::Arguments;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::{Parameter, require_finite};
use crate::kernel::routine::Routine;
use crate::{Gamma, Kernel};

pub(super) static DEFINITION: Definition = Definition {
    names: &["poly", "polynomial"],
    parameters: &[
        Parameter::whole("degree", 3, 0, |_| u32::MAX),
        Parameter::gamma(Gamma::Value(1.0)),
        Parameter::number("coef0", 0.0, require_finite),
    ],
    check: |_| Ok(()),
    reads: Reads::Numbers,
    unit_length: None,
    definiteness: |given| {
        let is_valid = given.number("coef0") >= 0.0 || given.whole("degree") == 0;
        if is_valid { Definiteness::Semi } else { Definiteness::Indefinite }
    },
    routine: |given| {
        let (degree, gamma, coef0) = terms(given);
        Routine::Formula(Measure::Dot, Function::Polynomial { gamma, coef0, degree })
    },
    features: |given| {
        let (degree, gamma, coef0) = terms(given);
        Ok(Features::Monomials { gamma, coef0, degree })
    },
};

impl Kernel {
    /// (γ⟨x, z⟩ + `coef0`)^`degree`
    pub fn polynomial(degree: u32, gamma: impl Into<Gamma>, coef0: f64) -> Self {
        let gamma = gamma.into().into();
        Self::leaf(
            &DEFINITION,
            &[("degree", degree.into()), ("gamma", gamma), ("coef0", coef0.into())],
        )
    }
}

fn terms(given: &Arguments) -> (u32, f64, f64) {
    (given.whole("degree"), given.number("gamma"), given.number("coef0"))
}
