//! The features that a file requires of its reader, so that an earlier release says what it lacks.
//!
//! Whatever an earlier release would misread or take for damage needs a name here. A name stays for
//! good once it has been written.

use serde::de::IgnoredAny;

use super::schema::{self, Envelope, Layout};
use crate::data::{KINDS, TEXT};
use crate::kernel::Node;
use crate::{Error, Kernel, LearnerKind, Result};

const SPARSE: &str = "sparse";
const PROBABILITIES: &str = "probabilities";
const PREPARATION: &str = "preparation";
pub(super) const USER_FUNCTIONS: &str = "user_functions";
const GAUSSIAN_PROCESSES: &str = "gaussian_processes";
const SUMMANDS: &str = "summands";
const LEARNED_KERNELS: &str = "learned_kernels";
const DECLARED_TYPES: &str = "declared_types";
const THRESHOLD: &str = "threshold";
const CURVES: &str = "curves";
const ADDED_COLUMNS: &str = "added_columns";
const EMBEDDING: &str = "embedding";
/// What this release knows, besides the name of each kind of data and of each kernel.
const FEATURES: &[&str] = &[
    SPARSE,
    PROBABILITIES,
    PREPARATION,
    USER_FUNCTIONS,
    GAUSSIAN_PROCESSES,
    SUMMANDS,
    LEARNED_KERNELS,
    DECLARED_TYPES,
    THRESHOLD,
    CURVES,
    ADDED_COLUMNS,
    EMBEDDING,
];

/// Stands before the name of a kernel, as in `kernel:periodic`.
const KERNEL: &str = "kernel:";
/// Every release has these, so no file lists them.
const FIRST_KERNELS: &[&str] = &[
    "linear",
    "poly",
    "rbf",
    "laplacian",
    "matern",
    "chi2",
    "intersection",
    "sigmoid",
    "spectrum",
    "mismatch",
    "gapped",
    "subsequence",
    "weighted_degree",
];

/// Names without repeats. A reader reports the first that it does not know.
#[derive(Default)]
struct Required(Vec<String>);

/// What the model `stored` requires, which this `learner` made with this `kernel`.
pub(super) fn of_model(
    stored: &schema::Model,
    learner: LearnerKind,
    kernel: &Kernel,
) -> Vec<String> {
    let (mut required, basis) = (Required::default(), &stored.basis);
    let is_sparse = |layout| matches!(layout, Layout::Sparse { .. });
    required.add_learner(learner);
    required.add(SPARSE, is_sparse(basis.numbers) || is_sparse(stored.coefficients));
    required.add(TEXT.name, basis.texts > 0 && basis.kinds.is_empty());
    basis.kinds.iter().for_each(|kind| required.add(kind, true));
    required.add_kernel(kernel);
    required.add(SUMMANDS, !stored.summand_rows.is_empty());
    required.add(PROBABILITIES, stored.calibration.is_some());
    required.add(THRESHOLD, stored.threshold.is_some());
    stored.preparation.iter().for_each(|preparation| required.add_preparation(preparation));
    required.0
}

/// What a preparation that is saved alone requires.
pub(super) fn of_preparation(stored: &schema::Preparation) -> Vec<String> {
    let mut required = Required::default();
    required.add_preparation(stored);
    required.0
}

impl Required {
    fn add(&mut self, name: &str, is_used: bool) {
        if is_used && !self.0.iter().any(|known| known == name) {
            self.0.push(name.into());
        }
    }

    fn add_learner(&mut self, learner: LearnerKind) {
        use LearnerKind::*;
        // No wildcard: an earlier release cannot parse the name of a new learner.
        match learner {
            Svc | NuSvc | Svr | NuSvr | OneClass | Ridge | Perceptron | LinearSvc | LinearSvr => {}
            Auto => self.add(LEARNED_KERNELS, true),
            Pca | Nystroem => self.add(EMBEDDING, true),
            GaussianProcess => self.add(GAUSSIAN_PROCESSES, true),
        }
    }

    fn add_kernel(&mut self, kernel: &Kernel) {
        if let Node::Leaf(leaf) = &kernel.0 {
            self.add(&format!("{KERNEL}{}", leaf.name()), !FIRST_KERNELS.contains(&leaf.name()));
        }
        self.add(LEARNED_KERNELS, kernel.0.is_transformed());
        self.add(USER_FUNCTIONS, kernel.0.is_user());
        kernel.children().iter().for_each(|part| self.add_kernel(part));
    }

    fn add_preparation(&mut self, stored: &schema::Preparation) {
        use schema::{Input, Reading, Scaling, Step};
        self.add(PREPARATION, true);
        self.add(DECLARED_TYPES, stored.reading == Some(Reading::Declared));
        self.add(CURVES, matches!(stored.scaling, Scaling::Log | Scaling::Quantile));
        let Input::Table { columns, .. } = &stored.input else { return };
        for column in columns {
            match &column.step {
                Step::Number { added, .. } => self.add(ADDED_COLUMNS, !added.is_empty()),
                Step::Block(kind) => self.add(kind, true),
                Step::Category(_) | Step::Text | Step::LeftOut(_) => {}
            }
        }
    }
}

/// Refuses a file that needs a later release.
pub(super) fn check(file: &Envelope<IgnoredAny>) -> Result<()> {
    let is_known = |name: &str| match name.strip_prefix(KERNEL) {
        Some(kernel) => format!("{kernel}()").parse::<Kernel>().is_ok(),
        None => FEATURES.contains(&name) || KINDS.iter().any(|kind| kind.name == name),
    };
    let need = match file.requires.iter().find(|name| !is_known(name)) {
        _ if file.version != schema::VERSION => format!("version {} of the format", file.version),
        Some(feature) => format!("the feature {feature:?}"),
        None => return Ok(()),
    };
    Err(Error::ModelFile(format!(
        "the model was written by {:?} and needs {need}, which mercer {} does not know; upgrade \
         mercer",
        file.written_by,
        env!("CARGO_PKG_VERSION")
    )))
}
