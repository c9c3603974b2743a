//! A model's intervals, to and from the format.

use super::{decode, encode, schema};
use crate::kernel::Warp;
use crate::model::{HeldOutErrors, Intervals};
use crate::tensors::{ArraysIn, ArraysOut};
use crate::{Model, Result};

/// Stands before the name of each array of the spread, which is a model of its own.
const SPREAD: &str = "spread.";

pub(super) fn encode(intervals: &Intervals, arrays: &mut ArraysOut) -> Result<schema::Intervals> {
    let mut targets = Vec::new();
    for (target, errors) in intervals.errors.iter().enumerate() {
        let HeldOutErrors { by_prediction: Warp { knots, heights, .. }, limits, scores } = errors;
        for (name, values) in [("knots", knots), ("heights", heights), ("scores", scores)] {
            arrays.vector(&format!("errors.{target}.{name}"), values.iter().copied());
        }
        targets.push(schema::HeldOutErrors { limits: *limits });
    }
    let mut own = ArraysOut::default();
    let spread = intervals.spread.as_ref().map(|model| encode::model(model.parts(), &mut own));
    arrays.append(SPREAD, own);
    Ok(schema::Intervals { spread: spread.transpose()?.map(Box::new), errors: targets })
}

pub(super) fn decode(stored: schema::Intervals, arrays: &ArraysIn) -> Result<Intervals> {
    let errors = |(target, stored): (usize, schema::HeldOutErrors)| {
        let vector = |name| arrays.vector(&format!("errors.{target}.{name}"));
        let by_prediction =
            Warp { column: target, knots: vector("knots")?, heights: vector("heights")? };
        Ok(HeldOutErrors { by_prediction, limits: stored.limits, scores: vector("scores")? })
    };
    let spread = |stored: Box<schema::Model>| {
        let kernel = stored.kernel.parse().map_err(super::damaged)?;
        let stored = schema::Model { intervals: None, ..*stored };
        Model::from_parts(decode::parts(stored, kernel, &arrays.under(SPREAD))?)
            .map_err(super::damaged)
    };
    Ok(Intervals {
        errors: stored.errors.into_iter().enumerate().map(errors).collect::<Result<_>>()?,
        spread: stored.spread.map(spread).transpose()?,
    })
}
