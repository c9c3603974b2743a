//! The logistic function σ, and its mean under a Gaussian.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// Both integrands below are analytic in a strip of half-width π, where the trapezoid rule with this
/// step has an error near exp(−2π² / step), which is under rounding.
const STEP: f64 = 0.5;

pub(super) fn sigmoid(f: f64) -> f64 {
    (1.0 + (-f).exp()).recip()
}

pub(super) fn log_sigmoid(f: f64) -> f64 {
    f.min(0.0) - (-f.abs()).exp().ln_1p()
}

/// The log-odds of the mean of σ(f), where f is Gaussian. It has the sign of the mean.
pub(crate) fn averaged_log_odds(mean: f64, variance: f64) -> f64 {
    let (centre, deviation) = (-mean.abs(), variance.sqrt());
    let integral = |nodes: i32, integrand: &dyn Fn(f64) -> f64| {
        STEP * (-nodes..=nodes).map(|node| integrand(STEP * f64::from(node))).sum::<f64>()
    };
    // It is the probability that f exceeds a logistic variable. The narrower of the two is integrated
    // over, so that the other's distribution function is smooth.
    let unlikely = if deviation <= 1.0 {
        integral(18, &|z| (-0.5 * z * z).exp() * sigmoid(centre + deviation * z)) / TAU.sqrt()
    } else {
        let above = |level: f64| 0.5 * libm::erfc(FRAC_1_SQRT_2 * (level - centre) / deviation);
        integral(72, &|level| above(level) / (2.0 + 2.0 * level.cosh()))
    };
    let unlikely = unlikely.clamp(f64::MIN_POSITIVE, 0.5);
    if mean == 0.0 { 0.0 } else { ((-unlikely).ln_1p() - unlikely.ln()).abs().copysign(mean) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_average_is_that_of_a_fine_sum() {
        for (mean, variance) in [(0.3, 0.0), (-2.0, 0.9), (2.0, 1.1), (-7.0, 30.0), (40.0, 2500.0)]
        {
            let nodes = (-10_000..=10_000).map(|node| f64::from(node) / 1000.0);
            let terms =
                nodes.map(|z| (-0.5 * z * z).exp() * sigmoid(mean + f64::sqrt(variance) * z));
            let wanted = terms.sum::<f64>() / 1000.0 / TAU.sqrt();
            assert!((sigmoid(averaged_log_odds(mean, variance)) - wanted).abs() < 1e-12);
        }
    }
}
