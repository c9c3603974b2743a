//! The functions f(x) = Σ βᵢ k(xᵢ, x) + b of a model.

use std::ops::Range;

use super::Task;
use crate::{Error, Kernel, Matrix, Result, Samples};

/// A looser `tol` makes the fit rough, and must not make its predictions rough as well.
const LOOSEST_TOLERANCE: f64 = 1e-3;
/// A band has at least this many rows of the basis, and fewer than twice as many.
const ROWS_OF_A_BAND: usize = 4096;

/// All that it takes to compute a model's decision values from prepared rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expansion {
    /// k, with every parameter a number.
    pub kernel: Kernel,
    /// The rows xᵢ: support vectors, landmarks, or the vectors w of a linear learner. With a
    /// precomputed kernel, each has a 1 in the column of its training row.
    pub basis: Samples,
    /// Whether the basis holds the vectors w, one for each function, and no training rows.
    pub basis_is_weights: bool,
    /// β: a row for each function and a column for each row of the basis.
    pub coefficients: Matrix,
    /// b for each function.
    pub intercepts: Vec<f64>,
    /// How far the fit may have left the decision values from the optimum's, in their own units.
    /// Prediction may round by a share of this. At 0 it uses double precision throughout.
    pub tolerance: f64,
    /// If this is a sum of expansions, how many rows of the basis each has in turn. The kernel then
    /// has a term for each, which applies to those rows alone.
    pub summand_rows: Vec<usize>,
}

impl Expansion {
    /// Functions of the training rows `basis`, to be computed in double precision.
    pub fn new(kernel: Kernel, basis: Samples, coefficients: Matrix, intercepts: Vec<f64>) -> Self {
        Self {
            kernel,
            basis,
            basis_is_weights: false,
            coefficients,
            intercepts,
            tolerance: 0.0,
            summand_rows: Vec::new(),
        }
    }

    /// Sets the tolerance for an SVM that was solved to within `tol` times `unit`.
    pub(crate) fn set_svm_tolerance(&mut self, task: Task, tol: f64, unit: f64) {
        // A one-class model with a small ν has decision values that are small throughout.
        let threshold = self.intercepts.first().filter(|_| task == Task::Detect);
        self.tolerance = tol.min(LOOSEST_TOLERANCE) * threshold.map_or(unit, |b| b.abs().min(unit));
    }

    /// The number of functions.
    pub fn functions(&self) -> usize {
        self.intercepts.len()
    }

    /// The plain expansions that this one adds up, each with its rows of the basis, if it is a sum.
    /// The first has the intercepts.
    pub(super) fn summands(&self) -> Option<Vec<(Range<usize>, Self)>> {
        let (mut start, count) = (0, self.summand_rows.len());
        let summand = |(at, (&size, kernel)): (usize, (&usize, &Kernel))| {
            let rows = start..start + size;
            start += size;
            (rows.clone(), self.part(rows, kernel, (at, count)))
        };
        (count > 0).then(|| {
            self.summand_rows.iter().zip(self.kernel.terms()).enumerate().map(summand).collect()
        })
    }

    /// Narrow expansions that add up to this one, if they are quicker. Several functions share values
    /// that are stored, and each term of a sum passes over those, so they have to stay in cache.
    pub(super) fn bands(&self) -> Option<Vec<Self>> {
        let (rows, is_stored) = (self.basis.rows(), self.functions() > 1);
        let is_plain = !self.coefficients.is_sparse() && self.basis.blocks().is_empty();
        let count = rows / ROWS_OF_A_BAND;
        let band =
            |at| self.part(at * rows / count..(at + 1) * rows / count, &self.kernel, (at, count));
        let gains = count > 1 && is_stored && is_plain && self.kernel.terms().len() > 1;
        gains.then(|| (0..count).map(band).collect())
    }

    /// Part `at` of `count`, which has `kernel` on some `rows` of the basis. The first has the intercepts.
    fn part(&self, rows: Range<usize>, kernel: &Kernel, (at, count): (usize, usize)) -> Self {
        let basis = self.basis.select(&Vec::from_iter(rows.start as u32..rows.end as u32));
        let own = |function| rows.clone().map(move |row| self.coefficients.row(function).get(row));
        let beta = (0..self.functions()).flat_map(own).collect();
        let beta = Matrix::from_finite(self.functions(), rows.len(), beta);
        let intercepts =
            if at == 0 { self.intercepts.clone() } else { vec![0.0; self.functions()] };
        let plain = Self::new(kernel.clone(), basis, beta, intercepts);
        Self { tolerance: self.tolerance / count as f64, ..plain }
    }

    /// Checks that the numbers fit together, so that no use of them can go out of bounds.
    pub(super) fn check(&self) -> Result<()> {
        let (beta, functions) = (&self.coefficients, self.functions());
        if functions == 0 || (beta.rows(), beta.columns()) != (functions, self.basis.rows()) {
            let problem = "the model's coefficients and support vectors differ in number";
            return Err(Error::ModelFile(problem.into()));
        }
        let rows = self.summand_rows.iter().fold(0usize, |sum, &rows| sum.saturating_add(rows));
        let is_matched =
            self.summand_rows.len() == self.kernel.terms().len() && rows == self.basis.rows();
        if !self.summand_rows.is_empty() && (!is_matched || beta.is_sparse()) {
            return Err(Error::ModelFile("the model's expansions do not match its kernel".into()));
        }
        let mut finite = self.intercepts.iter().all(|b| b.is_finite());
        (0..functions).for_each(|f| beta.row(f).for_each(|_, c| finite &= c.is_finite()));
        finite.then_some(()).ok_or_else(|| {
            Error::Data(
                "the model's coefficients are not finite, because the data holds very large \
                 values; scale the columns"
                    .into(),
            )
        })
    }
}
