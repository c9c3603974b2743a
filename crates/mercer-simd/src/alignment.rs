//! The global alignment kernel (Cuturi et al., 2007; Cuturi, 2011), of one series against many.
//!
//! M(i, j) sums, over all alignments of the first i steps of x with the first j of z, the product
//! of κ along the alignment:
//!
//! ```text
//! M(i, j) = κ(i, j) (M(i − 1, j) + M(i − 1, j − 1) + M(i, j − 1)),   M(0, 0) = 1
//! κ = g / (2 − g),   g = exp(−rate ‖xᵢ − zⱼ‖²) max(0, 1 − |i − j| / band)
//! ```
//!
//! M overflows within some hundreds of steps. But it is itself a kernel between the two prefixes,
//! so N(i, j) = M(i, j) / √(aᵢ bⱼ) lies in [0, 1], where aᵢ and bⱼ are their values with
//! themselves. With the factors pᵢ = √(aᵢ₋₁ / aᵢ) of x, and likewise qⱼ of z:
//!
//! ```text
//! N(i, j) = κ(i, j) (pᵢ (N(i − 1, j) + qⱼ N(i − 1, j − 1)) + qⱼ N(i, j − 1))
//! ```
//!
//! The last N is the normalised kernel. By the same bound on the suffixes, an error in any N moves
//! the result by no more than its own size, so values that underflow do not matter.
//!
//! Each lane has one series z.

use std::ops::Range;

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use crate::isa::with_simd;
use crate::lanes::Decay;
use crate::{Aligned, Isa};

/// The least N, so that no value decays into the slow subnormal numbers.
const FLOOR: f64 = 1e-290;
/// A result below this is made of [`FLOOR`]s, and is 0.
const NEGLIGIBLE: f64 = 1e-260;
/// The values of κ that are computed together, ahead of the recurrence, which has to wait for each.
const RUN: usize = 32;
/// The cells between two questions whether to stop.
const CELLS_BETWEEN_CHECKS: usize = 1 << 18;

/// The kernel's parameters, for series with one number of channels.
#[derive(Clone, Copy, Debug)]
pub struct Aligner {
    pub isa: Isa,
    pub channels: usize,
    /// 1 / (2σ²)
    pub rate: f64,
    /// Steps that are this far apart or more are never aligned.
    pub band: Option<usize>,
}

/// A series, step by step, and its [`Aligner::factors`].
#[derive(Clone, Copy)]
pub struct Normed<'a> {
    pub values: &'a [f64],
    pub factors: &'a [f64],
}

/// Up to [`Aligner::lanes`] series side by side, padded to the longest.
pub struct SeriesPanel {
    lengths: Vec<usize>,
    /// By step, then channel, then lane.
    values: Aligned<f64>,
    /// By step, then lane.
    factors: Aligned<f64>,
}

impl Aligner {
    /// The series in a panel.
    pub fn lanes(&self) -> usize {
        self.isa.vector_bytes() / size_of::<f64>()
    }

    /// About how many cycles two series of so many `steps` take.
    pub fn cycles(&self, steps: f64) -> f64 {
        let across = self.band.map_or(steps, |band| steps.min(2.0 * band as f64));
        steps * across * (24.0 + 1.5 * self.channels as f64) / self.lanes() as f64
    }

    /// The factor pᵢ of each step of a series. Once `stop` says so, the result is arbitrary.
    pub fn factors(&self, values: &[f64], stop: &dyn Fn() -> bool) -> Vec<f64> {
        with_simd!(self.isa, simd => self.align_with_itself(simd, values, stop))
    }

    /// # Panics
    /// If there are more series than lanes.
    pub fn pack(&self, series: &[Normed]) -> SeriesPanel {
        let (lanes, lengths) = (self.lanes(), Vec::from_iter(series.iter().map(Normed::steps)));
        assert!(series.len() <= lanes, "a panel has a lane for each series");
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let mut values = Aligned::zeros(longest * self.channels * lanes);
        let mut factors = Aligned::zeros(longest * lanes);
        for (lane, z) in series.iter().enumerate() {
            z.values.iter().enumerate().for_each(|(at, &value)| values[at * lanes + lane] = value);
            z.factors.iter().enumerate().for_each(|(at, &q)| factors[at * lanes + lane] = q);
        }
        SeriesPanel { lengths, values, factors }
    }

    /// Writes the normalised kernel of `x` with each series of `panel`, which is 0 for one with no
    /// steps. Once `stop` says so, the values are arbitrary.
    pub fn values(
        &self,
        x: Normed,
        panel: &SeriesPanel,
        scratch: &mut Aligned<f64>,
        stop: &dyn Fn() -> bool,
        out: &mut [f64],
    ) {
        let (lanes, line) = (self.lanes(), scratch.scratch(panel.factors.len()));
        let is_in_reach = |length: usize| {
            length.min(x.steps()) > 0 && self.band.is_none_or(|b| length.abs_diff(x.steps()) < b)
        };
        if panel.lengths.iter().any(|&length| is_in_reach(length)) {
            line.fill(0.0);
            with_simd!(self.isa, simd => self.sweep(simd, x, panel, line, stop));
        }
        for (lane, (&length, out)) in panel.lengths.iter().zip(out).enumerate() {
            let value = if is_in_reach(length) { line[(length - 1) * lanes + lane] } else { 0.0 };
            *out = if value < NEGLIGIBLE { 0.0 } else { value.min(1.0) };
        }
    }

