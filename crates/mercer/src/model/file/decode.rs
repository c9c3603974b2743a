//! From the format's parts to a model's.

use std::sync::Arc;

use super::{damaged, preparation, schema};
use crate::data::{Field, Kind, Place, TEXT};
use crate::kernel::Warp;
use crate::model::{
    Calibration, Embed, Expansion, Head, HeldOutErrors, Intervals, Learned, Parameter, Parts,
    Record, Scheme, Sigmoid, Spectrum,
};
use crate::tensors::ArraysIn;
use crate::{Kernel, Label, Model, Report, Result, Samples, Status};

/// More categories than a header has room for. No bytes stand behind the width of a sparse matrix,
/// and `on(...)` lists each column that a name stands for.
const MOST_NAMED_COLUMNS: usize = 1 << 24;

pub(super) fn parts(model: schema::Model, kernel: Kernel, arrays: &ArraysIn) -> Result<Parts> {
    let record = Record {
        learner: model.learner.parse().map_err(damaged)?,
        parameters: model.parameters.into_iter().map(|(name, v)| (name, v.into())).collect(),
        support: arrays.has("support").then(|| arrays.vector("support")).transpose()?,
        support_targets: (arrays.has("support_targets").then(|| arrays.vector("support_targets")))
            .transpose()?,
        report: model.report.into(),
        iterations: Vec::new(),
        notices: model.notices,
        learned: model.learned.map(Into::into),
    };
    let expansion = Expansion {
        kernel,
        basis: samples(model.basis, arrays)?,
        basis_is_weights: model.basis_is_weights.unwrap_or(model.learner.starts_with("linear-")),
        coefficients: arrays.matrix("coefficients", model.coefficients)?,
        intercepts: arrays.vector("intercepts")?,
        tolerance: model.tolerance.map_or(0.0, |tolerance| tolerance.0),
        summand_rows: model.summand_rows,
    };
    let mut head = Head::from(model.task);
    let calibration = model.calibration.map(|kind| calibration(kind, arrays)).transpose()?;
    head.calibrate(calibration).map_err(damaged)?;
    if let Some(threshold) = model.threshold {
        head.set_threshold(threshold.0).map_err(damaged)?;
    }
    let intervals = model.intervals.map(|stored| intervals(stored, arrays)).transpose()?;
    let preparation = model.preparation.map(|p| preparation::decode(p, arrays)).transpose()?;
    let processes = super::processes::decode(model.processes, arrays)?;
    let mut parts = Parts { preparation, expansion, head, intervals, processes, record };
    if model.tolerance.is_none() {
        infer_tolerance(&mut parts, &model.learner);
    }
    Ok(parts)
}

/// Gives a file of the first release the tolerance that it was predicted with there.
fn infer_tolerance(parts: &mut Parts, learner: &str) {
    if ["svc", "nu-svc", "svr", "nu-svr", "one-class"].contains(&learner) {
        parts.set_svm_tolerance(parts.record.number("tol").unwrap_or(f64::INFINITY));
        // `tol` was in the units of the scaled target, and the sums are in the target's own.
        let target = parts.preparation.as_ref().and_then(|steps| steps.targets().first());
        parts.expansion.tolerance *= target.map_or(1.0, |target| target.scale.abs());
    }
}

fn intervals(stored: schema::Intervals, arrays: &ArraysIn) -> Result<Intervals> {
    let errors = |(target, stored): (usize, schema::HeldOutErrors)| {
        let vector = |name| arrays.vector(&format!("errors.{target}.{name}"));
        let by_prediction =
            Warp { column: target, knots: vector("knots")?, heights: vector("heights")? };
        Ok(HeldOutErrors { by_prediction, limits: stored.limits, scores: vector("scores")? })
    };
    let spread = |stored: Box<schema::Model>| {
        let kernel = stored.kernel.parse().map_err(damaged)?;
        let stored = schema::Model { intervals: None, ..*stored };
        Model::from_parts(parts(stored, kernel, &arrays.under(schema::SPREAD))?).map_err(damaged)
    };
    Ok(Intervals {
        errors: stored.errors.into_iter().enumerate().map(errors).collect::<Result<_>>()?,
        spread: stored.spread.map(spread).transpose()?,
    })
}

