//! Conjugate gradients on the free variables of a working set.
//!
//! Pairs of variables crawl along a narrow valley, which a large C or unscaled columns make. Moving
//! all the free ones together crosses it in a few steps. A variable that meets its bound drops out,
//! and the search starts again without it.

use mercer_simd::Real;

use super::working_set::WorkingSet;

impl<T: Real> WorkingSet<'_, T> {
    /// Evens out the free variables' residuals to within `goal`, reading at most `work` values.
    pub(super) fn polish(&mut self, goal: f64, mut work: usize) {
        let size = self.variables.len();
        let mut free: Vec<usize> =
            (0..size).filter(|&slot| self.variables[slot].is_free()).collect();
        let mut residual: Vec<f64> = self.residual.iter().map(|&value| value.into()).collect();
        let (mut direction, mut last_norm) = (vec![0.0; free.len()], f64::INFINITY);
        let mut bend = vec![0.0; size];
        while free.len() > 2 && work >= free.len() * size {
            work -= free.len() * size;
            let mut slopes: Vec<f64> =
                free.iter().map(|&at| residual[at] + self.variables[at].rise(self.tube)).collect();
            self.keep_sums(&free, &mut slopes);
            if slopes.iter().all(|slope| slope.abs() <= goal / 4.0) {
                break;
            }
            let norm: f64 = slopes.iter().map(|slope| slope * slope).sum();
            direction
                .iter_mut()
                .zip(&slopes)
                .for_each(|(d, slope)| *d = slope + norm / last_norm * *d);
            self.keep_sums(&free, &mut direction);
            last_norm = norm;

            bend.fill(0.0);
            free.iter()
                .zip(&direction)
                .for_each(|(&at, &d)| T::add_scaled(self.isa, d, self.row(at), &mut bend));
            let Some(step) = self.step_along(&free, &direction, &slopes, &bend) else { break };
            for (&at, &d) in free.iter().zip(&direction).filter(|(_, d)| **d != 0.0) {
                self.variables[at].advance(step * d);
            }
            residual.iter_mut().zip(&bend).for_each(|(residual, bend)| *residual -= step * bend);
            free.retain(|&at| self.variables[at].is_free());
            if free.len() < direction.len() {
                (direction, last_norm) = (vec![0.0; free.len()], f64::INFINITY);
            }
        }
    }

    /// The best step that stays within the bounds, if any gains. `bend` is K × `direction`.
    fn step_along(
        &self,
        free: &[usize],
        direction: &[f64],
        slopes: &[f64],
        bend: &[f64],
    ) -> Option<f64> {
        let (mut slope, mut curvature, mut noise, mut room) = (0.0, 0.0, 0.0, f64::INFINITY);
        for ((&at, &d), s) in
            free.iter().zip(direction).zip(slopes).filter(|((_, d), _)| **d != 0.0)
        {
            let variable = &self.variables[at];
            slope += d * s;
            curvature += d * bend[at];
            noise += d * d * (T::EPSILON * self.row(at)[at].into().abs()).max(self.flat);
            room = room.min(
                (if d > 0.0 { variable.ceiling() } else { variable.floor() } - variable.value) / d,
            );
        }
        let step = (slope / curvature.max(noise)).min(room);
        (slope > 0.0 && step > 0.0 && step.is_finite()).then_some(step)
    }

    /// Takes each group's mean off `values`, so that moving along them keeps the group's sum.
    fn keep_sums(&self, free: &[usize], values: &mut [f64]) {
        for span in &self.groups {
            let [start, end] =
                [span.start, span.end].map(|edge| free.partition_point(|&at| at < edge));
            let mean = values[start..end].iter().sum::<f64>() / (end - start) as f64;
            values[start..end].iter_mut().for_each(|value| *value -= mean);
        }
    }
}
