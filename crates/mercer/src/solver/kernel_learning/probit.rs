//! Two classes as a regression, by expectation propagation (Minka, 2001).
//!
//! The probability of the second class is Φ(f). Each row's label is replaced by a site: the target and
//! the noise variance that would move the fit as the label does, given all the other rows.

use std::f64::consts::{SQRT_2, TAU};

use super::inverse::Inverse;

/// The share of a change that a sweep takes, since all the sites change at once.
const DAMPING: f64 = 0.8;
/// A row that is surely right says almost nothing, but its noise has to stay finite.
const MOST_NOISE: f64 = 1e3;

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) target: f64,
    pub(super) noise: f64,
}

impl Site {
    /// The site of a row whose label has this `sign`, where the other rows give f this mean and variance.
    pub(super) fn new(sign: f64, mean: f64, variance: f64) -> Self {
        let spread = (1.0 + variance).sqrt();
        let margin = sign * mean / spread;
        // The inverse Mills ratio, φ / Φ, whose two parts both vanish far below 0.
        let density = (-margin * margin / 2.0).exp() / TAU.sqrt();
        let mills = if margin < -30.0 {
            -margin - margin.recip()
        } else {
            2.0 * density / libm::erfc(-margin / SQRT_2)
        };
        let curvature = (mills * (margin + mills) / (1.0 + variance)).max(1e-6);
        let noise = (curvature.recip() - variance).clamp(1.0, MOST_NOISE);
        Self { target: mean + sign * mills / spread / curvature, noise }
    }

    fn moved_towards(self, new: Self) -> Self {
        let (kept, taken) = ((1.0 - DAMPING) / self.noise, DAMPING / new.noise);
        Self {
            target: (kept * self.target + taken * new.target) / (kept + taken),
            noise: (kept + taken).recip(),
        }
    }
}

/// Updates every site of a batch, and returns the coefficients under the old ones.
pub(super) fn sweep(
    kernel: &[f32],
    (signs, weights): (&[f64], &[f64]),
    sites: &mut [Site],
    inverse: &mut Inverse,
) -> Option<Vec<f32>> {
    let noise: Vec<f64> =
        sites.iter().zip(weights).map(|(site, weight)| site.noise / weight).collect();
    inverse.compute(kernel, &noise).then_some(())?;
    let beta = inverse.times(&Vec::from_iter(sites.iter().map(|site| site.target as f32)));
    for (at, (site, precision)) in sites.iter_mut().zip(inverse.diagonal()).enumerate() {
        let mean = site.target - f64::from(beta[at] / precision);
        let variance = (f64::from(precision).recip() - noise[at]).max(1e-4);
        *site = site.moved_towards(Site::new(signs[at], mean, variance));
    }
    Some(beta)
}
