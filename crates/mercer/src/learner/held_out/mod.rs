//! What a model learns from its values on rows that it had not seen: probabilities, a threshold, or
//! intervals.

mod smoother;
mod spread;

use super::probability::platt::{self, Observation};
use crate::context::Context;
use crate::model::{Calibration, Head, Intervals, Parameter, Parts, Task, Vote};
use crate::{Curves, Error, Folds, Kernel, Model, Options, Result, Samples, Target, Threshold};

/// Training rows, some of them with the decision values of a fit that left them out.
pub struct HeldOut<'a> {
    /// All the rows, as the kernel sees them.
    samples: &'a Samples,
    target: &'a Target,
    weights: Option<&'a [f64]>,
    /// The splits that held the rows out, unless they were random ones.
    folds: Option<&'a Folds>,
    /// Each row that has a weight above 0, once for each time that it was held out.
    rows: Vec<u32>,
    /// For one of `rows` after another.
    values: Vec<f64>,
}

impl<'a> HeldOut<'a> {
    /// These training rows, none of which has been held out yet.
    pub fn new(
        samples: &'a Samples,
        target: &'a Target,
        weights: Option<&'a [f64]>,
        folds: Option<&'a Folds>,
    ) -> Self {
        Self { samples, target, weights, folds, rows: Vec::new(), values: Vec::new() }
    }

    /// Adds `rows`, with the `values` of every function for one after another.
    pub fn add(&mut self, rows: &[u32], values: &[f64]) {
        let functions = values.len().checked_div(rows.len()).unwrap_or(1);
        for (&row, values) in rows.iter().zip(values.chunks(functions.max(1))) {
            if self.weight(row) > 0.0 {
                self.rows.push(row);
                self.values.extend(values);
            }
        }
    }

    /// `model`, which was fitted to all the rows, with intervals if it is a regression. A classifier
    /// gets probabilities unless it has them, and the `threshold`.
    pub fn calibrate(
        &self,
        model: &Model,
        threshold: Option<Threshold>,
        options: &Options,
    ) -> Result<Model> {
        threshold.iter().try_for_each(|threshold| threshold.check(self.target))?;
        let mut parts = Parts::clone(model.parts());
        if self.rows.is_empty()
            || self.values.len() != self.rows.len() * parts.expansion.functions()
        {
            let problem = "the folds hold out no row to calibrate on; use other `folds`";
            return Err(Error::Data(problem.into()));
        }
        if model.task() == Task::Regress {
            let context = Context::start(options).with_deadline();
            parts.intervals = context.run(|| self.intervals(model.kernel(), &context))?;
        }
        if let Some(vote) = model.head().as_vote().filter(|_| !model.has_probabilities()) {
            let class_weights = match model.record().parameters.get("class_weight") {
                Some(Parameter::PerClass(factors)) => &factors[..],
                _ => &[],
            };
            parts.head.calibrate(Some(self.sigmoids(vote, class_weights)?))?;
        }
        if let Some(threshold) = threshold {
            parts.record.notices.extend(self.set_threshold(&mut parts.head, threshold)?);
        }
        Model::from_parts(parts)
    }

    /// Gives `head` the threshold, and a warning if the rows were too few to choose one.
    pub(super) fn set_threshold(
        &self,
        head: &mut Head,
        threshold: Threshold,
    ) -> Result<Option<String>> {
        let metric = match threshold {
            Threshold::At(probability) => return head.set_threshold(probability).map(|()| None),
            Threshold::BestFor(metric) => metric,
        };
        let classes = self.target.labels()?.indices();
        let scored = |(&row, &value): (&u32, &f64)| {
            Ok(((classes[row as usize] == 1, head.probabilities(&[value])?[1]), self.weight(row)))
        };
        let rows = self.rows.iter().zip(&self.values).map(scored).collect::<Result<Vec<_>>>()?;
        let best = Curves::weighted(rows).best_threshold(metric);
        head.set_threshold(best.unwrap_or(0.5))?;
        Ok(best.is_none().then(|| {
            format!("the held-out rows lack a class, so the threshold is 0.5 and not the best for {metric}")
        }))
    }

    /// The intervals of a regression with this `kernel`, unless no row was held out. Past the time
    /// limit, their widths depend on the prediction alone.
    pub(super) fn intervals(
        &self,
        kernel: &Kernel,
        context: &Context,
    ) -> Result<Option<Intervals>> {
        (!self.rows.is_empty()).then(|| spread::learn(self, kernel, context)).transpose()
    }

    /// Platt's sigmoid for each function, from the rows of the classes that it tells apart.
    fn sigmoids(&self, vote: &Vote, class_weights: &[f64]) -> Result<Calibration> {
        let (classes, functions) =
            (self.target.labels()?.indices(), self.values.len() / self.rows.len());
        let functions_of: Vec<_> = (0..vote.classes.len()).map(|c| vote.functions_of(c)).collect();
        let mut seen = vec![Vec::new(); functions];
        for (&row, values) in self.rows.iter().zip(self.values.chunks(functions)) {
            let class = classes[row as usize] as usize;
            let weight = self.weight(row) * class_weights.get(class).unwrap_or(&1.0);
            for &(function, high) in functions_of[class].iter().filter(|_| weight > 0.0) {
                seen[function].push(Observation { value: values[function], high, weight });
            }
        }
        let sigmoid = |seen: &Vec<Observation>| {
            // Weights that are shares, not counts, must not make the rows seem fewer than they are.
            let count = |high| {
                let side = || seen.iter().filter(|row| row.high == high);
                side().map(|row| row.weight).sum::<f64>().max(side().count() as f64)
            };
            platt::fit(seen, [false, true].map(count))
        };
        Ok(Calibration::Sigmoids(seen.iter().map(sigmoid).collect()))
    }

    fn weight(&self, row: u32) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row as usize])
    }
}
