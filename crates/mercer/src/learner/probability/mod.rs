//! Learns how far a function's values can be trusted, from its values on rows that it has not seen.

mod folds;
pub(super) mod platt;

pub(crate) use folds::{CalibrationFolds, FOLDS};
use platt::Observation;

use crate::Result;
use crate::model::{Calibration, Sigmoid, Task};
use crate::sorting::Sort;

/// A calibration has one or two parameters, which this many rows of each class fix to a few percent.
/// Further folds would cost a fit each and change next to nothing.
const ENOUGH_ROWS: [usize; 2] = [2000, 200];
/// With fewer different rows in a class, a fold holds out one or none, and takes so much of the
/// class that its function is unlike the whole one.
const FEWEST_ROWS_IN_A_CLASS: usize = 2 * FOLDS;
/// The marks that LIBSVM's model file has room for.
const MARKS: usize = 10;
/// Errors beyond this many standard deviations are outliers, which say nothing of the others.
const OUTLYING: f64 = 5.0;

/// For a pair of classes of which one has no rows, and whose function is ±1 everywhere.
pub(crate) const CERTAIN: Sigmoid = Sigmoid { a: -20.0, b: 0.0 };

/// The rows of one function.
pub(crate) struct Calibrator<'a> {
    pub(crate) folds: &'a CalibrationFolds,
    pub(crate) rows: &'a [u32],
    /// For each of `rows`: ±1 for a classifier.
    pub(crate) targets: &'a [f64],
    /// For every row of the training data.
    pub(crate) weights: &'a [f64],
}

/// `predict(kept, held)` trains on the rows at the positions `kept`, and returns its values at the
/// positions `held`. With no `kept`, it uses the function that was trained on all rows.
pub(crate) type Predict<'a> = &'a mut dyn FnMut(Option<&[usize]>, &[usize]) -> Result<Vec<f64>>;

