//! What a model that gives components can say.

use super::{Head, Model, Spectrum, Task};
use crate::{Error, Matrix, Result, Samples};

impl Model {
    /// The components (the columns) of each row of `x`, for a model of
    /// [`KernelPca`](crate::KernelPca) or [`Nystroem`](crate::Nystroem).
    pub fn transform(&self, x: impl Into<Samples>) -> Result<Matrix> {
        if self.task() != Task::Embed {
            return Err(Error::Unsupported(format!(
                "this {} model predicts, and has no components; train pca for those",
                self.learner()
            )));
        }
        self.decision_values(x)
    }

    /// For kernel PCA, the leading eigenvalues of the centred kernel matrix. Each is the sum of one
    /// component's squares over the training rows.
    pub fn eigenvalues(&self) -> Option<&[f64]> {
        Some(&self.spectrum()?.eigenvalues)
    }

    /// For kernel PCA, the share of the training rows' variance in feature space that each
    /// component has. A kernel that is not valid may have no such shares.
    pub fn variance_shares(&self) -> Option<Vec<f64>> {
        let Spectrum { eigenvalues, trace } = self.spectrum()?;
        let is_sound = *trace > 0.0 && eigenvalues.iter().sum::<f64>() <= (1.0 + 1e-6) * trace;
        is_sound.then(|| eigenvalues.iter().map(|value| value / trace).collect())
    }

    fn spectrum(&self) -> Option<&Spectrum> {
        if let Head::Embed(head) = self.head() { head.spectrum.as_ref() } else { None }
    }
}
