//! What every learner ends in: the expansion f(x) = Σ βᵢ k(xᵢ, x) + b, a head that says what its
//! values mean, and a record of its training.

mod bounded;
mod contests;
mod embedding;
mod evaluator;
mod expansion;
mod explain;
mod file;
mod formula;
mod head;
mod intervals;
mod learned;
mod margins;
mod parts;
mod posterior;
mod predict;
mod prepare;
mod record;
mod sums;
mod threshold;
mod weights;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use evaluator::Evaluator;
pub use expansion::Expansion;
pub use explain::{ColumnGroup, Neighbour, NodeExplanation, WordShare};
pub use explain::{ExampleShare, Explainer, Explanation, FeatureShare, TextExplanation};
pub use file::{in_file, is_model_file, read_model_file, seal_model_file};
pub use formula::{Formula, Map};
pub use head::{Calibration, Embed, Head, Regress, Scheme, Sigmoid, Spectrum, Task, Vote};
pub use intervals::{HeldOutErrors, Intervals};
pub use learned::Learned;
pub use margins::{Margins, Side};
pub use parts::Parts;
pub use posterior::Posterior;
pub use record::{Parameter, Parameters, Record};
pub(crate) use threshold::{require_probability, require_two_classes};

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
        let mut expansion = parts.expansion;
        if let Some(preparation) = &parts.preparation {
            expansion.basis = preparation.adopt(expansion.basis, expansion.intercepts.len())?;
        }
        expansion.kernel = expansion.kernel.resolve(&expansion.basis, None)?;
        parts.expansion = expansion;
        Ok(Self { parts: Arc::new(parts), evaluator: Arc::default() })
    }

    /// This model with other `parts` around the same expansion, whose packed rows it goes on sharing.
    fn with_parts(&self, change: impl FnOnce(&mut Parts)) -> Self {
        let mut parts = Parts::clone(&self.parts);
        change(&mut parts);
        Self { parts: Arc::new(parts), evaluator: Arc::clone(&self.evaluator) }
    }

    /// Everything that the model consists of.
    #[doc(hidden)]
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// What the decision values mean.
    #[doc(hidden)]
    pub fn head(&self) -> &Head {
        &self.parts.head
    }

    /// What the model is for.
    #[doc(hidden)]
    pub fn task(&self) -> Task {
        self.head().task()
    }

    /// How the model was trained.
    #[doc(hidden)]
    pub fn record(&self) -> &Record {
        &self.parts.record
    }

    /// The learner that made the model.
    pub fn learner(&self) -> LearnerKind {
        self.parts.record.learner
    }

    /// The kernel, with any γ that was taken from the data as a number.
    ///
    /// An [`AutoClassifier`](crate::AutoClassifier) of two classes adds up two expansions. This is
    /// then the sum of their kernels, and the support vectors of each meet its own term alone.
    pub fn kernel(&self) -> &Kernel {
        &self.parts.expansion.kernel
    }

    /// How the fit ended, and how close to the optimum it is.
    pub fn report(&self) -> &Report {
        &self.parts.record.report
    }

    /// The validation score and the columns that matter, if the learner chose its own kernel.
    pub fn learned(&self) -> Option<&Learned> {
        self.parts.record.learned.as_ref()
    }

    /// The plain expansions whose values add up to this model's, each as a model with the position of
    /// its first support vector.
    fn summands(&self) -> Vec<(usize, Self)> {
        let Parts { preparation, expansion, head, record, .. } = &*self.parts;
        let model = |(rows, expansion): (Range<usize>, Expansion)| {
            let support = record.support.as_ref().map(|all| all[rows.clone()].to_vec());
            let record = Record { support, ..Record::new(record.learner) };
            let plain = Parts::of(expansion, head.clone(), record);
            let parts = Parts { preparation: preparation.clone(), ..plain };
            (rows.start, Self { parts: Arc::new(parts), evaluator: Arc::default() })
        };
        match expansion.summands() {
            Some(summands) => summands.into_iter().map(model).collect(),
            None => vec![(0, self.clone())],
        }
    }

    /// Whether the model was fitted on landmarks, which are then its support vectors.
    pub fn is_approximate(&self) -> bool {
        self.parts.record.parameters.contains_key("landmarks")
    }

    /// Warnings from the fit, such as a column that drowns out the others.
    pub fn notices(&self) -> &[String] {
        &self.parts.record.notices
    }

    /// The classes in order, or none if the model is not a classifier.
    pub fn classes(&self) -> &[Label] {
        self.head().classes()
    }

    /// The rows xᵢ of the expansion, after any [preparation](Model::preparation). For a linear
    /// learner they are the weight vectors.
    pub fn support_vectors(&self) -> &Samples {
        &self.parts.expansion.basis
    }

    /// Which training row each support vector was, counted from 0, where that is known.
    pub fn support(&self) -> Option<&[u32]> {
        self.parts.record.support.as_deref()
    }

    /// β: a row for each decision function and a column for each support vector.
    pub fn coefficients(&self) -> &Matrix {
        &self.parts.expansion.coefficients
    }

    /// b for each decision function.
    pub fn intercepts(&self) -> &[f64] {
        &self.parts.expansion.intercepts
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("learner", &self.learner())
            .field("kernel", self.kernel())
            .field("classes", &self.classes())
            .field("support_vectors", &self.parts.expansion.basis.rows())
            .field("report", self.report())
            .finish_non_exhaustive()
    }
}
