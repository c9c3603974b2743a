//! The variances of a Gaussian process, and the log-odds of a classifier that allow for them.

use std::f64::consts::PI;

use mercer::{Model, Posterior, Result};

use super::OnnxPrecision;
use super::expansion::{self, Size, VALUES_PER_BATCH};
use super::graph::{Graph, Value};
use super::kernel::{self, Against};

/// The nodes of the integral in [`log_odds`]. Its terms have died away by the last, at any variance.
const NODES: usize = 128;

/// The variance of each function on the prepared rows `x`.
fn variances(graph: &mut Graph, model: &Model, x: Value) -> Result<Value> {
    let (posterior, parts) = (model.posterior()?, model.parts());
    let summands = expansion::formulas(&parts.expansion)?;
    let mut size = Size::default();
    for ((formula, beta), process) in summands.iter().zip(&parts.processes) {
        let matrices = if process.precision.is_some() { 2.0 } else { 1.0 };
        size.constants += matrices * (beta.columns() as f64).powi(2);
        size.values_per_row = size.values_per_row.max(beta.columns());
        size.add_values(formula, graph.precision);
    }
    let what = "the variances of the Gaussian process";
    graph.require_room(size.constants, what, "train it with landmarks")?;
    let terms = (0..summands.len()).map(|process| posterior.variance_terms(process));
    let terms = terms.collect::<Result<Vec<_>>>()?;

    let of_batch = |graph: &mut Graph, x: Value| {
        let mut each = Vec::new();
        for (((formula, beta), terms), process) in summands.iter().zip(&terms).zip(&parts.processes)
        {
            let values = kernel::values(graph, formula, x, Against::Basis(beta.columns()));
            let mut variance = kernel::values(graph, formula, x, Against::Itself);
            for (matrix, operator) in terms.iter().zip(["Sub", "Add"]) {
                let matrix = graph.reals(&[beta.columns(); 2], matrix);
                let features = graph.apply("MatMul", &[values, matrix]);
                let squares = graph.apply("Mul", &[features, features]);
                let sum = graph.along("ReduceSum", squares, 1);
                variance = graph.apply(operator, &[variance, sum]);
            }
            let variance = graph.with_number("Max", variance, 0.0);
            let squares = Vec::from_iter(process.scales.iter().map(|scale| scale * scale));
            each.push(graph.with_row("Mul", variance, &squares));
        }
        graph.join(&each)
    };
    let widths = (parts.expansion.basis.numbers().columns(), parts.expansion.functions());
    Ok(graph.in_batches(x, (VALUES_PER_BATCH / size.values_per_row).max(1), widths, of_batch))
}

/// Half the width of each interval of a regression, on the prepared rows `x`.
pub(super) fn half_widths(
    graph: &mut Graph,
    model: &Model,
    coverage: f64,
    x: Value,
) -> Result<Value> {
    let variances = variances(graph, model, x)?;
    let with_noise = graph.with_row("Add", variances, &model.posterior()?.noise_variances());
    let deviations = graph.apply("Sqrt", &[with_noise]);
    Ok(graph.with_number("Mul", deviations, Posterior::deviations_holding(coverage)))
}

/// The model's decision values, given the `means` that its expansion has on the prepared rows `x`.
pub(super) fn scores(graph: &mut Graph, model: &Model, x: Value, means: Value) -> Result<Value> {
    if model.classes().is_empty() || model.posterior().is_err() {
        return Ok(means);
    }
    let (variances, functions) = (variances(graph, model, x)?, model.intercepts().len());
    let both = graph.join(&[means, variances]);
    let most = (VALUES_PER_BATCH / (NODES * functions)).max(1);
    Ok(graph.in_batches(both, most, (2 * functions, functions), |graph, both| {
        let count = functions as u32;
        let halves = [0..count, count..2 * count].map(|columns| graph.columns(both, columns));
        log_odds(graph, halves)
    }))
}

/// The log-odds of the mean of σ(f), for a Gaussian f with the mean m and the variance v.
///
/// Runtimes lack erf in double precision, so this inverts the characteristic function of f plus a
/// logistic variable (Gil-Pelaez, 1951): p = ½ + ∫ sin(mt) exp(−vt²/2) / sinh(πt) dt, from 0 to ∞.
/// The midpoint rule with a step of π/R is exact but for the chance that the sum lies beyond ±2R.
fn log_odds(graph: &mut Graph, [means, variances]: [Value; 2]) -> Value {
    let deviations = graph.apply("Sqrt", &[variances]);
    let reach = graph.with_number("Mul", deviations, 8.0);
    let reach = graph.with_number("Add", reach, 32.0);
    let ratios = [means, deviations].map(|each| graph.apply("Div", &[each, reach]));
    let ratios = [graph.clip(ratios[0], -1.0, 1.0), ratios[1], graph.apply("Reciprocal", &[reach])];
    // Each of m, √v and 1, times t at every node.
    let nodes = Vec::from_iter((0..NODES).map(|node| PI * (node as f64 + 0.5)));
    let [angles, spreads, t] = ratios.map(|ratio| {
        let ratio = graph.along("Unsqueeze", ratio, 2);
        graph.with_row("Mul", ratio, &nodes)
    });
    let mut exp = |value: Value, rate: f64| {
        let exponent = graph.with_number("Mul", value, rate);
        graph.apply("Exp", &[exponent])
    };
    let (rising, falling) = (exp(t, PI), exp(t, -PI));
    let squares = graph.apply("Mul", &[spreads, spreads]);
    let exponents = graph.with_number("Mul", squares, -0.5);
    let above = [graph.apply("Sin", &[angles]), graph.apply("Exp", &[exponents])];
    let (above, below) = (graph.apply("Mul", &above), graph.apply("Sub", &[rising, falling]));
    let terms = graph.apply("Div", &[above, below]);
    let sums = graph.sum_out(terms, 2);
    let sums = graph.apply("Div", &[sums, reach]);
    let leads = graph.with_number("Mul", sums, 2.0 * PI);

    // Nearer to 0 or 1, a probability is lost in the rounding of the sum.
    let least = if graph.precision == OnnxPrecision::Single { 1e-6 } else { 1e-12 };
    let leads = graph.clip(leads, least - 0.5, 0.5 - least);
    let sides = [1.0, -1.0].map(|sign| {
        let signed = graph.with_number("Mul", leads, sign);
        graph.with_number("Add", signed, 0.5)
    });
    let odds = graph.apply("Div", &sides);
    graph.apply("Log", &[odds])
}
