//! From decision values to probabilities.

use rayon::prelude::*;

use super::predict::first_largest;
use super::{Model, Scheme, Task};
use crate::threads::in_pool;
use crate::{Error, Matrix, Result, Samples};

/// No pair of classes is quite certain, which keeps their coupling well posed.
const LEAST_PAIR_PROBABILITY: f64 = 1e-7;
const COUPLING_TOLERANCE: f64 = 1e-12;

/// What a model has learned of its own errors.
#[derive(Clone, Debug, PartialEq)]
pub enum Calibration {
    /// For a classifier, one sigmoid for each function.
    Sigmoids(Vec<Sigmoid>),
    /// For a one-class model, decision values in rising order. Past i of the n marks, a row is
    /// ordinary with probability i / n. These are LIBSVM's `prob_density_marks` (Que and Lin).
    DensityMarks(Vec<f64>),
    /// For regression, the σ of errors with density exp(−|z| / σ) / 2σ: LIBSVM's `probA`.
    LaplaceScale(f64),
}

/// Platt's 1 / (1 + exp(a f + b)): the probability of the class that a high value f means.
///
/// So `a` is negative. LIBSVM's f has the other sign and its sigmoid is of the other class, so
/// for the same order of classes its `probA` is `a` and its `probB` is `-b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sigmoid {
    /// The slope.
    pub a: f64,
    /// The offset.
    pub b: f64,
}

impl Sigmoid {
    /// The probabilities of the low class and the high one, each exact even where it is tiny.
    pub(crate) fn both(self, value: f64) -> [f64; 2] {
        let odds = self.a * value + self.b;
        let small = (-odds.abs()).exp();
        let (likely, unlikely) = (1.0 / (1.0 + small), small / (1.0 + small));
        if odds >= 0.0 { [likely, unlikely] } else { [unlikely, likely] }
    }
}

impl Calibration {
    /// Checks that this suits a model with the given task and number of functions.
    pub(super) fn check(&self, task: &Task, functions: usize) -> Result<()> {
        let fits = match (self, task) {
            (Self::Sigmoids(all), Task::Classify { .. }) => {
                all.len() == functions && all.iter().all(|s| s.a.is_finite() && s.b.is_finite())
            }
            (Self::DensityMarks(marks), Task::Detect) => {
                !marks.is_empty() && marks.is_sorted() && marks.iter().all(|m| m.is_finite())
            }
            (Self::LaplaceScale(scale), Task::Regress) => scale.is_finite() && *scale >= 0.0,
            _ => false,
        };
        fits.then_some(()).ok_or_else(|| {
            Error::ModelFile("the model's probability figures do not suit its functions".into())
        })
    }
}

impl Model {
    /// Whether [`Model::probabilities`] works on this model.
    pub fn has_probabilities(&self) -> bool {
        matches!(
            self.parts.calibration,
            Some(Calibration::Sigmoids(_) | Calibration::DensityMarks(_))
        )
    }

    /// The probability of each class (the columns) for each row of `x`.
    ///
    /// The model must have been trained with `probability(true)`, and a classifier then predicts
    /// the most probable class. A one-class model has two columns: outlier, then ordinary.
    pub fn probabilities(&self, x: impl Into<Samples>) -> Result<Matrix> {
        self.require_probabilities()?;
        let (x, columns) = (x.into(), self.classes().len().max(2));
        let mut all = Vec::with_capacity(x.rows() * columns);
        self.for_each_batch(&x, |values| {
            let rows = values.par_chunks(self.intercepts().len()).with_min_len(64);
            let couple = |row| self.couple(row, COUPLING_TOLERANCE);
            in_pool(|| all.par_extend(rows.flat_map_iter(couple)));
        })?;
        Ok(Matrix::from_finite(x.rows(), columns, all))
    }

    /// The probabilities that one row's decision values give.
    #[doc(hidden)]
    pub fn probabilities_of(&self, values: &[f64]) -> Result<Vec<f64>> {
        self.require_probabilities()?;
        Ok(self.couple(values, COUPLING_TOLERANCE))
    }

    /// As [`Model::probabilities_of`], stopping as early as LIBSVM does so as to print its digits.
    #[doc(hidden)]
    pub fn libsvm_probabilities_of(&self, values: &[f64]) -> Result<Vec<f64>> {
        self.require_probabilities()?;
        let rough = self.couple(values, 0.005 / self.classes().len().max(2) as f64);
        let bounded = |p: f64| p.clamp(LEAST_PAIR_PROBABILITY, 1.0 - LEAST_PAIR_PROBABILITY);
        Ok(if rough.len() == 2 { rough.into_iter().map(bounded).collect() } else { rough })
    }

