//! The polynomial kernel, whose features are the monomials of the columns.

use mercer_simd::{Function, Measure};

use crate::kernel::definition::{Definiteness, Definition, Reads, Routine};
use crate::kernel::features::Features;
use crate::kernel::leaf::Leaf;
use crate::kernel::parameter::{Parameter, require_finite};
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
    definiteness: |leaf| {
        let is_valid = leaf.number("coef0") >= 0.0 || leaf.whole("degree") == 0;
        if is_valid { Definiteness::Semi } else { Definiteness::Indefinite }
    },
    routine: |leaf| {
        let (degree, gamma, coef0) = terms(leaf);
        Routine::Formula(Measure::Dot, Function::Polynomial { gamma, coef0, degree })
    },
    features: |leaf| {
        let (degree, gamma, coef0) = terms(leaf);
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

fn terms(leaf: &Leaf) -> (u32, f64, f64) {
    (leaf.whole("degree"), leaf.number("gamma"), leaf.number("coef0"))
}
