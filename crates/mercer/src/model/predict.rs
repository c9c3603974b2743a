//! From rows to decision values, and from those to predictions.

use std::collections::HashMap;

use super::contests::Ballot;
use super::{Evaluator, Model};
use crate::data::{Field, Place, all_rows};
use crate::gram::Rows;
use crate::parallel::*;
use crate::threads::{get_or_build, in_pool};
use crate::{Error, Label, Matrix, Result, Samples, cancel, memory};

/// The decision values that are computed at a time.
const MOST_VALUES_HELD: usize = 1 << 22;

impl Model {
    /// The value of each decision function (the columns) on each row of `x`.
    ///
    /// Two classes have one function, on which 0 or more means the second class. With more, a
    /// kernel SVM or perceptron has one for each pair i < j, in the order (0, 1), (0, 2), …, on
    /// which 0 or more means j, and the other learners have one for each class.
    ///
    /// A row's values depend on that row and the model alone. Sparse rows may be narrower or wider
    /// than the training rows, the missing columns being 0. A model that has a
    /// [preparation](Model::preparation) applies it to the rows.
    pub fn decision_values(&self, x: impl Into<Samples>) -> Result<Matrix> {
        self.decision_values_of(&x.into())
    }

    // Each public method that is generic only converts its rows, so that the work is compiled once.
    fn decision_values_of(&self, x: &Samples) -> Result<Matrix> {
        let (x, functions) = (self.prepared(x)?, self.intercepts().len());
        let bytes = 8.0 * x.rows() as f64 * functions as f64;
        memory::reserve(bytes, "the table of decision values", "pass fewer rows at a time")?;
        self.check_columns(&x)?;
        let (mut values, batch) = (vec![0.0; x.rows() * functions], self.rows_per_batch());
        for (rows, out) in
            all_rows(x.rows()).chunks(batch).zip(values.chunks_mut(batch * functions))
        {
            self.evaluate(&x, rows, None, out)?;
        }
        Ok(Matrix::from_finite(x.rows(), functions, values))
    }

    /// The class of each row. A one-class model gives 1 for an ordinary row and −1 for an outlier.
    ///
    /// A classifier that has [probabilities](Model::probabilities) gives the most probable class,
    /// unless it has a [threshold](Model::threshold).
    pub fn predict(&self, x: impl Into<Samples>) -> Result<Vec<Label>> {
        let classes = self.head().labels();
        Ok(self.predict_indices(x)?.iter().map(|&class| classes[class as usize].clone()).collect())
    }

    /// As [`Model::predict`], giving positions in [`Model::classes`]; 0 marks an outlier.
    #[doc(hidden)]
    pub fn predict_indices(&self, x: impl Into<Samples>) -> Result<Vec<u32>> {
        self.indices_of(&x.into())
    }

    fn indices_of(&self, x: &Samples) -> Result<Vec<u32>> {
        if self.head().labels().is_empty() {
            let advice =
                "this model has no classes; use predict_values, or transform for components";
            return Err(Error::Unsupported(advice.into()));
        }
        if let Some(quicker) = self.deciding_by_mean() {
            return quicker.indices_of(x);
        }
        let functions = self.intercepts().len();
        let mut classes = Vec::with_capacity(x.rows());
        let vote = self.head().as_vote().filter(|_| !self.has_probabilities());
        let ballot = vote.map(|vote| Ballot { vote, intercepts: self.intercepts() });
        self.for_each_estimate(x, ballot, &mut |values| {
            if self.has_probabilities() && functions > 1 {
                let rows = values.par_chunks(functions).with_min_len(64);
                in_pool(|| classes.par_extend(rows.map(|row| self.head().decide(row))));
            } else if functions == 1 && !self.has_probabilities() {
                classes.extend(values.iter().map(|&value| u32::from(value >= 0.0)));
            } else {
                classes.extend(values.chunks(functions).map(|row| self.head().decide(row)));
            }
        })?;
        Ok(classes)
    }

    /// The target of each row, for a regression model. Several targets come row by row.
    pub fn predict_values(&self, x: impl Into<Samples>) -> Result<Vec<f64>> {
        if !self.head().labels().is_empty() {
            let advice = "this model predicts classes; use predict or decision_values";
            return Err(Error::Unsupported(advice.into()));
        }
        Ok(self.decision_values(x)?.to_vec())
    }

    /// Whether [`Model::probabilities`] works on this model.
    pub fn has_probabilities(&self) -> bool {
        self.head().has_probabilities()
    }

