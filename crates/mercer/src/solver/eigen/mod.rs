//! The leading eigenpairs of a centred kernel matrix, which are the principal components in feature
//! space (Schölkopf, Smola and Müller, 1998).
//!
//! With S = diag(√w) for the rows' weights, and u the unit vector along √w, the problem is
//!
//! ```text
//! A v = λ v,    where A = (I − u uᵀ) S K S (I − u uᵀ).
//! ```
//!
//! The component of a row x is then Σ βᵢ k(xᵢ, x) + b, with β = S v / √λ and b such that the
//! training rows have mean 0.

mod davidson;
mod products;
mod sketch;

use mercer_linalg::{Eigen, symmetric_eigen};

use super::vectors::{add_scaled, dot};
use super::watch::{Limits, overflow};
use crate::context::Context;
use crate::error::Fault;
use crate::gram::{Gram, Rows};
use crate::threads::abandonable;
use crate::{Error, Kernel, Report, Result, memory};

/// Up to this many rows, a whole decomposition takes about as long as starting an iteration.
const ALWAYS_DECOMPOSED: usize = 200;
/// Iterating is quicker where there are at least this many rows for each vector of its blocks.
const ROWS_PER_VECTOR: usize = 8;
/// A matrix of this size is decomposed too quickly for anyone to want to stop it.
const QUICKLY_DECOMPOSED: usize = 600;
/// An eigenvalue under this share of the largest is taken for 0.
const LEAST_SHARE: f64 = 1e-12;
/// A negative eigenvalue past this share of the largest is no rounding error.
const NEGATIVE_SHARE: f64 = 1e-5;

pub(crate) struct Problem<'a> {
    gram: &'a dyn Gram,
    rows: &'a [u32],
    /// The number of samples of `gram`, of which `rows` are some.
    samples: usize,
    /// √w for each of the rows.
    roots: Vec<f64>,
    /// u, which is `roots` at length 1.
    unit: Vec<f64>,
    /// k(x, x) for each of the rows.
    diagonal: Vec<f64>,
    context: &'a Context,
}

/// The leading eigenpairs of A.
struct Pairs {
    /// Largest first.
    values: Vec<f64>,
    /// One after another.
    vectors: Vec<f64>,
    /// S K S u, from which the means come.
    image_of_unit: Vec<f64>,
    report: Report,
}

pub(crate) struct Components {
    /// Largest first. A component whose eigenvalue is 0 is 0 on every row.
    pub(crate) eigenvalues: Vec<f64>,
    /// The sum of all the eigenvalues of A.
    pub(crate) trace: f64,
    /// β for one component after another.
    pub(crate) coefficients: Vec<f64>,
    pub(crate) intercepts: Vec<f64>,
    pub(crate) report: Report,
}

