//! Mercer's condition: k is ⟨Φ(x), Φ(z)⟩ for some Φ just when all its Gram matrices are symmetric
//! and have no negative eigenvalue.

use std::fmt;
use std::sync::Arc;

use mercer_linalg::{symmetric_eigen, symmetric_eigenvalues};

use super::{ShortStrings, build};
use crate::context::Context;
use crate::data::all_rows;
use crate::kernel::Node;
use crate::random::Random;
use crate::threads::abandonable;
use crate::{Error, Kernel, Options, Result, Samples, memory};

/// How many rows a check looks at, and what share of the largest value it puts down to rounding.
#[derive(Clone, Copy)]
struct Effort {
    rows: usize,
    rounding: f64,
}

const THOROUGH: Effort = Effort { rows: 3000, rounding: 1e-10 };
/// The eigenvalue of a kernel that is proven valid only confirms it.
const CONFIRMING: Effort = Effort { rows: 1000, ..THOROUGH };
/// About a millisecond, and lenient enough for a matrix that was computed in single precision.
const BEFORE_TRAINING: Effort = Effort { rows: 128, rounding: 1e-6 };

/// What [`Kernel::check`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Validity {
    /// The algebra proves the kernel valid, or these rows do not show it to be invalid.
    pub valid: bool,
    /// The algebra proves the kernel valid on all rows.
    pub by_construction: bool,
    /// k(x, z) = k(z, x) on these rows, to within rounding.
    pub symmetric: bool,
    /// The smallest eigenvalue of (K + Kᵀ)/2, where K is the Gram matrix of the rows checked.
    pub smallest_eigenvalue: f64,
    /// If that is negative beyond rounding, a unit vector c, with an entry for each row given, for
    /// which cᵀKc equals it.
    pub witness: Option<Vec<f64>>,
    /// How many rows were checked: all, or a seeded sample of 3,000 (1,000 if `by_construction`).
    pub rows_checked: usize,
}

impl Kernel {
    /// Tests Mercer's condition on the rows `x`.
    ///
    /// Data can prove a kernel invalid, and can never prove it valid.
    pub fn check(&self, x: impl Into<Samples>) -> Result<Validity> {
        self.check_with(&x.into(), &Options::new())
    }

    /// As [`Kernel::check`], with the seed and the observer in `options`.
    #[doc(hidden)]
    pub fn check_with(&self, x: &Samples, options: &Options) -> Result<Validity> {
        if x.rows() == 0 {
            return Err(Error::Data("there are no rows to check the kernel on".into()));
        }
        let effort = if self.is_valid_on(x) { CONFIRMING } else { THOROUGH };
        let context = Context::start(options);
        context.run(|| self.resolve(x, None)?.examine(x, all_rows(x.rows()), effort, &context))
    }

    /// What the user should know before this resolved kernel is trained on `samples`. A fit
    /// whose time runs out meanwhile does without.
    pub(crate) fn notices(
        &self,
        samples: &Samples,
        weights: &[f64],
        context: &Context,
    ) -> Result<Vec<String>> {
        Ok(context.in_time(self.find_notices(samples, weights, context))?.unwrap_or_default())
    }

    fn find_notices(
        &self,
        samples: &Samples,
        weights: &[f64],
        context: &Context,
    ) -> Result<Vec<String>> {
        let mut notices = Vec::from_iter(self.unread_numbers(samples).map(|(kind, column)| {
            format!(
                "the kernel compares only the {}, and passes over numbers such as {column}; to \
                 use them too, add a kernel such as rbf() to it",
                kind.name
            )
        }));
        let mut short = ShortStrings::default();
        short.include(self, samples)?;
        context.check()?;
        notices.extend(short.notices());
        if !self.is_valid_on(samples) {
            let rows = (0..).zip(weights).filter(|row| *row.1 > 0.0).map(|row| row.0).collect();
            let found = self.examine(samples, rows, BEFORE_TRAINING, context)?;
            notices.extend((!found.valid).then(|| {
                format!(
                    "the kernel {self} is {found}. The problem may have no single optimum, and \
                     the duality gap bounds nothing; a kernel such as rbf() is always valid"
                )
            }));
        }
        Ok(notices)
    }

    fn examine(
        &self,
        samples: &Samples,
        mut rows: Vec<u32>,
        effort: Effort,
        context: &Context,
    ) -> Result<Validity> {
        if rows.len() > effort.rows {
            Random::new(context.seed()).shuffle(&mut rows);
            rows.truncate(effort.rows);
            rows.sort_unstable();
        }
        let n = rows.len();
        // The eigenvectors take about five more matrices of this size.
        memory::reserve(48.0 * (n * n) as f64, "checking the kernel", "pass fewer rows")?;
        let mut k = match self.0 {
            Node::Precomputed => self.square(&*build(self, samples)?, &rows, context),
            _ => self.square(&*build(self, &samples.select(&rows))?, &all_rows(n), context),
        }?;
        let symmetric = symmetrise(&mut k, n) <= effort.rounding * largest(&k);
        let k = Arc::new(k);
        let eigenvalues = decompose(symmetric_eigenvalues, &k, n, context)?;
        let by_construction = self.is_valid_on(samples);
        let mut witness = None;
        if !by_construction && eigenvalues[0] < -effort.rounding * largest(&eigenvalues) {
            let c = witness.insert(vec![0.0; samples.rows()]);
            for (&row, entry) in
                rows.iter().zip(decompose(symmetric_eigen, &k, n, context)?.vectors)
            {
                c[row as usize] = entry;
            }
        }
        Ok(Validity {
            valid: symmetric && witness.is_none(),
            by_construction,
            symmetric,
            smallest_eigenvalue: eigenvalues[0],
            witness,
            rows_checked: n,
        })
    }
}

/// What `method` makes of the `n` × `n` matrix `k`. It cannot be interrupted, so a cancelled check
/// stops waiting for it.
fn decompose<T: Send + 'static>(
    method: fn(&[f64], usize) -> Option<T>,
    k: &Arc<Vec<f64>>,
    n: usize,
    context: &Context,
) -> Result<T> {
    let k = Arc::clone(k);
    let work = move || method(&k, n);
    let found =
        if n <= BEFORE_TRAINING.rows { work() } else { abandonable(work, || context.check())? };
    found.ok_or_else(|| Error::Data("the Gram matrix has no eigenvalues; scale the rows".into()))
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| value.abs().max(most))
}

/// Replaces K with (K + Kᵀ)/2, and gives the largest difference between K and Kᵀ.
fn symmetrise(k: &mut [f64], n: usize) -> f64 {
    let mut most = 0.0;
    for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let (below, above) = (k[i * n + j], k[j * n + i]);
        most = (below - above).abs().max(most);
        (k[i * n + j], k[j * n + i]) = (below.midpoint(above), below.midpoint(above));
    }
    most
}

/// The verdict and its reason, such as "valid by construction".
impl fmt::Display for Validity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, smallest) = (self.rows_checked, self.smallest_eigenvalue);
        if self.by_construction {
            write!(f, "valid by construction")
        } else if self.valid {
            write!(f, "valid on the {rows} rows checked, which does not prove it valid on others")
        } else if self.symmetric {
            write!(
                f,
                "not valid (not positive semi-definite): its Gram matrix on {rows} rows has the \
                 negative eigenvalue {smallest:.3e}"
            )
        } else {
            write!(f, "not valid: its Gram matrix on {rows} rows is not symmetric")
        }
    }
}
