//! From a model to LIBSVM's layout.

use std::collections::HashSet;

use mercer::internal::{Affine, ClassicKernel, Head, Indexed, Input, Parts, Step, Vote};
use mercer::{Error, Kernel, Label, LearnerKind, Matrix, Model, Result};

use super::{DENSITY_MARKS, Interval, LibsvmModel, Ranges, SparseRows, class_pairs, swap_classes};

/// A range file has a line for each column, and sparse rows may have billions.
const MOST_UNSCALED_COLUMNS: usize = 1 << 22;

/// One coefficient, where the file has it. They sort into the file's order.
struct Term {
    class: usize,
    vector: usize,
    other: usize,
    value: f64,
}

impl LibsvmModel {
    /// The LIBSVM model that predicts as `model` does, or why there is none.
    pub fn from_model(model: &Model) -> Result<Self> {
        let file = Self::for_scaled_rows(model)?;
        if model.preparation().is_some_and(|preparation| !preparation.leaves_values_alone()) {
            return Err(refusal(
                "it scales its columns, which LIBSVM leaves to svm-scale; add --ranges FILE to \
                 `mercer export` to get a file for `svm-scale -r`, or train with --scale none",
            ));
        }
        Ok(file)
    }

    /// As [`LibsvmModel::from_model`], for rows that have been through [`Ranges::of_model`].
    pub fn for_scaled_rows(model: &Model) -> Result<Self> {
        let mut columns = model.preparation().into_iter().flat_map(|p| p.columns());
        if let Some(column) = columns.find(|column| matches!(column.step, Step::Category(_))) {
            return Err(refusal(format!(
                "its column {:?} holds categories, and LIBSVM's hold numbers; export to onnx",
                column.name
            )));
        }
        if model.threshold().is_some() {
            return Err(refusal("it has a threshold, which LIBSVM would ignore; export to onnx"));
        }
        require_affine_scaling(model)?;
        Self::from_parts(model.without_posterior().parts().clone(), first_index(model))
    }

    /// Undoes [`LibsvmModel::to_literal_model`].
    pub fn from_literal_model(model: &Model) -> Result<Self> {
        Self::from_parts(model.parts().clone(), 0)
    }

    fn from_parts(mut parts: Parts, first_index: usize) -> Result<Self> {
        let kernel = ClassicKernel::of(&parts.expansion.kernel).ok_or_else(|| {
            refusal(format!(
                "its kernel is {}, and LIBSVM has only linear, poly, rbf, sigmoid and precomputed",
                parts.expansion.kernel.outline()
            ))
        })?;
        let (learner, mut labels) = match (&parts.head, parts.record.learner) {
            (Head::Vote(Vote { classes, .. }), LearnerKind::NuSvc) => {
                (parts.record.learner, labels(classes)?)
            }
            (Head::Vote(Vote { classes, .. }), _) => (LearnerKind::Svc, labels(classes)?),
            (Head::Detect(_), _) => (LearnerKind::OneClass, Vec::new()),
            (Head::Embed(_), _) => return Err(refusal("it gives components; export to onnx")),
            (Head::Regress(_), _) if parts.expansion.intercepts.len() > 1 => {
                return Err(refusal(
                    "it has several targets, and LIBSVM has one; train one for each",
                ));
            }
            (Head::Regress(_), LearnerKind::NuSvr) => (parts.record.learner, Vec::new()),
            (Head::Regress(_), _) => (LearnerKind::Svr, Vec::new()),
        };
        if labels == [-1, 1] {
            labels.reverse();
            swap_classes(&mut parts)?;
        }
        if parts.head.as_vote().is_some_and(Vote::has_function_per_class) {
            pair_classes(&mut parts)?;
        }

        let mut counts = vec![0; labels.len()];
        let (mut coefficients, mut vectors) = (SparseRows::new(), SparseRows::new());
        let terms = terms(&parts.expansion.coefficients, labels.len());
        for line in terms.chunk_by(|a, b| (a.class, a.vector) == (b.class, b.vector)) {
            line.iter().for_each(|term| coefficients.push(term.other, term.value));
            parts.expansion.basis.numbers().row(line[0].vector).for_each(|column, value| {
                match kernel {
                    ClassicKernel::Precomputed => {
                        vectors.push(0, value * (column + first_index) as f64)
                    }
                    _ => vectors.push(column + first_index, value),
                }
            });
            coefficients.end_row();
            vectors.end_row();
            if let Some(count) = counts.get_mut(line[0].class) {
                *count += 1;
            }
        }
        let vectors = vectors.finish(0)?;
        if vectors.columns() > i32::MAX as usize + 1 {
            return Err(refusal(format!("it has columns beyond LIBSVM's last, {}", i32::MAX)));
        }

        let (mut prob_a, mut prob_b, mut density_marks) = (Vec::new(), Vec::new(), Vec::new());
        match parts.head {
            Head::Vote(head) => {
                (prob_a, prob_b) = head.sigmoids.iter().flatten().map(|s| (s.a, -s.b)).unzip()
            }
            Head::Regress(head) => prob_a.extend(head.laplace_scale),
            Head::Detect(head) => density_marks = head.density_marks.unwrap_or_default(),
            Head::Embed(_) => {}
        }
        if ![0, DENSITY_MARKS].contains(&density_marks.len()) {
            return Err(refusal(format!("it does not have {DENSITY_MARKS} density marks")));
        }
        let sign = if labels.is_empty() { -1.0 } else { 1.0 };
        Ok(Self {
            learner,
            kernel,
            coefficients: coefficients.finish(labels.len().max(2) - 1)?,
            labels,
            counts,
            rho: parts.expansion.intercepts.iter().map(|b| sign * b).collect(),
            prob_a,
            prob_b,
            density_marks,
            vectors,
        })
    }
}

