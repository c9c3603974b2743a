//! Random Fourier features. A kernel of x − z is the mean of 2 cos(w·x + b) cos(w·z + b), where b
//! is uniform and w is drawn from the kernel's Fourier transform (Rahimi and Recht, 2007).

use std::f64::consts::TAU;

use crate::random::Random;
use crate::{Matrix, cancel};

/// Draws one w.
pub(in crate::kernel) type Draw = Box<dyn Fn(&mut Random, &mut [f64])>;

pub(super) struct Fourier {
    pub(super) draw: Draw,
    pub(super) count: usize,
    pub(super) seed: u64,
}

impl Fourier {
    /// The values, one feature after another. The draws depend on the seed and the width alone.
    pub(super) fn values(&self, x: &Matrix) -> Vec<f64> {
        let (mut random, mut w) = (Random::new(self.seed), vec![0.0; x.columns()]);
        let height = (2.0 / self.count as f64).sqrt();
        let mut values = Vec::with_capacity(self.count * x.rows());
        for _ in (0..self.count).take_while(|_| !cancel::requested()) {
            (self.draw)(&mut random, &mut w);
            let offset = TAU * random.uniform();
            values.extend((0..x.rows()).map(|row| {
                let mut angle = offset;
                x.row(row).for_each(|j, value| angle += w[j] * value);
                height * angle.cos()
            }));
        }
        // If the job was cancelled, the caller drops these.
        values.resize(self.count * x.rows(), 0.0);
        values
    }
}
