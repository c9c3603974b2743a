//! Two classes, of which the positive one has the probability σ(f). Laplace's approximation puts a
//! Gaussian at the mode of
//!
//! ```text
//! Ψ(f) = Σ wᵢ log σ(±fᵢ) − ½ fᵀK⁻¹f
//! ```
//!
//! With D the reciprocals of the curvatures of the first sum, that Gaussian is the posterior of a
//! regression whose noise is D. So, with f = Ka at the mode and R = (K + D)⁻¹,
//!
//! ```text
//! log p(y | θ) ≈ Ψ(f) − ½ log (|K + D| / |D|),   W = aaᵀ − R + uaᵀ + auᵀ
//! ```
//!
//! where u, the effect of the mode's own movement, is RDs for sᵢ = (1 − Dᵢ Rᵢᵢ)(σ(fᵢ) − ½).

use std::ops::Range;

use mercer_linalg::Cholesky;

use super::logistic::{log_sigmoid, sigmoid};
use super::{Conditioned, Landmarks, Likelihood, PriorMatrix, Weights, Workspace};
use super::{add_to_diagonal, factorise};
use crate::context::Context;
use crate::parallel::*;
use crate::solver::vectors::{add_scaled, dot};
use crate::{Error, Result};

/// A factor serves for Newton's steps until f has moved this far, which changes D by as much.
const STALE: f64 = 0.05;
/// A step in f that is this short ends the search for the mode.
const SETTLED: f64 = 1e-9;
/// A step that is this short, and hardly shorter than the last, is only rounding.
const ROUNDING: f64 = 1e-5;
/// Keeps D finite on a row whose class is all but certain.
const LEAST_CURVATURE: f64 = 1e-100;
const MOST_HALVINGS: i32 = 30;

/// The classes that were observed on some rows.
pub(crate) struct Classes {
    /// 1 for the positive class, and −1 for the other.
    pub(crate) signs: Vec<f64>,
    /// How many times each row counts.
    pub(crate) weights: Vec<f64>,
    /// The most factorisations in one search for the mode.
    pub(crate) max_iter: u64,
}

/// A guess at the mode: f = Ka.
struct Guess {
    a: Vec<f64>,
    f: Vec<f64>,
    objective: f64,
}

/// The factor of K + D, with D taken at `f`.
struct Curvature {
    factor: Cholesky,
    row_noise: Vec<f64>,
    f: Vec<f64>,
}

impl Classes {
    fn log_probability(&self, row: usize, f: f64) -> f64 {
        self.weights[row] * log_sigmoid(self.signs[row] * f)
    }

    fn slope(&self, row: usize, f: f64) -> f64 {
        self.weights[row] * self.signs[row] * sigmoid(-self.signs[row] * f)
    }

    fn curvature(&self, row: usize, f: f64) -> f64 {
        (self.weights[row] * sigmoid(f) * sigmoid(-f)).max(LEAST_CURVATURE)
    }

    fn guess(&self, a: Vec<f64>, f: Vec<f64>) -> Guess {
        let fit: f64 = f.iter().enumerate().map(|(row, &f)| self.log_probability(row, f)).sum();
        Guess { objective: fit - 0.5 * dot(&a, &f), a, f }
    }

    /// `spare` is memory for the factor.
    fn curvature_at(
        &self,
        f: &[f64],
        (kernel, mut spare): (&[f64], Vec<f64>),
        context: &Context,
    ) -> Result<Option<Curvature>> {
        let n = f.len();
        let row_noise = Vec::from_iter((0..n).map(|row| self.curvature(row, f[row]).recip()));
        spare.resize(n * n, 0.0);
        let rows = spare.par_chunks_mut(n).zip(kernel.par_chunks(n)).enumerate().with_min_len(256);
        rows.for_each(|(row, (out, values))| out[row..].copy_from_slice(&values[row..]));
        add_to_diagonal(&mut spare, &row_noise);
        Ok(factorise(spare, n, context)?.map(|factor| Curvature {
            factor,
            row_noise,
            f: f.to_vec(),
        }))
    }

    /// Newton's step from `guess`, halved until it is no worse.
    fn improved(&self, guess: &Guess, curvature: &Curvature, kernel: &[f64]) -> Option<Guess> {
        let residual =
            |row: usize| curvature.row_noise[row] * (self.slope(row, guess.f[row]) - guess.a[row]);
        let mut step = Vec::from_iter((0..guess.f.len()).map(residual));
        curvature.factor.solve(&mut step);
        let change = symmetric_product(kernel, &step);
        let trials = (0..MOST_HALVINGS).map(|halvings| {
            let (mut a, mut f) = (guess.a.clone(), guess.f.clone());
            add_scaled(&mut a, 0.5f64.powi(halvings), &step);
            add_scaled(&mut f, 0.5f64.powi(halvings), &change);
            self.guess(a, f)
        });
        trials.into_iter().find(|trial| is_no_worse(trial.objective, guess.objective))
    }

