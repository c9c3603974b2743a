//! A table's preparation on its own, for `mercer.Prepare`.

use mercer::internal::{Findings, Reason, Recipe, Role, Step, check_weights};
use mercer::{Label, Scaling, Table};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::to_python;
use crate::model::Model;
use crate::runner::run;
use crate::samples::Samples;
use crate::table::{RawColumn, to_table};

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Preparation(mercer::Preparation);

#[pymethods]
impl Preparation {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        mercer::Preparation::from_bytes(bytes).map(Self).map_err(to_python)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.0.to_bytes().map_err(to_python)?))
    }

    #[staticmethod]
    fn learn(
        py: Python<'_>,
        columns: Vec<RawColumn<'_>>,
        names: Option<Vec<String>>,
        scale: &str,
        weights: Option<PyReadonlyArray1<f64>>,
    ) -> PyResult<Self> {
        let recipe =
            Recipe { scaling: Some(scaling(scale)?), adds_columns: true, ..Recipe::default() };
        let table = to_table(columns, names)?;
        let weights = weights.map(|given| check_weights(&given.as_array().to_vec(), table.rows()));
        let weights = weights.transpose().map_err(to_python)?;
        run(py, None, None, |_| recipe.plan(&table)?.learn(&table, weights.as_deref())).map(Self)
    }

    /// The samples for raw columns, and notices of the new categories in them.
    fn apply(
        &self,
        py: Python<'_>,
        columns: Vec<RawColumn<'_>>,
        names: Option<Vec<String>>,
    ) -> PyResult<(Samples, Vec<String>)> {
        let (table, mut findings) = (to_table(columns, names)?, Findings::default());
        let samples = run(py, None, None, |_| self.0.apply(&table, &mut findings))?;
        Ok((Samples(samples), findings.without_missing_values().notices()))
    }

    /// `model`, which was fitted to rows that this prepared, as one that takes raw rows.
    fn attach(&self, model: &Model) -> PyResult<Model> {
        let has_strings = matches!(model.0.classes(), [Label::Text(_), ..]);
        let preparation = self.0.clone().with_string_labels(has_strings);
        model.0.with_preparation(&preparation).map(Model).map_err(to_python)
    }

    /// The names of the prepared numbers and then of the rest, given those of the raw columns.
    fn prepared_names(&self, names: Vec<String>) -> Vec<String> {
        let steps = || self.0.columns().iter().map(|column| &column.step).zip(&names);
        let numbers =
            steps().flat_map(|(step, name)| (0..step.width()).map(|at| step.number_name(name, at)));
        let others =
            steps().filter(|(step, _)| step.kind().is_some()).map(|(_, name)| name.clone());
        numbers.chain(others).collect()
    }

    /// The kernel of `model`, for rows as `Prepare` gives them.
    #[staticmethod]
    fn kernel_text(model: &Model) -> PyResult<String> {
        let kernel = model.0.kernel().clone().on_prepared_columns(model.0.support_vectors());
        Ok(kernel.map_err(to_python)?.to_string())
    }

    /// For each of `columns` that is free text, the kernel that suits it.
    #[staticmethod]
    fn text_kernels(columns: Vec<RawColumn<'_>>) -> PyResult<Vec<Option<String>>> {
        let table = to_table(columns, None)?;
        let roles = Recipe::default().plan(&table).map_err(to_python)?.roles;
        let as_text = Recipe { roles: vec![(0, Role::Text)], ..Recipe::default() };
        let each = table.columns().iter().zip(roles).map(|(column, role)| {
            let kernel =
                || Ok(as_text.plan(&Table::new(vec![column.clone()])?)?.kernel.to_string());
            (role == Role::Text).then(kernel).transpose()
        });
        each.collect::<mercer::Result<_>>().map_err(to_python)
    }

    /// The positions of the columns that are left out as identifiers.
    fn identifiers(&self) -> Vec<usize> {
        let steps = self.0.columns().iter().map(|column| &column.step).enumerate();
        steps.filter(|(_, step)| **step == Step::LeftOut(Reason::Identifier)).map(|s| s.0).collect()
    }
}

fn scaling(name: &str) -> PyResult<Scaling> {
    match name {
        "none" => Ok(Scaling::None),
        "standard" => Ok(Scaling::Standard),
        "range" => Ok(Scaling::Range),
        "log" => Ok(Scaling::Log),
        "quantile" => Ok(Scaling::Quantile),
        _ => Err(PyValueError::new_err(format!(
            "scale must be none, standard, range, log or quantile, not {name:?}"
        ))),
    }
}