impl Ranges {
    /// The ranges with which `svm-scale` scales rows as `model` does, which may be not at all.
    pub fn of_model(model: &Model) -> Result<Self> {
        require_affine_scaling(model)?;
        let affines: Vec<_> = match model.preparation().map(|preparation| preparation.input()) {
            Some(Input::Table { columns, .. }) => {
                let affines = columns.iter().filter_map(|column| match &column.step {
                    Step::Number { scaler, .. } => Some(scaler.affine),
                    _ => None,
                });
                (0..).zip(affines).collect()
            }
            Some(Input::Indexed(Indexed { scales: Some(scales), .. })) => {
                scales.iter().map(|(column, scaler)| (*column, scaler.affine)).collect()
            }
            _ => (0..unscaled_columns(model)?).map(|column| (column, Affine::IDENTITY)).collect(),
        };
        let features = affines.into_iter().map(|(column, affine)| {
            let interval = Interval { low: affine.undo(-1.0), high: affine.undo(1.0) };
            (column as usize + first_index(model), interval)
        });
        let target = Interval { low: -1.0, high: 1.0 };
        Ok(Self { labels: None, target, features: features.collect() })
    }
}

/// The number of columns that `svm-scale` has to pass on, for a model that takes them as they are.
fn unscaled_columns(model: &Model) -> Result<u32> {
    let columns = model.support_vectors().numbers().columns();
    let why = match columns {
        _ if *model.kernel() == Kernel::precomputed() => "svm-scale would spoil its kernel values",
        ..=MOST_UNSCALED_COLUMNS => return Ok(columns as u32),
        _ => "it has too many to list",
    };
    Err(Error::Unsupported(format!(
        "this model does not scale its columns, and {why}; leave out --ranges"
    )))
}

/// `svm-scale` can only shift and stretch each column.
fn require_affine_scaling(model: &Model) -> Result<()> {
    let Some(preparation) = model.preparation() else { return Ok(()) };
    if preparation.scaling().has_curves() {
        return Err(refusal(
            "it takes logarithms or ranks of its columns, which svm-scale cannot do; export to \
             onnx, or train with --scale standard",
        ));
    }
    let mut numbers =
        preparation.columns().iter().filter(|c| matches!(c.step, Step::Number { .. }));
    match numbers.find(|column| column.step.width() > 1) {
        None => Ok(()),
        Some(column) => Err(refusal(format!(
            "it makes several columns of {:?}, which svm-scale cannot do; export to onnx",
            column.name
        ))),
    }
}

/// The index that the model's first column has in a LIBSVM file.
fn first_index(model: &Model) -> usize {
    match model.preparation().map(|preparation| preparation.input()) {
        Some(Input::Indexed(indexed)) if *model.kernel() != Kernel::precomputed() => {
            indexed.base as usize
        }
        _ => 1,
    }
}

/// Gives each coefficient to the class that it speaks for. For an SVM that is the row's own class;
/// any other row may speak for several, and is then listed under each.
fn terms(beta: &Matrix, classes: usize) -> Vec<Term> {
    let mut terms = Vec::new();
    if classes == 0 {
        beta.row(0)
            .for_each(|vector, value| terms.push(Term { class: 0, vector, other: 0, value }));
    }
    for (function, (i, j)) in class_pairs(classes).enumerate() {
        beta.row(function).for_each(|vector, value| {
            let (class, other) = if value < 0.0 { (i, j - 1) } else { (j, i) };
            terms.push(Term { class, vector, other, value: -value });
        });
    }
    terms.retain(|term| term.value != 0.0);
    terms.sort_unstable_by_key(|term| (term.class, term.vector, term.other));
    terms
}

/// The highest of the functions fᵢ is the class that wins all its pairs fⱼ − fᵢ.
fn pair_classes(parts: &mut Parts) -> Result<()> {
    if parts.head.has_probabilities() {
        return Err(refusal(
            "its probabilities are for each class, and LIBSVM's are for each pair; train it \
             without probabilities, or as an svc",
        ));
    }
    let (classes, each) = (parts.expansion.intercepts.len(), &parts.expansion.coefficients);
    let mut pairs = SparseRows::new();
    for (i, j) in class_pairs(classes) {
        each.row(j).for_each(|vector, beta| pairs.push(vector, beta));
        each.row(i).for_each(|vector, beta| pairs.push(vector, -beta));
        pairs.end_row();
    }
    parts.expansion.coefficients = pairs.finish(parts.expansion.basis.rows())?;
    let b = &parts.expansion.intercepts;
    parts.expansion.intercepts = class_pairs(classes).map(|(i, j)| b[j] - b[i]).collect();
    Ok(())
}

fn labels(classes: &[Label]) -> Result<Vec<i32>> {
    let mut seen = HashSet::new();
    let whole = |class: &Label| {
        let label = class.as_number().filter(|&number| f64::from(number as i32) == number);
        label.map(|number| number as i32).filter(|&label| seen.insert(label)).ok_or_else(|| {
            refusal(format!(
                "it has the class {:?}, and LIBSVM's classes are different whole numbers; number \
                 the classes, or export to onnx",
                class.to_string()
            ))
        })
    };
    classes.iter().map(whole).collect()
}

fn refusal(why: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("this model cannot be written in LIBSVM's format: {why}"))
}