impl Calibrator<'_> {
    /// The calibration that a function for this task has, if there are rows enough for one.
    pub(crate) fn for_task(&self, task: Task, predict: Predict) -> Result<Option<Calibration>> {
        match task {
            Task::Classify => Ok(Some(Calibration::Sigmoids(vec![self.sigmoid(predict)?]))),
            Task::Regress => self.laplace_scale(predict).map(Some),
            Task::Detect => self.density_marks(predict),
            Task::Embed => Ok(None),
        }
    }

    /// Platt's sigmoid.
    fn sigmoid(&self, predict: Predict) -> Result<Sigmoid> {
        let is_high = |at: usize| self.targets[at] > 0.0;
        let observe = |(at, value): (usize, f64)| Observation {
            value,
            high: is_high(at),
            weight: self.weight(at),
        };
        let members = |high| (0..self.rows.len()).filter(move |&at| is_high(at) == high);
        let distinct = |high| members(high).filter(|&at| self.is_first(at)).count();
        if distinct(false).min(distinct(true)) < FEWEST_ROWS_IN_A_CLASS {
            // Platt's targets would cap a class of one row at 2/3 in each of its pairs, and the
            // coupling would then prefer any large class. So this pair follows its vote.
            let all: Vec<usize> = (0..self.rows.len()).collect();
            let seen: Vec<_> = predict(None, &all)?.into_iter().enumerate().map(observe).collect();
            return Ok(platt::fit_slope(&seen, self.folds.votes()));
        }
        let seen: Vec<_> =
            self.held_out(2, &|at| is_high(at).into(), predict)?.into_iter().map(observe).collect();
        // Weights that are shares, not counts, must not make the rows seem fewer than they are.
        let counts = [false, true].map(|high| {
            members(high).map(|at| self.weight(at)).sum::<f64>().max(distinct(high) as f64)
        });
        Ok(platt::fit(&seen, counts))
    }

    /// The scale of a Laplace distribution of the errors, after Lin and Weng (2004).
    fn laplace_scale(&self, predict: Predict) -> Result<Calibration> {
        let error = |(at, value): (usize, f64)| ((self.targets[at] - value).abs(), self.weight(at));
        let errors: Vec<_> = self.held_out(1, &|_| 0, predict)?.into_iter().map(error).collect();
        let mean_up_to = |limit: f64| {
            let within = || errors.iter().filter(|(error, _)| *error <= limit);
            within().map(|(error, weight)| error * weight).sum::<f64>()
                / within().map(|e| e.1).sum::<f64>()
        };
        let deviation = std::f64::consts::SQRT_2 * mean_up_to(f64::INFINITY);
        Ok(Calibration::LaplaceScale(mean_up_to(OUTLYING * deviation)))
    }

    /// Marks midway between the fifths of the training rows on each side of the boundary, after Que
    /// and Lin. `None` if either side has too few rows.
    fn density_marks(&self, predict: Predict) -> Result<Option<Calibration>> {
        let all: Vec<usize> = (0..self.rows.len()).collect();
        let lightest = all.iter().map(|&at| self.weight(at)).fold(1.0, f64::min);
        let counts = all.iter().map(|&at| self.weight(at) / lightest);
        let mut values: Vec<(f64, f64)> = predict(None, &all)?.into_iter().zip(counts).collect();
        values.sort_rising(|value| value.0);
        let (outliers, ordinary) = values.split_at(values.partition_point(|value| value.0 < 0.0));
        let [below, above] =
            [outliers, ordinary].map(|side| side.iter().map(|value| value.1).sum::<f64>());
        let half = (MARKS / 2) as f64;
        if below < half || above < half {
            return Ok(None);
        }
        let ranked = |side: &[(f64, f64)], rank: f64| {
            let mut passed = 0.0;
            let reached = side.iter().find(|value| {
                passed += value.1;
                passed > rank
            });
            reached.unwrap_or(&side[side.len() - 1]).0
        };
        let edge = |step: usize| match step as f64 - half {
            ..0.0 => ranked(outliers, (step as f64 * below / half).floor()),
            0.0 => 0.0,
            past => ranked(ordinary, (past * above / half).floor() - 1.0),
        };
        Ok(Some(Calibration::DensityMarks(
            (0..MARKS).map(|step| edge(step).midpoint(edge(step + 1))).collect(),
        )))
    }

    /// Positions, each with its value from a function that was trained without it.
    fn held_out(
        &self,
        classes: usize,
        class: &dyn Fn(usize) -> usize,
        predict: Predict,
    ) -> Result<Vec<(usize, f64)>> {
        let fewest = |positions: &mut dyn Iterator<Item = usize>| {
            let mut distinct = vec![0; classes];
            positions.filter(|&at| self.is_first(at)).for_each(|at| distinct[class(at)] += 1);
            [distinct.iter().sum(), distinct.into_iter().min().unwrap_or(0)]
        };
        let all: Vec<usize> = (0..self.rows.len()).collect();
        let mut found: Vec<(usize, f64)> = Vec::new();
        // A fold would take too much of so few rows, which leaves only the values at hand.
        if fewest(&mut all.iter().copied())[1] < FOLDS {
            return Ok(all.iter().copied().zip(predict(None, &all)?).collect());
        }
        for fold in 0..FOLDS as u8 {
            let (held, kept): (Vec<usize>, Vec<usize>) =
                all.iter().partition(|&&at| self.folds.of(self.rows[at]) == fold);
            let has_every_class = fewest(&mut kept.iter().copied())[1] > 0;
            if !held.is_empty() {
                found.extend(
                    held.iter().copied().zip(predict(has_every_class.then_some(&kept), &held)?),
                );
            }
            let [total, rarest] = fewest(&mut found.iter().map(|seen| seen.0));
            if total >= ENOUGH_ROWS[0] && rarest >= ENOUGH_ROWS[1] {
                break;
            }
        }
        Ok(found)
    }

    fn weight(&self, at: usize) -> f64 {
        self.weights[self.rows[at] as usize]
    }

    fn is_first(&self, at: usize) -> bool {
        self.folds.is_first(self.rows[at])
    }
}
