//! Gaussian processes, which learn their kernel's numbers and say how sure each prediction is.

mod problem;
mod with_prior;

pub use problem::Prior;
use problem::Problem;

use super::methods::{fits_classes, fits_numbers, setters};
use super::spec::{CLASS_WEIGHT, LANDMARKS, choice, count, number, positive, switch};
use super::{About, BasisKind, Domain, Fitted, KernelSource, Learn, Settings, Spec, Training};
use crate::context::Context;
use crate::model::Task;
use crate::{Kernel, Learner, LearnerKind, Matrix, Model, Result, Samples, Target};

const OPTIMIZE: Spec = switch("optimize", true);
const LENGTH_PER_COLUMN: Spec = switch("length_per_column", true);
const RESTARTS: Spec = count("n_restarts_optimizer", 0, 0);
const TOL: Spec = positive("tol", 1e-7);
const MAX_ITER: Spec = count("max_iter", 0, 1000).unrecorded();

/// The setters that both learners have.
macro_rules! search_setters {
    () => {
        setters! {
            /// Whether to learn the kernel's numbers, a weight for each of its terms and any noise.
            /// The default is true. Otherwise the kernel stays as it is given.
            optimize(optimize: bool) => "optimize";
            /// Whether a kernel of a distance learns a length for each of up to 100 columns, even if
            /// it was given only one. The default is true.
            length_per_column(each: bool) => "length_per_column";
            /// How many more searches to make, each from a random start near the first.
            restarts(count: usize) => "n_restarts_optimizer";
            /// A step that raises the log likelihood by less than this share of it is the last. The
            /// default is 1e-7.
            tol(tol: f64) => "tol";
            /// The most steps of one search. The default is 1,000.
            max_iter(max_iter: u64) => "max_iter";
            /// Fits an approximate model on this many of the rows, drawn at random, in time that
            /// grows with rows × landmarks². The kernel is learned on them, or on 1,000 rows if that
            /// is more.
            landmarks(count: usize) => "landmarks";
        }
    };
}

/// Gaussian process regression. Its model has a [`Posterior`](crate::Posterior).
///
/// ```
/// use mercer::{GaussianProcessRegressor, Kernel, Matrix};
///
/// let x = Matrix::from_rows(&[[0.0], [1.0], [2.0], [3.0], [4.0], [5.0]])?;
/// let y = [0.0, 0.84, 0.91, 0.14, -0.76, -0.96];
/// let model = GaussianProcessRegressor::new(Kernel::rbf(0.5)).fit(&x, &y)?;
///
/// let near_and_far = Matrix::from_rows(&[[2.5], [12.0]])?;
/// let variances = model.posterior()?.variances(&near_and_far)?.to_vec();
/// assert!(variances[0] < 0.01 * variances[1]);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct GaussianProcessRegressor(pub(super) Settings);

impl Learn for GaussianProcessRegressor {
    const ABOUT: About = About {
        kind: LearnerKind::GaussianProcess,
        task: Task::Regress,
        kernel: KernelSource::Given,
        basis: BasisKind::TrainingRows,
        has_margin: false,
        always_has_probabilities: false,
        takes_several_targets: true,
        fits_pairs: false,
        parameters: &[
            number("alpha", Domain::NonNegative, 1e-10).listed(),
            switch("normalize_y", true),
            OPTIMIZE,
            LENGTH_PER_COLUMN,
            RESTARTS,
            TOL,
            MAX_ITER,
            LANDMARKS,
        ],
    };

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        Ok(Problem::new(data, &Prior::default())?.fit(context)?.0)
    }
}

impl GaussianProcessRegressor {
    /// A regressor that starts from `kernel`, and learns it together with the noise.
    pub fn new(kernel: Kernel) -> Self {
        Self(Settings::new(&Self::ABOUT, kernel))
    }

    setters! {
        /// The variance of the noise that is known, to which any that is learned is added. It is in
        /// the units of the normalised target. The default is 1e-10.
        alpha(alpha: f64) => "alpha";
        /// Whether each target is given a mean of 0 and a variance of 1 for the fit. The default is
        /// true.
        normalize_y(normalize: bool) => "normalize_y";
    }

    search_setters!();

    fits_numbers!(fit_weighted: "As `fit`, with the variance of each row's noise divided by its weight.");

    /// Learns several targets, the columns of `y`, which share one kernel. `alphas` gives each row an
    /// [`alpha`](Self::alpha) of its own.
    pub fn fit_many(
        &self,
        x: impl Into<Samples>,
        y: &Matrix,
        alphas: Option<&[f64]>,
    ) -> Result<Model> {
        let prior = Prior { alphas: alphas.map(Vec::from), ..Prior::default() };
        Ok(Learner::from(self.clone())
            .fit_process(&x.into(), &Target::Values(y.clone()), &prior)?
            .0)
    }
}

/// Gaussian process classification, by Laplace's approximation. Its model has probabilities, which
/// allow for how unsure it is, and its decision values are their log-odds.
///
/// ```
/// use mercer::{GaussianProcessClassifier, Kernel, Matrix};
///
/// let x = Matrix::from_rows(&[[0.0], [1.0], [2.0], [5.0], [6.0], [7.0]])?;
/// let y = ["low", "low", "low", "high", "high", "high"];
/// let model = GaussianProcessClassifier::new(Kernel::rbf(0.5)).fit(&x, &y)?;
/// assert_eq!(model.predict(&x)?, y);
/// assert!(model.probabilities(&x)?.row(5).get(0) > 0.6);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct GaussianProcessClassifier(pub(super) Settings);

impl Learn for GaussianProcessClassifier {
    const ABOUT: About = About {
        kind: LearnerKind::GaussianProcess,
        task: Task::Classify,
        kernel: KernelSource::Given,
        basis: BasisKind::TrainingRows,
        has_margin: false,
        always_has_probabilities: true,
        takes_several_targets: false,
        fits_pairs: false,
        parameters: &[
            choice("multi_class", &["one_vs_rest", "one_vs_one"]),
            count("max_iter_predict", 1, 100),
            CLASS_WEIGHT,
            OPTIMIZE,
            LENGTH_PER_COLUMN,
            RESTARTS,
            TOL,
            MAX_ITER,
            LANDMARKS,
        ],
    };

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        Ok(Problem::new(data, &Prior::default())?.fit(context)?.0)
    }
}

impl GaussianProcessClassifier {
    /// A classifier that starts from `kernel`. With more than two classes, it learns a kernel for each
    /// class against the rest.
    pub fn new(kernel: Kernel) -> Self {
        Self(Settings::new(&Self::ABOUT, kernel))
    }

    setters! {
        /// Whether to learn each pair of classes instead.
        one_vs_one(pairs: bool) => "multi_class": if pairs { "one_vs_one" } else { "one_vs_rest" };
    }

    search_setters!();

    fits_classes!(
        class_weights: "How many times the rows of each class count.",
        fit_weighted: "As `fit`, with each row counting as many times as its weight."
    );
}
