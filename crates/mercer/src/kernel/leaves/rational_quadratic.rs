//! The rational quadratic kernel: a mixture of RBF kernels of many widths, which tends to the one of
//! σ = `length_scale` as α grows.

use mercer_simd::{Function, Measure};

use crate::error::require_positive;
use crate::kernel::arguments::Arguments;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::{Parameter, require_length};
use crate::kernel::routine::Routine;
use crate::random::Random;
use crate::{Error, Kernel, Result};

pub(super) static DEFINITION: Definition = Definition {
    names: &["rational_quadratic"],
    parameters: &[
        Parameter::number("alpha", 1.0, require_positive),
        Parameter::number("length_scale", 1.0, require_length),
    ],
    check,
    reads: Reads::Numbers,
    unit_length: Some(("length_scale", 1.0)),
    definiteness: |_| Definiteness::Strict,
    routine,
    features,
};

impl Kernel {
    /// (1 + ‖x − z‖² / (2 `alpha` `length_scale`²))^−`alpha`
    pub fn rational_quadratic(alpha: f64, length_scale: f64) -> Self {
        Self::leaf(&DEFINITION, &[("alpha", alpha.into()), ("length_scale", length_scale.into())])
    }
}

/// The factor of the squared distance.
fn gamma(given: &Arguments) -> f64 {
    0.5 / (given.number("alpha") * given.number("length_scale").powi(2))
}

fn check(given: &Arguments) -> Result<()> {
    if (1e-300..=1e300).contains(&gamma(given)) {
        return Ok(());
    }
    let expected = "such that 2 × alpha × length_scale² is from 1e-300 to 1e300";
    Err(Error::parameter("alpha", expected, format!("{:e}", given.number("alpha"))))
}

fn routine(given: &Arguments) -> Routine {
    let (gamma, alpha) = (gamma(given), given.number("alpha"));
    Routine::Formula(Measure::SquaredDistance, Function::RationalQuadratic { gamma, alpha })
}

/// (1 + γm)^−α is the mean of exp(−tγm) over t from the gamma distribution of shape α, so w is
/// drawn as for an RBF kernel of random width.
fn features(given: &Arguments) -> Result<Features> {
    let (gamma, alpha) = (gamma(given), given.number("alpha"));
    Ok(Features::fourier(move |random, w| {
        let deviation = (2.0 * gamma * gamma_variate(random, alpha)).sqrt();
        w.fill_with(|| deviation * random.normal());
    }))
}

/// A draw from the gamma distribution of scale 1, by Marsaglia and Tsang's rejection method.
fn gamma_variate(random: &mut Random, shape: f64) -> f64 {
    if shape < 1.0 {
        return gamma_variate(random, shape + 1.0) * random.uniform().powf(shape.recip());
    }
    let d = shape - 1.0 / 3.0;
    loop {
        let x = random.normal();
        let v = (1.0 + x / (3.0 * d.sqrt())).powi(3);
        if v > 0.0 && random.uniform().ln() < 0.5 * x * x + d * (1.0 - v + v.ln()) {
            return d * v;
        }
    }
}
