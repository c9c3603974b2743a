//! How well a model does on rows whose true values are known.

use anyhow::Result;
use mercer::internal::Task;
use mercer::metrics::{self, Confusion};
use mercer::{Model, Samples, Target};
use serde_json::{Value, json};

use crate::input::{Input, class_names};
use crate::text::{aligned, counted, grouped, rounded};

/// A confusion table of more classes is too wide to read.
const MOST_CLASSES_IN_A_TABLE: usize = 12;

/// True and predicted values, gathered a batch at a time.
pub(crate) struct Evaluation<'a> {
    model: &'a Model,
    rows: usize,
    true_classes: Vec<u32>,
    predicted_classes: Vec<u32>,
    true_values: Vec<f64>,
    /// Predicted values, or the decision values of a model that has one function.
    values: Vec<f64>,
}

impl<'a> Evaluation<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        let (true_classes, predicted_classes) = (Vec::new(), Vec::new());
        Self {
            model,
            rows: 0,
            true_classes,
            predicted_classes,
            true_values: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Runs `model` on all of `input`.
    pub(crate) fn of(model: &'a Model, mut input: Input) -> Result<Self> {
        let mut evaluation = Self::new(model);
        while let Some(batch) = input.next()? {
            evaluation.add(&batch.samples, &batch.truth)?;
        }
        Ok(evaluation)
    }

    pub(crate) fn add(&mut self, samples: &Samples, truth: &Target) -> Result<()> {
        self.rows += samples.rows();
        match truth {
            Target::Classes(labels) => self.true_classes.extend(labels.indices()),
            Target::Values(values) => self.true_values.extend(values.to_vec()),
            _ => {}
        }
        let is_regression = self.model.task() == Task::Regress;
        if !is_regression && self.model.intercepts().len() > 1 {
            self.predicted_classes.extend(self.model.predict_indices(samples)?);
            return Ok(());
        }
        let values = self.model.decision_values(samples)?.to_vec();
        if !is_regression {
            self.predicted_classes
                .extend(values.iter().map(|&value| self.model.head().decide(&[value])));
        }
        self.values.extend(values);
        Ok(())
    }

    /// The last class stands for all unknown labels. A one-class model needs labels of 1 and −1.
    fn confusion(&self) -> Option<Confusion> {
        let classes = class_names(self.model).len();
        let is_known = |&class: &u32| (class as usize) < classes;
        let has_truth = match self.model.task() {
            Task::Detect => {
                self.true_classes.len() == self.rows && self.true_classes.iter().all(is_known)
            }
            _ => !self.true_classes.is_empty(),
        };
        has_truth.then(|| Confusion::new(classes + 1, &self.true_classes, &self.predicted_classes))
    }

    fn auc(&self) -> Option<f64> {
        let known = self.true_classes.iter().zip(&self.values).filter(|row| *row.0 < 2);
        let (truth, scores): (Vec<u32>, Vec<f64>) = known.unzip();
        Some(metrics::auc(&truth, &scores)).filter(|auc| !auc.is_nan())
    }

    fn outliers(&self) -> Option<usize> {
        let outliers = self.predicted_classes.iter().filter(|&&class| class == 0);
        (self.model.task() == Task::Detect).then(|| outliers.count())
    }

    /// RMSE, MAE and R², each the mean over the targets.
    fn errors(&self) -> Option<[f64; 3]> {
        let targets = self.model.intercepts().len();
        let column =
            |all: &[f64], at| all.iter().skip(at).step_by(targets).copied().collect::<Vec<_>>();
        let mean = |score: fn(&[f64], &[f64]) -> f64| {
            let each = (0..targets)
                .map(|at| score(&column(&self.true_values, at), &column(&self.values, at)));
            each.sum::<f64>() / targets as f64
        };
        (!self.true_values.is_empty())
            .then(|| [mean(metrics::rmse), mean(metrics::mae), mean(metrics::r2)])
    }

    /// The main figures, on one line.
    pub(crate) fn headline(&self) -> String {
        let (mut figures, rows) = (Vec::new(), grouped(self.rows));
        if let Some(confusion) = self.confusion() {
            let right = grouped(confusion.correct() as usize);
            figures.push(format!("accuracy {} ({right} of {rows})", percent(confusion.accuracy())));
            figures.extend(self.auc().map(|auc| format!("AUC {auc:.4}")));
        }
        if let Some(outliers) = self.outliers() {
            let share = percent(outliers as f64 / self.rows.max(1) as f64);
            figures.push(format!("outliers {share} ({} of {rows})", grouped(outliers)));
        }
        if let Some([rmse, mae, r2]) = self.errors() {
            let (rmse, mae, rows) = (rounded(rmse, 4), rounded(mae, 4), counted(self.rows, "row"));
            figures.push(format!("R² {r2:.4}, RMSE {rmse}, MAE {mae} on {rows}"));
        }
        figures.join(", ")
    }

    /// The headline, and for classes a table of each one's scores and what it was taken for.
    pub(crate) fn report(&self) -> String {
        let Some(confusion) = self.confusion() else { return self.headline() + "\n" };
        let mut names = class_names(self.model);
        let predicted = if names.len() <= MOST_CLASSES_IN_A_TABLE { names.len() } else { 0 };
        let mut header = ["class", "rows", "recall", "precision", "F1"].map(String::from).to_vec();
        header.extend(names[..predicted].iter().map(|name| format!("as {name}")));
        if confusion.actual(names.len()) > 0 {
            names.push("(unknown)".into());
        }
        let line = |(class, name): (usize, &String)| {
            let mut cells = vec![name.clone(), grouped(confusion.actual(class) as usize)];
            cells.extend(
                [confusion.recall(class), confusion.precision(class), confusion.f1(class)]
                    .map(percent),
            );
            cells.extend(
                (0..predicted).map(|other| grouped(confusion.count(class, other) as usize)),
            );
            cells
        };
        let table: Vec<_> =
            [header].into_iter().chain(names.iter().enumerate().map(line)).collect();
        let (balanced, f1) =
            (percent(confusion.balanced_accuracy()), percent(confusion.macro_f1()));
        format!(
            "{}\nbalanced accuracy {balanced}, mean F1 {f1}\n\n{}",
            self.headline(),
            aligned(&table, 1)
        )
    }

    pub(crate) fn json(&self) -> Value {
        let mut object = json!({ "rows": self.rows });
        if let Some(confusion) = self.confusion() {
            let names = class_names(self.model);
            let (classes, is_binary) = (0..names.len(), names.len() == 2);
            let line = |truth| {
                classes.clone().map(|other| confusion.count(truth, other)).collect::<Vec<_>>()
            };
            object["accuracy"] = confusion.accuracy().into();
            object["balanced_accuracy"] = confusion.balanced_accuracy().into();
            object["f1"] = if is_binary { confusion.f1(1) } else { confusion.macro_f1() }.into();
            if is_binary {
                object["auc"] = self.auc().into();
            }
            object["confusion"] = classes.clone().map(line).collect();
            object["unknown_labels"] = confusion.actual(names.len()).into();
            object["classes"] = names.into();
        }
        if let Some(outliers) = self.outliers() {
            object["outliers"] = outliers.into();
        }
        for (name, value) in
            ["rmse", "mae", "r2"].into_iter().zip(self.errors().into_iter().flatten())
        {
            object[name] = value.into();
        }
        object
    }
}

fn percent(share: f64) -> String {
    if share.is_nan() { "-".into() } else { format!("{:.2}%", 100.0 * share) }
}
