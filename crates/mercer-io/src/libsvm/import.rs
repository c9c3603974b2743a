//! From LIBSVM's layout to a model.

use mercer::internal::{Calibration, ClassicKernel, Head, Parts, Scheme, Sigmoid};
use mercer::{Error, LearnerKind, Matrix, Model, Preparation, Result, Scaling};

use super::parse::damaged;
use super::{LibsvmModel, SparseRows, class_pairs, swap_classes};

impl LibsvmModel {
    /// The model as mercer would have trained it on the same file: index 1 is the first column
    /// unless index 0 is in use, and of two classes the greater is the one that high scores mean.
    ///
    /// More classes stay in the file's order, which settles ties in the vote.
    pub fn to_model(&self) -> Result<Model> {
        let uses_zero = (0..self.vectors.rows()).any(|row| self.vectors.row(row).get(0) != 0.0);
        let zero_based = uses_zero && self.kernel != ClassicKernel::Precomputed;
        let mut parts = self.parts(usize::from(!zero_based))?;
        let (basis, first_index) = (parts.expansion.basis.numbers(), u32::from(!zero_based));
        parts.preparation = Some(Preparation::of_indexed(basis, first_index, Scaling::None));
        if matches!(self.labels[..], [first, second] if first > second) {
            swap_classes(&mut parts)?;
        }
        Model::from_parts(parts).map_err(damaged)
    }

    /// The model with its classes in the file's order, for rows whose columns are their indices.
    pub fn to_literal_model(&self) -> Result<Model> {
        Model::from_parts(self.parts(0)?).map_err(damaged)
    }

    fn parts(&self, first_index: usize) -> Result<Parts> {
        let head = match self.learner {
            LearnerKind::OneClass => Head::detect(),
            _ if self.labels.is_empty() => Head::regress(),
            _ if self.labels.len() == 1 => {
                return Err(Error::ModelFile(format!(
                    "the LIBSVM model was trained on one class, so it predicts {} for every row; \
                     train it on two or more",
                    self.labels[0]
                )));
            }
            _ => Head::vote(
                self.labels.iter().map(|&label| label.into()).collect(),
                Scheme::OneVsOne,
            ),
        };
        let sign = if self.labels.is_empty() { -1.0 } else { 1.0 };
        let intercepts = self.rho.iter().map(|rho| sign * rho).collect();
        let (basis, beta) = (self.basis(first_index)?.into(), self.functions()?);
        let mut parts = Parts::new(self.learner, head, self.kernel.into(), basis, beta, intercepts);
        parts.head.calibrate(self.calibration()).map_err(damaged)?;
        // The file does not say how closely it was solved, and this is LIBSVM's default.
        parts.set_svm_tolerance(1e-3);
        Ok(parts)
    }

    fn basis(&self, first_index: usize) -> Result<Matrix> {
        let mut basis = SparseRows::new();
        for row in 0..self.vectors.rows() {
            self.vectors.row(row).for_each(|index, value| match self.kernel {
                ClassicKernel::Precomputed => basis.push(value as usize - first_index, 1.0),
                _ => basis.push(index - first_index, value),
            });
            basis.end_row();
        }
        basis.finish(1)
    }

    /// β, with a row for each function.
    fn functions(&self) -> Result<Matrix> {
        let mut starts = vec![0];
        self.counts.iter().for_each(|count| starts.push(starts[starts.len() - 1] + count));
        let mut beta = SparseRows::new();
        let coefficient = |row, other| self.coefficients.row(row).get(other);
        for (i, j) in class_pairs(self.labels.len()) {
            // A class has no column against itself, so the later classes move up by one.
            for (class, other) in [(i, j - 1), (j, i)] {
                let rows = starts[class]..starts[class + 1];
                rows.for_each(|row| beta.push(row, -coefficient(row, other)));
            }
            beta.end_row();
        }
        if self.labels.is_empty() {
            (0..self.vectors.rows()).for_each(|row| beta.push(row, coefficient(row, 0)));
            beta.end_row();
        }
        beta.finish(self.vectors.rows())
    }

    fn calibration(&self) -> Option<Calibration> {
        if !self.density_marks.is_empty() {
            return Some(Calibration::DensityMarks(self.density_marks.clone()));
        }
        if self.prob_b.is_empty() {
            return self.prob_a.first().map(|&scale| Calibration::LaplaceScale(scale));
        }
        let sigmoids = self.prob_a.iter().zip(&self.prob_b).map(|(&a, &b)| Sigmoid { a, b: -b });
        Some(Calibration::Sigmoids(sigmoids.collect()))
    }
}
