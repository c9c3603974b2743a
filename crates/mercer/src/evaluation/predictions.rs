//! Decision values against the truth. Every metric is scored here, for a test set as for a fold.

use super::confusion::Confusion;
use super::curves::{Curves, scores_of_labels};
use super::metric::{Metric, mean_of_known};
use super::residuals::Residuals;
use crate::model::{Head, Task};
use crate::parallel::*;
use crate::threads::in_pool;
use crate::{Matrix, Result, Target, memory};

/// Coupling the probabilities of this many rows takes long enough to be worth a thread's task.
const ROWS_PER_TASK: usize = 64;

/// What the metrics need to know of the rows so far.
#[derive(Clone)]
pub(crate) struct Predictions {
    head: Head,
    metrics: Vec<Metric>,
    rows: usize,
    /// The rows that were given the first label, which for a one-class model are the outliers.
    given_first_label: usize,
    confusion: Option<Confusion>,
    /// For each function that tells classes apart: whether each row that it judges is of its
    /// positive class, and its value on that row.
    rankings: Vec<Vec<(bool, f64)>>,
    /// With more than two classes, the same for each class against all the others.
    class_rankings: Vec<Vec<(bool, f64)>>,
    /// The sums of the rows' log losses and of their Brier scores.
    losses: [f64; 2],
    /// For each regression target.
    targets: Vec<Residuals>,
}

impl Predictions {
    pub(crate) fn new(head: &Head, metrics: &[Metric]) -> Self {
        Self {
            head: head.clone(),
            metrics: metrics.into(),
            rows: 0,
            given_first_label: 0,
            confusion: None,
            rankings: Vec::new(),
            class_rankings: Vec::new(),
            losses: [0.0; 2],
            targets: Vec::new(),
        }
    }

