//! The linear classifier that keeps w itself.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::fit_methods::fits_classes;
use super::linear::{Linear, linear_setters};
use super::{ClassWeights, LearnerKind, Target, Training};
use crate::model::{Head, Parameter, Scheme};
use crate::solver::linear::{self, Design, Method, Prepared, Solver};
use crate::solver::loss::{Loss, beyond_margin};
use crate::threads::in_pool;
use crate::{Error, Labels, Model, Report, Result, Samples, memory};

/// A linear support vector classifier for many rows or many columns. It never forms a kernel.
///
/// It minimises ½‖w‖² + C Σ max(0, 1 − yᵢ f(xᵢ))² for each class against the rest. The model's
/// [`support_vectors`](Model::support_vectors) are the vectors w.
#[derive(Clone, Debug)]
#[must_use]
pub struct LinearSvc {
    pub(super) linear: Linear,
    l1_penalty: bool,
    crammer_singer: bool,
    class_weights: ClassWeights,
}

impl Default for LinearSvc {
    fn default() -> Self {
        Self::new()
    }
}

impl LinearSvc {
    /// A classifier with the squared hinge loss, C = 1 and an intercept.
    pub fn new() -> Self {
        let (linear, class_weights) = (Linear::new(true), ClassWeights::Equal);
        Self { linear, l1_penalty: false, crammer_singer: false, class_weights }
    }

    linear_setters!();

    /// Whether to penalise ‖w‖₁ instead, which sets many weights to 0. Needs the squared loss.
    pub fn l1_penalty(self, l1_penalty: bool) -> Self {
        Self { l1_penalty, ..self }
    }

    /// Whether to fit all classes in Crammer and Singer's one problem, which has its own loss and
    /// penalty.
    pub fn crammer_singer(self, crammer_singer: bool) -> Self {
        Self { crammer_singer, ..self }
    }

    /// Multiplies C for the rows of each class. Where a class is fitted against several others,
    /// only its own rows are weighted, as in LIBLINEAR.
    pub fn class_weights(self, class_weights: ClassWeights) -> Self {
        Self { class_weights, ..self }
    }

    fits_classes!("As `fit`, multiplying C for each row by its weight.");

    pub(crate) fn train(&self, x: Samples, y: &Target, weights: Option<&[f64]>) -> Result<Model> {
        self.check()?;
        let y = y.labels()?;
        in_pool(|| {
            let mut training = self.linear.start(x, weights)?;
            let kept = training.weighted_rows();
            let factors = training.weigh_classes(y, &self.class_weights)?;
            let cost = |row: usize| self.linear.c * weights.map_or(1.0, |weights| weights[row]);
            let rows: Vec<_> =
                kept.iter().map(|&row| (y.indices()[row as usize], cost(row as usize))).collect();
            let prepared = Prepared::new(training.samples.numbers(), kept);
            let design = prepared.design(self.linear.constant());
            let bytes = 16.0 * design.width() as f64 * y.against_the_rest().len() as f64;
            memory::reserve(bytes, "a weight for each class and column", "use fewer of either")?;
            let solved = if self.crammer_singer {
                self.solve_jointly(&training, &design, rows, &factors)?
            } else {
                self.solve_each(&training, &design, (y, &rows), &factors)?
            };

            let mut parameters = self.linear.parameters("hinge");
            let penalty = if self.l1_penalty { "l1" } else { "l2" };
            let multi_class = if self.crammer_singer { "crammer_singer" } else { "ovr" };
            parameters.insert("penalty".into(), Parameter::Choice(penalty.into()));
            parameters.insert("multi_class".into(), Parameter::Choice(multi_class.into()));
            parameters.insert("class_weight".into(), Parameter::PerClass(factors));
            let head = Head::vote(y.classes().to_vec(), Scheme::OneVsRest);
            let learner = (LearnerKind::LinearSvc, parameters);
            self.linear.finish((training, &prepared), learner, head, solved)
        })
    }

    fn check(&self) -> Result<()> {
        match (self.l1_penalty && !self.crammer_singer, self.linear.squared, self.linear.dual) {
            (true, false, _) => {
                Err(Error::parameter("loss", "squared_hinge where the penalty is l1", "hinge"))
            }
            (true, _, Some(true)) => {
                Err(Error::parameter("dual", "false or auto where the penalty is l1", true))
            }
            _ => Ok(()),
        }
    }

    /// `rows` has each row's class, and its C before class weights.
    fn solve_each(
        &self,
        training: &Training,
        design: &Design,
        (y, rows): (&Labels, &[(u32, f64)]),
        factors: &[f64],
    ) -> Result<(Vec<Vec<f64>>, Report)> {
        let Linear { squared, dual, limits, .. } = self.linear;
        let method =
            if self.l1_penalty { Method::Lasso } else { Method::choose(design, squared, dual) };
        let solver = Solver::new(design, method, limits);
        let (is_pair, whole) = (factors.len() == 2, &training.context);
        let context = if is_pair { whole.clone() } else { whole.part(whole.memory) };
        let done = AtomicUsize::new(0);
        let solve = |positive: u32| {
            let loss = |&(class, c): &(u32, f64)| {
                let factor =
                    if is_pair || class == positive { factors[class as usize] } else { 1.0 };
                Loss::new(beyond_margin(class == positive), c * factor, squared)
            };
            let found = solver.solve(&rows.iter().map(loss).collect::<Vec<_>>(), &context)?;
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            whole.progress("training", done as f64 / y.against_the_rest().len() as f64, None);
            Ok((found.weights, found.report))
        };
        let classes = y.against_the_rest().into_par_iter().with_max_len(1);
        let (weights, reports): (_, Vec<_>) = classes.map(solve).collect::<Result<_>>()?;
        Ok((weights, Report::side_by_side(&reports)))
    }

    fn solve_jointly(
        &self,
        training: &Training,
        design: &Design,
        mut rows: Vec<(u32, f64)>,
        factors: &[f64],
    ) -> Result<(Vec<Vec<f64>>, Report)> {
        rows.iter_mut().for_each(|(class, c)| *c *= factors[*class as usize]);
        let (mut weights, report) = linear::solve_jointly(
            design,
            &rows,
            factors.len(),
            self.linear.limits,
            &training.context,
        )?;
        if let [first, second] = &weights[..] {
            weights = vec![second.iter().zip(first).map(|(b, a)| b - a).collect()];
        }
        Ok((weights, report))
    }
}