    /// The most probable class, if this is a classifier with probabilities.
    pub(super) fn most_probable(&self, values: &[f64]) -> Option<u32> {
        matches!(self.parts.calibration, Some(Calibration::Sigmoids(_)))
            .then(|| first_largest(&self.couple(values, COUPLING_TOLERANCE)))
    }

    fn require_probabilities(&self) -> Result<()> {
        let advice = match self.parts.task {
            _ if self.has_probabilities() => return Ok(()),
            Task::Regress => "this is a regression model, which has no classes to be probable",
            _ => "this model was trained without probabilities; train it again with them",
        };
        Err(Error::Unsupported(advice.into()))
    }

    fn couple(&self, values: &[f64], tolerance: f64) -> Vec<f64> {
        match (&self.parts.calibration, &self.parts.task) {
            (Some(Calibration::Sigmoids(all)), Task::Classify { classes, scheme }) => {
                let each = all.iter().zip(values).map(|(sigmoid, &value)| sigmoid.both(value));
                match scheme {
                    _ if classes.len() == 2 => each.flatten().collect(),
                    Scheme::OneVsOne => couple_pairs(classes.len(), each, tolerance),
                    Scheme::OneVsRest => normalised(each.map(|p| p[1].max(1e-300)).collect()),
                }
            }
            (Some(Calibration::DensityMarks(marks)), _) => {
                let passed = marks.partition_point(|&mark| mark <= values[0]);
                let ordinary = (passed as f64 / marks.len() as f64).clamp(0.001, 0.999);
                vec![1.0 - ordinary, ordinary]
            }
            _ => unreachable!("the caller has checked that there are probabilities"),
        }
    }
}

/// Minimises Σ (rⱼᵢ pᵢ − rᵢⱼ pⱼ)² = pᵀQp over probabilities p, where rᵢⱼ is that of i given i or
/// j. This is the second method of Wu, Lin and Weng (2004), with their coordinate iteration.
fn couple_pairs(classes: usize, pairs: impl Iterator<Item = [f64; 2]>, tolerance: f64) -> Vec<f64> {
    let mut q = vec![0.0; classes * classes];
    let places = (0..classes).flat_map(|i| (i + 1..classes).map(move |j| (i, j)));
    for ((i, j), pair) in places.zip(pairs) {
        let [first, second] =
            pair.map(|p| p.clamp(LEAST_PAIR_PROBABILITY, 1.0 - LEAST_PAIR_PROBABILITY));
        q[i * classes + i] += second * second;
        q[j * classes + j] += first * first;
        q[i * classes + j] = -first * second;
        q[j * classes + i] = -first * second;
    }
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut p = vec![1.0 / classes as f64; classes];
    let mut slopes = vec![0.0; classes];
    for _ in 0..classes.max(200) {
        slopes.iter_mut().zip(q.chunks(classes)).for_each(|(slope, row)| *slope = dot(row, &p));
        let mut level = dot(&p, &slopes);
        if slopes.iter().all(|slope| (slope - level).abs() < tolerance) {
            break;
        }
        for (class, row) in q.chunks(classes).enumerate() {
            let step = (level - slopes[class]) / row[class];
            let shrink = 1.0 / (1.0 + step);
            level = (level + step * (step * row[class] + 2.0 * slopes[class])) * shrink * shrink;
            p[class] += step;
            p.iter_mut().for_each(|share| *share *= shrink);
            slopes.iter_mut().zip(row).for_each(|(slope, q)| *slope = (*slope + step * q) * shrink);
        }
    }
    normalised(p.into_iter().map(|share| share.max(f64::MIN_POSITIVE)).collect())
}

fn normalised(mut shares: Vec<f64>) -> Vec<f64> {
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    shares
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn coupling_recovers_probabilities_from_their_own_pairs() {
        let mut random = Random::new(1);
        for classes in 3..12 {
            let truth = normalised((0..classes).map(|_| (2.0 * random.normal()).exp()).collect());
            let pairs = (0..classes).flat_map(|i| (i + 1..classes).map(move |j| [i, j]));
            let pairs = pairs.map(|ij| ij.map(|c| truth[c] / (truth[ij[0]] + truth[ij[1]])));
            let found = couple_pairs(classes, pairs, COUPLING_TOLERANCE);
            found.iter().zip(&truth).for_each(|(p, t)| assert!((p - t).abs() < 1e-8, "{p} {t}"));
        }
    }

    #[test]
    fn a_sigmoid_keeps_its_tails() {
        let sigmoid = Sigmoid { a: -2.0, b: 1.0 };
        assert_eq!(sigmoid.both(0.5), [0.5, 0.5]);
        assert_eq!(sigmoid.both(50.5), [(-100f64).exp(), 1.0]);
        assert_eq!(sigmoid.both(-1e300), [1.0, 0.0]);
    }
}