impl<'a> Problem<'a> {
    /// The problem over `rows`, whose entries in `weights` are above 0.
    pub(crate) fn new(
        gram: &'a dyn Gram,
        (rows, weights): (&'a [u32], &[f64]),
        context: &'a Context,
    ) -> Result<Self> {
        let roots: Vec<f64> = rows.iter().map(|&row| weights[row as usize].sqrt()).collect();
        let length = dot(&roots, &roots).sqrt();
        let unit = roots.iter().map(|root| root / length).collect();
        let diagonal = gram.diagonal(Rows::Own(rows))?;
        Ok(Self { gram, rows, samples: weights.len(), roots, unit, diagonal, context })
    }

    /// Whether so many components are found sooner by [`Problem::iterate`] than by
    /// [`Problem::decompose`].
    pub(crate) fn suits_iteration(&self, count: usize) -> bool {
        let size = self.size();
        size > ALWAYS_DECOMPOSED && ROWS_PER_VECTOR * davidson::block_width(count) <= size
    }

    /// The first `count` components, from products with the matrix, which is not stored.
    pub(crate) fn iterate(&self, count: usize, limits: Limits) -> Result<Components> {
        self.components(davidson::solve(self, count, limits)?)
    }

    /// The first `count` components, from the whole matrix of `kernel`, which is that of the Gram.
    pub(crate) fn decompose(&self, kernel: &Kernel, count: usize) -> Result<Components> {
        let n = self.size();
        let what = format!("finding {count} components of {n} rows from their whole kernel matrix");
        memory::reserve(
            48.0 * (n as f64).powi(2),
            &what,
            "ask for a few, or use Nyström features",
        )?;
        let mut matrix = symmetric_matrix(kernel, self.gram, self.rows, self.context)?;
        let total = dot(&self.roots, &self.roots);
        let weights: Vec<f64> = self.roots.iter().map(|root| root * root).collect();
        let means: Vec<f64> = matrix.chunks(n).map(|row| dot(row, &weights) / total).collect();
        let mean = dot(&means, &weights) / total;
        for (i, row) in matrix.chunks_mut(n).enumerate() {
            for j in i..n {
                row[j] = self.roots[i] * self.roots[j] * (row[j] - means[i] - means[j] + mean);
            }
        }
        let Eigen { values, vectors } = decompose(matrix, n, self.context)?;
        self.components(Pairs {
            values: values.into_iter().rev().take(count).collect(),
            vectors: vectors.chunks(n).rev().take(count).flatten().copied().collect(),
            image_of_unit: means
                .iter()
                .zip(&self.roots)
                .map(|(m, s)| m * s * total.sqrt())
                .collect(),
            report: Report { iterations: Some(0), ..Report::default() },
        })
    }

    fn size(&self) -> usize {
        self.rows.len()
    }

    /// About how far rounding moves an eigenvalue. It follows the size of K before centring.
    fn rounding(&self, largest_eigenvalue: f64) -> f64 {
        let trace = self.diagonal.iter().zip(&self.roots).map(|(k, root)| k.abs() * root * root);
        16.0 * f64::EPSILON * trace.sum::<f64>().max(largest_eigenvalue)
    }

    /// Takes from each of `vectors` its part along u.
    fn centre(&self, vectors: &mut [f64]) {
        for vector in vectors.chunks_mut(self.size()) {
            add_scaled(vector, -dot(vector, &self.unit), &self.unit);
        }
    }

    fn components(&self, pairs: Pairs) -> Result<Components> {
        let Pairs { values: mut eigenvalues, mut vectors, image_of_unit, report } = pairs;
        let (largest, rounding) = (eigenvalues[0], self.rounding(eigenvalues[0]));
        let is_negative = |value: &f64| *value < -(NEGATIVE_SHARE * largest).max(rounding);
        if let Some(at) = eigenvalues.iter().position(is_negative) {
            return Err(Error::Kernel(format!(
                "component {} {}, since its eigenvalue is {:.3e}, so the kernel is not valid on \
                 these rows; ask for fewer components, or use a kernel such as rbf()",
                at + 1,
                Fault::NegativeEigenvalue.words(),
                eigenvalues[at]
            )));
        }
        // Rounding mixes u, whose eigenvalue is 0, into the vectors of small ones.
        self.centre(&mut vectors);
        let (length, mut intercepts) = (dot(&self.roots, &self.roots).sqrt(), Vec::new());
        for (value, vector) in eigenvalues.iter_mut().zip(vectors.chunks_mut(self.size())) {
            let is_zero = *value <= (LEAST_SHARE * largest).max(rounding);
            let scale = if is_zero { 0.0 } else { self.sign_of(vector) / value.sqrt() };
            *value = if is_zero { 0.0 } else { *value };
            intercepts.push(-scale * dot(vector, &image_of_unit) / length);
            vector.iter_mut().zip(&self.roots).for_each(|(entry, root)| *entry *= scale * root);
        }
        let squares = self.diagonal.iter().zip(&self.roots).map(|(k, root)| k * root * root);
        let trace = squares.sum::<f64>() - dot(&self.unit, &image_of_unit);
        if !trace.is_finite() {
            return Err(overflow());
        }
        Ok(Components { eigenvalues, trace, coefficients: vectors, intercepts, report })
    }

    /// The sign that puts the farthest row on the positive side, as scikit-learn does.
    fn sign_of(&self, vector: &[f64]) -> f64 {
        let coordinates = vector.iter().zip(&self.roots).map(|(entry, root)| entry / root);
        coordinates
            .fold(0.0, |far: f64, next| if next.abs() > far.abs() { next } else { far })
            .signum()
    }
}

/// The matrix among `rows` of `gram`, which is `kernel`'s, averaged with its transpose.
pub(crate) fn symmetric_matrix(
    kernel: &Kernel,
    gram: &dyn Gram,
    rows: &[u32],
    context: &Context,
) -> Result<Vec<f64>> {
    let (n, mut matrix) = (rows.len(), kernel.square(gram, rows, context)?);
    for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let mean = f64::midpoint(matrix[i * n + j], matrix[j * n + i]);
        (matrix[i * n + j], matrix[j * n + i]) = (mean, mean);
    }
    Ok(matrix)
}

/// Every eigenpair of an `n` × `n` matrix, of which the upper triangle is read.
pub(crate) fn decompose(matrix: Vec<f64>, n: usize, context: &Context) -> Result<Eigen> {
    let found = match n <= QUICKLY_DECOMPOSED {
        true => symmetric_eigen(&matrix, n),
        false => abandonable(move || symmetric_eigen(&matrix, n), || context.check())?,
    };
    found.ok_or_else(|| Error::Data("the kernel overflows; scale the columns".into()))
}