    /// The steps j, among the first `steps`, that step `i` may be aligned with.
    #[inline(always)]
    fn reach(&self, i: usize, steps: usize) -> Range<usize> {
        let Some(band) = self.band else { return 0..steps };
        (i + 1).saturating_sub(band).min(steps)..i.saturating_add(band).min(steps)
    }

    /// What g loses for each step between i and j.
    #[inline(always)]
    fn slope(&self) -> f64 {
        self.band.map_or(0.0, |band| 1.0 / band as f64)
    }

    /// Leaves the last row of N in `line`, which starts as zeros.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        x: Normed,
        panel: &SeriesPanel,
        line: &mut [f64],
        stop: &dyn Fn() -> bool,
    ) {
        let (lanes, width) = (S::f64s::LEN, self.channels * S::f64s::LEN);
        let (zero, one) = (S::f64s::splat(simd, 0.0), S::f64s::splat(simd, 1.0));
        let (two, floor) = (S::f64s::splat(simd, 2.0), S::f64s::splat(simd, FLOOR));
        let (decay, slope) = (Decay::<f64>::new(self.rate), self.slope());
        let (mut local, mut cells) = ([zero; RUN], 0);
        for (i, (step, &p)) in x.values.chunks_exact(self.channels).zip(x.factors).enumerate() {
            let (reach, p) = (self.reach(i, line.len() / lanes), S::f64s::splat(simd, p));
            if is_time_to_ask(&mut cells, reach.len()) && stop() {
                return;
            }
            let mut diagonal = match reach.start {
                _ if i == 0 => one,
                0 => zero,
                start => S::f64s::from_slice(simd, &line[(start - 1) * lanes..][..lanes]),
            };
            let mut left = zero;
            for first in reach.clone().step_by(RUN) {
                let local = &mut local[..RUN.min(reach.end - first)];
                let others = panel.values[first * width..].chunks_exact(width);
                for (square, other) in local.iter_mut().zip(others) {
                    let mut sum = zero;
                    for (&value, other) in step.iter().zip(other.chunks_exact(lanes)) {
                        let gap = S::f64s::from_slice(simd, other) - S::f64s::splat(simd, value);
                        sum = gap.mul_add(gap, sum);
                    }
                    *square = sum;
                }
                for value in local.iter_mut() {
                    *value = decay.at(simd, *value);
                }
                if self.band.is_some() {
                    for (j, g) in (first..).zip(local.iter_mut()) {
                        *g *= S::f64s::splat(simd, 1.0 - slope * i.abs_diff(j) as f64);
                    }
                }
                let factors = panel.factors[first * lanes..].chunks_exact(lanes);
                let slots = line[first * lanes..].chunks_exact_mut(lanes);
                for ((&g, q), slot) in local.iter().zip(factors).zip(slots) {
                    let (q, above) =
                        (S::f64s::from_slice(simd, q), S::f64s::from_slice(simd, slot));
                    let kappa = g / (two - g);
                    let from_above = kappa.mul_add(q.mul_add(diagonal, above) * p, floor);
                    left = (kappa * q).mul_add(left, from_above);
                    left.store_slice(slot);
                    diagonal = above;
                }
            }
        }
    }

    /// Runs the recurrence on one triangle. Row i is held without its own factor, which follows
    /// from its end: aᵢ / aᵢ₋₁ = 1 + 2 N(i, i − 1) / pᵢ. Here the lanes are steps j.
    #[inline(always)]
    fn align_with_itself<S: Simd>(
        &self,
        simd: S,
        values: &[f64],
        stop: &dyn Fn() -> bool,
    ) -> Vec<f64> {
        let (lanes, steps) = (S::f64s::LEN, values.len() / self.channels);
        let (decay, slope, padded) = (Decay::<f64>::new(self.rate), self.slope(), steps + lanes);
        let mut by_channel = vec![0.0; self.channels * padded];
        for (at, &value) in values.iter().enumerate() {
            by_channel[at % self.channels * padded + at / self.channels] = value;
        }
        let (mut factors, mut line, mut local) =
            (vec![1.0; steps], vec![0.0; steps], vec![0.0; padded]);
        let (mut earlier_factor, mut cells) = (1.0, 0);
        for (i, step) in values.chunks_exact(self.channels).enumerate() {
            let reach = self.reach(i, i);
            if is_time_to_ask(&mut cells, reach.len()) && stop() {
                break;
            }
            for first in reach.clone().step_by(lanes) {
                let mut sum = S::f64s::splat(simd, 0.0);
                for (&value, channel) in step.iter().zip(by_channel.chunks_exact(padded)) {
                    let others = S::f64s::from_slice(simd, &channel[first..][..lanes]);
                    let gap = others - S::f64s::splat(simd, value);
                    sum = gap.mul_add(gap, sum);
                }
                decay.at(simd, sum).store_slice(&mut local[first..][..lanes]);
            }
            let (mut diagonal, mut left) =
                (reach.start.checked_sub(1).map_or(0.0, |j| line[j]), 0.0);
            for j in reach {
                let (g, q) = (local[j] * (1.0 - slope * (i - j) as f64), factors[j]);
                let kappa = g / (2.0 - g);
                left =
                    kappa * q * left + (kappa * earlier_factor * (line[j] + q * diagonal) + FLOOR);
                diagonal = std::mem::replace(&mut line[j], left);
            }
            line[i] = (1.0 + 2.0 * left).sqrt();
            earlier_factor = 1.0 / line[i];
            factors[i] = earlier_factor;
        }
        factors
    }
}

