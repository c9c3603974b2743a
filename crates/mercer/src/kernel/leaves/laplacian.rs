//! The Laplacian kernel, which decays with the Manhattan distance.

use std::f64::consts::PI;

use mercer_simd::{Function, Measure};

use crate::kernel::definition::{Definiteness, Definition, Reads, Routine};
use crate::kernel::features::Features;
use crate::kernel::leaf::Leaf;
use crate::kernel::parameter::Parameter;
use crate::{Gamma, Kernel, Result};

pub(super) static DEFINITION: Definition = Definition {
    names: &["laplacian"],
    parameters: &[Parameter::gamma(Gamma::Auto).quiet()],
    check: |_| Ok(()),
    reads: Reads::Numbers,
    unit_length: Some(("gamma", 1.0)),
    definiteness: |_| Definiteness::Strict,
    routine: |leaf| {
        Routine::Formula(Measure::Manhattan, Function::Decay { gamma: leaf.number("gamma") })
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
fn features(leaf: &Leaf) -> Result<Features> {
    let gamma = leaf.number("gamma");
    Ok(Features::fourier(move |random, w| {
        w.fill_with(|| gamma * (PI * (random.uniform() - 0.5)).tan())
    }))
}
