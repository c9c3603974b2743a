//! Gram matrices of kernels on numbers.
//!
//! The data decides how they are computed, not its container. Columns of the Gram matrix are packed
//! in *buckets* of a few hundred rows. The *query rows* that meet them are read in place.

mod dense;
mod inverted;
mod lengths;
mod linear;
mod lists;
mod order;
mod origin;
mod outliers;
mod packed;
mod pairwise;
mod polynomial;
mod quantized;
mod rounded;
mod safety;
mod sides;
mod slots;
mod sparse;
mod strip;
mod sums;
mod survey;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use mercer_simd::{Function, Isa, Measure};

use super::{Columns, Gram, Hints, Precision, Primal, Rows};
use crate::data::all_rows;
use crate::threads::{get_or_build, in_pool};
use crate::{Matrix, Result, Row, cancel, memory};
use dense::DensePlan;
use inverted::InvertedPlan;
use polynomial::{Features, PolynomialColumns};
use quantized::QuantizedPlan;
use sparse::SparsePlan;
use survey::Survey;

/// A kernel on numbers, and the instruction set that computes it.
#[derive(Clone, Copy, Debug)]
struct Formula {
    measure: Measure,
    function: Function,
    isa: Isa,
}

impl Formula {
    /// Whether the measure of a row against itself is 0.
    fn is_distance(self) -> bool {
        self.measure.term(1.0, 1.0) == 0.0
    }

    /// γ, if the kernel is RBF.
    fn rbf_gamma(self) -> Option<f64> {
        match (self.measure, self.function) {
            (Measure::SquaredDistance, Function::Decay { gamma }) => Some(gamma),
            _ => None,
        }
    }
}

pub(crate) struct VectorGram {
    formula: Formula,
    x: Matrix,
    plan: OnceLock<Plan>,
    /// Each row's measure against itself, which every pair of classes asks for again.
    own_measures: OnceLock<Vec<f64>>,
    /// A quicker plan for single precision, if the data allows one.
    quantized: OnceLock<Option<Arc<QuantizedPlan>>>,
    /// The kernel's features, if it is a polynomial that has few on dense rows.
    features: OnceLock<Option<Arc<Features>>>,
}

#[derive(Clone)]
enum Plan {
    Dense(Arc<DensePlan>),
    Sparse(Arc<SparsePlan>),
    /// Sparse, and out of reach of sparse dot products.
    Inverted(Arc<InvertedPlan>),
}

impl VectorGram {
    pub(crate) fn new(isa: Isa, (measure, function): (Measure, Function), x: &Matrix) -> Self {
        Self::with_formula(Formula { measure, function, isa }, x)
    }

    fn with_formula(formula: Formula, x: &Matrix) -> Self {
        Self {
            formula,
            x: x.clone(),
            plan: OnceLock::new(),
            own_measures: OnceLock::new(),
            quantized: OnceLock::new(),
            features: OnceLock::new(),
        }
    }

    /// The measure of each of `rows` against itself.
    fn self_measures(&self, rows: Rows) -> Result<Vec<f64>> {
        let of = |x: &Matrix, rows: &[u32]| lengths::self_measures(self.formula.measure, x, rows);
        if matches!(rows, Rows::New(..)) || self.formula.is_distance() {
            return Ok(of(matrix_of(rows, &self.x), rows.indices()));
        }
        let all = get_or_build(&self.own_measures, || Ok(of(&self.x, &all_rows(self.x.rows()))))?;
        Ok(rows.indices().iter().map(|&row| all[row as usize]).collect())
    }

    /// Checks that there is memory to pack `columns`.
    fn reserve(&self, columns: &[u32], precision: Precision) -> Result<()> {
        let size = if precision == Precision::Single { 4.0 } else { 8.0 };
        reserve_packed(size * columns.len() as f64 * self.x.stored_per_row())
    }

    fn quantized(&self) -> Option<&Arc<QuantizedPlan>> {
        let build = || {
            let is_open = self.plan().ranks().is_none();
            let built =
                is_open.then(|| QuantizedPlan::new(self.formula, &self.x, self.plan().cost()));
            Ok(built.flatten().map(Arc::new))
        };
        get_or_build(&self.quantized, build).ok()?.as_ref()
    }

    fn features(&self) -> Option<&Arc<Features>> {
        let Plan::Dense(plan) = self.plan() else { return None };
        let build = || Features::new(self.formula, &self.x, plan.slots()).map(Arc::new);
        self.features.get_or_init(build).as_ref()
    }

    fn plan(&self) -> &Plan {
        // Built outside the cell's lock, for the reason that `get_or_build` gives.
        self.plan.get().unwrap_or_else(|| {
            let plan = in_pool(|| Plan::new(self.formula, &self.x));
            self.plan.get_or_init(|| plan)
        })
    }
}

