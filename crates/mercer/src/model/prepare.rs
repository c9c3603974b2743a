//! A model that knows how its rows are prepared.

use super::{Model, Parts};
use crate::data::{Affine, Input, Place};
use crate::{Error, Matrix, Preparation, Result, Samples, Table, memory};

impl Model {
    /// What is done to rows before the kernel sees them, if anything.
    pub fn preparation(&self) -> Option<&Preparation> {
        self.parts.preparation.as_ref()
    }

    /// The rows of `table`, ready for [`Model::predict`] and the like.
    ///
    /// Columns are matched by name, in any order, and the target may be absent. Numbers are scaled,
    /// categories encoded and missing values filled as they were for training. A matrix or strings need no
    /// such call: a model with a [`Preparation`] takes them to be raw, and prepares them itself.
    /// A model that was trained on rows without names takes the table's columns in order.
    pub fn prepare(&self, table: &Table) -> Result<Samples> {
        self.table_preparation()?.prepare(table)
    }

    /// This model, which was fitted to rows that `preparation` made, as one that takes raw rows and
    /// keeps the preparation in its file.
    pub fn with_preparation(&self, preparation: &Preparation) -> Result<Self> {
        if !preparation.may_have_made(&self.parts.expansion.basis) {
            let problem = "the model was not fitted to rows that this preparation made";
            return Err(Error::Data(format!("{problem}; fit it to the result of `prepare`")));
        }
        // One that comes from another model may record how that model's targets were scaled.
        self.in_raw_units(preparation.clone().with_targets(Vec::new()))
    }

    /// The model's preparation, or else one that takes its columns from a table unchanged.
    #[doc(hidden)]
    pub fn table_preparation(&self) -> Result<Preparation> {
        if let Some(preparation) = self.preparation() {
            return Ok(preparation.clone());
        }
        let bytes = 400.0 * self.parts.expansion.basis.numbers().columns() as f64;
        memory::reserve(bytes, "a table with the model's columns", "pass sparse rows")?;
        Ok(Preparation::plain(&self.parts.expansion.basis))
    }

    /// What the user calls column `index` of the prepared numbers, such as `island=Dream` or `x3`.
    #[doc(hidden)]
    pub fn column_name(&self, index: usize) -> String {
        let mut fields =
            self.parts.expansion.basis.fields().into_iter().flat_map(|all| all.iter().enumerate());
        let named = fields.find_map(|(at, field)| match &field.place {
            Place::Numbers(span) if span.contains(&index) => {
                Some(match self.preparation().and_then(|p| p.columns().get(at)) {
                    Some(column) => column.step.number_name(&field.name, index - span.start),
                    None => field.name.clone(),
                })
            }
            _ => None,
        });
        named.unwrap_or_else(|| match self.preparation().map(Preparation::input) {
            Some(Input::Indexed(indexed)) => format!("x{}", index + indexed.base as usize),
            _ => format!("x{}", index + 1),
        })
    }

    /// The name of the user's column at this position, as [`Learned`](super::Learned) counts them.
    #[doc(hidden)]
    pub fn name_of_column(&self, position: usize) -> String {
        let field = self.support_vectors().fields().and_then(|fields| fields.get(position));
        field.map_or_else(|| self.column_name(position), |field| field.name.clone())
    }

    /// The half-width of a regression model's tube, in the target's own units.
    #[doc(hidden)]
    pub fn tube(&self) -> Option<f64> {
        let epsilon = self.record().number("epsilon")?;
        let target = self.preparation().and_then(|preparation| preparation.targets().first());
        Some(epsilon * target.map_or(1.0, |target| target.scale))
    }

    /// `x` as the kernel sees it. Whatever hands the caller's rows to a `Gram` calls this first.
    #[doc(hidden)]
    pub fn prepared(&self, x: impl Into<Samples>) -> Result<Samples> {
        match self.preparation() {
            Some(preparation) => preparation.apply_to_rows(&x.into()),
            None => Ok(x.into()),
        }
    }

    /// The same functions, for rows that the caller has put together from prepared values.
    #[doc(hidden)]
    pub fn without_preparation(&self) -> Self {
        if self.preparation().is_none() {
            return self.clone();
        }
        self.with_parts(|parts| parts.preparation = None)
    }

    /// As [`Model::with_preparation`], for a fit to targets that `preparation` has scaled too.
    pub(crate) fn in_raw_units(&self, preparation: Preparation) -> Result<Self> {
        let mut parts = Parts::clone(&self.parts);
        let (targets, expansion) = (preparation.targets(), &mut parts.expansion);
        if targets.len() == expansion.functions() {
            expansion.intercepts.iter_mut().zip(targets).for_each(|(b, unit)| *b = unit.undo(*b));
            expansion.tolerance *= targets[0].scale.abs();
            parts.intervals.iter_mut().for_each(|intervals| intervals.undo(targets));
            let scales = parts.processes.iter_mut().flat_map(|process| &mut process.scales);
            scales.zip(targets).for_each(|(scale, unit)| *scale *= unit.scale);
            let known = parts.record.support_targets.iter_mut().flatten();
            known.zip(targets.iter().cycle()).for_each(|(y, unit)| *y = unit.undo(*y));
            if expansion.basis_is_weights {
                expansion.basis = stretched(expansion.basis.numbers(), targets).into();
            } else {
                expansion.coefficients = stretched(&expansion.coefficients, targets);
            }
        }
        parts.preparation = Some(preparation);
        Self::from_parts(parts)
    }
}

/// Each row times the scale of its target.
fn stretched(rows: &Matrix, targets: &[Affine]) -> Matrix {
    let stretch = |(row, target): (usize, &Affine)| {
        let scale = target.scale;
        rows.row(row).non_zeros().into_iter().map(move |(column, value)| (column, value * scale))
    };
    Matrix::from_entries(rows.columns(), targets.iter().enumerate().map(stretch))
}
