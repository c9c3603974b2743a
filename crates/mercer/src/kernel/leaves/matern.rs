//! The Matérn kernel, at the three smoothnesses for which it is a polynomial times an exponential.

use mercer_simd::{Function, Measure};

use crate::kernel::arguments::Arguments;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::{Parameter, require_length};
use crate::kernel::routine::Routine;
use crate::{Error, Kernel, Result};

pub(super) static DEFINITION: Definition = Definition {
    names: &["matern"],
    parameters: &[
        Parameter::number("nu", 1.5, require_half_integer),
        Parameter::number("length_scale", 1.0, require_length),
    ],
    check: |_| Ok(()),
    reads: Reads::Numbers,
    unit_length: Some(("length_scale", 1.0)),
    definiteness: |_| Definiteness::Strict,
    routine,
    features,
};

impl Kernel {
    /// The Matérn kernel of smoothness `nu`, which is 0.5, 1.5 or 2.5.
    pub fn matern(nu: f64, length_scale: f64) -> Self {
        Self::leaf(&DEFINITION, &[("nu", nu.into()), ("length_scale", length_scale.into())])
    }
}

fn require_half_integer(name: &'static str, nu: f64) -> Result<()> {
    let is_known = [0.5, 1.5, 2.5].contains(&nu);
    is_known.then_some(()).ok_or_else(|| Error::parameter(name, "0.5, 1.5 or 2.5", nu))
}

fn routine(given: &Arguments) -> Routine {
    let (nu, length_scale) = (given.number("nu"), given.number("length_scale"));
    let gamma = 2.0 * nu / (length_scale * length_scale);
    let linear = if nu > 1.0 { 1.0 } else { 0.0 };
    let quadratic = if nu > 2.0 { 1.0 / 3.0 } else { 0.0 };
    Routine::Formula(Measure::SquaredDistance, Function::Matern { gamma, linear, quadratic })
}

/// Its Fourier transform is Student's t with 2ν degrees of freedom.
fn features(given: &Arguments) -> Result<Features> {
    let (nu, length_scale) = (given.number("nu"), given.number("length_scale"));
    Ok(Features::fourier(move |random, w| {
        let chi: f64 = (0..(2.0 * nu) as u32).map(|_| random.normal().powi(2)).sum();
        let deviation = (2.0 * nu / chi).sqrt() / length_scale;
        w.fill_with(|| deviation * random.normal());
    }))
}