    /// The probability of each class (the columns) for each row of `x`.
    ///
    /// The model must have been trained with `probability(true)`, and a classifier then predicts
    /// the most probable class. A one-class model has two columns: outlier, then ordinary.
    pub fn probabilities(&self, x: impl Into<Samples>) -> Result<Matrix> {
        self.probabilities_of(&x.into())
    }

    fn probabilities_of(&self, x: &Samples) -> Result<Matrix> {
        let (functions, head) = (self.intercepts().len(), self.head());
        // A head with no probabilities says why, before any kernel value is computed.
        let columns = head.probabilities(&vec![0.0; functions])?.len();
        let bytes = 8.0 * x.rows() as f64 * columns as f64;
        memory::reserve(bytes, "the table of probabilities", "pass fewer rows at a time")?;
        let mut all = Vec::with_capacity(x.rows() * columns);
        self.for_each_batch(x, &mut |values| {
            let rows = values.par_chunks(functions).with_min_len(64);
            let of_row = |row| head.probabilities(row).into_iter().flatten();
            in_pool(|| all.par_extend(rows.flat_map_iter(of_row)));
        })?;
        Ok(Matrix::from_finite(x.rows(), columns, all))
    }

    /// Calls `visit` on the decision values of one batch of rows after another.
    pub(super) fn for_each_batch(&self, x: &Samples, visit: &mut dyn FnMut(&[f64])) -> Result<()> {
        self.for_each_estimate(x, None, visit)
    }

    /// As [`Model::for_each_batch`], with any values that vote as those do if there is a `ballot`.
    fn for_each_estimate(
        &self,
        x: &Samples,
        ballot: Option<Ballot>,
        visit: &mut dyn FnMut(&[f64]),
    ) -> Result<()> {
        let x = &self.prepared(x)?;
        let mut values = Vec::new();
        for rows in all_rows(x.rows()).chunks(self.rows_per_batch()) {
            self.check_columns(x)?;
            values.clear();
            values.resize(rows.len() * self.intercepts().len(), 0.0);
            self.evaluate(x, rows, ballot, &mut values)?;
            visit(&values);
        }
        Ok(())
    }

    fn rows_per_batch(&self) -> usize {
        (MOST_VALUES_HELD / self.intercepts().len()).max(16)
    }

    fn evaluate(
        &self,
        x: &Samples,
        rows: &[u32],
        ballot: Option<Ballot>,
        values: &mut [f64],
    ) -> Result<()> {
        cancel::check()?;
        in_pool(|| {
            let evaluator =
                get_or_build(&self.evaluator, || Evaluator::new(&self.parts.expansion))?;
            match ballot {
                Some(ballot) => evaluator.estimate(Rows::New(x, rows), ballot, values),
                None => evaluator.evaluate(Rows::New(x, rows), values),
            }
        })?;
        match self.intercepts() {
            [b] => values.iter_mut().for_each(|sum| *sum += b),
            all => values.iter_mut().zip(all.iter().cycle()).for_each(|(sum, b)| *sum += b),
        }
        if !values.iter().fold(true, |all, sum| all & sum.is_finite()) {
            let at = values.iter().position(|sum| !sum.is_finite()).unwrap_or(0);
            return Err(Error::Data(format!(
                "the kernel overflows on row {} (counting from 0); scale it as the training rows \
                 were scaled",
                rows[at / self.intercepts().len()]
            )));
        }
        self.average_log_odds(x, rows, values)
    }

    pub(super) fn check_columns(&self, x: &Samples) -> Result<()> {
        let (found, wanted) = (x.shape(), self.parts.expansion.basis.shape());
        if found == wanted || (x.numbers().is_sparse() && found.kinds == wanted.kinds) {
            let named = x.fields().zip(self.parts.expansion.basis.fields());
            return named.map_or(Ok(()), |(found, wanted)| check_order(found, wanted));
        }
        Err(Error::Data(format!(
            "the rows have {found}, and the model was trained on {wanted}; give it the same columns"
        )))
    }
}

/// Rows are read by position, so a column that has moved would be taken for another.
fn check_order(found: &[Field], wanted: &[Field]) -> Result<()> {
    if found == wanted {
        return Ok(());
    }
    let mut places = HashMap::<&str, Vec<&Place>>::new();
    wanted.iter().for_each(|field| places.entry(&field.name).or_default().push(&field.place));
    let has_moved =
        |field: &&Field| places.get(&*field.name).is_some_and(|own| !own.contains(&&field.place));
    found.iter().find(has_moved).map_or(Ok(()), |field| {
        Err(Error::Data(format!(
            "column {:?} is not where it was in training; give the model the same columns in the \
             same order",
            field.name
        )))
    })
}
