//! Taking scales and categories from the training rows.

use super::{Plan, Recipe, Role};
use crate::data::{Added, Input, InputColumn, Reason, Scaler, Spread, Step};
use crate::data::{numbers_of, weighted};
use crate::parallel::*;
use crate::threads::in_pool;
use crate::{Kernel, Preparation, Result, Scaling, Table, TableColumn};

impl Plan {
    /// The preparation that the rows of `table` call for. Rows count by `weights`.
    pub fn learn(&self, table: &Table, weights: Option<&[f64]>) -> Result<Preparation> {
        let learn = |(column, role): (&TableColumn, &Role)| {
            let step = match *role {
                Role::Number | Role::Date => {
                    let is_date = *role == Role::Date;
                    self.number_step(&numbers_of(table, column, is_date)?, weights, is_date)
                }
                Role::Category => Step::Category(levels(column)),
                Role::Text => Step::Text,
                Role::Block(kind) => Step::Block(kind),
                Role::LeftOut(reason) => Step::LeftOut(reason),
            };
            Ok(InputColumn { name: column.name().into(), step })
        };
        // Gathered first, so that which of two errors is reported does not depend on the threads.
        let columns: Vec<Result<_>> =
            in_pool(|| table.columns().par_iter().zip(&self.roles).map(learn).collect());
        let columns = columns.into_iter().collect::<Result<_>>()?;
        let input = Input::Table { columns, has_header: table.has_header() };
        Ok(Preparation::new(input, self.scaling)
            .with_missing(self.missing.clone())
            .with_reading_of(table))
    }

    fn number_step(&self, values: &[f64], weights: Option<&[f64]>, is_date: bool) -> Step {
        // Dates have no natural 0 for a logarithm, and new ones mostly lie past the last rank.
        let is_plain_date = is_date && self.scaling.has_curves();
        let scaling = if is_plain_date { Scaling::Standard } else { self.scaling };
        let pairs = weighted(values, weights);
        let (scaler, fill) = Scaler::learn(scaling, pairs.clone(), &Spread::of(pairs.clone()));
        let counted = pairs.filter(|pair| pair.1 > 0.0).map(|pair| pair.0);
        let added = if self.adds_columns { Added::learn(counted, is_date) } else { Vec::new() };
        Step::Number { fill: Some(fill), scaler, is_date, added }
    }
}

/// Sorted, so that the order of the rows does not change the model.
fn levels(column: &TableColumn) -> Vec<String> {
    let mut levels: Vec<String> = column.categories().0.iter().map(String::from).collect();
    levels.sort_unstable();
    levels
}

impl Preparation {
    /// Learns from the training rows how to prepare a table for `kernel`, as `mercer train` does.
    ///
    /// Numbers are standardised, unless the kernel compares histograms. Left out are the columns
    /// `targets`, those that the kernel has no use for, and those that seem to be identifiers or
    /// constants and that [`Kernel::on`] does not name. [`Preparation::column_names`] lists the
    /// rest.
    pub fn learn(table: &Table, targets: &[&str], kernel: &Kernel) -> Result<Self> {
        let left_out = |name: &&str| Ok((table.position(name)?, Role::LeftOut(Reason::Target)));
        let roles = targets.iter().map(left_out).collect::<Result<_>>()?;
        let recipe = Recipe { roles, kernel: Some(kernel.clone()), ..Recipe::default() };
        recipe.plan(table)?.learn(table, None)
    }
}
