//! The ends f(x) ± q σ(x) of a regression's intervals, as [`Model::predict_intervals`] gives them.

use mercer::internal::{HeldOutErrors, Intervals, Map};
use mercer::{Error, Model, Result};

use super::graph::{Graph, Value};
use super::{expansion, maps, posterior};

/// The outputs that a graph has only if it is asked for intervals.
const ENDS: [(&str, &str); 2] = [("low", "Sub"), ("high", "Add")];

/// `rows` are the prepared ones, and `predictions` the model's values on them.
pub(super) fn declare(
    graph: &mut Graph,
    model: &Model,
    coverage: f64,
    (rows, predictions): (Value, Value),
) -> Result<()> {
    model.check_coverage(coverage)?;
    let half_widths = match &model.parts().intervals {
        Some(intervals) => conformal(graph, intervals, coverage, (rows, predictions))?,
        None => posterior::half_widths(graph, model, coverage, rows)?,
    };
    for (name, operator) in ENDS {
        let end = graph.apply(operator, &[predictions, half_widths]);
        graph.output(name, end, graph.real(), Some(model.intercepts().len()));
    }
    Ok(())
}

/// q σ(x), for each target.
fn conformal(
    graph: &mut Graph,
    intervals: &Intervals,
    coverage: f64,
    (rows, predictions): (Value, Value),
) -> Result<Value> {
    let errors = &intervals.errors;
    let curve = |(target, HeldOutErrors { by_prediction: curve, .. }): (u32, &HeldOutErrors)| {
        (target, curve.knots.iter().copied().zip(curve.heights.iter().copied()).collect())
    };
    let curves = Map::Curves((0..).zip(errors).map(curve).collect());
    let mut log_spreads = maps::image(graph, &curves, predictions);
    if let Some(spread) = &intervals.spread {
        let of_rows = expansion::scores(graph, &spread.parts().expansion, rows)?;
        log_spreads = graph.apply("Add", &[log_spreads, of_rows]);
    }
    for (side, operator) in ["Max", "Min"].into_iter().enumerate() {
        let limits = Vec::from_iter(errors.iter().map(|each| each.limits[side]));
        log_spreads = graph.with_row(operator, log_spreads, &limits);
    }
    let spreads = graph.apply("Exp", &[log_spreads]);
    let quantiles =
        errors.iter().map(|each| each.quantile(coverage)).collect::<Result<Vec<_>>>()?;
    Ok(graph.with_row("Mul", spreads, &quantiles))
}

/// Refuses an input that has the name of one of the two outputs.
pub(super) fn check_inputs<'a>(mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    names.find(|name| ENDS.iter().any(|end| end.0 == *name)).map_or(Ok(()), |name| {
        Err(Error::Unsupported(format!(
            "the column {name:?} clashes with the outputs low and high; rename it, and train again"
        )))
    })
}
