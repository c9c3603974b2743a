//! The Laplacian kernel, which decays with the Manhattan distance.

use std::f64::consts::PI;

use mercer_simd::{Function, Measure};

use crate::kernel::arguments::Arguments;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::Parameter;
use crate::kernel::routine::Routine;
use crate::{Gamma, Kernel, Result};

pub(super) static DEFINITION: Definition = Definition {
    names: &["laplacian"],
    parameters: &[Parameter::gamma(Gamma::Auto).quiet()],
    check: |_| Ok(()),
    reads: Reads::Numbers,
    unit_length: Some(("gamma", 1.0)),
    definiteness: |_| Definiteness::Strict,
    routine: |given| {
        Routine::Formula(Measure::Manhattan, Function::Decay { gamma: given.number("gamma") })
    },
    features,
};

impl Kernel {
    /// exp(−γ‖x − z‖₁)
    pub fn laplacian(gamma: impl Into<Gamma>) -> Self {
        Self::leaf(&DEFINITION, &[("gamma", gamma.into().into())])
    }
}

/// Its Fourier transform is a Cauchy distribution in each column.
fn features(given: &Arguments) -> Result<Features> {
    let gamma = given.number("gamma");
    Ok(Features::fourier(move |random, w| {
        w.fill_with(|| gamma * (PI * (random.uniform() - 0.5)).tan())
    }))
}
