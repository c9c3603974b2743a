//! Explicit feature maps: the Φ with k(x, z) = ⟨Φ(x), Φ(z)⟩, which the kernel trick never builds.

mod dimension;
mod fourier;
mod leaf;
mod names;
mod ngrams;
mod plan;
mod tuples;
mod values;

pub use dimension::Dimension;
pub(super) use leaf::Features;
pub(crate) use names::monomial_name;
use plan::Plan;
pub(crate) use tuples::{arrangements, binomial, for_each_tuple};

use crate::memory::{reserve, size_in_words};
use crate::{Error, Kernel, Matrix, Result, Samples, cancel};

/// A kernel's feature map Φ, and the choices in building it.
///
/// ```
/// use mercer::{Kernel, Matrix};
///
/// let x = Matrix::from_rows(&[[1.0, 2.0]])?;
/// let phi = Kernel::polynomial(2, 1.0, 0.0).feature_map();
/// assert_eq!(phi.names(&x)?, ["x1^2", "x1*x2", "x2^2"]);
/// assert_eq!(phi.ordered(true).apply(&x)?.to_vec(), [1.0, 2.0, 2.0, 4.0]);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct FeatureMap {
    kernel: Kernel,
    ordered: bool,
    approximation: Approximation,
}

/// What stands in for infinitely many features.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Approximation {
    None,
    Truncated { degree: u32 },
    Random { count: usize, seed: u64 },
}

impl Kernel {
    /// This kernel's exact feature map, to be used or to be changed into an approximate one.
    pub fn feature_map(&self) -> FeatureMap {
        FeatureMap { kernel: self.clone(), ordered: false, approximation: Approximation::None }
    }

    /// Φ(x) for each row; short for `feature_map().apply(x)`.
    pub fn features(&self, x: impl Into<Samples>) -> Result<Matrix> {
        self.feature_map().apply(x)
    }

    /// The number of features of rows with this many columns.
    pub fn dimension(&self, columns: usize) -> Result<Dimension> {
        self.feature_map().dimension(columns)
    }
}

impl FeatureMap {
    /// Gives each ordered tuple of columns a feature, so that x₁x₂ and x₂x₁ stand in for √2·x₁x₂.
    pub fn ordered(self, ordered: bool) -> Self {
        Self { ordered, ..self }
    }

    /// Cuts the infinite series of an RBF kernel or an `exp` off after the terms of `degree`.
    pub fn truncated(self, degree: u32) -> Self {
        Self { approximation: Approximation::Truncated { degree }, ..self }
    }

    /// Gives each kernel of x − z, such as RBF, `count` random Fourier features (Rahimi and
    /// Recht, 2007), whose products are right on average, with an error near 1/√`count`.
    pub fn random(self, count: usize, seed: u64) -> Self {
        Self { approximation: Approximation::Random { count, seed }, ..self }
    }

    /// The number of features of rows with this many columns, which is exact however large.
    pub fn dimension(&self, columns: usize) -> Result<Dimension> {
        self.kernel.check_parameters()?;
        Plan::new(&self.kernel, &Matrix::dense(0, columns, Vec::new())?.into(), self)?.dimension()
    }

    /// Φ(x) for each row. A γ that depends on the data comes from `x`, as do the n-grams of a
    /// spectrum kernel. A map that memory cannot hold is refused.
    pub fn apply(&self, x: impl Into<Samples>) -> Result<Matrix> {
        let x = x.into();
        let plan = Plan::new(&self.kernel.resolve(&x, None)?, &x, self)?;
        // Each row is held twice while it is built or handed on.
        let count = self.count(&plan, &x, 16.0 * x.rows() as f64)?;
        let overflow = |_| Error::Data("the features overflow; scale the columns".into());
        let values = plan.values(&x);
        cancel::check()?;
        Matrix::shared(x.rows(), count, values.into(), true).map_err(overflow)
    }

    /// The name of each feature, without its weight, for rows like `x`. Columns that have no names
    /// are called x1, x2 and so on.
    pub fn names(&self, x: impl Into<Samples>) -> Result<Vec<String>> {
        self.names_given(&x.into(), None)
    }

    /// As [`FeatureMap::names`], with the name of each column of the numbers.
    #[doc(hidden)]
    pub fn names_given(&self, x: &Samples, columns: Option<Vec<String>>) -> Result<Vec<String>> {
        self.kernel.check_parameters()?;
        let plan = Plan::new(&self.kernel, x, self)?;
        self.count(&plan, x, 128.0)?;
        let width = x.numbers().columns();
        reserve(64.0 * width as f64, "naming the columns", "use fewer columns")?;
        let columns = columns.filter(|names| names.len() == width);
        Ok(plan.names(&columns.unwrap_or_else(|| x.number_names())))
    }

    /// The number of features, if they can be built at a cost of `bytes` each.
    fn count(&self, plan: &Plan, x: &Samples, bytes: f64) -> Result<usize> {
        plan.require_buildable()?;
        let (dimension, columns) = (plan.dimension()?, x.numbers().columns());
        let row = size_in_words(8.0 * dimension.as_f64());
        let what = format!("the map of {dimension:#} features, {row} a row,");
        let remedy = match columns {
            0 => "use the kernel, which does not build them".into(),
            _ => format!("use the kernel, which takes about {columns} multiplications a pair"),
        };
        reserve(bytes * dimension.as_f64(), &what, &remedy)?;
        let count = dimension.as_u64().and_then(|count| u32::try_from(count).ok());
        let too_wide = || Error::TooLarge(format!("{what} is too wide for a matrix; {remedy}"));
        Ok(count.ok_or_else(too_wide)? as usize)
    }
}
