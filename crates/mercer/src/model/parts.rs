//! Everything that a model consists of.

use super::{Expansion, Head, Record};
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
        self.expansion.check()
    }
}
