//! The columns that a kernel compares, still raw, and the plan for preparing them.

use std::borrow::Cow;
use std::sync::Arc;

use crate::data::Findings;
use crate::planning::{Plan, Recipe};
use crate::{Kernel, Matrix, Model, Preparation, Result, Samples, Scaling, Table};

/// Standardising sparser rows would fill their zeros, and give the rarest features huge values.
const LEAST_DENSITY_TO_SCALE: f64 = 0.2;

pub(super) enum Features {
    Table {
        table: Arc<Table>,
        recipe: Recipe,
        plan: Plan,
    },
    Matrix {
        matrix: Matrix,
        /// The index that the matrix's file gave to column 0.
        first_index: u32,
        /// The caller's choice, if any.
        scaling: Option<Scaling>,
        kernel: Kernel,
    },
}

impl Features {
    pub(super) fn of_table(table: Arc<Table>, recipe: Recipe) -> Result<Self> {
        Ok(Self::Table { plan: recipe.plan(&table)?, table, recipe })
    }

    pub(super) fn kernel(&self) -> &Kernel {
        match self {
            Self::Table { plan, .. } => &plan.kernel,
            Self::Matrix { kernel, .. } => kernel,
        }
    }

    /// The guesses that the caller may want to overrule.
    pub(super) fn notices(&self) -> Vec<String> {
        match self {
            Self::Table { plan, .. } => plan.notices.clone(),
            Self::Matrix { matrix, scaling: None, .. } if is_mostly_zero(matrix) => vec![
                "most values are 0, as with words or indicators, so the features were not scaled; \
                 `scaling` standard does it anyway"
                    .into(),
            ],
            Self::Matrix { .. } => Vec::new(),
        }
    }

    /// These features as `kernel` needs them, or `None` if they are that way already.
    pub(super) fn replanned_for(&self, kernel: Kernel) -> Result<Option<Self>> {
        if kernel == *self.kernel() {
            return Ok(None);
        }
        let other = match self {
            Self::Table { table, recipe, .. } => {
                let recipe = Recipe { kernel: Some(kernel), ..recipe.clone() };
                Self::of_table(Arc::clone(table), recipe)?
            }
            &Self::Matrix { ref matrix, first_index, scaling, .. } => {
                Self::Matrix { matrix: matrix.clone(), first_index, scaling, kernel }
            }
        };
        let has_other_roles = matches!(
            (self, &other),
            (Self::Table { plan: old, .. }, Self::Table { plan: new, .. }) if old.roles != new.roles
        );
        Ok((has_other_roles || other.scaling() != self.scaling()).then_some(other))
    }

    /// Likewise for a kernel that is to be learned, which takes every column and those added to it.
    pub(super) fn replanned_for_learning(&self) -> Result<Option<Self>> {
        match self {
            Self::Table { table, recipe, .. }
                if recipe.kernel.is_some() || !recipe.adds_columns =>
            {
                let recipe = Recipe { kernel: None, adds_columns: true, ..recipe.clone() };
                Self::of_table(Arc::clone(table), recipe).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Learns a preparation from `rows`, and applies it to them.
    pub(super) fn learn(
        &self,
        rows: &[u32],
        weights: Option<&[f64]>,
        findings: &mut Findings,
    ) -> Result<(Preparation, Samples)> {
        match self {
            Self::Table { table, plan, .. } => {
                let table = rows_of_table(table, rows);
                let preparation = plan.learn(&table, weights)?;
                preparation.apply(&table, findings).map(|samples| (preparation, samples))
            }
            Self::Matrix { matrix, first_index, .. } => {
                let raw = rows_of_matrix(matrix, rows);
                let preparation = Preparation::of_indexed(&raw, *first_index, self.scaling());
                preparation.apply_to_rows(&raw.into()).map(|samples| (preparation, samples))
            }
        }
    }

    /// Applies `preparation` to `rows`.
    pub(super) fn prepare(
        &self,
        preparation: &Preparation,
        rows: &[u32],
        findings: &mut Findings,
    ) -> Result<Samples> {
        match self {
            Self::Table { table, .. } => preparation.apply(&rows_of_table(table, rows), findings),
            Self::Matrix { matrix, .. } => {
                preparation.apply_to_rows(&rows_of_matrix(matrix, rows).into())
            }
        }
    }

    /// `rows` in a form that `model` takes.
    pub(super) fn for_model(&self, model: &Model, rows: &[u32]) -> Result<Samples> {
        match self {
            Self::Table { table, .. } => model.prepare(&rows_of_table(table, rows)),
            Self::Matrix { matrix, .. } => Ok(rows_of_matrix(matrix, rows).into()),
        }
    }

    fn scaling(&self) -> Scaling {
        match self {
            Self::Table { plan, .. } => plan.scaling,
            Self::Matrix { matrix, scaling, kernel, .. } => scaling.unwrap_or_else(|| {
                let stays_raw = is_mostly_zero(matrix) || Scaling::would_spoil(kernel);
                if stays_raw { Scaling::None } else { Scaling::Standard }
            }),
        }
    }
}

fn is_mostly_zero(matrix: &Matrix) -> bool {
    let cells = matrix.rows() as f64 * matrix.columns() as f64;
    let stored = matrix.sparse_parts().map_or(cells, |parts| parts.2.len() as f64);
    stored < LEAST_DENSITY_TO_SCALE * cells
}

/// Whether `rows` are all of `count` rows in order, so that no copy is needed.
fn are_all(rows: &[u32], count: usize) -> bool {
    rows.iter().copied().eq(0..count as u32)
}

fn rows_of_table<'a>(table: &'a Table, rows: &[u32]) -> Cow<'a, Table> {
    if are_all(rows, table.rows()) { Cow::Borrowed(table) } else { Cow::Owned(table.select(rows)) }
}

fn rows_of_matrix(matrix: &Matrix, rows: &[u32]) -> Matrix {
    if are_all(rows, matrix.rows()) { matrix.clone() } else { matrix.select(rows) }
}
