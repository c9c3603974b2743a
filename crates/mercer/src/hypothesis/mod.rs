//! Permutation tests on kernel values: do two samples differ, and do two variables depend on each
//! other?

mod default_kernel;
mod drift;
mod independence;
mod low_rank;
mod splits;
mod two_sample;
mod variable;

pub use drift::{ColumnDrift, Drift, DriftTest};
pub use independence::{IndependenceTest, independence_test};
pub use two_sample::{TwoSampleTest, two_sample_test};

use crate::context::Context;
use crate::data::all_rows;
use crate::random::{Random, mix};
use crate::{Error, Kernel, Options, Result};

/// With the observed order these are a thousand, so that p-values are whole thousandths.
const USUAL_PERMUTATIONS: usize = 999;
const MOST_PERMUTATIONS: usize = 10_000_000;
/// Two statistics are equal if they differ by less than this share of a typical k(x, x).
const ROUNDING: f64 = 1e-13;

/// What a kernel test found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestResult {
    /// The squared MMD of a two-sample test, or the HSIC of a test of independence.
    pub statistic: f64,
    /// The share of the permutations, and the rows as they are, with a statistic at least as large.
    /// Under the null hypothesis it is at most α with a chance of at most α.
    pub pvalue: f64,
    /// The statistic of each permutation.
    pub null_distribution: Vec<f64>,
    /// The kernel, or that of each variable, with what it took from the data as numbers.
    pub kernels: Vec<Kernel>,
}

/// A statistic of the rows as they are, and then of each permutation.
#[derive(Clone)]
struct Statistics {
    values: Vec<f64>,
    /// How far apart rounding may leave two that are equal.
    rounding: f64,
}

impl Statistics {
    /// `size` is that of the kernel values behind them.
    fn new(values: Vec<f64>, size: f64) -> Result<Self> {
        if !values.iter().chain([&size]).all(|value| value.is_finite()) {
            return Err(Error::Data("the kernel overflows; scale the columns".into()));
        }
        Ok(Self { values, rounding: ROUNDING * size })
    }

    fn pvalue(&self) -> f64 {
        let least = self.values[0] - self.rounding;
        self.values.iter().filter(|&&value| value >= least).count() as f64
            / self.values.len() as f64
    }

    fn result(&self, kernels: Vec<Kernel>) -> TestResult {
        let (statistic, null_distribution) = (self.values[0], self.values[1..].to_vec());
        TestResult { statistic, pvalue: self.pvalue(), null_distribution, kernels }
    }
}

/// Permutation `number` of so many rows. Number 0 leaves them as they are.
fn permutation(rows: usize, number: usize, context: &Context) -> Vec<u32> {
    let mut order = all_rows(rows);
    if number > 0 {
        Random::new(mix(mix(0, context.seed()), number as u64)).shuffle(&mut order);
    }
    order
}

/// Up to `most` of so many rows, drawn at random and kept in order.
fn sampled_rows(rows: usize, most: usize, random: &mut Random) -> Vec<u32> {
    let mut chosen = all_rows(rows);
    if rows > most {
        random.shuffle(&mut chosen);
        chosen.truncate(most);
        chosen.sort_unstable();
    }
    chosen
}

/// Does the `work` of a test on the threads. Half a test says nothing, so the time limit fails it.
fn run<T: Send>(
    permutations: usize,
    options: &Options,
    work: impl FnOnce(&Context) -> Result<T> + Send,
) -> Result<T> {
    if !(1..=MOST_PERMUTATIONS).contains(&permutations) {
        return Err(Error::parameter("permutations", "from 1 to 10,000,000", permutations));
    }
    let context = Context::start(options).all_or_nothing();
    context.in_time(context.run(|| work(&context)))?.ok_or_else(|| {
        let advice = "allow more time, or use fewer rows or permutations";
        Error::TimeLimit(format!("the time limit came before the test was done; {advice}"))
    })
}