impl Plan {
    fn new(formula: Formula, x: &Matrix) -> Self {
        let survey = Survey::new(formula.isa, x);
        let separators = survey.separators(formula, x);
        let may_be_sparse = separators.is_empty() || !survey.fits_dense();
        if may_be_sparse
            && let Some(origin) = survey.sparse_origin(formula, x)
            && let Some(plan) = SparsePlan::new(formula, x, origin, &survey)
        {
            return Self::Sparse(Arc::new(plan));
        }
        // RBF is still here only if its rows are far from 0, where the index would cancel too.
        let index_is_quicker = may_be_sparse
            && survey.is_sparse()
            && formula.rbf_gamma().is_none()
            && InvertedPlan::expected_cost(&survey)
                < DensePlan::expected_cost(formula, survey.slots.len());
        if survey.fits_dense() && !index_is_quicker {
            Self::Dense(Arc::new(DensePlan::new(formula, x, survey, separators)))
        } else {
            Self::Inverted(Arc::new(InvertedPlan::new(formula, x, survey)))
        }
    }

    fn cost(&self) -> f64 {
        match self {
            Self::Dense(plan) => plan.cost(),
            Self::Sparse(plan) => plan.cost(),
            Self::Inverted(plan) => plan.cost(),
        }
    }

    fn ranks(&self) -> Option<&[u32]> {
        match self {
            Self::Dense(plan) => plan.ranks(),
            Self::Sparse(_) | Self::Inverted(_) => None,
        }
    }

    fn pack(&self, columns: &[u32], precision: Precision) -> Box<dyn Columns> {
        match self {
            Self::Dense(plan) => plan.pack(columns, precision),
            Self::Sparse(plan) => plan.pack(columns, precision),
            Self::Inverted(plan) => plan.pack(columns),
        }
    }
}

impl Gram for VectorGram {
    fn hints(&self) -> Hints<'_> {
        let plan = self.plan();
        Hints {
            gains_from_single: true,
            ranks: plan.ranks(),
            ..Hints::plain(self.formula.isa, plan.cost())
        }
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let function = self.formula.function;
        if self.formula.is_distance() {
            return Ok(vec![function.value(0.0); rows.len()]);
        }
        Ok(self.self_measures(rows)?.into_iter().map(|own| function.value(own)).collect())
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        Ok(self.self_measures(rows)?.into_iter().map(|own| self.formula.scale(own)).collect())
    }

    fn columns(&self, columns: &[u32], precision: Precision) -> Result<Box<dyn Columns>> {
        self.reserve(columns, precision)?;
        let quantized = (precision == Precision::Single).then(|| self.quantized()).flatten();
        let (quantized, plan) = (quantized.cloned(), self.plan().clone());
        let pack = move |columns: &[u32]| match &quantized {
            Some(quantized) => quantized.pack(columns, plan.clone()),
            None => plan.pack(columns, precision),
        };
        Ok(match self.features() {
            Some(features) => Box::new(PolynomialColumns::new(features, columns, Box::new(pack))),
            None => pack(columns),
        })
    }

    fn rough_columns(&self, columns: &[u32]) -> Result<Option<Box<dyn Columns>>> {
        let Plan::Dense(plan) = self.plan() else { return Ok(None) };
        if plan.ranks().is_some() || self.quantized().is_some() {
            return Ok(None);
        }
        self.reserve(columns, Precision::Single)?;
        Ok(rounded::pack(self.formula, &self.x, plan.slots(), columns))
    }

    fn primal(&self, coefficients: &Matrix) -> Result<Option<Box<dyn Primal>>> {
        if (self.formula.measure, self.formula.function) != (Measure::Dot, Function::Identity) {
            let Some(features) = self.features() else { return Ok(None) };
            return Ok(features.primal(coefficients)?.map(|sums| Box::new(sums) as _));
        }
        let weights = linear::Weights::new(&self.x, coefficients);
        cancel::check()?;
        Ok(weights.map(|w| Box::new(w) as Box<dyn Primal>))
    }
}

fn reserve_packed(bytes: f64) -> Result<()> {
    memory::reserve(bytes, "a packed copy of the rows", "use fewer rows or columns")
}

/// The matrix that the indices of `rows` refer to.
fn matrix_of<'a>(rows: Rows<'a>, own: &'a Matrix) -> &'a Matrix {
    match rows {
        Rows::Own(_) => own,
        Rows::New(samples, _) => samples.numbers(),
    }
}

/// The one of `rows` at `position`.
fn row_of<'a>(rows: Rows<'a>, position: usize, own: &'a Matrix) -> Row<'a> {
    matrix_of(rows, own).row(rows.indices()[position] as usize)
}
