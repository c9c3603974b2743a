//! Everything that a model consists of.

use super::{Expansion, Head, Record, Task};
use crate::{Error, Kernel, LearnerKind, Matrix, Preparation, Result, Samples};

/// A looser `tol` makes the fit rough, and must not make its predictions rough as well.
const LOOSEST_TOLERANCE: f64 = 1e-3;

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
        Self { preparation: None, expansion, head, record: Record::new(learner) }
    }

    /// Sets the expansion's tolerance for an SVM that was solved to within `tol`.
    pub fn set_svm_tolerance(&mut self, tol: f64) {
        // A one-class model with a small ν has decision values that are small throughout.
        let threshold =
            self.expansion.intercepts.first().filter(|_| self.head.task() == Task::Detect);
        let scale = threshold.map_or(1.0, |b| b.abs().min(1.0));
        self.expansion.tolerance = tol.min(LOOSEST_TOLERANCE) * scale;
    }

    /// Checks that the parts fit together, so that no use of the model can go out of bounds.
    pub(super) fn check(&self) -> Result<()> {
        self.head.check(self.expansion.functions())?;
        let support = self.record.support.as_ref();
        if support.is_some_and(|rows| rows.len() != self.expansion.basis.rows()) {
            let problem = "the model's support vectors and their row numbers differ in number";
            return Err(Error::ModelFile(problem.into()));
        }
        self.expansion.check()
    }
}
