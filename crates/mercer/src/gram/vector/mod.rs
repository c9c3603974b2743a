//! Gram matrices of kernels on numbers.
//!
//! The data decides how they are computed, not its container. Columns of the Gram matrix are packed
//! in *leaves* of a few hundred rows. The rows that meet them, the *visitors*, are read in place.

mod dense;
mod grid;
mod lengths;
mod linear;
mod order;
mod packed;
mod pairwise;
mod safety;
mod sides;
mod slots;
mod sparse;
mod survey;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use mercer_simd::{Function, Isa, Measure};

use super::{Columns, Folded, Gram, Hints, Precision, Rows};
use crate::data::all_rows;
use crate::threads::get_or_build;
use crate::{Error, Matrix, Result};
use dense::DensePlan;
use grid::GridPlan;
use pairwise::PairwisePlan;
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
    grid: OnceLock<Option<Arc<GridPlan>>>,
}

#[derive(Clone)]
enum Plan {
    Dense(Arc<DensePlan>),
    Sparse(Arc<SparsePlan>),
    /// Too wide to make dense, and out of reach of sparse dot products.
    Pairwise(Arc<PairwisePlan>),
}

impl VectorGram {
    pub(crate) fn new((measure, function): (Measure, Function), x: &Matrix) -> Result<Self> {
        let isa = Isa::chosen()
            .map_err(|problem| Error::Parameter { name: "MERCER_SIMD", problem: problem.into() })?;
        Ok(Self::with_formula(Formula { measure, function, isa }, x))
    }

    fn with_formula(formula: Formula, x: &Matrix) -> Self {
        Self {
            formula,
            x: x.clone(),
            plan: OnceLock::new(),
            own_measures: OnceLock::new(),
            grid: OnceLock::new(),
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

    fn grid(&self) -> Option<&Arc<GridPlan>> {
        let build = || {
            let is_open = self.plan().ranks().is_none();
            let built = is_open.then(|| GridPlan::new(self.formula, &self.x, self.plan().cost()));
            Ok(built.flatten().map(Arc::new))
        };
        get_or_build(&self.grid, build).ok()?.as_ref()
    }

    fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| {
            let (formula, x) = (self.formula, &self.x);
            let survey = Survey::new(formula.isa, x);
            let separators = survey.separators(formula, x);
            if survey.is_sparse()
                && separators.is_empty()
                && let Some(plan) = SparsePlan::new(formula, x, &survey)
            {
                Plan::Sparse(Arc::new(plan))
            } else if survey.fits_dense() {
                Plan::Dense(Arc::new(DensePlan::new(formula, x, survey, separators)))
            } else {
                Plan::Pairwise(Arc::new(PairwisePlan::new(formula, x, &survey)))
            }
        })
    }
}

impl Plan {
    fn cost(&self) -> f64 {
        match self {
            Self::Dense(plan) => plan.cost(),
            Self::Sparse(plan) => plan.cost(),
            Self::Pairwise(plan) => plan.cost(),
        }
    }

    fn ranks(&self) -> Option<&[u32]> {
        match self {
            Self::Dense(plan) => plan.ranks(),
            Self::Sparse(_) | Self::Pairwise(_) => None,
        }
    }

    fn pack(&self, columns: &[u32], precision: Precision) -> Box<dyn Columns> {
        match self {
            Self::Dense(plan) => plan.pack(columns, precision),
            Self::Sparse(plan) => plan.pack(columns, precision),
            Self::Pairwise(plan) => plan.pack(columns),
        }
    }
}

impl Gram for VectorGram {
    fn hints(&self) -> Hints<'_> {
        let plan = self.plan();
        Hints { gains_from_single: true, ranks: plan.ranks(), ..Hints::plain(plan.cost()) }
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
        Ok(match (precision == Precision::Single).then(|| self.grid()).flatten() {
            Some(grid) => grid.pack(columns, self.plan().clone()),
            None => self.plan().pack(columns, precision),
        })
    }

    fn fold(&self, coefficients: &Matrix) -> Result<Option<Box<dyn Folded>>> {
        if (self.formula.measure, self.formula.function) != (Measure::Dot, Function::Identity) {
            return Ok(None);
        }
        Ok(linear::Weights::new(&self.x, coefficients).map(|w| Box::new(w) as Box<dyn Folded>))
    }
}

/// The matrix that the indices of `rows` refer to.
fn matrix_of<'a>(rows: Rows<'a>, own: &'a Matrix) -> &'a Matrix {
    match rows {
        Rows::Own(_) => own,
        Rows::New(samples, _) => samples.numbers(),
    }
}
