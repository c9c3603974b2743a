//! The matrix A = S K S + αI: whole, factorised, or as products with it.

use std::sync::atomic::{AtomicU64, Ordering};

use mercer_linalg::{Cholesky, CholeskyF32, Eigen, View, product, symmetric_eigen};

use super::{ALWAYS_FACTORISED, QUICKLY_FACTORISED};
use crate::Result;
use crate::context::Context;
use crate::gram::{Columns, Gram, Precision, Rows, for_each_block};
use crate::parallel::*;
use crate::solver::vectors::dot;
use crate::solver::watch::overflow;
use crate::threads::abandonable;

/// The side of the tiles in which the matrix is computed.
const TILE: usize = 512;

/// Which entries of A are computed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Upper,
    Whole,
}

pub(crate) struct System<'a> {
    pub(super) gram: &'a dyn Gram,
    /// Whether the kernel is known to be valid, so that A is symmetric and not indefinite.
    pub(super) is_valid: bool,
    pub(super) rows: &'a [u32],
    /// √w for each of the rows.
    pub(super) roots: Vec<f64>,
    pub(super) alpha: f64,
    /// The trace of S K S, which bounds its eigenvalues.
    pub(super) trace: f64,
    pub(super) context: &'a Context,
    evaluations: AtomicU64,
}

