//! What a fitted Gaussian process needs, besides its kernel and its rows, to give variances.
//!
//! With L the Cholesky factor of the kernel's matrix among those rows plus a noise for each, and
//! φ(x) = L⁻¹k(x), the posterior covariance is k(x, z) − φ(x)ᵀφ(z). On landmarks, where the weights
//! of φ are not known exactly but have the precision P, it is that plus φ(x)ᵀP⁻¹φ(z).

use std::fmt;
use std::sync::{Arc, OnceLock};

use mercer_linalg::{BLOCK, Cholesky, View, add_product};

use super::{add_to_diagonal, factorise, not_positive_definite};
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{self, Columns, Gram, Precision, Rows};
use crate::parallel::*;
use crate::solver::vectors::dot;
use crate::threads::get_or_build;
use crate::{Error, Kernel, Options, Result, Samples, cancel, memory};

/// The shares of its diagonal that are added in turn to a matrix that was positive definite in
/// training, since it may now round otherwise.
const JITTERS: [f64; 5] = [0.0, 1e-15, 1e-13, 1e-11, 1e-9];

/// The uncertainty of one Gaussian process, whose functions share a kernel and rows.
#[derive(Clone)]
pub struct Process {
    /// What each function was divided by for the fit. The variances below are in those units.
    pub scales: Vec<f64>,
    /// What is added to the diagonal of the kernel's matrix, for each row.
    pub row_noise: Vec<f64>,
    /// The upper triangle of P within its square, if the rows are landmarks.
    pub precision: Option<Arc<[f64]>>,
    /// The variance of the noise that was learned, or that was part of the kernel.
    pub noise: f64,
    /// The variance of the noise that was given besides.
    pub alpha: f64,
    /// The log marginal likelihood of the rows that the kernel was learned on.
    pub log_likelihood: f64,
    /// Made when they are first needed, and shared by clones. The fit's own factor is not kept, as
    /// it rounds otherwise than one made from a file would.
    factor: Arc<OnceLock<Cholesky>>,
    packed: Arc<OnceLock<Packed>>,
}

struct Packed {
    kernel: Kernel,
    gram: Arc<dyn Gram>,
    columns: Box<dyn Columns>,
    precision: Option<Cholesky>,
}

/// A [`Process`] that is ready for new rows.
pub(crate) struct Features<'a> {
    pub(crate) factor: &'a Cholesky,
    packed: &'a Packed,
}

impl Process {
    /// The process of one function that was not scaled.
    pub(crate) fn new(row_noise: Vec<f64>, noise: f64, log_likelihood: f64) -> Self {
        let (scales, factor, packed) = (vec![1.0], Arc::default(), Arc::default());
        Self {
            scales,
            row_noise,
            precision: None,
            noise,
            alpha: 0.0,
            log_likelihood,
            factor,
            packed,
        }
    }

    pub(super) fn with_precision(self, precision: Vec<f64>) -> Self {
        Self { precision: Some(precision.into()), packed: Arc::default(), ..self }
    }

    /// Whether its numbers can be variances, and suit so many rows.
    pub(crate) fn is_sound(&self, rows: usize) -> bool {
        let mut variances = self.row_noise.iter().chain([&self.noise, &self.alpha]);
        let is_square = |p: &Arc<[f64]>| Some(p.len()) == rows.checked_mul(rows);
        variances.all(|variance| variance.is_finite() && *variance >= 0.0)
            && (rows > 0 && self.row_noise.len() == rows)
            && (!self.scales.is_empty() && self.scales.iter().all(|scale| scale.is_normal()))
            && self.precision.as_ref().is_none_or(is_square)
    }

