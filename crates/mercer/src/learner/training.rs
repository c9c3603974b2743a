//! The checks and the set-up that every learner's `fit` begins with.

use std::sync::Arc;

use super::remote::Remote;
use super::{ClassWeights, LearnerKind, Loan};
use crate::context::Context;
use crate::gram::{self, Gram};
use crate::model::{Calibration, Head, Parameters, Parts};
use crate::{Error, Kernel, Labels, Matrix, Model, Options, Report, Result, Samples};

/// Checked training data, with the kernel resolved on it.
#[derive(Clone)]
pub(crate) struct Training {
    pub(crate) samples: Samples,
    /// One for each row: finite, not negative, and not all 0.
    pub(crate) weights: Vec<f64>,
    pub(crate) kernel: Kernel,
    pub(crate) context: Context,
    /// Warnings for the user, which end up in the model.
    pub(crate) notices: Vec<String>,
    /// The iterations spent on each function, which end up there too.
    pub(crate) iterations: Vec<u64>,
    pub(crate) calibration: Option<Calibration>,
    /// How closely an SVM is solved, which says how far its predictions may be rounded.
    pub(crate) svm_tol: Option<f64>,
    /// What a search has computed already.
    pub(crate) loan: Option<Loan>,
    /// The rows to train on, if `samples` are only the landmarks.
    pub(crate) remote: Option<Remote>,
}

impl Training {
    pub(crate) fn new(
        kernel: &Kernel,
        samples: Samples,
        weights: Option<&[f64]>,
        options: &Options,
    ) -> Result<Self> {
        let context = Context::start(options);
        if samples.rows() == 0 {
            return Err(Error::Data("there are no rows to train on".into()));
        }
        if samples.numbers().columns() == 0 && samples.texts().is_empty() {
            return Err(Error::Data("the rows have no columns to learn from".into()));
        }
        let checked = weights.map(|weights| check_weights(weights, samples.rows())).transpose()?;
        let kernel = kernel.resolve(&samples, weights)?;
        let weights = checked.unwrap_or_else(|| vec![1.0; samples.rows()]);
        let mut notices = kernel.notices(&samples, &weights, &context)?;
        notices.extend(super::scale_notice::outsized_column(&kernel, &samples));
        Ok(Self {
            samples,
            weights,
            kernel,
            context,
            notices,
            iterations: Vec::new(),
            calibration: None,
            svm_tol: None,
            loan: options.loan.clone(),
            remote: options.remote.clone(),
        })
    }

    pub(crate) fn gram(&self) -> Result<Arc<dyn Gram>> {
        match &self.loan {
            Some(loan) => Ok(Arc::clone(&loan.gram)),
            None => gram::build(&self.kernel, &self.samples),
        }
    }

    /// The rows whose weight is above 0.
    pub(crate) fn weighted_rows(&self) -> Vec<u32> {
        (0..).zip(&self.weights).filter(|(_, weight)| **weight > 0.0).map(|(row, _)| row).collect()
    }

    /// Checks that there is one finite target for each row.
    pub(crate) fn check_values(&self, y: &[f64]) -> Result<()> {
        check_length("targets", y.len(), self.samples.rows())?;
        check_finite_targets(y)
    }

