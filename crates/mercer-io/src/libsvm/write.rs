//! Writes the text of a LIBSVM model, with every number in full.

use std::fmt::{self, Display, Formatter};

use mercer::internal::{ClassicKernel, Exact};

use super::{LibsvmModel, SVM_TYPES};

impl Display for LibsvmModel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let svm_type = SVM_TYPES.iter().find(|known| known.0 == self.learner);
        writeln!(f, "svm_type {}", svm_type.ok_or(fmt::Error)?.1)?;
        kernel(f, self.kernel)?;
        writeln!(f, "nr_class {}\ntotal_sv {}", self.width() + 1, self.vectors.rows())?;
        line(f, "rho", self.rho.iter().map(|&rho| Exact(rho)))?;
        if !self.labels.is_empty() {
            line(f, "label", &self.labels)?;
        }
        let marks = ("prob_density_marks", &self.density_marks);
        for (key, values) in [("probA", &self.prob_a), ("probB", &self.prob_b), marks] {
            if !values.is_empty() {
                line(f, key, values.iter().map(|&value| Exact(value)))?;
            }
        }
        if !self.labels.is_empty() {
            line(f, "nr_sv", &self.counts)?;
        }
        f.write_str("SV\n")?;
        (0..self.vectors.rows()).try_for_each(|row| self.support_vector(f, row))
    }
}

impl LibsvmModel {
    fn support_vector(&self, f: &mut Formatter<'_>, row: usize) -> fmt::Result {
        let coefficients = self.coefficients.row(row);
        (0..self.width()).try_for_each(|other| write!(f, "{} ", Exact(coefficients.get(other))))?;
        let mut written = Ok(());
        self.vectors.row(row).for_each(|index, value| {
            written = written.and_then(|()| write!(f, "{index}:{} ", Exact(value)));
        });
        written.and_then(|()| f.write_str("\n"))
    }
}

fn kernel(f: &mut Formatter<'_>, kernel: ClassicKernel) -> fmt::Result {
    f.write_str("kernel_type ")?;
    match kernel {
        ClassicKernel::Linear => writeln!(f, "linear"),
        ClassicKernel::Polynomial { degree, gamma, coef0 } => {
            writeln!(
                f,
                "polynomial\ndegree {degree}\ngamma {}\ncoef0 {}",
                Exact(gamma),
                Exact(coef0)
            )
        }
        ClassicKernel::Rbf { gamma } => writeln!(f, "rbf\ngamma {}", Exact(gamma)),
        ClassicKernel::Sigmoid { gamma, coef0 } => {
            writeln!(f, "sigmoid\ngamma {}\ncoef0 {}", Exact(gamma), Exact(coef0))
        }
        ClassicKernel::Precomputed => writeln!(f, "precomputed"),
    }
}

fn line<T: Display>(
    f: &mut Formatter<'_>,
    key: &str,
    values: impl IntoIterator<Item = T>,
) -> fmt::Result {
    f.write_str(key)?;
    values.into_iter().try_for_each(|value| write!(f, " {value}"))?;
    f.write_str("\n")
}
