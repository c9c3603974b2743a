//! Everything that a model consists of.

use super::{Expansion, Head, Intervals, Record, Task};
use crate::solver::gaussian_process::Process;
use crate::{Error, Kernel, LearnerKind, Matrix, Preparation, Result, Samples};

/// A raw row passes through the preparation, the expansion and the head, in that order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parts {
    /// What makes rows like those of the basis from the user's raw ones.
    pub preparation: Option<Preparation>,
    /// The functions.
    pub expansion: Expansion,
    /// What their values mean.
    pub head: Head,
    /// How far a regression's values may be from the truth.
    pub intervals: Option<Intervals>,
    /// What a Gaussian process needs for its variances: one for each summand of the expansion.
    pub processes: Vec<Process>,
    /// How they were trained.
    pub record: Record,
}

impl Parts {
    /// The parts that every model has, with nothing known of its fit.
    pub fn new(
        learner: LearnerKind,
        head: Head,
        kernel: Kernel,
        basis: Samples,
        coefficients: Matrix,
        intercepts: Vec<f64>,
    ) -> Self {
        let expansion = Expansion::new(kernel, basis, coefficients, intercepts);
        Self::of(expansion, head, Record::new(learner))
    }

    /// These parts, and none of those that a model can do without.
    pub(crate) fn of(expansion: Expansion, head: Head, record: Record) -> Self {
        Self { preparation: None, expansion, head, intervals: None, processes: Vec::new(), record }
    }

    /// Sets the expansion's tolerance for an SVM that was solved to within `tol`.
    pub fn set_svm_tolerance(&mut self, tol: f64) {
        self.expansion.set_svm_tolerance(self.head.task(), tol, 1.0);
    }

    /// Checks that the parts fit together, so that no use of the model can go out of bounds.
    pub(super) fn check(&self) -> Result<()> {
        self.head.check(self.expansion.functions())?;
        let support = self.record.support.as_ref();
        if support.is_some_and(|rows| rows.len() != self.expansion.basis.rows()) {
            let problem = "the model's support vectors and their row numbers differ in number";
            return Err(Error::ModelFile(problem.into()));
        }
        let each = if self.head.task() == Task::Regress { self.expansion.functions() } else { 1 };
        let targets = self.record.support_targets.as_ref();
        if targets.is_some_and(|all| all.len() != each * self.expansion.basis.rows()) {
            let problem = "the model's support vectors and their targets differ in number";
            return Err(Error::ModelFile(problem.into()));
        }
        let functions =
            if self.head.task() == Task::Regress { self.expansion.functions() } else { 0 };
        if self.intervals.as_ref().is_some_and(|own| !own.suit(functions, &self.expansion.basis)) {
            return Err(Error::ModelFile("the model's intervals do not suit its functions".into()));
        }
        self.expansion.check()?;
        self.check_processes()
    }
}