    /// `source` gives the kernel and the rows, which have to be the same at every call.
    pub(crate) fn features(&self, source: impl Fn() -> (Kernel, Samples)) -> Result<Features<'_>> {
        let (n, start) = (self.row_noise.len(), || Context::start(&Options::new()));
        let factor = get_or_build(&self.factor, || {
            let (what, (kernel, basis)) = (format!("the variance given {n} rows"), source());
            memory::reserve(8.0 * (n as f64).powi(2), &what, "train the model with landmarks")?;
            for jitter in JITTERS {
                let mut matrix = kernel.matrix(&basis, &start())?;
                matrix.iter_mut().step_by(n + 1).for_each(|entry| *entry *= 1.0 + jitter);
                add_to_diagonal(&mut matrix, &self.row_noise);
                if let Some(factor) = factorise(matrix, n, &start())? {
                    return Ok(factor);
                }
            }
            Err(not_positive_definite())
        })?;
        let packed = get_or_build(&self.packed, || {
            let (kernel, basis) = source();
            let gram = gram::build(&kernel, &basis)?;
            let factorised = |p: &Arc<[f64]>| {
                factorise(p.to_vec(), n, &start())?.ok_or_else(not_positive_definite)
            };
            let precision = self.precision.as_ref().map(factorised).transpose()?;
            Ok(Packed {
                columns: gram.columns(&all_rows(n), Precision::Double)?,
                kernel,
                gram,
                precision,
            })
        })?;
        Ok(Features { factor, packed })
    }
}

impl Features<'_> {
    /// φ(x), for one row after another.
    pub(super) fn of(&self, x: &Samples, rows: &[u32]) -> Result<Vec<f64>> {
        let n = self.factor.size();
        let mut features = vec![0.0; rows.len() * n];
        let tasks = rows.par_chunks(BLOCK).zip(features.par_chunks_mut(BLOCK * n)).with_max_len(1);
        tasks.try_for_each(|(rows, out)| {
            self.packed.columns.fill(Rows::New(x, rows), out)?;
            self.factor
                .substitute_forward(out, &mut |_| cancel::requested())
                .ok_or(Error::Cancelled)
        })?;
        Ok(features)
    }

    /// k(x, x)
    pub(crate) fn prior_variances(&self, x: &Samples, rows: &[u32]) -> Result<Vec<f64>> {
        self.packed.gram.diagonal(Rows::New(x, rows))
    }

    /// By how much the training rows lower the variance of each of `rows`.
    pub(crate) fn explained_variances(&self, x: &Samples, rows: &[u32]) -> Result<Vec<f64>> {
        let n = self.factor.size();
        let of_some = |rows: &[u32]| {
            let mut features = self.of(x, rows)?;
            let mut explained = Vec::from_iter(features.chunks(n).map(|phi| dot(phi, phi)));
            if let Some(precision) = &self.packed.precision {
                precision.solve_lower(&mut features);
                explained.iter_mut().zip(features.chunks(n)).for_each(|(sum, v)| *sum -= dot(v, v));
            }
            Ok(explained)
        };
        let parts: Vec<_> =
            rows.par_chunks(BLOCK).with_max_len(1).map(of_some).collect::<Result<_>>()?;
        Ok(parts.concat())
    }

    /// φ for each unit vector in the place of k(x) and, on landmarks, the same over the factor of P.
    pub(crate) fn of_unit_vectors(&self) -> Vec<Vec<f64>> {
        let n = self.factor.size();
        let mut vectors = vec![0.0; n * n];
        add_to_diagonal(&mut vectors, &vec![1.0; n]);
        let solved = |factor: &Cholesky| {
            factor.solve_lower(&mut vectors);
            vectors.clone()
        };
        std::iter::once(self.factor).chain(&self.packed.precision).map(solved).collect()
    }

    /// The posterior covariance among the rows of `x`.
    pub(crate) fn covariance(&self, x: &Samples) -> Result<Vec<f64>> {
        let (count, n) = (x.rows(), self.factor.size());
        let bytes = 8.0 * count as f64 * (count + n) as f64;
        memory::reserve(
            bytes,
            &format!("the covariance of {count} rows"),
            "ask for their variances",
        )?;
        let mut covariance = self.packed.kernel.matrix(x, &Context::start(&Options::new()))?;
        let mut add = |sign: f64, vectors: &[f64]| {
            let vectors = View::new(vectors, count, n);
            add_product(&mut covariance, sign, vectors, vectors.transposed());
        };
        let mut features = self.of(x, &all_rows(count))?;
        add(-1.0, &features);
        if let Some(precision) = &self.packed.precision {
            precision.solve_lower(&mut features);
            add(1.0, &features);
        }
        mercer_linalg::mirror_upper(&mut covariance, count);
        Ok(covariance)
    }
}

impl fmt::Debug for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Process");
        fields
            .field("rows", &self.row_noise.len())
            .field("noise", &self.noise)
            .finish_non_exhaustive()
    }
}
