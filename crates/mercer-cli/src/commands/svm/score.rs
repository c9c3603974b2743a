//! Predictions as LIBSVM makes them, and the figures that it prints about them.

use anyhow::Result;
use mercer::internal::{Head, Parts, Residuals, Vote};
use mercer::{Model, Samples};

/// The decision values held at a time.
const MOST_VALUES: usize = 1 << 22;

/// Calls `visit` with each of `rows` and its decision values.
pub(super) fn for_each_row(
    model: &Model,
    samples: &Samples,
    rows: &[u32],
    mut visit: impl FnMut(usize, &[f64]) -> Result<()>,
) -> Result<()> {
    let functions = model.intercepts().len();
    for batch in rows.chunks((MOST_VALUES / functions).clamp(16, 1 << 13)) {
        crate::interrupt::check()?;
        let values = model.decision_values(samples.select(batch))?.to_vec();
        for (&row, values) in batch.iter().zip(values.chunks(functions)) {
            visit(row as usize, values)?;
        }
    }
    Ok(())
}

/// The model that votes, where one with probabilities would choose the most probable class.
pub(super) fn without_probabilities(model: &Model) -> Result<Model> {
    let mut parts = Parts::clone(model.parts());
    parts.head.calibrate(None)?;
    Ok(Model::from_parts(parts)?)
}

/// The label or target for one row's decision values, and any probabilities in LIBSVM's order.
pub(super) fn prediction(model: &Model, values: &[f64]) -> Result<(f64, Vec<f64>)> {
    let mut shares = match model.has_probabilities() {
        true => model.head().libsvm_probabilities(values)?,
        false => Vec::new(),
    };
    let label = match model.head() {
        Head::Regress(_) | Head::Embed(_) => values[0],
        Head::Detect(_) => {
            shares.reverse();
            if values[0] > 0.0 { 1.0 } else { -1.0 }
        }
        Head::Vote(Vote { classes, .. }) => {
            let most_probable =
                (0..shares.len()).reduce(|a, b| if shares[b] > shares[a] { b } else { a });
            let most_probable = most_probable.filter(|_| model.threshold().is_none());
            let class = most_probable.unwrap_or_else(|| model.head().decide(values) as usize);
            classes[class].as_number().unwrap_or(f64::NAN)
        }
    };
    Ok((label, shares))
}

/// Running figures on predictions against labels.
#[derive(Default)]
pub(super) struct Score {
    pub(super) rows: usize,
    pub(super) correct: usize,
    residuals: Residuals,
}

impl Score {
    pub(super) fn add(&mut self, predicted: f64, label: f64) {
        self.rows += 1;
        self.correct += usize::from(predicted == label);
        self.residuals.add(label, predicted);
    }

    pub(super) fn percent_correct(&self) -> f64 {
        100.0 * self.correct as f64 / self.rows as f64
    }

    pub(super) fn mean_squared_error(&self) -> f64 {
        self.residuals.mse()
    }

    pub(super) fn squared_correlation(&self) -> f64 {
        self.residuals.squared_correlation()
    }
}