impl Normed<'_> {
    fn steps(&self) -> usize {
        self.factors.len()
    }
}

/// Counts `more` cells, and starts again once there are enough.
#[inline(always)]
fn is_time_to_ask(cells: &mut usize, more: usize) -> bool {
    let total = *cells + more;
    *cells = total % CELLS_BETWEEN_CHECKS;
    total >= CELLS_BETWEEN_CHECKS
}

#[cfg(test)]
mod tests {
    use super::*;

    /// ln M, by the recurrence as it is defined.
    fn plain(aligner: &Aligner, x: &[f64], z: &[f64]) -> f64 {
        let mut above = vec![f64::NEG_INFINITY; z.len() / aligner.channels + 1];
        above[0] = 0.0;
        for (i, a) in x.chunks(aligner.channels).enumerate() {
            let mut row = vec![f64::NEG_INFINITY];
            for (j, b) in z.chunks(aligner.channels).enumerate() {
                let square: f64 = a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum();
                let weight = aligner.band.map_or(1.0, |t| 1.0 - i.abs_diff(j) as f64 / t as f64);
                let log_g = weight.max(0.0).ln() - aligner.rate * square;
                let terms = [above[j], above[j + 1], row[j]];
                let top = terms.into_iter().fold(f64::MIN, f64::max);
                let sum: f64 = terms.iter().map(|term| (term - top).exp()).sum();
                row.push(top + sum.ln() + log_g - (2.0 - log_g.exp()).ln());
            }
            above = row;
        }
        above[above.len() - 1]
    }

    fn assert_as_plain(aligner: &Aligner, series: &[Vec<f64>]) {
        let factors = Vec::from_iter(series.iter().map(|z| aligner.factors(z, &|| false)));
        let normed =
            series.iter().zip(&factors).map(|(values, factors)| Normed { values, factors });
        let (normed, mut scratch) = (Vec::from_iter(normed), Aligned::default());
        let own = |z: &Normed| plain(aligner, z.values, z.values);
        for some in normed.chunks(aligner.lanes()) {
            let (panel, mut found) = (aligner.pack(some), vec![f64::NAN; some.len()]);
            for x in &normed {
                aligner.values(*x, &panel, &mut scratch, &|| false, &mut found);
                for (z, found) in some.iter().zip(&found) {
                    let log = plain(aligner, x.values, z.values) - (own(x) + own(z)) / 2.0;
                    let error = (found - log.exp()).abs();
                    assert!(error <= 1e-9 * log.exp() + 1e-250, "{aligner:?}: {found} for e^{log}");
                }
            }
        }
    }

    fn wave(count: usize, phase: f64) -> Vec<f64> {
        (0..count).map(|at| (0.37 * at as f64 + phase).sin()).collect()
    }

    #[test]
    fn every_instruction_set_gives_the_plain_values() {
        let cases = [(1, 0.5, None), (3, 0.02, None), (1, 400.0, None), (2, 0.1, Some(5))];
        for isa in Isa::available() {
            for (channels, rate, band) in cases.into_iter().chain([(1, 0.1, Some(1))]) {
                let lengths = [1, 2, 7, 9, 9, 33, 31, 35, 12, 70];
                let series = (0..).zip(lengths).map(|(at, n)| wave(n * channels, f64::from(at)));
                assert_as_plain(&Aligner { isa, channels, rate, band }, &Vec::from_iter(series));
            }
        }
    }

    #[test]
    fn values_past_the_range_of_a_double_keep_their_ratio() {
        let aligner = Aligner { isa: Isa::current(), channels: 1, rate: 1e-3, band: None };
        let series = [wave(600, 0.0), wave(560, 1.0)];
        assert!(plain(&aligner, &series[0], &series[1]) > f64::MAX.ln());
        assert_as_plain(&aligner, &series);
    }
}
