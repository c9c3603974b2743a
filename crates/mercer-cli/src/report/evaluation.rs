//! A model's evaluation, in words and in JSON.

use anyhow::Result;
use mercer::Metric::{self, Accuracy, Auc, AveragePrecision, BalancedAccuracy, Brier, F1};
use mercer::Metric::{LogLoss, Mae, R2, Rmse};
use mercer::{Evaluation, Model};
use serde_json::{Value, json};

use crate::input::Input;
use crate::model::class_names;
use crate::text::{aligned, counted, grouped, rounded};

/// A confusion table of more classes is too wide to read.
const MOST_CLASSES_IN_A_TABLE: usize = 12;

pub(crate) struct Results {
    evaluation: Evaluation,
    classes: Vec<String>,
    threshold: Option<f64>,
}

impl Results {
    pub(crate) fn new(model: &Model, evaluation: Evaluation) -> Self {
        Self { evaluation, classes: class_names(model), threshold: model.threshold() }
    }

    /// An evaluation of no rows yet, by the metrics that are reported.
    pub(crate) fn start(model: &Model) -> Evaluation {
        let mut metrics = vec![Accuracy, BalancedAccuracy, F1, LogLoss, Brier, R2, Rmse, Mae];
        // With more classes these would hold many values for every row of a stream.
        if model.intercepts().len() == 1 {
            metrics.extend([Auc, AveragePrecision]);
        }
        Evaluation::new(model, &metrics)
    }

    /// Adds all of `input` to the `evaluation` of `model`.
    pub(crate) fn of(model: &Model, mut evaluation: Evaluation, mut input: Input) -> Result<Self> {
        while let Some(batch) = input.next()? {
            evaluation.add(batch.samples, &batch.truth)?;
        }
        Ok(Self::new(model, evaluation))
    }

    fn shown(&self, metric: Metric) -> String {
        shown(metric, self.evaluation.score(metric).unwrap_or(f64::NAN))
    }

    fn is_binary(&self) -> bool {
        self.classes.len() == 2
    }

    /// The main figures, on one line.
    pub(crate) fn headline(&self) -> String {
        let (mut figures, rows) = (Vec::new(), self.evaluation.rows());
        let of_all = |count: usize| format!("({} of {})", grouped(count), grouped(rows));
        if let Some(confusion) = self.evaluation.confusion() {
            let correct = of_all(confusion.correct() as usize);
            figures.push(format!("accuracy {} {correct}", self.shown(Accuracy)));
            if self.is_binary() && self.evaluation.score(Auc).is_some() {
                figures.push(format!("AUC {}", self.shown(Auc)));
            }
        }
        if let Some(outliers) = self.evaluation.outliers() {
            let share = percent(outliers as f64 / rows.max(1) as f64);
            figures.push(format!("outliers {share} {}", of_all(outliers)));
        }
        if self.evaluation.score(Mae).is_some() {
            let [r2, rmse, mae] = [R2, Rmse, Mae].map(|metric| self.shown(metric));
            figures.push(format!("R² {r2}, RMSE {rmse}, MAE {mae} on {}", counted(rows, "row")));
        }
        figures.join(", ")
    }

    /// How the threshold or the intervals did, if there are any.
    pub(crate) fn decisions(&self) -> Option<String> {
        let evaluation = &self.evaluation;
        if let (Some(_), Some(confusion)) = (self.threshold, evaluation.confusion()) {
            let [recall, precision] = [confusion.recall(1), confusion.precision(1)].map(percent);
            let (class, f1) = (&self.classes[1], self.shown(F1));
            return Some(format!("{class}: recall {recall}, precision {precision}, F1 {f1}"));
        }
        Some(format!(
            "{}% intervals hold {} of the true values, and are {} wide on average",
            rounded(100.0 * evaluation.wanted_coverage()?, 4),
            percent(evaluation.coverage()?),
            rounded(evaluation.mean_width()?, 4)
        ))
    }

    /// Those of the scores of a ranking and of probabilities that apply.
    fn finer_scores(&self) -> impl Iterator<Item = (Metric, f64)> {
        let metrics =
            self.is_binary().then_some(AveragePrecision).into_iter().chain([LogLoss, Brier]);
        metrics.filter_map(|metric| Some((metric, self.evaluation.score(metric)?)))
    }

    /// The headline, and for classes a table of each one's scores and what it was predicted as.
    pub(crate) fn report(&self) -> String {
        let Some(confusion) = self.evaluation.confusion() else {
            let lines = [self.headline()].into_iter().chain(self.decisions());
            return lines.map(|line| line + "\n").collect();
        };
        let mut names = self.classes.clone();
        let predicted = if names.len() <= MOST_CLASSES_IN_A_TABLE { names.len() } else { 0 };
        let mut header = ["class", "rows", "recall", "precision", "F1"].map(String::from).to_vec();
        header.extend(names[..predicted].iter().map(|name| format!("as {name}")));
        if confusion.unknown() > 0 {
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
        let figure = |(metric, score): (Metric, f64)| {
            let name = metric.to_string().replace('-', " ").replace("brier", "Brier score");
            format!(", {name} {}", shown(metric, score))
        };
        let finer: String = self.finer_scores().map(figure).collect();
        format!(
            "{}\nbalanced accuracy {}, mean F1 {}{finer}\n\n{}",
            self.headline(),
            self.shown(BalancedAccuracy),
            percent(confusion.macro_f1()),
            aligned(&table, 1)
        )
    }

    pub(crate) fn json(&self) -> Value {
        let score = |metric| Value::from(self.evaluation.score(metric));
        let mut object = json!({ "rows": self.evaluation.rows() });
        if let Some(confusion) = self.evaluation.confusion() {
            let classes = 0..confusion.classes();
            let line = |truth| {
                classes.clone().map(|other| confusion.count(truth, other)).collect::<Vec<_>>()
            };
            object["accuracy"] = score(Accuracy);
            object["balanced_accuracy"] = score(BalancedAccuracy);
            object["f1"] = score(F1);
            if self.is_binary() {
                object["auc"] = score(Auc);
            }
            for (metric, score) in self.finer_scores() {
                object[metric.to_string().replace('-', "_")] = score.into();
            }
            if let Some(threshold) = self.threshold {
                object["threshold"] = threshold.into();
            }
            object["confusion"] = classes.clone().map(line).collect();
            object["unknown_labels"] = confusion.unknown().into();
            object["classes"] = self.classes.clone().into();
        }
        if let Some(outliers) = self.evaluation.outliers() {
            object["outliers"] = outliers.into();
        }
        if self.evaluation.score(Mae).is_some() {
            for metric in [Rmse, Mae, R2] {
                object[metric.to_string()] = score(metric);
            }
        }
        if let Some(wanted) = self.evaluation.wanted_coverage() {
            object["interval"] = wanted.into();
            object["coverage"] = self.evaluation.coverage().into();
            object["mean_width"] = self.evaluation.mean_width().into();
        }
        object
    }
}

/// A score as a person reads it.
pub(crate) fn shown(metric: Metric, score: f64) -> String {
    match metric {
        _ if score.is_nan() => "-".into(),
        Accuracy | BalancedAccuracy | F1 => percent(score),
        Auc | AveragePrecision | LogLoss | Brier | R2 => format!("{score:.4}"),
        _ => rounded(score, 4),
    }
}

fn percent(share: f64) -> String {
    if share.is_nan() { "-".into() } else { format!("{:.2}%", 100.0 * share) }
}