    /// The mode and the curvature there, starting from the last mode if that is any better than 0.
    fn mode(&self, work: &mut Workspace, context: &Context) -> Result<Option<(Guess, Curvature)>> {
        let (n, kernel) = (self.signs.len(), &work.kernel[..]);
        work.mode.resize(n, 0.0);
        let spare = std::mem::take(&mut work.factor);
        let Some(mut curvature) = self.curvature_at(&work.mode, (kernel, spare), context)? else {
            return Ok(None);
        };
        let target = |(row, &f): (usize, &f64)| f + curvature.row_noise[row] * self.slope(row, f);
        let mut a = Vec::from_iter(work.mode.iter().enumerate().map(target));
        curvature.factor.solve(&mut a);
        let (f, zero) = (symmetric_product(kernel, &a), self.guess(vec![0.0; n], vec![0.0; n]));
        let mut guess =
            Some(self.guess(a, f)).filter(|warm| warm.objective > zero.objective).unwrap_or(zero);

        let (mut factors, mut last_step, mut is_settled) = (1, f64::INFINITY, false);
        loop {
            let drift = largest_difference(&guess.f, &curvature.f);
            if drift > if is_settled { 10.0 * SETTLED } else { STALE } {
                let spare = curvature.factor.into_values();
                let Some(fresh) = self.curvature_at(&guess.f, (kernel, spare), context)? else {
                    return Ok(None);
                };
                (curvature, factors, last_step) = (fresh, factors + 1, f64::INFINITY);
            }
            if is_settled || factors > self.max_iter {
                return Ok(Some((guess, curvature)));
            }
            context.check()?;
            let next = self.improved(&guess, &curvature, kernel);
            let step = next.as_ref().map_or(0.0, |next| largest_difference(&next.f, &guess.f));
            is_settled = step <= SETTLED || (step <= ROUNDING && step > 0.5 * last_step);
            factors += u64::from(step > 0.5 * last_step);
            (guess, last_step) = (next.unwrap_or(guess), step);
        }
    }
}

impl Likelihood for Classes {
    fn matrices(&self) -> usize {
        3
    }

    fn condition(
        &self,
        prior: &PriorMatrix,
        work: &mut Workspace,
        context: &Context,
    ) -> Result<Option<Conditioned>> {
        prior.fill(&mut work.kernel, context)?;
        add_to_diagonal(&mut work.kernel, &vec![prior.noise(); prior.n]);
        let Some((guess, Curvature { factor, row_noise, .. })) = self.mode(work, context)? else {
            return Ok(None);
        };
        work.mode.clone_from(&guess.f);
        let volume: f64 = factor.diagonal().zip(&row_noise).map(|(l, d)| (l / d.sqrt()).ln()).sum();
        Ok(Some(Conditioned {
            factor,
            row_noise: row_noise.iter().map(|d| d + prior.noise()).collect(),
            coefficients: guess.a,
            mode: guess.f,
            log_likelihood: guess.objective - volume,
        }))
    }

    fn gradient(
        &self,
        prior: &PriorMatrix,
        found: &Conditioned,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let (n, width, a) = (prior.n, prior.strip_rows(), &found.coefficients);
        let invert = |rows| found.factor.inverse_rows(rows, &mut |_| context.check().is_err());
        let inverse: Vec<_> =
            prior.strips().map(invert).collect::<Option<_>>().ok_or(Error::Cancelled)?;
        let mut u = Vec::from_iter(found.mode.iter().enumerate().map(|(row, &f)| {
            let (within, d) = (row % width, self.curvature(row, f).recip());
            let diagonal = inverse[row / width][within * (n - (row - within)) + within];
            d * (1.0 - d * diagonal) * (sigmoid(f) - 0.5)
        }));
        found.factor.solve(&mut u);
        let weights_of = |rows: Range<usize>| {
            let start = rows.start;
            let mut strip = Vec::from_iter(inverse[start / width].iter().map(|r| -r));
            for (row, weights) in rows.zip(strip.chunks_mut(n - start)) {
                add_scaled(weights, a[row] + u[row], &a[start..]);
                add_scaled(weights, a[row], &u[start..]);
            }
            Ok(strip)
        };
        prior.gradient(weights_of, &vec![1.0; n], context)
    }

    /// Logistic regression on the landmarks' features, by Newton's method.
    fn on_landmarks(&self, landmarks: &Landmarks, _: f64) -> Result<Weights> {
        let mut best = Weights { means: vec![0.0; landmarks.count()], precision: Vec::new() };
        let (mut highest, mut step) = (f64::NEG_INFINITY, best.means.clone());
        for _ in 0..=self.max_iter {
            let mut means = best.means.clone();
            add_scaled(&mut means, 1.0, &step);
            let mut gradient = Vec::from_iter(means.iter().map(|mean| -mean));
            let mut objective = -0.5 * dot(&means, &means);
            let precision = landmarks.precision(|row, features| {
                let f = dot(features, &means);
                objective += self.log_probability(row, f);
                add_scaled(&mut gradient, self.slope(row, f), features);
                self.curvature(row, f)
            })?;
            if !is_no_worse(objective, highest) {
                step.iter_mut().for_each(|step| *step *= 0.5);
                continue;
            }
            step.clone_from(&gradient);
            landmarks.factorise(&precision)?.solve(&mut step);
            (best, highest) = (Weights { means, precision }, objective);
            // Twice what the next step would gain.
            if dot(&step, &gradient) <= 1e-6 {
                add_scaled(&mut best.means, 1.0, &step);
                break;
            }
        }
        Ok(best)
    }
}

/// Whether an objective is as high as the `old` one, to within rounding.
fn is_no_worse(new: f64, old: f64) -> bool {
    new >= old - 1e-10 * (1.0 + old.abs())
}

fn largest_difference(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// The product of a vector and the symmetric matrix with this upper triangle.
fn symmetric_product(upper: &[f64], vector: &[f64]) -> Vec<f64> {
    let mut out = vec![0.0; vector.len()];
    for (i, row) in upper.chunks(vector.len()).enumerate() {
        out[i] += dot(&row[i..], &vector[i..]);
        add_scaled(&mut out[i + 1..], vector[i], &row[i + 1..]);
    }
    out
}
