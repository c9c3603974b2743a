//! Splits, and what a model learns from the rows that they hold out.

use mercer::internal::{HeldOut, is_timeline};
use mercer::{Folds, Labels, Options, Threshold};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::{share, to_matrix};
use crate::error::to_python;
use crate::model::Model;
use crate::runner::run;
use crate::samples::Samples;
use crate::table::{RawColumn, to_table};
use crate::target::Target;

/// For each split, the rows to train on and the rows to judge by.
pub(crate) type Splits = Vec<(Vec<u32>, Vec<u32>)>;

pub(crate) fn to_threshold(text: Option<&str>) -> PyResult<Option<Threshold>> {
    text.map(str::parse).transpose().map_err(to_python)
}

/// Random folds that spread the classes evenly, and keep any groups whole.
#[pyfunction]
pub(crate) fn folds(
    y: &Target,
    rows: usize,
    count: usize,
    groups: Option<Vec<i64>>,
    seed: u64,
) -> PyResult<Splits> {
    let folds = match groups {
        Some(groups) => Folds::grouped_for(&y.0, &Labels::new(groups), count, seed),
        None => Folds::for_target(&y.0, rows, count, seed),
    };
    let folds = folds.map_err(to_python)?;
    Ok(folds.splits().iter().map(|split| (split.train.clone(), split.test.clone())).collect())
}

/// The name of a column of times that the rows follow.
#[pyfunction]
pub(crate) fn timeline(
    columns: Vec<RawColumn<'_>>,
    names: Option<Vec<String>>,
) -> PyResult<Option<String>> {
    let table = to_table(columns, names)?;
    Ok(table.columns().iter().find(|column| is_timeline(column)).map(|column| column.name().into()))
}

#[pyfunction]
pub(crate) fn check_threshold(threshold: Option<&str>, y: &Target) -> PyResult<()> {
    to_threshold(threshold)?.iter().try_for_each(|each| each.check(&y.0)).map_err(to_python)
}

/// `model`, calibrated on the decision `values` of the rows that each of `splits` held out.
#[pyfunction]
pub(crate) fn calibrate(
    model: &Model,
    problem: (PyRef<'_, Samples>, PyRef<'_, Target>, Option<Bound<'_, PyArray1<f64>>>),
    splits: Splits,
    values: Vec<Bound<'_, PyAny>>,
    threshold: Option<&str>,
    seed: u64,
    n_jobs: Option<isize>,
) -> PyResult<Model> {
    let (x, y, weights) = (&problem.0.0, &problem.1.0, problem.2.as_ref().map(share).transpose()?);
    let values = values.iter().map(to_matrix).collect::<PyResult<Vec<_>>>()?;
    let threshold = to_threshold(threshold)?;
    let calibrated = |observer| {
        let (x, folds) = (model.0.prepared(x)?, Folds::from_splits(x.rows(), splits)?);
        let mut held_out = HeldOut::new(&x, y, weights.as_deref(), Some(&folds));
        for (split, values) in folds.splits().iter().zip(&values) {
            held_out.add(&split.test, &values.to_vec());
        }
        let mut parts = model.0.parts().clone();
        // An SVM's own probabilities come from shuffled rows, and the caller's splits replace them.
        if parts.record.parameters.contains_key("probability") {
            parts.head.calibrate(None)?;
        }
        let options = Options::new().seed(seed).observer(observer);
        held_out.calibrate(&mercer::Model::from_parts(parts)?, threshold, &options)
    };
    run(problem.0.py(), n_jobs, None, calibrated).map(Model)
}