impl<'a> System<'a> {
    /// The system over `rows`, whose entries in `weights` are above 0.
    pub(crate) fn new(
        (gram, is_valid): (&'a dyn Gram, bool),
        (rows, weights): (&'a [u32], &[f64]),
        alpha: f64,
        context: &'a Context,
    ) -> Result<Self> {
        let roots: Vec<f64> = rows.iter().map(|&row| weights[row as usize].sqrt()).collect();
        let diagonal = gram.diagonal(Rows::Own(rows))?;
        let trace: f64 = diagonal.iter().zip(&roots).map(|(k, root)| k.abs() * root * root).sum();
        if !trace.is_finite() {
            return Err(overflow());
        }
        Ok(Self {
            gram,
            is_valid,
            rows,
            roots,
            alpha,
            trace,
            context,
            evaluations: AtomicU64::new(0),
        })
    }

    pub(super) fn size(&self) -> usize {
        self.rows.len()
    }

    /// Whether the budget holds `bytes_each` for every entry of A.
    pub(super) fn fits(&self, bytes_each: usize) -> bool {
        let n = self.size();
        n <= ALWAYS_FACTORISED || bytes_each.saturating_mul(n * n) <= self.context.memory
    }

    /// Whether an eigendecomposition is affordable.
    pub(super) fn can_decompose(&self) -> bool {
        self.size() <= 2 * QUICKLY_FACTORISED && self.fits(48)
    }

    /// Whether a factorisation takes so long that it gives way to the time limit.
    pub(super) fn is_timed(&self) -> bool {
        self.size() > QUICKLY_FACTORISED
    }

    /// Below this, the rounding in K outweighs α.
    pub(super) fn least_alpha(&self) -> f64 {
        (1e-13 * self.trace).max(1e-150)
    }

    pub(super) fn evaluations(&self) -> u64 {
        self.evaluations.load(Ordering::Relaxed)
    }

    pub(super) fn count(&self, evaluations: usize) {
        self.evaluations.fetch_add(evaluations as u64, Ordering::Relaxed);
    }

    /// `None` if A is not clearly positive definite, or if `timed` and the time has run out.
    pub(super) fn factorise(&self, timed: bool) -> Result<Option<Cholesky>> {
        let (n, timed) = (self.size(), timed && self.is_timed());
        let Some(matrix) = self.upper_triangle(Precision::Double, timed, |value| value)? else {
            return Ok(None);
        };
        let diagonal: Vec<f64> = matrix.iter().step_by(n + 1).copied().collect();
        let factor = Cholesky::new(matrix, n, &mut self.poll(timed)).ok();
        self.context.check()?;
        // A pivot that is no larger than its own rounding error stands for a 0.
        let sound = |(pivot, entry): (f64, &f64)| pivot * pivot > 4e-16 * n as f64 * entry;
        Ok(factor.filter(|factor| factor.diagonal().zip(&diagonal).all(sound)))
    }

    /// The factor of a multiple of A in single precision, where that can be near the true one.
    pub(super) fn factorise_roughly(&self) -> Result<Option<CholeskyF32>> {
        if self.trace > 2e7 * self.alpha {
            return Ok(None);
        }
        let scale = self.rough_scale();
        let narrow = |value: f64| Self::narrowed(value * scale);
        let Some(matrix) = self.upper_triangle(Precision::Single, true, narrow)? else {
            return Ok(None);
        };
        let factor = CholeskyF32::new(matrix, self.size(), &mut self.poll(true)).ok();
        self.context.check()?;
        Ok(factor)
    }

    /// The multiple of A that is factorised in reduced precision, whose diagonal is about 1.
    pub(super) fn rough_scale(&self) -> f64 {
        1.0 / (self.alpha + self.trace / self.size() as f64)
    }

    /// An entry of that multiple. One that cannot matter is dropped, as subnormal products are slow.
    #[inline]
    pub(super) fn narrowed(entry: f64) -> f32 {
        if entry.abs() < 1e-14 { 0.0 } else { entry as f32 }
    }

    /// A, right on and above its diagonal. `None` if `timed` and the time has run out.
    pub(super) fn upper_triangle<T: Copy + Default + Send>(
        &self,
        precision: Precision,
        timed: bool,
        convert: impl Fn(f64) -> T + Sync,
    ) -> Result<Option<Vec<T>>> {
        self.matrix(Part::Upper, precision, timed, convert)
    }

    /// All of A. `None` if `timed`, A is large and the time has run out.
    pub(super) fn whole(&self, timed: bool) -> Result<Option<Vec<f64>>> {
        self.matrix(Part::Whole, Precision::Double, timed && self.is_timed(), |value| value)
    }

    fn matrix<T: Copy + Default + Send>(
        &self,
        part: Part,
        precision: Precision,
        timed: bool,
        convert: impl Fn(f64) -> T + Sync,
    ) -> Result<Option<Vec<T>>> {
        let n = self.size();
        let mut matrix = vec![T::default(); n * n];
        for left in (0..n).step_by(TILE) {
            let right = n.min(left + TILE);
            let columns = self.gram.columns(&self.rows[left..right], precision)?;
            let bottom = if part == Part::Whole { n } else { right };
            let bands = matrix[..bottom * n].par_chunks_mut(TILE / 4 * n).enumerate();
            bands.try_for_each(|(band, out)| {
                self.context.check()?;
                let top = band * TILE / 4;
                let mut tile = vec![0.0; out.len() / n * (right - left)];
                columns.fill(Rows::Own(&self.rows[top..][..out.len() / n]), &mut tile)?;
                for ((i, row), values) in
                    (top..).zip(out.chunks_mut(n)).zip(tile.chunks(right - left))
                {
                    let entries = row[left..right].iter_mut().zip(values).zip(&self.roots[left..]);
                    entries.for_each(|((slot, k), root)| *slot = convert(self.roots[i] * k * root));
                    if (left..right).contains(&i) {
                        row[i] = convert(self.roots[i].powi(2) * values[i - left] + self.alpha);
                    }
                }
                Result::<()>::Ok(())
            })?;
            self.count(bottom * (right - left));
            self.context.progress("computing the kernel", (right as f64 / n as f64).powi(2), None);
            if timed && self.context.out_of_time() {
                return Ok(None);
            }
        }
        Ok(Some(matrix))
    }

    /// The eigenpairs of a symmetric matrix of this size, of which the upper triangle is read.
    pub(super) fn decompose(&self, matrix: Vec<f64>) -> Result<Option<Eigen>> {
        let n = self.size();
        if n <= ALWAYS_FACTORISED {
            return Ok(symmetric_eigen(&matrix, n));
        }
        abandonable(move || symmetric_eigen(&matrix, n), || self.context.check())
    }

    /// A v for each of `vectors`, from kernel values that are computed and dropped.
    pub(super) fn times(&self, columns: &dyn Columns, vectors: &[f64]) -> Result<Vec<f64>> {
        let (n, count) = (self.size(), vectors.len() / self.size());
        let scaled: Vec<f64> =
            vectors.iter().zip(self.roots.iter().cycle()).map(|(v, r)| v * r).collect();
        let mut out = vec![0.0; vectors.len()];
        let step = Context::between_checks(self.gram.cost().max(1.0) * n as f64).max(16);
        let fused = count == 1 || (count == 2 && self.gram.cost() < 4.0);
        for (top, rows) in (0..).step_by(step).zip(self.rows.chunks(step)) {
            self.context.check()?;
            if fused {
                for (vector, out) in scaled.chunks(n).zip(out.chunks_mut(n)) {
                    columns.times(Rows::Own(rows), vector, &mut out[top..top + rows.len()])?;
                }
                continue;
            }
            for_each_block(columns, Rows::Own(rows), |span, block| {
                let block = View::new(block, span.len(), n).transposed();
                let sums = product(View::new(&scaled, count, n), block);
                for (out, sums) in out.chunks_mut(n).zip(sums.chunks(span.len())) {
                    out[top..][span.clone()].copy_from_slice(sums);
                }
            })?;
        }
        self.count(n * n * if fused { count } else { 1 });
        for ((sum, v), root) in out.iter_mut().zip(vectors).zip(self.roots.iter().cycle()) {
            *sum = *sum * root + self.alpha * v;
        }
        Ok(out)
    }

    /// v − A u for each of `sides` and `solved`.
    pub(super) fn residuals(
        &self,
        columns: &dyn Columns,
        solved: &[f64],
        sides: &[f64],
    ) -> Result<Vec<f64>> {
        Ok(sides.iter().zip(self.times(columns, solved)?).map(|(v, image)| v - image).collect())
    }

    /// The largest length of one of `residuals`, as a share of its side's.
    pub(super) fn worst_residual(&self, residuals: &[f64], sides: &[f64]) -> f64 {
        let each = residuals.chunks(self.size()).zip(sides.chunks(self.size()));
        let shares = each.map(|(r, v)| (dot(r, r) / dot(v, v).max(f64::MIN_POSITIVE)).sqrt());
        shares.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
    }

    /// Whether an exact solution from the upper triangle of A solves all of it, to within `tol`.
    pub(super) fn confirms(&self, solved: &[f64], sides: &[f64], tol: f64) -> Result<bool> {
        if self.is_valid {
            return Ok(true);
        }
        let columns = self.gram.columns(self.rows, Precision::Double)?;
        Ok(self.worst_residual(&self.residuals(columns.as_ref(), solved, sides)?, sides) <= tol)
    }

    /// What a factorisation asks between its blocks, to learn whether to stop.
    pub(super) fn poll(&self, timed: bool) -> impl FnMut(f64) -> bool {
        move |done| {
            self.context.progress("factorising", done, None);
            self.context.check().is_err() || (timed && self.context.out_of_time())
        }
    }
}
