//! What is kept of one fit in a search: its head, and its decision values on the rows to score.

use std::sync::Arc;
use std::time::Instant;

use mercer_simd::Real;

use super::experiment::Experiment;
use crate::gram::{Gram, Precision, Rows};
use crate::model::{Head, Record};
use crate::{Matrix, Model, Result, Samples, Split};

/// The held-out rows whose kernel values are read together.
const ROWS_AT_A_TIME: usize = 256;

/// One learner on one split.
#[derive(Clone, Debug)]
pub struct Trial {
    /// What turns the decision values into predictions.
    pub head: Head,
    /// How the fit went, without the numbers of its support vectors.
    pub record: Record,
    /// b for each function, which the decision values include.
    pub intercepts: Vec<f64>,
    /// The decision values of the held-out rows.
    pub test_values: Matrix,
    /// Those of the training rows, if they were asked for.
    pub train_values: Option<Matrix>,
    /// The time that the fit took.
    pub fit_seconds: f64,
    /// The time that the held-out rows took.
    pub score_seconds: f64,
}

/// The rows on which the fits of one split are scored.
pub(super) struct ScoredRows<'a> {
    test: Side<'a>,
    train: Option<Side<'a>>,
}

enum Side<'a> {
    Rows(Samples),
    /// Rows of a Gram matrix whose values are stored.
    Stored(Arc<dyn Gram>, &'a [u32]),
}

impl<'a> ScoredRows<'a> {
    pub(super) fn new(
        experiment: &Experiment,
        split: &'a Split,
        stored: Option<Arc<dyn Gram>>,
        with_train: bool,
    ) -> Self {
        let side = |given: &Option<Samples>, rows: &'a [u32]| match (given, &stored) {
            (Some(samples), _) => Side::Rows(samples.clone()),
            (None, Some(gram)) => Side::Stored(Arc::clone(gram), rows),
            (None, None) => Side::Rows(experiment.samples.select(rows)),
        };
        let train = with_train.then(|| side(&experiment.train_samples, &split.train));
        Self { test: side(&experiment.test_samples, &split.test), train }
    }

    pub(super) fn trial(&self, model: &Model, started: Instant) -> Result<Trial> {
        let fit_seconds = started.elapsed().as_secs_f64();
        let test_values = self.test.values(model)?;
        let score_seconds = started.elapsed().as_secs_f64() - fit_seconds;
        let train_values = self.train.as_ref().map(|side| side.values(model)).transpose()?;
        Ok(Trial {
            head: model.head().clone(),
            record: Record { support: None, support_targets: None, ..model.record().clone() },
            intercepts: model.intercepts().into(),
            test_values,
            train_values,
            fit_seconds,
            score_seconds,
        })
    }
}

impl Side<'_> {
    fn values(&self, model: &Model) -> Result<Matrix> {
        let (gram, rows) = match self {
            Self::Rows(samples) => return model.decision_values(samples),
            Self::Stored(gram, rows) => (gram, rows),
        };
        let (support, isa) = (model.support().unwrap_or_default(), gram.hints().isa);
        let mut values: Vec<f64> =
            model.intercepts().iter().flat_map(|&b| vec![b; rows.len()]).collect();
        let mut block = vec![0.0; support.len() * rows.len().min(ROWS_AT_A_TIME)];
        for (first, some) in (0..).step_by(ROWS_AT_A_TIME).zip(rows.chunks(ROWS_AT_A_TIME)) {
            let block = &mut block[..support.len() * some.len()];
            gram.columns(some, Precision::Double)?.fill(Rows::Own(support), block)?;
            for (function, sums) in values.chunks_mut(rows.len()).enumerate() {
                let sums = &mut sums[first..][..some.len()];
                model.coefficients().row(function).for_each(|vector, beta| {
                    f64::add_scaled(isa, beta, &block[vector * some.len()..][..some.len()], sums);
                });
            }
        }
        Matrix::shared(rows.len(), model.intercepts().len(), values.into(), true)
    }
}
