//! What every learner ends in: the expansion f(x) = Σ βᵢ k(xᵢ, x) + b.

mod calibration;
mod evaluator;
mod explain;
mod file;
mod margins;
mod parts;
mod predict;
mod prepare;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use calibration::{Calibration, Sigmoid};
use evaluator::Evaluator;
pub use explain::{ExampleShare, Explainer, Explanation, FeatureShare, TextExplanation};
pub use file::{in_file, is_model_file, read_model_file, seal_model_file};
pub use margins::{Margins, Side};
pub use parts::{Parameter, Parameters, Parts, Scheme, Task};

use crate::{Kernel, Label, LearnerKind, Matrix, Report, Result, Samples};

/// A trained model. A clone shares it.
#[derive(Clone)]
pub struct Model {
    parts: Arc<Parts>,
    /// Made at the first prediction.
    evaluator: Arc<OnceLock<Evaluator>>,
}

impl Model {
    /// The model made of `parts`, if they fit together.
    #[doc(hidden)]
    pub fn from_parts(mut parts: Parts) -> Result<Self> {
        parts.check()?;
        if let Some(preparation) = &parts.preparation {
            parts.basis = preparation.adopt(parts.basis, parts.intercepts.len())?;
        }
        parts.kernel = parts.kernel.resolve(&parts.basis, None)?;
        Ok(Self { parts: Arc::new(parts), evaluator: Arc::default() })
    }

    /// Everything that the model consists of.
    #[doc(hidden)]
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// The learner that made the model.
    pub fn learner(&self) -> LearnerKind {
        self.parts.learner
    }

    /// The kernel, with any γ that was taken from the data as a number.
    pub fn kernel(&self) -> &Kernel {
        &self.parts.kernel
    }

    /// How the fit ended, and how close to the optimum it is.
    pub fn report(&self) -> &Report {
        &self.parts.report
    }

    /// Whether the model was fitted on landmarks, which are then its support vectors.
    pub fn is_approximate(&self) -> bool {
        self.parts.parameters.contains_key("landmarks")
    }

    /// Warnings from the fit, such as a column that drowns out the others.
    pub fn notices(&self) -> &[String] {
        &self.parts.notices
    }

    /// The classes in order, or none if the model is not a classifier.
    pub fn classes(&self) -> &[Label] {
        match &self.parts.task {
            Task::Classify { classes, .. } => classes,
            Task::Regress | Task::Detect => &[],
        }
    }

    /// The rows xᵢ of the expansion, after any [preparation](Model::preparation). For a linear
    /// learner they are the weight vectors.
    pub fn support_vectors(&self) -> &Samples {
        &self.parts.basis
    }

    /// Which training row each support vector was, counted from 0, where that is known.
    pub fn support(&self) -> Option<&[u32]> {
        self.parts.support.as_deref()
    }

    /// β: a row for each decision function and a column for each support vector.
    pub fn coefficients(&self) -> &Matrix {
        &self.parts.coefficients
    }

    /// b for each decision function.
    pub fn intercepts(&self) -> &[f64] {
        &self.parts.intercepts
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("learner", &self.learner())
            .field("kernel", self.kernel())
            .field("classes", &self.classes())
            .field("support_vectors", &self.parts.basis.rows())
            .field("report", self.report())
            .finish_non_exhaustive()
    }
}
