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
        let Self { expansion, head, intervals, record, .. } = self;
        let (basis, functions) = (&expansion.basis, expansion.functions());
        head.check(functions)?;
        let is_regression = head.task() == Task::Regress;
        let targets = basis.rows() * if is_regression { functions } else { 1 };
        let columns = basis.fields().map_or(basis.shape().columns(), |fields| fields.len());
        let mut importances = record.learned.iter().flat_map(|learned| &learned.importances);
        let problem = if record.support.as_ref().is_some_and(|all| all.len() != basis.rows()) {
            "the model's support vectors and their row numbers differ in number"
        } else if record.support_targets.as_ref().is_some_and(|all| all.len() != targets) {
            "the model's support vectors and their targets differ in number"
        } else if importances.any(|&(column, _)| column >= columns) {
            "the model gives an importance to a column that it does not have"
        } else if intervals
            .as_ref()
            .is_some_and(|own| !is_regression || !own.suit(functions, basis))
        {
            "the model's intervals do not match its functions"
        } else if !self.processes.is_empty() && !self.has_matching_processes() {
            "the model's variances do not match its rows and functions"
        } else {
            return expansion.check();
        };
        Err(Error::ModelFile(problem.into()))
    }

    /// Whether there is a process for each summand, and a scale for each function.
    fn has_matching_processes(&self) -> bool {
        let Self { expansion, processes, .. } = self;
        let whole = [expansion.basis.rows()];
        let rows =
            if expansion.summand_rows.is_empty() { &whole[..] } else { &expansion.summand_rows };
        let scales: usize = processes.iter().map(|process| process.scales.len()).sum();
        (processes.len(), scales) == (rows.len(), expansion.functions())
            && processes.iter().zip(rows).all(|(process, &rows)| process.is_sound(rows))
    }
}
