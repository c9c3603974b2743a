//! LIBSVM's model and range files, in and out. `docs/libsvm.md` lists the habits that are kept.

mod export;
mod import;
mod number;
mod parse;
mod ranges;
mod write;

use mercer::internal::{ClassicKernel, Head, Parts};
use mercer::{LearnerKind, Matrix, Result};

pub use number::General;
pub(crate) use parse::is_libsvm_model;
pub use ranges::{Interval, Ranges};

/// The learners in the order of `svm-train -s`, with their names in a model file.
pub const SVM_TYPES: [(LearnerKind, &str); 5] = [
    (LearnerKind::Svc, "c_svc"),
    (LearnerKind::NuSvc, "nu_svc"),
    (LearnerKind::OneClass, "one_class"),
    (LearnerKind::Svr, "epsilon_svr"),
    (LearnerKind::NuSvr, "nu_svr"),
];

/// How many `prob_density_marks` a one-class model has.
const DENSITY_MARKS: usize = 10;

/// A model as LIBSVM's file lays it out.
///
/// A classifier has a function Σ cᵢ k(xᵢ, x) − ρ for each pair of classes i < j, which is above 0
/// for class i: the opposite of mercer's sign. Its support vectors are grouped by class, and each
/// has a coefficient against every other class.
#[derive(Clone, Debug, PartialEq)]
pub struct LibsvmModel {
    /// One of [`SVM_TYPES`].
    learner: LearnerKind,
    kernel: ClassicKernel,
    /// Empty unless this is a classifier.
    labels: Vec<i32>,
    /// How many support vectors each class has.
    counts: Vec<usize>,
    rho: Vec<f64>,
    prob_a: Vec<f64>,
    prob_b: Vec<f64>,
    density_marks: Vec<f64>,
    /// A row for each support vector, and a column for each other class.
    coefficients: Matrix,
    /// The columns are the file's indices. With a precomputed kernel, column 0 holds the number
    /// of the training row, from 1.
    vectors: Matrix,
}

impl LibsvmModel {
    /// What LIBSVM trains on rows of one class: a model that always predicts it.
    pub fn of_one_label(learner: LearnerKind, kernel: ClassicKernel, label: i32) -> Result<Self> {
        let nothing = SparseRows::new().finish(0)?;
        Ok(Self {
            learner,
            kernel,
            labels: vec![label],
            counts: vec![0],
            rho: Vec::new(),
            prob_a: Vec::new(),
            prob_b: Vec::new(),
            density_marks: Vec::new(),
            coefficients: nothing.clone(),
            vectors: nothing,
        })
    }

    /// The classes in the file's order, or none if the model is not a classifier.
    pub fn labels(&self) -> &[i32] {
        &self.labels
    }

    /// How many coefficients a support vector has.
    fn width(&self) -> usize {
        self.labels.len().checked_sub(1).unwrap_or(1)
    }
}

/// The pairs of classes i < j, in the order of their functions.
pub fn class_pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |i| (i + 1..classes).map(move |j| (i, j)))
}

/// The same model of two classes, with the classes the other way round.
fn swap_classes(parts: &mut Parts) -> Result<()> {
    if let Head::Vote(vote) = &mut parts.head {
        vote.classes.reverse();
        vote.sigmoids.iter_mut().flatten().for_each(|sigmoid| sigmoid.b = -sigmoid.b);
    }
    let mut negated = SparseRows::new();
    parts.expansion.coefficients.row(0).for_each(|column, beta| negated.push(column, -beta));
    negated.end_row();
    parts.expansion.coefficients = negated.finish(parts.expansion.basis.rows())?;
    parts.expansion.intercepts[0] = -parts.expansion.intercepts[0];
    Ok(())
}

/// A sparse matrix in the making.
struct SparseRows {
    offsets: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl SparseRows {
    fn new() -> Self {
        Self { offsets: vec![0], indices: Vec::new(), values: Vec::new() }
    }

    fn push(&mut self, column: usize, value: f64) {
        if value != 0.0 {
            self.indices.push(column as u32);
            self.values.push(value);
        }
    }

    fn end_row(&mut self) {
        self.offsets.push(self.values.len());
    }

    /// The matrix is as wide as its entries need, and has at least `least_columns`.
    fn finish(self, least_columns: usize) -> Result<Matrix> {
        let needed = self.indices.iter().max().map_or(0, |&last| last as usize + 1);
        Matrix::sparse(needed.max(least_columns), self.offsets, self.indices, self.values)
    }
}
