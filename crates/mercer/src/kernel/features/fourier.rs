//! Random Fourier features. A kernel of x − z is the mean of 2 cos(w·x + b) cos(w·z + b), where b
//! is uniform and w is drawn from the kernel's Fourier transform (Rahimi and Recht, 2007).

use std::f64::consts::{PI, TAU};

use crate::Matrix;
use crate::random::Random;

/// The distribution of w.
#[derive(Clone, Copy)]
pub(super) enum Spectrum {
    /// For the RBF kernel.
    Normal { gamma: f64 },
    /// For the Laplacian kernel.
    Cauchy { gamma: f64 },
    /// For the Matérn kernel: Student's t with 2ν degrees of freedom.
    Student { nu: f64, length_scale: f64 },
}

pub(super) struct Fourier {
    pub(super) spectrum: Spectrum,
    pub(super) count: usize,
    pub(super) seed: u64,
}

impl Fourier {
    /// The values, one feature after another. The draws depend on the seed and the width alone.
    pub(super) fn values(&self, x: &Matrix) -> Vec<f64> {
        let (mut random, mut w) = (Random::new(self.seed), vec![0.0; x.columns()]);
        let height = (2.0 / self.count as f64).sqrt();
        let mut values = Vec::with_capacity(self.count * x.rows());
        for _ in 0..self.count {
            self.spectrum.draw(&mut random, &mut w);
            let offset = TAU * random.uniform();
            values.extend((0..x.rows()).map(|row| {
                let mut angle = offset;
                x.row(row).for_each(|j, value| angle += w[j] * value);
                height * angle.cos()
            }));
        }
        values
    }
}

impl Spectrum {
    fn draw(self, random: &mut Random, w: &mut [f64]) {
        let deviation = match self {
            Self::Normal { gamma } => (2.0 * gamma).sqrt(),
            Self::Cauchy { gamma } => {
                return w.fill_with(|| gamma * (PI * (random.uniform() - 0.5)).tan());
            }
            Self::Student { nu, length_scale } => {
                let chi: f64 = (0..(2.0 * nu) as u32).map(|_| random.normal().powi(2)).sum();
                (2.0 * nu / chi).sqrt() / length_scale
            }
        };
        w.fill_with(|| deviation * random.normal());
    }
}
