//! Whether two variables are independent.
//!
//! With K and L for their Gram matrices and H for the matrix that centres, the statistic of
//! Gretton et al. (2008) is HSIC = trace(K H L H) / n². A permutation reorders the rows and the
//! columns of L, so every permutation reads the same kernel values.

use super::variable::Variable;
use super::{Statistics, TestResult, USUAL_PERMUTATIONS};
use super::{default_kernel, low_rank, permutation};
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{Precision, Rows};
use crate::parallel::*;
use crate::{Error, Kernel, Options, Result, Samples, memory};

/// The values of L that are held at a time. They are read in no order, so they should stay in cache.
const VALUES_IN_CACHE: usize = 1 << 16;

/// Tests whether `x` and `y` are independent; short for `IndependenceTest::new().run(x, y)`.
pub fn independence_test(x: impl Into<Samples>, y: impl Into<Samples>) -> Result<TestResult> {
    IndependenceTest::new().run(x, y)
}

/// The test of the Hilbert-Schmidt independence criterion (HSIC), which finds any kind of dependence
/// between two variables, given enough rows.
///
/// A small p-value says that they depend on each other.
///
/// ```
/// use mercer::{IndependenceTest, Matrix};
///
/// // These are not correlated at all.
/// let x: Vec<f64> = (-30..=30).map(f64::from).collect();
/// let y = Matrix::dense(61, 1, x.iter().map(|x| x * x).collect())?;
/// let found = IndependenceTest::new().permutations(99).run(Matrix::dense(61, 1, x)?, y)?;
/// assert_eq!(found.pvalue, 0.01);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct IndependenceTest {
    kernels: [Option<Kernel>; 2],
    permutations: usize,
    options: Options,
}

impl Default for IndependenceTest {
    fn default() -> Self {
        Self::new()
    }
}

impl IndependenceTest {
    /// A test with the default kernels and 999 permutations.
    pub fn new() -> Self {
        Self { kernels: [None, None], permutations: USUAL_PERMUTATIONS, options: Options::new() }
    }

    /// The kernel on each variable. `None` is the default, as for
    /// [`TwoSampleTest::kernel`](super::TwoSampleTest::kernel).
    pub fn kernels(self, x: impl Into<Option<Kernel>>, y: impl Into<Option<Kernel>>) -> Self {
        Self { kernels: [x.into(), y.into()], ..self }
    }

    /// How many times the rows are paired at random. The least p-value is 1 / (`count` + 1).
    pub fn permutations(self, count: usize) -> Self {
        Self { permutations: count, ..self }
    }

    /// The seed, memory budget, time limit and observer.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Tests `x` against `y`, whose rows are paired in order.
    pub fn run(&self, x: impl Into<Samples>, y: impl Into<Samples>) -> Result<TestResult> {
        let (x, y) = (x.into(), y.into());
        let n = x.rows();
        if y.rows() != n || n < 2 {
            return Err(Error::Data(format!(
                "the first variable has {n} rows and the second has {}; give both for each of two \
                 or more rows",
                y.rows()
            )));
        }
        super::run(self.permutations, &self.options, |context| {
            let resolved = |given: &Option<Kernel>, samples| {
                default_kernel::chosen(given.as_ref(), samples, context)?.resolve(samples, None)
            };
            let (of_x, of_y) = (resolved(&self.kernels[0], &x)?, resolved(&self.kernels[1], &y)?);
            let (k, l) = (Variable::new(&of_x, &x)?, Variable::new(&of_y, &y)?);
            let count = self.permutations + 1;
            let quick = match of_x.is_valid_on(&x) && of_y.is_valid_on(&y) {
                true => low_rank::statistics([&*k.gram, &*l.gram], (n, count), context)?,
                false => None,
            };
            let values =
                quick.map_or_else(|| from_all_values([&k, &l], (n, count), context), Ok)?;
            let statistics = Statistics::new(values, k.size * l.spread + k.spread * l.size)?;
            k.require_precision(&statistics)?;
            l.require_precision(&statistics)?;
            Ok(statistics.result(vec![of_x, of_y]))
        })
    }
}

