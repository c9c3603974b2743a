//! Kernel principal component analysis.

use super::methods::setters;
use super::spec::{choice, count, positive, switch};
use super::{About, BasisKind, Fitted, KernelSource, Learn, Settings, Training};
use crate::context::Context;
use crate::model::{Embed, Expansion, Head, Spectrum, Task};
use crate::solver::eigen::{Components, Problem};
use crate::solver::watch::Limits;
use crate::{Kernel, Learner, LearnerKind, Matrix, Model, Result, Samples, Target};

/// Kernel PCA: the directions in feature space along which the rows vary most.
///
/// [`Model::transform`] gives a row's coordinates along them. A few components of many rows are
/// found without storing the kernel matrix.
///
/// ```
/// use mercer::{Kernel, KernelPca, Matrix};
///
/// let x = Matrix::from_rows(&[[0.0, 0.0], [3.0, 4.0], [9.0, 12.0]])?;
/// let model = KernelPca::new(Kernel::linear()).components(1).fit(&x)?;
/// let along_the_line = model.transform(&x)?.to_vec();
/// assert!((along_the_line[2] - along_the_line[0] - 15.0).abs() < 1e-9);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct KernelPca(pub(super) Settings);

impl Learn for KernelPca {
    const ABOUT: About = About {
        kind: LearnerKind::Pca,
        task: Task::Embed,
        kernel: KernelSource::Given,
        basis: BasisKind::TrainingRows,
        has_margin: false,
        always_has_probabilities: false,
        takes_several_targets: false,
        fits_pairs: false,
        parameters: &[
            count("n_components", 1, 2),
            switch("remove_zero_eig", false),
            choice("eigen_solver", &["auto", "dense"]),
            positive("tol", 1e-7).unrecorded(),
            count("max_iter", 0, 1000).unrecorded(),
        ],
    };

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let (gram, rows) = (data.gram()?, data.weighted_rows());
        let count = self.0.count("n_components").min(rows.len() as u64) as usize;
        let problem = Problem::new(gram.as_ref(), (&rows, &data.weights), context)?;
        let limits = Limits { tol: self.0.number("tol"), max_iter: self.0.count("max_iter") };
        let Components { mut eigenvalues, trace, mut coefficients, mut intercepts, report } =
            match self.0.choice("eigen_solver") == "auto" && problem.suits_iteration(count) {
                true => problem.iterate(count, limits)?,
                false => problem.decompose(&data.kernel, count)?,
            };
        if self.0.flag("remove_zero_eig") {
            let kept = eigenvalues.iter().filter(|&&value| value > 0.0).count().max(1);
            eigenvalues.truncate(kept);
            intercepts.truncate(kept);
            coefficients.truncate(kept * rows.len());
        }
        let coefficients = Matrix::from_finite(intercepts.len(), rows.len(), coefficients);
        let expansion =
            Expansion::new(data.kernel.clone(), data.basis(&rows), coefficients, intercepts);
        let head = Head::Embed(Embed { spectrum: Some(Spectrum { eigenvalues, trace }) });
        Ok(Fitted { support: Some(rows), ..Fitted::new(expansion, head, report) })
    }
}

impl KernelPca {
    /// Finds two components.
    pub fn new(kernel: Kernel) -> Self {
        Self(Settings::new(&Self::ABOUT, kernel))
    }

    setters! {
        /// How many components to find. There are never more than there are rows.
        components(count: usize) => "n_components";
        /// Whether to leave out the components after the first along which no rows differ. They are
        /// otherwise 0 on every row.
        remove_zero_components(remove: bool) => "remove_zero_eig";
        /// The residual of each eigenvector, as a share of its eigenvalue, at which a fit that
        /// iterates stops. The default is 1e-7.
        tol(tol: f64) => "tol";
        /// The most passes over the kernel values after the first. The default is 1,000.
        max_iter(passes: u64) => "max_iter";
    }

    /// Finds the components of the rows `x`.
    pub fn fit(&self, x: impl Into<Samples>) -> Result<Model> {
        Learner::from(self.clone()).fit(x, &Target::None, None)
    }

    /// As `fit`, with each row counting as many times as its weight.
    pub fn fit_weighted(&self, x: impl Into<Samples>, weights: &[f64]) -> Result<Model> {
        Learner::from(self.clone()).fit(x, &Target::None, Some(weights))
    }
}
