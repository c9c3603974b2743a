//! The score on held-out rows, and whether it shows that anything was learned.

use super::outputs::Outputs;
use super::rows::Rows;
use crate::evaluation::{Predictions, mean_of_known};
use crate::learner::Training;
use crate::model::Learned;
use crate::{Matrix, Metric, Result, Target};

/// Pure noise passes this one-sided z-score about once in a hundred times.
const SIGNIFICANT: f64 = 2.33;

/// The held-out rows, and the values that a model which had not seen them gave each.
#[derive(Default)]
pub(super) struct Validation {
    pub(super) rows: Vec<u32>,
    pub(super) values: Vec<f64>,
}

/// The metric that was asked for, or else the usual one for the target.
pub(super) fn metric(data: &Training) -> Result<Metric> {
    match data.settings.metric {
        Some(metric) => metric.check(data.target).map(|()| metric),
        None => Ok(Metric::all_for(data.target)?[0]),
    }
}

impl Validation {
    pub(super) fn add(&mut self, rows: &[u32], values: Vec<f64>) {
        self.rows.extend(rows);
        self.values.extend(values);
    }

    pub(super) fn judge(
        &self,
        outputs: &Outputs,
        all: &Rows,
        (metric, target): (Metric, &Target),
    ) -> Result<Learned> {
        let (count, baseline) = (outputs.targets.len(), outputs.baseline(&all.order, &all.weights));
        let score = |rows: &[u32], values: &[f64]| -> Result<f64> {
            let values = values.iter().map(|&value| outputs.unit.undo(value)).collect();
            let mut predictions = Predictions::new(&outputs.head, &[metric]);
            predictions.add(&Matrix::dense(rows.len(), count, values)?, &target.select(rows))?;
            Ok(predictions.score(metric))
        };
        let (mut scores, mut baseline_scores, mut start) = (Vec::new(), Vec::new(), 0);
        for (train, test) in self.judged_together(all) {
            scores.push(score(test, &self.values[start * count..][..test.len() * count])?);
            let guesses = outputs.baseline(train, &all.weights).repeat(test.len());
            baseline_scores.push(score(test, &guesses)?);
            start += test.len();
        }
        Ok(Learned {
            metric: metric.to_string(),
            score: mean_of_known(scores.into_iter()),
            baseline_score: mean_of_known(baseline_scores.into_iter()),
            validation_rows: self.rows.len(),
            beats_chance: self.z_score(outputs, &all.weights, &baseline) > SIGNIFICANT,
            importances: Vec::new(),
        })
    }

    /// The rows that a constant guess may learn from, and the held-out rows that get one score.
    /// Spans of time get one each: taken together, a trend would make any forecast look good.
    fn judged_together<'a>(&'a self, all: &'a Rows) -> Vec<(&'a [u32], &'a [u32])> {
        if !all.are_ordered() {
            return vec![(&all.order[..], &self.rows[..])];
        }
        // The time limit may have cut the last splits off.
        let mut end = 0;
        let done = all.splits.iter().take_while(|split| {
            end += split.test.len();
            end <= self.rows.len()
        });
        done.map(|split| (&split.train[..], &split.test[..])).collect()
    }

    /// How surely the values go with the truth: the z-score of their covariance on the held-out rows.
    fn z_score(&self, outputs: &Outputs, weights: &[f64], baseline: &[f64]) -> f64 {
        let mut expected = baseline.to_vec();
        if !outputs.classes.is_empty() {
            crate::solver::kernel_learning::to_probabilities(&mut expected);
        }
        let products =
            self.rows.iter().zip(self.values.chunks(baseline.len())).map(|(&row, values)| {
                let product = |at: usize| {
                    (values[at] - baseline[at]) * (outputs.truth(row, at) - expected[at])
                };
                weights[row as usize] * (0..baseline.len()).map(product).sum::<f64>()
            });
        let (sum, squares) =
            products.fold((0.0, 0.0), |(sum, squares), p: f64| (sum + p, squares + p * p));
        sum / f64::sqrt(squares)
    }
}