    /// Adds rows with these decision `values`. The classes of `truth` are numbered as the head's
    /// labels, and the next number stands for every unknown label.
    pub(crate) fn add(&mut self, values: &Matrix, truth: &Target) -> Result<()> {
        let (rows, functions, values) = (values.rows(), values.columns(), values.to_vec());
        match truth {
            Target::Values(truth) => self.add_numbers(&values, &truth.to_vec(), functions),
            Target::Classes(labels) => {
                let has_precision = self.metrics.contains(&Metric::AveragePrecision);
                if self.metrics.contains(&Metric::Auc) || (has_precision && functions == 1) {
                    self.add_rankings(&values, labels.indices(), functions)?;
                }
                let ranks_classes = has_precision && functions > 1;
                if ranks_classes || self.has_losses() {
                    self.add_scores(&values, labels.indices(), functions, ranks_classes)?;
                }
                let (predicted, classes) = (self.decide(&values, functions), self.classes());
                let bytes = 8.0 * (classes as f64).powi(2);
                memory::reserve(bytes, "the confusion matrix", "merge rare classes")?;
                let confusion = self.confusion.get_or_insert_with(|| Confusion::empty(classes));
                confusion.add(labels.indices(), &predicted);
            }
            Target::None => drop(self.decide(&values, functions)),
        }
        self.rows += rows;
        Ok(())
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    /// A one-class model has one only if every row is labelled 1 or −1. Any other labels are the
    /// classes of some other problem.
    pub(crate) fn confusion(&self) -> Option<&Confusion> {
        self.confusion.as_ref().filter(|confusion| {
            let known = confusion.rows() - confusion.unknown();
            let is_complete = self.head.task() != Task::Detect || known == self.rows as u64;
            is_complete && confusion.rows() > 0
        })
    }

    pub(crate) fn outliers(&self) -> Option<usize> {
        (self.head.task() == Task::Detect).then_some(self.given_first_label)
    }

    /// The score by `metric`, or NaN if there is none.
    pub(crate) fn score(&self, metric: Metric) -> f64 {
        let of_classes =
            |score: &dyn Fn(&Confusion) -> f64| self.confusion().map_or(f64::NAN, score);
        let of_numbers =
            |score: fn(&Residuals) -> f64| mean_of_known(self.targets.iter().map(score));
        let of_curves = |rankings: &[Vec<(bool, f64)>], area: fn(&Curves) -> f64| {
            let each = |rows: &Vec<_>| area(&Curves::new(rows.iter().copied()));
            of_classes(&|_| mean_of_known(rankings.iter().map(each)))
        };
        let loss = |at: usize| of_classes(&|confusion| self.losses[at] / confusion.rows() as f64);
        match metric {
            _ if !self.metrics.contains(&metric) => f64::NAN,
            Metric::Accuracy => of_classes(&Confusion::accuracy),
            Metric::BalancedAccuracy => of_classes(&Confusion::balanced_accuracy),
            Metric::F1 if self.classes() == 2 => of_classes(&|confusion| confusion.f1(1)),
            Metric::F1 => of_classes(&Confusion::macro_f1),
            Metric::Auc => of_curves(&self.rankings, Curves::auc),
            Metric::AveragePrecision if self.classes() == 2 => {
                of_curves(&self.rankings, Curves::average_precision)
            }
            Metric::AveragePrecision => of_curves(&self.class_rankings, Curves::average_precision),
            Metric::LogLoss | Metric::Brier if !self.has_losses() => f64::NAN,
            Metric::LogLoss => loss(0),
            Metric::Brier if self.classes() == 2 => loss(1) / 2.0,
            Metric::Brier => loss(1),
            Metric::R2 => of_numbers(Residuals::r2),
            Metric::Rmse => of_numbers(Residuals::rmse),
            Metric::Mae => of_numbers(Residuals::mae),
        }
    }

    fn classes(&self) -> usize {
        self.head.labels().len()
    }

    /// A one-class model's probabilities are only ranks, so they are not scored.
    fn has_losses(&self) -> bool {
        let is_calibrated = self.head.task() == Task::Classify && self.head.has_probabilities();
        is_calibrated && self.metrics.iter().any(|metric| metric.reads_probabilities())
    }

    /// Adds what follows from the score of each class, which is its probability if there are those.
    fn add_scores(
        &mut self,
        values: &[f64],
        truth: &[u32],
        functions: usize,
        ranks: bool,
    ) -> Result<()> {
        let (classes, has_losses) = (self.classes(), self.has_losses());
        let kept = if ranks { 2 * (self.rows + truth.len()) } else { 0 };
        let bytes = 8.0 * (kept + truth.len()) as f64 * classes as f64;
        memory::reserve(bytes, "the table of each class's scores", "score fewer rows")?;
        let rows = values.par_chunks(functions).with_min_len(ROWS_PER_TASK);
        let scores: Result<Vec<_>> =
            in_pool(|| rows.map(|row| scores_of_labels(&self.head, row)).collect());
        self.class_rankings.resize_with(if ranks { classes } else { 0 }, Default::default);
        for (scores, &own) in scores?.iter().zip(truth) {
            let each = (0..).zip(scores).map(|(class, &score)| (class == own, score));
            self.class_rankings.iter_mut().zip(each.clone()).for_each(|(all, row)| all.push(row));
            if has_losses {
                // An unknown label had no chance. As in scikit-learn, that costs about 36.
                let chance = scores.get(own as usize).copied().unwrap_or(0.0);
                let others = each.filter(|class| !class.0).map(|class| class.1.powi(2));
                self.losses[0] -= chance.max(f64::EPSILON).ln();
                self.losses[1] += (1.0 - chance).powi(2) + others.sum::<f64>();
            }
        }
        Ok(())
    }

    fn decide(&mut self, values: &[f64], functions: usize) -> Vec<u32> {
        let decide = |row: &[f64]| self.head.decide(row);
        let predicted: Vec<u32> = if self.head.has_probabilities() && functions > 1 {
            let rows = values.par_chunks(functions).with_min_len(ROWS_PER_TASK);
            in_pool(|| rows.map(decide).collect())
        } else {
            values.chunks(functions).map(decide).collect()
        };
        self.given_first_label += predicted.iter().filter(|&&label| label == 0).count();
        predicted
    }

    fn add_numbers(&mut self, values: &[f64], truth: &[f64], functions: usize) {
        self.targets.resize_with(functions, Default::default);
        for (at, (&truth, &value)) in truth.iter().zip(values).enumerate() {
            self.targets[at % functions].add(truth, value);
        }
    }

    /// A function judges only the rows of the classes that it was trained to tell apart.
    fn add_rankings(&mut self, values: &[f64], truth: &[u32], functions: usize) -> Result<()> {
        let bytes = 16.0 * (self.rows + truth.len()) as f64 * functions.min(self.classes()) as f64;
        memory::reserve(bytes, "the table of decision values for the AUC", "score fewer rows")?;
        let functions_of = |class: usize| match self.head.as_vote() {
            Some(vote) => vote.functions_of(class),
            None => vec![(0, class == 1)],
        };
        let functions_of: Vec<_> = (0..self.classes()).map(functions_of).collect();
        self.rankings.resize_with(functions, Default::default);
        for (row, &class) in values.chunks(functions).zip(truth) {
            for &(function, is_positive) in functions_of.get(class as usize).into_iter().flatten() {
                self.rankings[function].push((is_positive, row[function]));
            }
        }
        Ok(())
    }
}