/// One permutation, and its sum so far.
struct Pairing {
    /// The row of L that goes with each row of K, and the reverse.
    to_second: Vec<u32>,
    to_first: Vec<u32>,
    /// Σ K(i, j) L(πi, πj).
    sum: f64,
}

/// The HSIC of the first `count` permutations of `n` rows.
///
/// K is stored, and a few rows of L at a time meet it in every order. If the budget holds only a
/// band of K, the values of L are computed again for each band.
fn from_all_values(
    variables: [&Variable; 2],
    (n, count): (usize, usize),
    context: &Context,
) -> Result<Vec<f64>> {
    let what = format!("a test of {n} rows with {} permutations", count - 1);
    memory::reserve(8.0 * (n + 10) as f64 * count as f64, &what, "use fewer of either")?;
    let pairing = |number| {
        let (to_second, mut to_first) = (permutation(n, number, context), vec![0; n]);
        to_second.iter().zip(0..).for_each(|(&second, first)| to_first[second as usize] = first);
        context.check().map(|()| Pairing { to_second, to_first, sum: 0.0 })
    };
    let mut pairings: Vec<_> = (0..count).into_par_iter().map(pairing).collect::<Result<_>>()?;

    let rows = all_rows(n);
    let [k, l] = variables.map(|variable| variable.gram.columns(&rows, Precision::Double));
    let (columns, mut row_sums) = ([k?, l?], [vec![0.0; n], vec![0.0; n]]);
    let mut fill = |side: usize, rows: &[u32], values: &mut Vec<f64>| {
        values.resize(rows.len() * n, 0.0);
        columns[side].fill(Rows::Own(rows), values)?;
        let shifts = &variables[side].shifts;
        for (&row, values) in rows.iter().zip(values.chunks_mut(n)) {
            let own = shifts[row as usize];
            values.iter_mut().zip(shifts).for_each(|(value, other)| *value -= own + other);
            row_sums[side][row as usize] = values.iter().sum();
        }
        context.check()
    };
    let step = (VALUES_IN_CACHE / n).max(12);
    let band_rows = (context.memory / (n * size_of::<f64>())).max(step);
    let (mut band, mut chunk) = (Vec::new(), Vec::new());
    for in_band in rows.chunks(band_rows) {
        fill(0, in_band, &mut band)?;
        let top = in_band[0] as usize;
        for in_chunk in rows.chunks(step) {
            fill(1, in_chunk, &mut chunk)?;
            pairings.par_iter_mut().try_for_each(|pairing| {
                for (&second, values) in in_chunk.iter().zip(chunk.chunks(n)) {
                    let first = pairing.to_first[second as usize] as usize;
                    if (top..top + in_band.len()).contains(&first) {
                        let own = &band[(first - top) * n..][..=first];
                        let before = gathered_dot(&own[..first], values, &pairing.to_second);
                        pairing.sum += 2.0 * before + own[first] * values[second as usize];
                    }
                }
                crate::cancel::check()
            })?;
            let done = top as f64 + in_band.len() as f64 * f64::from(in_chunk[0]) / n as f64;
            context.progress("testing", done / n as f64, None);
        }
    }

    let ([of_k, of_l], n) = (&row_sums, n as f64);
    let totals = of_k.iter().sum::<f64>() * of_l.iter().sum::<f64>();
    let centred = |pairing: &Pairing| {
        pairing.sum - 2.0 * gathered_dot(of_k, of_l, &pairing.to_second) / n + totals / (n * n)
    };
    Ok(pairings.par_iter().map(|pairing| centred(pairing) / (n * n)).collect())
}

/// Σ `a[j]` `b[order[j]]` over the length of `a`, in four sums that do not wait for each other.
fn gathered_dot(a: &[f64], b: &[f64], order: &[u32]) -> f64 {
    let ((a, a_rest), (order, rest)) = (a.as_chunks::<4>(), order[..a.len()].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, order) in a.iter().zip(order) {
        for lane in 0..4 {
            sums[lane] += a[lane] * b[order[lane] as usize];
        }
    }
    let rest = a_rest.iter().zip(rest).map(|(a, &at)| a * b[at as usize]);
    sums.into_iter().chain(rest).sum()
}
