//! From a model's parts to the format's.

use super::real::Real;
use super::schema;
use crate::data::{Field, Place, TEXT};
use crate::kernel::Warp;
use crate::model::{
    Expansion, Head, HeldOutErrors, Intervals, Learned, Parameter, Parts, Record, Scheme, Spectrum,
};
use crate::tensors::ArraysOut;
use crate::{Label, Report, Result, Samples, Status};

pub(super) fn model(parts: &Parts, arrays: &mut ArraysOut) -> Result<schema::Model> {
    // No `..` here: a new part must not compile until it is in the file.
    let Parts { preparation, expansion, head, intervals, processes, record } = parts;
    let Expansion {
        kernel,
        basis,
        basis_is_weights,
        coefficients,
        intercepts,
        tolerance,
        summand_rows,
    } = expansion;
    let Record {
        learner,
        parameters,
        support,
        support_targets,
        report,
        iterations: _,
        notices,
        learned,
    } = record;
    arrays.vector("intercepts", intercepts.iter().copied());
    if let Some(support) = support {
        arrays.vector("support", support.iter().copied());
    }
    if let Some(targets) = support_targets {
        arrays.vector("support_targets", targets.iter().copied());
    }
    Ok(schema::Model {
        learner: learner.to_string(),
        parameters: parameters.iter().map(|(name, value)| (name.clone(), value.into())).collect(),
        task: head.into(),
        kernel: kernel.to_string(),
        basis: samples(basis, arrays)?,
        coefficients: arrays.matrix("coefficients", coefficients)?,
        tolerance: Some(Real(*tolerance)),
        basis_is_weights: Some(*basis_is_weights),
        calibration: calibration(head, arrays),
        threshold: head.as_vote().and_then(|vote| vote.threshold).map(Real),
        intervals: intervals.as_ref().map(|own| self::intervals(own, arrays)).transpose()?,
        preparation: preparation.as_ref().map(|steps| super::preparation::encode(steps, arrays)),
        processes: super::processes::encode(processes, arrays),
        report: report.into(),
        notices: notices.clone(),
        summand_rows: summand_rows.clone(),
        learned: learned.as_ref().map(Into::into),
    })
}

fn intervals(intervals: &Intervals, arrays: &mut ArraysOut) -> Result<schema::Intervals> {
    let mut errors = Vec::new();
    for (target, own) in intervals.errors.iter().enumerate() {
        let HeldOutErrors { by_prediction: Warp { knots, heights, .. }, limits, scores } = own;
        for (name, values) in [("knots", knots), ("heights", heights), ("scores", scores)] {
            arrays.vector(&format!("errors.{target}.{name}"), values.iter().copied());
        }
        errors.push(schema::HeldOutErrors { limits: *limits });
    }
    let mut own = ArraysOut::default();
    let spread = intervals.spread.as_ref().map(|spread| model(spread.parts(), &mut own));
    arrays.append(schema::SPREAD, own);
    Ok(schema::Intervals { spread: spread.transpose()?.map(Box::new), errors })
}

fn samples(basis: &Samples, arrays: &mut ArraysOut) -> Result<schema::Basis> {
    let mut kinds = Vec::new();
    for (index, block) in basis.blocks().iter().enumerate() {
        block.encode(&format!("{}.{index}", block.kind().name), arrays)?;
        kinds.push(block.kind().name.to_string());
    }
    if kinds.iter().all(|name| name == TEXT.name) {
        kinds.clear();
    }
    Ok(schema::Basis {
        numbers: arrays.matrix("basis", basis.numbers())?,
        texts: basis.blocks().len(),
        kinds,
        fields: basis.fields().map(|fields| fields.iter().map(Into::into).collect()),
    })
}

fn calibration(head: &Head, arrays: &mut ArraysOut) -> Option<schema::Calibration> {
    match head {
        Head::Vote(head) => head.sigmoids.as_ref().map(|all| {
            arrays.vector("sigmoids.a", all.iter().map(|sigmoid| sigmoid.a));
            arrays.vector("sigmoids.b", all.iter().map(|sigmoid| sigmoid.b));
            schema::Calibration::Sigmoids
        }),
        Head::Detect(head) => head.density_marks.as_ref().map(|marks| {
            arrays.vector("density_marks", marks.iter().copied());
            schema::Calibration::DensityMarks
        }),
        Head::Regress(head) => head.laplace_scale.map(schema::Calibration::LaplaceScale),
        Head::Embed(_) => None,
    }
}

impl From<&Field> for schema::Field {
    fn from(field: &Field) -> Self {
        let place = match &field.place {
            Place::Numbers(span) => schema::Place::Numbers { start: span.start, end: span.end },
            Place::Block(index) => schema::Place::Text(*index),
        };
        Self { name: field.name.clone(), place }
    }
}

impl From<&Parameter> for schema::Parameter {
    fn from(parameter: &Parameter) -> Self {
        match parameter {
            Parameter::Flag(on) => Self::Flag(*on),
            Parameter::Count(count) => Self::Count(*count),
            Parameter::Number(value) => Self::Number(Real(*value)),
            Parameter::Choice(name) => Self::Choice(name.clone()),
            Parameter::PerClass(values) => {
                Self::PerClass(values.iter().map(|&v| Real(v)).collect())
            }
        }
    }
}

impl From<&Head> for schema::Task {
    fn from(head: &Head) -> Self {
        match head {
            Head::Vote(vote) => Self::Classify {
                classes: vote.classes.iter().map(Into::into).collect(),
                scheme: match vote.scheme {
                    Scheme::OneVsOne => schema::Scheme::OneVsOne,
                    Scheme::OneVsRest => schema::Scheme::OneVsRest,
                },
            },
            Head::Regress(_) => Self::Regress,
            Head::Detect(_) => Self::Detect,
            Head::Embed(head) => Self::Embed {
                spectrum: (head.spectrum.clone())
                    .map(|Spectrum { eigenvalues, trace }| schema::Spectrum { eigenvalues, trace }),
            },
        }
    }
}

impl From<&Learned> for schema::Learned {
    fn from(learned: &Learned) -> Self {
        Self {
            metric: learned.metric.clone(),
            score: Real(learned.score),
            baseline_score: Real(learned.baseline_score),
            validation_rows: learned.validation_rows,
            beats_chance: learned.beats_chance,
            importances: learned.importances.clone(),
        }
    }
}

impl From<&Label> for schema::Label {
    fn from(label: &Label) -> Self {
        match label {
            Label::Text(text) => Self::Text(text.clone()),
            Label::Integer(value) => Self::Integer(*value),
            Label::Number(value) => Self::Number(Real(*value)),
            Label::Bool(value) => Self::Bool(*value),
        }
    }
}

impl From<&Report> for schema::Report {
    fn from(report: &Report) -> Self {
        Self {
            status: match report.status {
                Status::Converged => schema::Status::Converged,
                Status::Stalled => schema::Status::Stalled,
                Status::IterationLimit => schema::Status::IterationLimit,
                Status::TimeLimit => schema::Status::TimeLimit,
            },
            objective: report.objective.map(Real),
            duality_gap: report.duality_gap.map(Real),
            violation: report.violation.map(Real),
            iterations: report.iterations,
            kernel_evaluations: report.kernel_evaluations,
            seconds: Real(report.seconds),
        }
    }
}