fn samples(basis: schema::Basis, arrays: &ArraysIn) -> Result<Samples> {
    let numbers = arrays.matrix("basis", basis.numbers)?;
    // Rows of no columns take no bytes, so a file could claim any number of them.
    if !numbers.is_sparse() && numbers.columns() == 0 && basis.texts == 0 {
        return Err(damaged("its support vectors have no columns"));
    }
    if !basis.kinds.is_empty() && basis.kinds.len() != basis.texts {
        return Err(damaged("its support vectors' columns and their kinds differ in number"));
    }
    let block = |index| {
        let name = basis.kinds.get(index).map_or(TEXT.name, String::as_str);
        (Kind::named(name)?.decode)(&format!("{name}.{index}"), arrays)
    };
    let blocks = (0..basis.texts).map(block).collect::<Result<_>>()?;
    let samples = Samples::from_blocks(numbers, blocks).map_err(damaged)?;
    match basis.fields {
        Some(fields) => samples.with_fields(named_columns(fields)?).map_err(damaged),
        None => Ok(samples),
    }
}

fn named_columns(fields: Vec<schema::Field>) -> Result<Arc<[Field]>> {
    let fields: Arc<[Field]> = fields.into_iter().map(Into::into).collect();
    let widths = fields.iter().map(|field| match &field.place {
        Place::Numbers(span) => span.len(),
        Place::Block(_) => 0,
    });
    match widths.fold(0, usize::saturating_add) {
        0..=MOST_NAMED_COLUMNS => Ok(fields),
        columns => Err(damaged(format!("its names stand for {columns} columns"))),
    }
}

fn calibration(kind: schema::Calibration, arrays: &ArraysIn) -> Result<Calibration> {
    Ok(match kind {
        schema::Calibration::Sigmoids => {
            let (a, b) = (arrays.vector("sigmoids.a")?, arrays.vector("sigmoids.b")?);
            if a.len() != b.len() {
                return Err(damaged("its arrays of sigmoids differ in length"));
            }
            Calibration::Sigmoids(a.into_iter().zip(b).map(|(a, b)| Sigmoid { a, b }).collect())
        }
        schema::Calibration::DensityMarks => {
            Calibration::DensityMarks(arrays.vector("density_marks")?)
        }
        schema::Calibration::LaplaceScale(scale) => Calibration::LaplaceScale(scale),
    })
}

impl From<schema::Field> for Field {
    fn from(field: schema::Field) -> Self {
        let place = match field.place {
            schema::Place::Numbers { start, end } => Place::Numbers(start..end),
            schema::Place::Text(index) => Place::Block(index),
        };
        Self { name: field.name, place }
    }
}

impl From<schema::Parameter> for Parameter {
    fn from(parameter: schema::Parameter) -> Self {
        match parameter {
            schema::Parameter::Flag(on) => Self::Flag(on),
            schema::Parameter::Count(count) => Self::Count(count),
            schema::Parameter::Number(value) => Self::Number(value.0),
            schema::Parameter::Choice(name) => Self::Choice(name),
            schema::Parameter::PerClass(all) => Self::PerClass(all.iter().map(|v| v.0).collect()),
        }
    }
}

impl From<schema::Task> for Head {
    fn from(task: schema::Task) -> Self {
        match task {
            schema::Task::Classify { classes, scheme } => Self::vote(
                classes.into_iter().map(Into::into).collect(),
                match scheme {
                    schema::Scheme::OneVsOne => Scheme::OneVsOne,
                    schema::Scheme::OneVsRest => Scheme::OneVsRest,
                },
            ),
            schema::Task::Regress => Self::regress(),
            schema::Task::Detect => Self::detect(),
            schema::Task::Embed { spectrum } => Self::Embed(Embed {
                spectrum: spectrum
                    .map(|schema::Spectrum { eigenvalues, trace }| Spectrum { eigenvalues, trace }),
            }),
        }
    }
}

impl From<schema::Learned> for Learned {
    fn from(learned: schema::Learned) -> Self {
        Self {
            metric: learned.metric,
            score: learned.score.0,
            baseline_score: learned.baseline_score.0,
            validation_rows: learned.validation_rows,
            beats_chance: learned.beats_chance,
            importances: learned.importances,
        }
    }
}

impl From<schema::Label> for Label {
    fn from(label: schema::Label) -> Self {
        match label {
            schema::Label::Text(text) => Self::Text(text),
            schema::Label::Integer(value) => Self::Integer(value),
            schema::Label::Number(value) => Self::Number(value.0),
            schema::Label::Bool(value) => Self::Bool(value),
        }
    }
}

impl From<schema::Report> for Report {
    fn from(report: schema::Report) -> Self {
        Self {
            status: match report.status {
                schema::Status::Converged => Status::Converged,
                schema::Status::Stalled => Status::Stalled,
                schema::Status::IterationLimit => Status::IterationLimit,
                schema::Status::TimeLimit => Status::TimeLimit,
            },
            objective: report.objective.map(|value| value.0),
            duality_gap: report.duality_gap.map(|value| value.0),
            violation: report.violation.map(|value| value.0),
            iterations: report.iterations,
            kernel_evaluations: report.kernel_evaluations,
            seconds: report.seconds.0,
        }
    }
}
