//! Whether two sets of rows come from one distribution.

use super::splits::Splits;
use super::{TestResult, USUAL_PERMUTATIONS, default_kernel, sampled_rows};
use crate::context::Context;
use crate::gram::require_alike;
use crate::random::Random;
use crate::{Error, Kernel, Matrix, Options, Result, Samples};

/// Tests whether `x` and `z` come from one distribution; short for `TwoSampleTest::new().run(x, z)`.
pub fn two_sample_test(x: impl Into<Samples>, z: impl Into<Samples>) -> Result<TestResult> {
    TwoSampleTest::new().run(x, z)
}

/// The test of the maximum mean discrepancy (MMD): the distance between two samples' means in
/// feature space.
///
/// A small p-value says that the samples differ by more than chance would make them. The time grows
/// with rows² × permutations, and no Gram matrix is stored.
///
/// ```
/// use mercer::{Matrix, TwoSampleTest};
///
/// let around = |centre: f64| Matrix::dense(20, 1, (0..20).map(|i| centre + f64::from(i)).collect());
/// let found = TwoSampleTest::new().permutations(99).run(around(0.0)?, around(30.0)?)?;
/// assert_eq!(found.pvalue, 0.01);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TwoSampleTest {
    pub(super) kernel: Option<Kernel>,
    pub(super) permutations: usize,
    max_rows: usize,
    pub(super) options: Options,
}

impl Default for TwoSampleTest {
    fn default() -> Self {
        Self::new()
    }
}

impl TwoSampleTest {
    /// A test of all the rows, with the default kernel and 999 permutations.
    pub fn new() -> Self {
        let options = Options::new();
        Self { kernel: None, permutations: USUAL_PERMUTATIONS, max_rows: usize::MAX, options }
    }

    /// The kernel. The default is RBF on the numbers, with σ the median distance between two rows
    /// that differ, plus the usual kernel for each column of another kind.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel: Some(kernel), ..self }
    }

    /// How many times the rows are split at random. The least p-value is 1 / (`count` + 1).
    pub fn permutations(self, count: usize) -> Self {
        Self { permutations: count, ..self }
    }

    /// Tests a random `count` of the rows of a sample that has more.
    pub fn max_rows(self, count: usize) -> Self {
        Self { max_rows: count, ..self }
    }

    /// The seed, time limit and observer.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Tests `x` against `z`, which has the same columns.
    pub fn run(&self, x: impl Into<Samples>, z: impl Into<Samples>) -> Result<TestResult> {
        let (x, z) = (x.into(), z.into());
        require_alike(&x, &z)?;
        super::run(self.permutations, &self.options, |context| {
            let samples = [("the first sample", x.rows()), ("the second sample", z.rows())];
            let [first, second] = self.choose_rows(samples, context)?;
            let pooled = pooled(&x.select(&first), &z.select(&second))?;
            let kernel = default_kernel::chosen(self.kernel.as_ref(), &pooled, context)?;
            let kernel = kernel.resolve(&pooled, None)?;
            let splits = Splits::new([first.len(), second.len()], self.permutations, context)?;
            let statistics = splits.test_rows(&kernel, &pooled, context)?;
            Ok(statistics.result(vec![kernel]))
        })
    }

    /// Checks the settings, and gives the rows to test of two samples, each a name and a size.
    pub(super) fn choose_rows(
        &self,
        samples: [(&str, usize); 2],
        context: &Context,
    ) -> Result<[Vec<u32>; 2]> {
        if self.kernel == Some(Kernel::precomputed()) {
            let advice = "a two-sample test needs the rows themselves; give it their kernel";
            return Err(Error::Kernel(format!("{advice}, and not a precomputed one")));
        }
        if self.max_rows < 2 {
            return Err(Error::parameter("max_rows", "2 or more", self.max_rows));
        }
        if let Some((name, rows)) = samples.into_iter().find(|sample| sample.1 < 2) {
            let rows = if rows == 0 { "no rows" } else { "only one row" };
            return Err(Error::Data(format!("{name} has {rows}; a test needs two or more")));
        }
        let mut random = Random::new(context.seed());
        Ok(samples.map(|(_, rows)| sampled_rows(rows, self.max_rows, &mut random)))
    }
}

/// The rows of `x` and then those of `z`.
fn pooled(x: &Samples, z: &Samples) -> Result<Samples> {
    let (both, width) = ([x.numbers(), z.numbers()], x.numbers().columns());
    let numbers = if both.iter().any(|numbers| numbers.is_sparse()) {
        let rows = both.map(|all| (0..all.rows()).map(|row| all.row(row).non_zeros()));
        Matrix::from_entries(width, rows.into_iter().flatten())
    } else {
        Matrix::from_finite(x.rows() + z.rows(), width, both.map(Matrix::to_vec).concat())
    };
    let blocks = x.blocks().iter().zip(z.blocks()).map(|(own, other)| own.followed_by(&**other));
    x.with_values(numbers, blocks.collect())
}
