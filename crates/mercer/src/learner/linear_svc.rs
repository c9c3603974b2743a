//! The linear classifier that keeps w itself.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::linear::{
    DUAL, FIT_INTERCEPT, INTERCEPT_SCALING, Linear, MAX_ITER, TOL, linear_setters,
};
use super::methods::{fits_classes, setters};
use super::spec::{C, CLASS_WEIGHT, choice};
use super::{About, BasisKind, Fitted, KernelSource, Learn, Settings, Training};
use crate::context::Context;
use crate::model::{Head, Scheme, Task};
use crate::parallel::*;
use crate::solver::linear::{self, Design, Method, Prepared, Solver};
use crate::solver::loss::{Loss, beyond_margin};
use crate::{Error, Kernel, Labels, LearnerKind, Report, Result, Status, memory};

/// A linear support vector classifier for many rows or many columns. It never forms a kernel.
///
/// It minimises ½‖w‖² + C Σ max(0, 1 − yᵢ f(xᵢ))² for each class against the rest. The model's
/// [`support_vectors`](crate::Model::support_vectors) are the vectors w.
#[derive(Clone, Debug)]
#[must_use]
pub struct LinearSvc(pub(super) Settings);

impl Learn for LinearSvc {
    const ABOUT: About = About {
        kind: LearnerKind::LinearSvc,
        task: Task::Classify,
        kernel: KernelSource::Linear,
        basis: BasisKind::Weights,
        has_margin: true,
        always_has_probabilities: false,
        takes_several_targets: false,
        fits_pairs: false,
        parameters: &[
            C,
            choice("loss", &["squared_hinge", "hinge"]),
            choice("penalty", &["l2", "l1"]),
            choice("multi_class", &["ovr", "crammer_singer"]),
            DUAL,
            FIT_INTERCEPT,
            INTERCEPT_SCALING,
            TOL,
            MAX_ITER,
            CLASS_WEIGHT,
        ],
    };

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let (linear, y) = (Linear::new(&self.0)?, data.target.labels()?);
        let is_joint = self.0.choice("multi_class") == "crammer_singer";
        let is_lasso = self.0.choice("penalty") == "l1" && !is_joint;
        if is_lasso {
            check_lasso(linear)?;
        }
        // A class of weight 0 still counts among the rest, so rows are kept by their own weights.
        let weight = |row: u32| data.row_weights.map_or(1.0, |weights| weights[row as usize]);
        let kept: Vec<u32> = (0..y.indices().len() as u32).filter(|&r| weight(r) > 0.0).collect();
        let rows = kept.iter().map(|&row| (y.indices()[row as usize], linear.c * weight(row)));
        let rows = rows.collect();
        let prepared = Prepared::new(data.samples.numbers(), kept);
        let design = &prepared.design(linear.constant);
        let bytes = 16.0 * design.width() as f64 * y.against_the_rest().len() as f64;
        memory::reserve(bytes, "a weight for each class and column", "use fewer of either")?;

        let problem = Problem { linear, design, rows, factors: &data.class_factors };
        let solved = match (is_joint, is_lasso) {
            (true, _) => problem.solve_jointly(context)?,
            (false, true) => problem.solve_each(y, Method::Lasso, context)?,
            (false, false) => problem.solve_each(
                y,
                Method::choose(design, linear.squared, linear.dual),
                context,
            )?,
        };
        let head = Head::vote(y.classes().to_vec(), Scheme::OneVsRest);
        linear.fitted((data, &prepared), head, solved)
    }
}

impl Default for LinearSvc {
    fn default() -> Self {
        Self::new()
    }
}

impl LinearSvc {
    /// A classifier with the squared hinge loss, C = 1 and an intercept.
    pub fn new() -> Self {
        Self(Settings::new(&Self::ABOUT, Kernel::linear()))
    }

    linear_setters!();

    setters! {
        /// Whether to square each row's loss.
        squared_loss(squared: bool) => "loss": if squared { "squared_hinge" } else { "hinge" };
        /// Whether to penalise ‖w‖₁ instead, which sets many weights to 0. Needs the squared loss.
        l1_penalty(l1: bool) => "penalty": if l1 { "l1" } else { "l2" };
        /// Whether to fit all classes in Crammer and Singer's one problem, which has its own loss
        /// and penalty.
        crammer_singer(joint: bool) => "multi_class": if joint { "crammer_singer" } else { "ovr" };
    }

    fits_classes!(
        class_weights: "Multiplies C for the rows of each class. Where a class is fitted against \
                        several others, only its own rows are weighted, as in LIBLINEAR.",
        fit_weighted: "As `fit`, multiplying C for each row by its weight."
    );
}

fn check_lasso(linear: Linear) -> Result<()> {
    if !linear.squared {
        return Err(Error::parameter("loss", "squared_hinge where the penalty is l1", "hinge"));
    }
    if linear.dual == Some(true) {
        return Err(Error::parameter("dual", "false or auto where the penalty is l1", true));
    }
    Ok(())
}

struct Problem<'a> {
    linear: Linear,
    design: &'a Design<'a>,
    /// Each row's class, and its C before class weights.
    rows: Vec<(u32, f64)>,
    /// The weight of each class.
    factors: &'a [f64],
}

impl Problem<'_> {
    /// Each class against the rest.
    fn solve_each(
        &self,
        y: &Labels,
        method: Method,
        whole: &Context,
    ) -> Result<(Vec<Vec<f64>>, Report)> {
        let solver = Solver::new(self.design, method, self.linear.limits);
        let is_pair = self.factors.len() == 2;
        let context = if is_pair { whole.clone() } else { whole.part(whole.memory) };
        let done = AtomicUsize::new(0);
        let solve = |positive: u32| {
            if context.is_overdue()? {
                return Ok((vec![0.0; self.design.width()], Report::of(Status::TimeLimit)));
            }
            let loss = |&(class, c): &(u32, f64)| {
                let factor =
                    if is_pair || class == positive { self.factors[class as usize] } else { 1.0 };
                Loss::new(beyond_margin(class == positive), c * factor, self.linear.squared)
            };
            let found = solver.solve(&self.rows.iter().map(loss).collect::<Vec<_>>(), &context)?;
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            whole.progress("training", done as f64 / y.against_the_rest().len() as f64, None);
            Ok((found.weights, found.report))
        };
        let classes = y.against_the_rest().into_par_iter().with_max_len(1);
        let solved: Vec<_> = classes.map(solve).collect::<Result<_>>()?;
        let (weights, reports): (_, Vec<_>) = solved.into_iter().unzip();
        Ok((weights, Report::side_by_side(&reports)))
    }

    fn solve_jointly(mut self, context: &Context) -> Result<(Vec<Vec<f64>>, Report)> {
        self.rows.iter_mut().for_each(|(class, c)| *c *= self.factors[*class as usize]);
        let (classes, limits) = (self.factors.len(), self.linear.limits);
        let (mut weights, report) =
            linear::solve_jointly(self.design, &self.rows, classes, limits, context)?;
        if let [first, second] = &weights[..] {
            weights = vec![second.iter().zip(first).map(|(b, a)| b - a).collect()];
        }
        Ok((weights, report))
    }
}