    /// Checks the labels, multiplies each row's weight by its class's, and returns the latter.
    pub(crate) fn weigh_classes(&mut self, y: &Labels, rule: &ClassWeights) -> Result<Vec<f64>> {
        check_length("labels", y.indices().len(), self.samples.rows())?;
        if let Some(class) =
            y.classes().iter().position(|c| c.as_number().is_some_and(|v| !v.is_finite()))
        {
            let row = y.indices().iter().position(|&index| index as usize == class).unwrap_or(0);
            return Err(Error::Data(format!(
                "the label of row {row} (counting from 0) is {}; give it a class or drop the row",
                y.classes()[class]
            )));
        }
        let mut totals = vec![0.0; y.classes().len()];
        y.indices().iter().zip(&self.weights).for_each(|(&class, w)| totals[class as usize] += w);
        let factors = rule.factors(y.classes(), &totals)?;
        let present: Vec<_> = (0..totals.len()).filter(|&c| totals[c] * factors[c] > 0.0).collect();
        if present.len() < 2 {
            let which = if totals.len() > 1 { " with a weight above 0" } else { "" };
            return Err(Error::Data(match present.first() {
                Some(&class) => format!(
                    "the rows{which} have only one class, {:?}; a classifier needs two or more",
                    y.classes()[class].to_string()
                ),
                None => "every class has weight zero; give two or more a weight above 0".into(),
            }));
        }
        self.weights.iter_mut().zip(y.indices()).for_each(|(w, &c)| *w *= factors[c as usize]);
        Ok(factors)
    }

    /// The given rows as a model holds them.
    pub(crate) fn basis(&self, rows: &[u32]) -> Samples {
        if self.kernel != Kernel::precomputed() {
            return self.samples.select(rows);
        }
        Matrix::from_entries(self.samples.rows(), rows.iter().map(|&row| [(row, 1.0)])).into()
    }

    /// Makes the model. Each of `functions` lists its training rows and their coefficients.
    pub(crate) fn finish(
        self,
        (learner, parameters): (LearnerKind, Parameters),
        head: Head,
        functions: Vec<Vec<(u32, f64)>>,
        intercepts: Vec<f64>,
        report: Report,
    ) -> Result<Model> {
        let mut position = vec![None; self.samples.rows()];
        for &(row, _) in functions.iter().flatten().filter(|term| term.1 != 0.0) {
            position[row as usize] = Some(0);
        }
        let mut support = Vec::new();
        for (row, slot) in (0..).zip(&mut position).filter(|(_, slot)| slot.is_some()) {
            *slot = Some(support.len() as u32);
            support.push(row);
        }
        let by_position = functions.into_iter().map(|mut terms| {
            terms.retain(|term| term.1 != 0.0);
            terms.sort_unstable_by_key(|term| term.0);
            terms.into_iter().filter_map(|(row, beta)| Some((position[row as usize]?, beta)))
        });
        let coefficients = Matrix::from_entries(support.len(), by_position);
        let basis = self.basis(&support);
        let report = Report { seconds: self.context.seconds(), ..report };
        let mut parts = Parts::new(learner, head, self.kernel, basis, coefficients, intercepts);
        (parts.record.parameters, parts.record.support, parts.record.report) =
            (parameters, Some(support), report);
        (parts.record.notices, parts.record.iterations) = (self.notices, self.iterations);
        parts.head.calibrate(self.calibration)?;
        if let Some(tol) = self.svm_tol {
            parts.set_svm_tolerance(tol);
        }
        Model::from_parts(parts)
    }
}

pub(super) fn check_finite_targets(y: &[f64]) -> Result<()> {
    match y.iter().position(|value| !value.is_finite()) {
        None => Ok(()),
        Some(row) => Err(Error::Data(format!(
            "the target of row {row} (counting from 0) is {}; give a finite number or drop the row",
            y[row]
        ))),
    }
}

fn check_length(what: &str, found: usize, rows: usize) -> Result<()> {
    if found == rows {
        return Ok(());
    }
    Err(Error::Data(format!("there are {found} {what} for {rows} rows; give one for each row")))
}

pub(super) fn check_weights(weights: &[f64], rows: usize) -> Result<Vec<f64>> {
    check_length("weights", weights.len(), rows)?;
    if let Some(row) = weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
        return Err(Error::Data(format!(
            "the weight of row {row} (counting from 0) is {}; a weight must be a finite number, 0 \
             or more",
            weights[row]
        )));
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        return Err(Error::Data("every row's weight is zero; give some a weight above 0".into()));
    }
    Ok(weights.to_vec())
}
